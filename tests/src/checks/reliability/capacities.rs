//! A renderer with the least room against one with the usual room. Only the statistics may differ.

use dapple::{Renderer, Statistics, testing::Tuning};
use dapple_fixtures::{Geometry, Glb, Material, Node};
use glam::{Affine3A, Vec3};

use crate::{
    Bound, Context, Outcome, RasterPath, Result,
    checks::{BOTH, Case, EVERY_PATH, materials::alpha_masks::letter},
    context::Setup,
    reference::color::{channels, linear_from_srgb},
    rule::Rule,
    scenes::{
        head_on, model, noise,
        panel::Texture,
        solids::coarse_court,
        tiles::{self, Tile},
    },
    stage::{Shot, Stage},
};

const COMPUTE: &[RasterPath] = &[RasterPath::Compute, RasterPath::BaselineCompute];
const FIXED: &[RasterPath] = &[RasterPath::Fixed, RasterPath::Split];

pub const CASES: &[Case] = &[
    Case("tiles", COMPUTE, "A full tile list loses nothing, and grows until nothing spills.", tile_list),
    Case("indices", FIXED, "A full index buffer loses nothing, and grows until every triangle fits.", index_buffers),
    Case("casters", EVERY_PATH, "Full lists of casters lose nothing, and grow until every one fits.", caster_lists),
    Case("texture-tables", BOTH, "More images than one table holds are all drawn.", texture_tables),
];

/// Large and small triangles, opaque, masked and blended, under three lights whose shadows are drawn in every frame.
fn busy_court() -> Result<Shot> {
    let mut world = coarse_court();
    world.view.shadow_cache = false;
    let ball = model(&Geometry::sphere(0.35, 32, 16).translated([-0.2, 0.35, 1.1]), &Material::color([0.9, 0.8, 0.2]));
    let screen = Affine3A::from_translation(Vec3::new(1.6, 0.8, -0.6))
        * Affine3A::from_rotation_x(-1.0)
        * Affine3A::from_scale(Vec3::splat(0.5));
    let mut smoke = dapple::Material::matte([0.9, 0.3, 0.8]).with_alpha_mode(dapple::AlphaMode::Blend);
    smoke.base_color[3] = 0.4;
    let veil = dapple::MeshData::plane([2.0, 1.5], [6, 6]).translated([-0.8, 1.4, 0.2]);
    world.shot()?.with(ball)?.with_mesh(veil, smoke)?.with_at(letter().model(), screen)
}

/// What dropping work would look like.
fn without_last_model(shot: &Shot) -> Shot {
    Shot { models: shot.models[..shot.models.len() - 1].to_vec(), ..shot.clone() }
}

fn tile_list(context: &mut Context) -> Result<Outcome> {
    growing_list(
        context,
        "clusters spilled",
        |it| (it.first_tiles, it.unoccluded_clusters) = (1, 0),
        |it| it.spilled_clusters,
    )
}

fn index_buffers(context: &mut Context) -> Result<Outcome> {
    growing_list(
        context,
        "clusters drawn without indices",
        |it| (it.first_triangles, it.unoccluded_clusters) = (1, 0),
        |it| it.unindexed_clusters,
    )
}

fn caster_lists(context: &mut Context) -> Result<Outcome> {
    let cramp = |tuning: &mut Tuning| (tuning.first_casters, tuning.ungrouped_objects) = (1, 0);
    growing_list(context, "views drawn without lists", cramp, |it| it.further_batches.into())
}

/// `slow` counts what found no room in the list, and `what` says what became of it.
fn growing_list(
    context: &mut Context,
    what: &str,
    cramp: fn(&mut Tuning),
    slow: fn(Statistics) -> u64,
) -> Result<Outcome> {
    const FRAMES_TO_GROW: u32 = 6;
    let mut shot = busy_court()?;
    shot.view.raster = context.path.raster();
    let (roomy, control) = (context.draw(&shot)?, context.draw(&without_last_model(&shot))?);
    let mut options = context.own_options();
    cramp(dapple::testing::tuning(&mut options));
    let mut renderer = Renderer::new(&options)?;
    let mut stage = Stage::new(&mut renderer, &shot)?;
    let mut frame = stage.draw()?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &frame.color, &roomy.color, &control.color);
    outcome.measure(format!("{what} with the usual room"), slow(roomy.statistics) as f64, Bound::Exactly(0.0));
    outcome.measure(format!("{what} in the first frame"), slow(frame.statistics) as f64, Bound::MoreThan(0.0));
    for number in 1..=FRAMES_TO_GROW {
        frame = stage.draw()?;
        outcome.compare(&format!("frame-{number}"), Rule::IDENTICAL, &frame.color, &roomy.color, None);
        if slow(frame.statistics) == 0 {
            break;
        }
    }
    outcome.measure(format!("{what} once the list has grown"), slow(frame.statistics) as f64, Bound::Exactly(0.0));
    Ok(outcome)
}

/// Sixteen squares, each with a 2×2 image of its own, of which every other one is a mask.
fn texture_tables(context: &mut Context) -> Result<Outcome> {
    let is_masked = |square: u32| square % 2 == 1;
    let texel = |square: u32, index: u32| {
        let [red, green, blue, _] = noise(9, square, index);
        [red, green, blue, if index == square / 2 % 4 { 0 } else { 255 }]
    };
    let squares = |image_of: fn(u32) -> u32| {
        let mut glb = Glb::new();
        for square in 0..16 {
            let map = Texture::square(2, |index| texel(image_of(square), index as u32)).map(&mut glb);
            let material = Material::default().unlit().base_color_map(map);
            let material = glb.material(&if is_masked(square) { material.mask(0.5) } else { material });
            let mesh = glb.mesh(&[(&Geometry::quad(0.5, 0.5), material)]);
            glb.node(Node::mesh(mesh).at([(square % 4) as f32 * 0.5 - 0.75, 0.75 - (square / 4) as f32 * 0.5, 0.0]));
        }
        Shot::new(head_on()).with(glb)
    };
    let plain = tiles::model(|centre| {
        let cell = (tiles::uv(centre) * 8.0).as_uvec2();
        let square = cell.y / 2 * 4 + cell.x / 2;
        let texel = texel(square, cell.y % 2 * 2 + cell.x % 2);
        let material = Material::color(linear_from_srgb(channels(texel))).unlit();
        (texel[3] > 0 || !is_masked(square)).then_some(Tile { material, normal: Vec3::Z })
    });
    let reference = context.draw(&Shot::new(head_on()).with(plain)?)?;
    let control = context.draw(&squares(|square| square % 5)?)?;
    let frame = context.stage(Setup::SmallTables, &squares(|square| square)?)?.draw()?;
    let mut outcome = Outcome::of(Rule::STRICT, &frame.color, &reference.color, &control.color);
    outcome.measure("tables", frame.statistics.texture_tables, Bound::MoreThan(3.0));
    Ok(outcome)
}
