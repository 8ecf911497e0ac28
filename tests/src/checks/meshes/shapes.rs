//! The pictures of edited meshes.

use dapple::{Camera, Material, MeshData, ModelBuilder, Point, Raster, Vertices};
use glam::{Affine3A, Vec2, Vec3};

use super::{draw_built, of_earth, shape_of};
use crate::{
    Bound, Context, Error, Outcome, Result,
    checks::{Case, EXTREMES, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{
        terrain::{self, ROW, Sculptor, bounds_of, earth, hills, setting, shaped, with_a_seam},
        textured::speckled,
    },
    stage::{Frame, by_both_rasterisers},
};

pub const CASES: &[Case] = &[
    Case("update", ONCE, "Updated vertices draw as if built so, though their old bounds were out of view.", update),
    Case("range", EXTREMES, "A range of vertices is refitted, picked and read back where it has gone.", range),
    Case("auto-normals", ONCE, "The device's normals are the CPU's smooth ones, after any edit.", auto_normals),
    Case("replace", ONCE, "Other geometry draws as if built so, and instances keep their settings.", replace),
    Case("written", ONCE, "What a pass writes shows in that frame, and is held to the bounds that it states.", written),
];

/// Far outside every view.
const AWAY: Vec3 = Vec3::new(0.0, 0.0, 64.0);

fn triangles(frame: &Frame) -> f64 {
    by_both_rasterisers(frame.statistics.camera_triangles)
}

fn update(context: &mut Context) -> Result<Outcome> {
    let mut wanted = hills(0.0);
    wanted.colors = wanted.uvs.iter().map(|uv| uv.extend(0.7).extend(1.0)).collect();
    let built = draw_built(context, &setting(), speckled(wanted.clone(), earth(), 1)?)?;
    let built_with_seam = draw_built(context, &setting(), with_a_seam(hills(0.0), 200)?)?;
    let mut outcome = Outcome::default();

    // Every attribute differs, and its triangles are far too small for the fixed-function rasteriser.
    let small = Affine3A::from_translation(AWAY) * Affine3A::from_scale(Vec3::splat(0.01));
    let first = hills(2.0).transformed(small).painted(Vec3::X).with_uvs(vec![Vec2::ZERO; ROW * ROW]);
    let mut stage = context.stage(Setup::Default, &setting())?;
    stage.add(speckled(first, earth(), 1)?, Affine3A::IDENTITY)?;
    let before = stage.draw()?;
    outcome.measure("triangles that its first bounds let through", triangles(&before), Bound::Exactly(0.0));
    let long_normals: Vec<_> = (1..).zip(&wanted.normals).map(|(index, &it)| it * (1 + index % 5) as f32).collect();
    let all = shape_of(&wanted).with_normals(&long_normals).with_uvs(&wanted.uvs).with_colors(&wanted.colors);
    stage.renderer.update_vertices(stage.models[0], 0, 0, all)?;
    outcome.compare("attributes", Rule::Edges, &stage.draw()?.color, &built.color, Some(&before.color));
    let mut fixed_at =
        |edge| Ok::<_, Error>(stage.draw_changed(|view| view.raster = Raster::SplitAt(edge))?.statistics);
    let [short, long] = [fixed_at(2)?, fixed_at(40)?].map(|it| it.camera_triangles.fixed as f64);
    outcome.measure("triangles in clusters with an edge of 2 pixels", short, Bound::MoreThan(2000.0));
    outcome.measure("and of 40", long, Bound::Exactly(0.0));
    drop(stage);

    let mut stage = context.stage(Setup::Default, &setting())?;
    let seamed = with_a_seam(hills(0.0).translated(AWAY), 200)?;
    outcome.measure("split vertices", seamed.primitives[0].split_from.len() as f64, Bound::MoreThan(ROW as f64 - 1.0));
    stage.add(seamed, Affine3A::IDENTITY)?;
    for (first, positions) in (0..).step_by(100).zip(wanted.positions.chunks(100)) {
        stage.renderer.update_vertices(stage.models[0], 0, first, Vertices::new(positions))?;
    }
    let split = stage.draw()?.color;
    outcome.compare("split-vertices", Rule::Edges, &split, &built_with_seam.color, None);
    let read = stage.renderer.geometry(stage.models[0], 0)?;
    outcome.require(
        "it reads back in the host's numbers",
        (read.positions, read.indices) == (wanted.positions, wanted.indices),
    );
    let reversed = vec![Vec3::NEG_Z.extend(1.0); ROW * ROW];
    stage.renderer.update_vertices(stage.models[0], 0, 0, Vertices::default().with_tangents(&reversed))?;
    let turned = stage.draw()?.color;
    drop(stage);
    let mut contents = dapple::compiler::Contents::clone(&*with_a_seam(hills(0.0), 200)?);
    let primitive = &mut contents.primitives[0];
    primitive.tangents.fill(reversed[0].into());
    let built = draw_built(context, &setting(), dapple::Artifact::new(contents)?)?;
    outcome.compare("tangents", Rule::Edges, &turned, &built.color, Some(&split));
    Ok(outcome)
}

/// The camera looks over flat ground, and a few rows rise into its view.
fn range(context: &mut Context) -> Result<Outcome> {
    let rows = 19 * ROW..22 * ROW;
    let flat = shaped(|_| 0.0);
    let mut ridge = flat.clone();
    ridge.positions[rows.clone()].iter_mut().for_each(|it| it.y = 4.0 + 0.3 * (3.0 * it.x).sin());
    let mut setting = setting();
    setting.view.camera = Camera::look_at(Vec3::new(0.0, 3.5, 4.0), Vec3::Y * 3.6, 0.5);
    setting.view.outputs = true;
    let built = draw_built(context, &setting, of_earth(&ridge)?)?;

    let mut stage = context.stage(Setup::Default, &setting)?;
    let instance = stage.add(of_earth(&flat)?, Affine3A::IDENTITY)?;
    let (model, view, before) = (stage.models[0], stage.views[0], stage.draw()?);
    stage.renderer.update_vertices(model, 0, rows.start, Vertices::new(&ridge.positions[rows.clone()]))?;
    let top = stage.renderer.bounds().ok_or(Error::Missing("bounds"))?.max.y;
    let raised = stage.draw()?;
    let mut outcome = Outcome::of(Rule::Edges, &raised.color, &built.color, &before.color);
    outcome.compare("depth", Rule::STRICT, &raised.depth(3.5..4.0), &built.depth(3.5..4.0), None);
    outcome.measure("triangles that the old bounds let through", triangles(&before), Bound::Exactly(0.0));
    outcome.measure("triangles drawn, of 3,200", triangles(&raised), Bound::Between(1.0, 1600.0));
    outcome.measure("the scene's top, less the ridge's", (top - bounds_of(&ridge).max.y).abs(), Bound::AtMost(1e-5));
    let hit = stage.renderer.pick(view, [100, 90])?.ok_or(Error::Missing("hit"))?;
    outcome.require("a pick finds the instance", hit.object.is_some_and(|it| it.instance == instance));
    outcome.measure("and the ridge's near side, in Z", hit.position.z, Bound::Between(0.2, 0.4));
    outcome.require("it reads back", stage.renderer.geometry(model, 0)?.positions == ridge.positions);

    stage.renderer.update_vertices(model, 0, rows.start, Vertices::new(&flat.positions[rows]))?;
    outcome.measure("triangles once it is flat again", triangles(&stage.draw()?), Bound::Exactly(0.0));
    let top = stage.renderer.bounds().ok_or(Error::Missing("bounds"))?.max.y;
    outcome.measure("the scene's top then", top, Bound::AtMost(1e-5));
    Ok(outcome)
}

fn auto_normals(context: &mut Context) -> Result<Outcome> {
    let rows = 15 * ROW..24 * ROW;
    let mut dug = hills(0.0);
    dug.positions[rows.clone()].iter_mut().for_each(|it| it.y -= 0.3 + 0.2 * (4.0 * it.x).cos());
    let given = dug.clone().with_normals(shaped(|_| 0.0).normals);
    let coarse = MeshData::sphere(2.0, 10).with_flat_normals();
    let mut setting = setting();
    setting.view.shadows = false;
    let mut draw = |mesh: &MeshData| Ok::<_, Error>(draw_built(context, &setting, of_earth(mesh)?)?.color);
    let [whole, in_part] = [draw(&hills(0.0))?, draw(&dug.clone().with_smooth_normals())?];
    let [stale, as_given, faceted] = [draw(&dug)?, draw(&given)?, draw(&coarse)?];

    // Its normal map is flat, so that its tangents do not show.
    let mut stage = context.stage(Setup::Default, &setting)?;
    let upright = hills(0.0).with_normals(given.normals.clone());
    let mut seamed = dapple::compiler::Contents::clone(&*with_a_seam(upright, 128)?);
    seamed.materials[0].normal_scale = 0.0;
    stage.add(dapple::Artifact::new(seamed)?, Affine3A::IDENTITY)?;
    let (model, before, mut outcome) = (stage.models[0], stage.draw()?.color, Outcome::default());
    stage.renderer.set_auto_normals(model, 0, true)?;
    outcome.compare("turned-on", Rule::Edges, &stage.draw()?.color, &whole, Some(&before));
    stage.renderer.update_vertices(model, 0, rows.start, Vertices::new(&dug.positions[rows]))?;
    outcome.compare("range", Rule::Edges, &stage.draw()?.color, &in_part, Some(&stale));
    stage.renderer.set_auto_normals(model, 0, false)?;
    outcome.compare("turned-off", Rule::Edges, &stage.draw()?.color, &as_given, Some(&in_part));

    stage.renderer.set_auto_normals(model, 0, true)?;
    stage.renderer.replace_geometry(model, 0, MeshData::new(dug.positions, dug.indices))?;
    outcome.compare("replaced", Rule::Edges, &stage.draw()?.color, &in_part, None);
    stage.renderer.replace_geometry(model, 0, coarse.clone().with_smooth_normals())?;
    outcome.compare("hard-edges", Rule::Edges, &stage.draw()?.color, &faceted, None);
    Ok(outcome)
}

/// A model of three meshes, whose middle one is drawn twice. Its floor overlaps no neighbour's: a tie in depth goes by
/// id, and ids depend on what the renderer held in earlier checks.
fn yard(middle: MeshData) -> Result<dapple::Artifact> {
    let places = [-1.2, 1.2].map(|x| Affine3A::from_translation(Vec3::X * x) * Affine3A::from_scale(Vec3::splat(0.25)));
    let model = ModelBuilder::new().mesh(MeshData::plane([5.0, 1.4], [12, 12]).translated(Vec3::NEG_Y * 0.2), earth());
    let model = model.mesh_at(middle, Material::matte([0.2, 0.7, 0.3]), places);
    Ok(model.mesh(MeshData::sphere(0.4, 24).translated(Vec3::Y), Material::matte([0.8, 0.2, 0.2])).build()?)
}

fn replace(context: &mut Context) -> Result<Outcome> {
    let meshes = [MeshData::cuboid(Vec3::ONE), hills(1.0), MeshData::torus(3.0, 1.0, [12, 8]).with_flat_normals()];
    let mut films = Vec::new();
    let mut outcome = Outcome::default();
    for is_edited in [true, false] {
        let mut stage = context.stage(Setup::Default, &setting())?;
        stage.settings()?.outputs = true;
        let model = stage.add_model(yard(meshes[0].clone())?)?;
        for z in [-1.5, 0.0, 1.5] {
            stage.add_instance(model, Affine3A::from_translation(Vec3::Z * z))?;
        }
        let blue = stage.add_material(Material::matte([0.2, 0.3, 0.9]))?;
        stage.renderer.set_material(stage.instances[0], Some(blue))?;
        stage.renderer.set_visible(stage.instances[1], false)?;
        let mut film = vec![stage.draw()?.color];
        let mut held = Vec::new();
        for (round, mesh) in meshes.iter().skip(1).cycle().take(4).enumerate() {
            match is_edited {
                true => stage.renderer.replace_geometry(model, 1, mesh.clone())?,
                false => stage.renderer.replace_model(model, yard(mesh.clone())?)?,
            }
            stage.renderer.set_visible(stage.instances[1], round == 3)?;
            film.push(stage.draw()?.color);
            stage.renderer.wait()?;
            held.push(stage.bytes_of(dapple::rhi::Category::Geometry));
        }
        if is_edited {
            outcome
                .require("each replacement gives back the one before it", held[..2] == held[2..] && held[0] != held[1]);
            let objects = stage.renderer.read_objects(stage.views[0])?.objects;
            let replaced = objects.values().filter(|object| object.node == 1).count();
            outcome.measure("objects that picking finds on its node", replaced as f64, Bound::Exactly(6.0));
        }
        films.push(film);
    }
    for (frame, name) in (1..).zip(["more", "fewer", "more-again", "shown"]) {
        outcome.compare(name, Rule::Edges, &films[0][frame], &films[1][frame], Some(&films[0][frame - 1]));
    }
    Ok(outcome)
}

fn written(context: &mut Context) -> Result<Outcome> {
    let wanted = hills(0.0);
    let built = draw_built(context, &setting(), with_a_seam(wanted.clone(), 200)?)?;
    let mut stage = context.stage(Setup::Default, &setting())?;
    // The CPU's copy counts in the scene's bounds, which near planes are fitted to. So it is not far away, but unseen.
    let reversed = wanted.clone().with_normals(vec![Vec3::NEG_Y; ROW * ROW]);
    stage.add(with_a_seam(wanted.clone(), 200)?, Affine3A::IDENTITY)?;
    let (model, view) = (stage.models[0], stage.views[0]);
    let speck = vec![Vec3::new(terrain::SIDE, 0.0, terrain::SIDE) / 2.0; ROW * ROW];
    stage.renderer.update_vertices(model, 0, 0, Vertices::new(&speck).with_normals(&reversed.normals))?;
    let before = stage.draw()?;
    let pass = stage.renderer.add_pass(view, Point::BeforeFrame, Sculptor::new(model, wanted.clone()))?;
    let first = stage.draw()?;
    let mut outcome = Outcome::of(Rule::Edges, &first.color, &built.color, &before.color);
    outcome.measure("triangles that the CPU's bounds let through", triangles(&before), Bound::Exactly(0.0));
    let idle = stage.draw()?;
    outcome.compare("idle", Rule::IDENTICAL, &idle.color, &first.color, None);
    outcome.measure("bytes uploaded while it is idle", idle.statistics.uploaded_bytes as f64, Bound::Exactly(0.0));
    outcome.measure("shadow maps drawn then", idle.statistics.shadow_views_drawn, Bound::Exactly(0.0));

    let mut wild = Sculptor::new(model, wanted.clone());
    wild.bounds.max.y = 0.1;
    wild.mesh.positions[20 * ROW + 9].y = f32::NAN;
    let mut clamped = wanted;
    clamped.positions[20 * ROW + 9].y = 0.0;
    clamped.positions.iter_mut().for_each(|it| it.y = it.y.min(0.1));
    *stage.renderer.pass_mut(pass)? = wild;
    let held = stage.draw()?.depth(3.0..12.0);
    // The CPU's values are what they were, and must be uploaded all the same.
    stage.renderer.update_vertices(model, 0, 0, Vertices::new(&speck))?;
    outcome.compare("updated-afterwards", Rule::IDENTICAL, &stage.draw()?.color, &before.color, None);
    drop(stage);
    let built = draw_built(context, &setting(), of_earth(&clamped)?)?.depth(3.0..12.0);
    outcome.compare("clamped", Rule::STRICT, &held, &built, Some(&first.depth(3.0..12.0)));
    Ok(outcome)
}
