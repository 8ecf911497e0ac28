//! Edits of meshes that are refused, and edits through a lost device or a tight budget.

use dapple::{Bounds, Error as Refusal, MeshData, ModelId, Point, Renderer, Vertices, rhi::Category};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::{of_earth, shape_of};
use crate::{
    Bound, Context, Error, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{
        terrain::{ROW, Sculptor, hills, setting, with_a_seam},
        worm,
    },
    stage::{Stage, import},
};

pub const CASES: &[Case] = &[Case("refusals", ONCE, "A bad edit of a mesh is named, and changes nothing.", refusals)];

pub const WITH_OWN_DEVICES: &[Case] =
    &[Case("meshes", ONCE, "Edited meshes outlive a loss and a tight budget; written ones are written again.", loss)];

fn refusals(context: &mut Context) -> Result<Outcome> {
    let mut stage = context.stage(Setup::Default, &setting())?;
    stage.add(of_earth(&hills(0.0))?, Affine3A::IDENTITY)?;
    let skinned = import(worm::glb())?;
    let body = skinned.primitives.iter().position(|it| it.deformation.is_some()).ok_or(Error::Missing("skin"))?;
    let skinned = stage.add_model(skinned)?;
    let bare = stage.add_model(of_earth(&MeshData::new([Vec3::ZERO, Vec3::X, Vec3::Y], [0, 1, 2]))?)?;
    let automatic = stage.add_model(of_earth(&hills(0.0))?)?;
    stage.renderer.set_auto_normals(automatic, 0, true)?;
    let (model, view, before) = (stage.models[0], stage.views[0], stage.draw()?.color);

    let up = [Vec3::Y; 3];
    let good = Vertices::new(&up);
    let broken = MeshData::new(up, [0, 1, 3]);
    let renderer = &mut *stage.renderer;
    let results = [
        ("has been removed", renderer.update_vertices(ModelId::default(), 0, 0, good)),
        ("no primitive 1", renderer.update_vertices(model, 1, 0, good)),
        ("first = 1679", renderer.update_vertices(model, 0, ROW * ROW - 2, good)),
        ("do not fit", renderer.update_vertices(model, 0, usize::MAX, good)),
        ("positions[1]", renderer.update_vertices(model, 0, 0, Vertices::new(&[Vec3::Y, Vec3::NAN]))),
        ("positions[0]", renderer.update_vertices(model, 0, 0, Vertices::new(&[Vec3::X * 1e19]))),
        ("normals[2]", renderer.update_vertices(model, 0, 0, good.with_normals(&[Vec3::Y, Vec3::Y, Vec3::INFINITY]))),
        ("uvs has 2 values", renderer.update_vertices(model, 0, 0, good.with_uvs(&[Vec2::ONE; 2]))),
        ("colors[0]", renderer.update_vertices(model, 0, 0, good.with_colors(&[Vec4::NEG_ONE; 3]))),
        ("has no colors", renderer.update_vertices(model, 0, 0, good.with_colors(&[Vec4::ONE; 3]))),
        ("has automatic normals", renderer.update_vertices(automatic, 0, 0, good.with_normals(&up))),
        ("has no normals", renderer.set_auto_normals(bare, 0, true)),
        ("cannot have automatic normals", renderer.set_auto_normals(skinned, body, true)),
        ("mesh.indices[2]", renderer.replace_geometry(model, 0, broken)),
        ("mesh.indices.len()", renderer.replace_geometry(model, 0, MeshData::default())),
        ("cannot have other geometry", renderer.replace_geometry(skinned, body, hills(0.0))),
    ];
    let mut outcome = Outcome::default();
    for (words, result) in results {
        outcome.require(format!("a refusal says {words:?}"), result.is_err_and(|it| it.to_string().contains(words)));
    }
    let after = stage.draw()?;
    outcome.measure("bytes uploaded after them", after.statistics.uploaded_bytes as f64, Bound::Exactly(0.0));

    let sculptor = || Sculptor::new(model, hills(1.0));
    let inverted = Bounds { min: Vec3::ONE, max: Vec3::ZERO };
    let passes = [
        ("not BeforeFrame", Point::Post, sculptor()),
        ("must name a primitive", Point::BeforeFrame, Sculptor { declares: false, ..sculptor() }),
        ("min must not pass max", Point::BeforeFrame, Sculptor { bounds: inverted, ..sculptor() }),
        ("NaN", Point::BeforeFrame, Sculptor { changed: Some(Bounds { max: Vec3::NAN, ..inverted }), ..sculptor() }),
        ("has been removed", Point::BeforeFrame, Sculptor { model: ModelId::default(), ..sculptor() }),
    ];
    for (words, point, pass) in passes {
        let pass = stage.renderer.add_pass(view, point, pass)?;
        let says = |error: Refusal| matches!(error, Refusal::Pass { .. }) && error.to_string().contains(words);
        outcome.require(format!("a pass's error says {words:?}"), stage.renderer.render(view).is_err_and(says));
        stage.renderer.remove_pass(pass)?;
    }
    let unchanged = stage.draw()?.color;
    stage.renderer.update_vertices(model, 0, 0, shape_of(&hills(1.0)))?;
    outcome.compare("unchanged", Rule::IDENTICAL, &unchanged, &before, Some(&stage.draw()?.color));
    Ok(outcome)
}

fn loss(context: &mut Context) -> Result<Outcome> {
    let mut renderer = Renderer::new(&context.own_options())?;
    let mut stage = Stage::new(&mut renderer, &setting())?;
    for corner in [[-2.0, -2.0], [2.0, -2.0], [-2.0, 2.0], [2.0, 2.0]].map(|[x, z]| Vec3::new(x, 0.0, z)) {
        let place = Affine3A::from_translation(corner) * Affine3A::from_scale(Vec3::splat(0.45));
        stage.add(with_a_seam(hills(0.0), 160)?, place)?;
    }
    let [updated, automatic, replaced, written] = stage.models[..] else { return Err(Error::Missing("model")) };
    let unedited = stage.draw()?.color;
    let tall = hills(1.0).transformed(Affine3A::from_scale(Vec3::new(1.0, 3.0, 1.0)));
    stage.renderer.update_vertices(updated, 0, 0, shape_of(&tall))?;
    stage.renderer.set_auto_normals(automatic, 0, true)?;
    stage.renderer.replace_geometry(replaced, 0, MeshData::sphere(2.0, 16))?;
    stage.draw()?;
    stage.renderer.update_vertices(automatic, 0, 500, Vertices::new(&tall.positions[500..900]))?;
    stage.renderer.update_vertices(replaced, 0, 40, Vertices::new(&[Vec3::Y * 4.0]))?;
    let unwritten = stage.draw()?.color;
    let pass = stage.renderer.add_pass(stage.views[0], Point::BeforeFrame, Sculptor::new(written, hills(2.0)))?;
    let edited = stage.draw()?.color;
    stage.renderer.wait()?;
    let bytes = stage.bytes_of(Category::Geometry);

    let mut outcome = Outcome::default();
    stage.renderer.lose_device();
    outcome.compare("after-a-loss", Rule::IDENTICAL, &stage.draw()?.color, &edited, Some(&unedited));
    stage.renderer.wait()?;
    outcome.measure("bytes of geometry then", stage.bytes_of(Category::Geometry), Bound::Exactly(bytes));
    stage.renderer.remove_pass(pass)?;
    outcome.compare("without-its-pass", Rule::IDENTICAL, &stage.draw()?.color, &edited, None);
    stage.renderer.update_vertices(updated, 0, 0, shape_of(&hills(0.0)))?;
    stage.renderer.lose_device();
    stage.renderer.update_vertices(updated, 0, 0, shape_of(&tall))?;
    outcome.compare("the-cpus-copy", Rule::IDENTICAL, &stage.draw()?.color, &unwritten, Some(&edited));

    // An update of this is several times what the budget leaves for staging.
    let [low, high] = [0.0, 1.0].map(|y| MeshData::plane([8.0; 2], [300; 2]).translated(Vec3::Y * y));
    stage.settings()?.shadows = false;
    stage.renderer.replace_geometry(replaced, 0, high.clone())?;
    let raised = stage.draw()?.color;
    stage.renderer.replace_geometry(replaced, 0, low.clone())?;
    let lowered = stage.draw()?.color;
    stage.renderer.wait()?;
    stage.renderer.set_budget(Some(stage.lasting_bytes() + (900 << 10)));
    let refused = stage.renderer.replace_geometry(replaced, 0, low.clone().merged(low));
    outcome.require("geometry over the budget is refused", refused.is_err_and(|error| error.is_out_of_memory()));
    outcome.compare("refused", Rule::IDENTICAL, &stage.draw()?.color, &lowered, None);
    stage.renderer.update_vertices(replaced, 0, 0, Vertices::new(&high.positions))?;
    outcome.compare("in-steps", Rule::IDENTICAL, &stage.draw()?.color, &raised, Some(&lowered));
    Ok(outcome)
}
