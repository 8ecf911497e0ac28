//! What each kind of edit costs, in bytes uploaded and shadow maps drawn, in two scenes ten times apart in size.
//!
//! Four spots stand in a row, each over a plot of its own, and a lamp stands beyond them. Everything that is edited lies in
//! one plot. The others hold things of the same kinds, so work that spreads to all of a kind is counted.

use dapple::{
    Artifact, Camera, InstanceId, Light, Material, MaterialId, MeshData, ModelId, Pose, Projection, Statistics,
    Texture, TextureId, View,
};
use glam::{Affine3A, Vec3};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{
        custom::{pane, probe},
        sized,
        textured::{speckled, speckles},
        worm,
    },
    stage::{Frame, Shot, Stage, import},
};

pub const CASES: &[Case] =
    &[Case("cost", ONCE, "An edit uploads what it changes, and only the lights that see it draw again.", |context| {
        context.keeping_custom_pipelines(cost)
    })];

/// How many plots' worth of bystanders the two scenes have.
const SIZES: [u32; 2] = [1, 10];
const BLOCKS_PER_SIZE: u32 = 100;
const MODELS_PER_SIZE: u32 = 3;
const PLOT_WIDTH: f32 = 5.0;
/// The plot in which things are edited.
const EDITED: usize = 1;
const MAP_SIDE: u32 = 64;
/// Changes that are this near in a table go up as one, with what lies between.
const MERGED_GAP_BYTES: f64 = 512.0;

/// What an edit may cost.
#[derive(Clone, Copy)]
enum Kind {
    /// Removes something that nothing uses, which is free.
    Unload,
    /// Adds something that nothing uses yet.
    Load,
    /// Changes a caster in the edited plot, whose spot alone must draw again.
    Caster,
    /// Changes how a caster there looks, for which that spot may draw again.
    Look,
    /// Changes a light, and has this many maps drawn.
    Light(u32),
    /// Adds a sun, whose pages depend on the view.
    Sun,
}

impl Kind {
    fn bytes(self) -> Bound {
        match self {
            Self::Unload | Self::Light(_) | Self::Sun => Bound::Exactly(0.0),
            Self::Caster => Bound::MoreThan(0.0),
            Self::Load | Self::Look => Bound::None,
        }
    }

    fn maps(self) -> Bound {
        match self {
            Self::Unload | Self::Load => Bound::Exactly(0.0),
            Self::Caster => Bound::Exactly(1.0),
            Self::Look => Bound::AtMost(1.0),
            Self::Light(maps) => Bound::Exactly(maps.into()),
            Self::Sun => Bound::Between(1.0, 4.0),
        }
    }

    fn shows(self) -> bool {
        !matches!(self, Self::Unload | Self::Load)
    }
}

struct Edit(&'static str, Kind, fn(&mut Plots) -> Result<()>);

/// They end where they began. The sun sees every caster, so it is up only for the edits that change none.
const EDITS: &[Edit] = &[
    Edit("move", Kind::Caster, |it| Ok(it.stage.renderer.set_transform(it.block, at(EDITED, -0.6, 0.6))?)),
    Edit("move back", Kind::Caster, |it| Ok(it.stage.renderer.set_transform(it.block, at(EDITED, -0.8, 0.0))?)),
    Edit("hide", Kind::Caster, |it| Ok(it.stage.renderer.set_visible(it.block, false)?)),
    Edit("show", Kind::Caster, |it| Ok(it.stage.renderer.set_visible(it.block, true)?)),
    Edit("restyle", Kind::Look, |it| Ok(it.stage.renderer.set_material(it.block, Some(it.paint))?)),
    Edit("restyle back", Kind::Look, |it| Ok(it.stage.renderer.set_material(it.block, None)?)),
    Edit("replace a model", Kind::Caster, |it| Ok(it.stage.renderer.replace_model(it.block_model, ball()?)?)),
    Edit("replace it back", Kind::Caster, |it| Ok(it.stage.renderer.replace_model(it.block_model, block(0)?)?)),
    Edit("remove", Kind::Caster, |it| Ok(it.stage.renderer.remove_instance(it.block)?)),
    Edit("add", Kind::Caster, |it| {
        it.stage.add_instance(it.block_model, at(EDITED, -0.8, 0.0)).map(|new| it.block = new)
    }),
    Edit("pose", Kind::Caster, |it| Ok(it.stage.renderer.set_pose(it.worm, Some(Pose::new(worm::LINEAR, 1.1)))?)),
    Edit("pose back", Kind::Caster, |it| {
        Ok(it.stage.renderer.set_pose(it.worm, Some(Pose::new(worm::LINEAR, 0.3)))?)
    }),
    Edit("set a parameter", Kind::Caster, |it| {
        Ok(it.stage.renderer.set_parameter(it.custom, "shift", Vec3::X * 0.2)?)
    }),
    Edit("replace a shader", Kind::Look, |it| {
        Ok(it.stage.renderer.replace_material_shader(it.custom, pane(Material::default())?.shader().clone())?)
    }),
    Edit("replace that back", Kind::Look, |it| {
        Ok(it.stage.renderer.replace_material_shader(it.custom, probe(Material::default())?.shader().clone())?)
    }),
    Edit("add a sun", Kind::Sun, |it| it.add_light(sized(Light::sun(Vec3::new(1.0, -2.0, -1.0), 0.5), MAP_SIDE))),
    Edit("remove an unused material", Kind::Unload, |it| Ok(it.stage.renderer.remove_material(it.spare.material)?)),
    Edit("remove an unused texture", Kind::Unload, |it| Ok(it.stage.renderer.remove_texture(it.spare.texture)?)),
    Edit("remove an unused model", Kind::Unload, |it| Ok(it.stage.renderer.remove_model(it.spare.model)?)),
    Edit("add an unused material", Kind::Load, |it| spare_material(&mut it.stage).map(|new| it.spare.material = new)),
    Edit("add an unused texture", Kind::Load, |it| spare_texture(&mut it.stage).map(|new| it.spare.texture = new)),
    Edit("add an unused model", Kind::Load, |it| spare_model(&mut it.stage).map(|new| it.spare.model = new)),
    Edit("move a light", Kind::Light(1), |it| it.stage.light(0).map(|first| first.position.z += 0.5)),
    Edit("resize its map", Kind::Light(1), |it| it.stage.light(0).map(|first| *first = sized(spot(0), MAP_SIDE / 4))),
    Edit("remove it", Kind::Light(0), |it| Ok(it.stage.renderer.remove_light(it.stage.lights[0]).map(drop)?)),
    Edit("add a light", Kind::Light(1), |it| it.add_light(spot(0)).map(|()| _ = it.stage.lights.swap_remove(0))),
    Edit("remove the sun", Kind::Light(0), |it| {
        Ok(it.stage.lights.pop().into_iter().try_for_each(|sun| it.stage.renderer.remove_light(sun).map(drop))?)
    }),
];

struct Plots<'a> {
    stage: Stage<'a>,
    spare: Spare,
    block_model: ModelId,
    block: InstanceId,
    worm: InstanceId,
    paint: MaterialId,
    /// Displaces a second block.
    custom: MaterialId,
}

/// Unused, and added before all else, so that removing them would move everything in a table that closed up.
struct Spare {
    material: MaterialId,
    texture: TextureId,
    model: ModelId,
}

fn spare_material(stage: &mut Stage) -> Result<MaterialId> {
    stage.add_material(Material::matte(Vec3::X))
}

fn spare_texture(stage: &mut Stage) -> Result<TextureId> {
    stage.add_texture(Texture::color(4, 4, speckles(99))?)
}

fn spare_model(stage: &mut Stage) -> Result<ModelId> {
    stage.add_model(block(99)?)
}

fn block(seed: u32) -> Result<Artifact> {
    speckled(MeshData::cuboid(Vec3::splat(0.7)), Material::matte(Vec3::ONE), seed)
}

fn ball() -> Result<Artifact> {
    Ok(MeshData::sphere(0.45, 16).into_model(Material::matte([0.9, 0.8, 0.1]))?)
}

/// From a plot's middle, and clear of the ground.
fn at(plot: usize, x: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new((plot as f32 - 2.0) * PLOT_WIDTH + x, 0.6, z))
}

fn spot(plot: usize) -> Light {
    let position = Vec3::from(at(plot, 0.0, 0.0).translation).with_y(12.0);
    sized(Light::spot(position, Vec3::NEG_Y, 200.0, 0.15, 0.17), MAP_SIDE)
}

impl<'a> Plots<'a> {
    fn new(context: &'a mut Context, size: u32) -> Result<Self> {
        let camera = Camera::look_at(Vec3::new(0.0, 12.0, 12.0), Vec3::ZERO, 1.0);
        let mut view = View::new(400, 64, camera.with_projection(Projection::Orthographic { half_height: 2.0 }));
        // Left to itself, the pool would grow with the sun, and be drawn again.
        (view.ambient, view.shadow_pages) = (Vec3::splat(0.1), Some(400));
        let lamp = Light::point(Vec3::from(at(4, 0.0, 0.0).translation).with_y(1.5), 3.0).with_range(2.4);
        let lights = (0..4).map(spot).chain([sized(lamp, MAP_SIDE)]);
        let mut stage = context.stage(Setup::Default, &Shot::new(view).lit_by(lights))?;
        let spare = Spare {
            material: spare_material(&mut stage)?,
            texture: spare_texture(&mut stage)?,
            model: spare_model(&mut stage)?,
        };
        let ground = MeshData::plane([5.0 * PLOT_WIDTH, 5.0], [1, 1]).into_model(Material::matte([0.7; 3]))?;
        stage.add(ground, Affine3A::IDENTITY)?;

        let block_model = stage.add_model(block(0)?)?;
        let worm_model = stage.add_model(import(worm::glb())?)?;
        let custom_model = stage.add_model(block(1)?)?;
        let add_worm_and_custom = |stage: &mut Stage, plot, shrunk: f32, x: f32| -> Result<(InstanceId, MaterialId)> {
            let scale = Affine3A::from_scale(Vec3::splat(shrunk));
            let worm = stage.add_instance(worm_model, at(plot, x, -0.6) * scale)?;
            stage.renderer.set_pose(worm, Some(Pose::new(worm::LINEAR, 0.3)))?;
            stage.add_instance(custom_model, at(plot, x + 0.8, 0.5) * scale)?;
            let displacing = probe(Material::matte([0.2, 0.8, 0.3]))?.with_displacement(0.2);
            Ok((worm, stage.dress(stage.instances.len() - 1, displacing, &[])?))
        };
        let block = stage.add_instance(block_model, at(EDITED, -0.8, 0.0))?;
        let (worm, custom) = add_worm_and_custom(&mut stage, EDITED, 0.45, 0.0)?;
        for index in 0..size {
            add_worm_and_custom(&mut stage, 2, 0.2, index as f32 * 0.2 - 1.2)?;
        }
        add_pebbles(&mut stage, size)?;
        let paint = stage.add_material(Material::matte([0.1, 0.2, 0.9]))?;
        Ok(Self { stage, spare, block_model, block, worm, paint, custom })
    }

    fn add_light(&mut self, light: Light) -> Result<()> {
        self.stage.add_light(light).map(drop)
    }
}

/// Small textured blocks, in rows across every plot.
fn add_pebbles(stage: &mut Stage, size: u32) -> Result<()> {
    let models =
        (0..size * MODELS_PER_SIZE).map(|seed| stage.add_model(block(2 + seed)?)).collect::<Result<Vec<_>>>()?;
    for (index, &model) in (0..size * BLOCKS_PER_SIZE).zip(models.iter().cycle()) {
        let place = Vec3::new((index % 100) as f32 * 0.24 - 12.0, 0.15, 1.6 - (index / 100) as f32 * 0.3);
        stage.add_instance(model, Affine3A::from_translation(place) * Affine3A::from_scale(Vec3::splat(0.15)))?;
    }
    Ok(())
}

/// What the frames of one scene did.
struct Costs {
    first: Frame,
    /// For each edit.
    next: Vec<Frame>,
    /// For each edit, the frame after the next.
    idle: Vec<Statistics>,
}

/// The edits are made twice and counted the second time, since a table that grows is uploaded whole.
fn count(context: &mut Context, size: u32) -> Result<Costs> {
    let mut plots = Plots::new(context, size)?;
    let mut costs = Costs { first: plots.stage.draw()?, next: Vec::new(), idle: Vec::new() };
    for Edit(.., edit) in EDITS {
        edit(&mut plots)?;
        plots.stage.renderer.render(plots.stage.views[0])?;
    }
    plots.stage.draw()?;
    for Edit(.., edit) in EDITS {
        edit(&mut plots)?;
        costs.next.push(plots.stage.draw()?);
        costs.idle.push(plots.stage.draw()?.statistics);
    }
    Ok(costs)
}

/// The first frame of a scene that has had these edits.
fn built(context: &mut Context, size: u32, edits: &[Edit]) -> Result<Bitmap> {
    let mut plots = Plots::new(context, size)?;
    edits.iter().try_for_each(|Edit(.., edit)| edit(&mut plots))?;
    Ok(plots.stage.draw()?.color)
}

fn cost(context: &mut Context) -> Result<Outcome> {
    let small = count(context, SIZES[0])?;
    let large = count(context, SIZES[1])?;
    let bytes = |frame: &Frame| frame.statistics.uploaded_bytes as f64;
    let mut outcome = Outcome::default();
    let growth = bytes(&large.first) / bytes(&small.first);
    outcome.measure("bytes of the large scene's first frame, over the small one's", growth, Bound::MoreThan(5.0));
    for (Edit(name, kind, _), (small, large)) in EDITS.iter().zip(small.next.iter().zip(&large.next)) {
        outcome.measure(format!("{name}: bytes"), bytes(small), kind.bytes());
        let most = if bytes(small) > 0.0 { bytes(small) + MERGED_GAP_BYTES } else { 0.0 };
        outcome.measure(format!("{name}: bytes in the large scene"), bytes(large), Bound::AtMost(most));
        let [few, many] = [small, large].map(|frame| f64::from(frame.statistics.shadow_views_drawn));
        outcome.measure(format!("{name}: maps"), few, kind.maps());
        outcome.measure(format!("{name}: maps in the large scene"), many, Bound::Exactly(few));
    }
    let idle = || small.idle.iter().chain(&large.idle);
    let idle_bytes: u64 = idle().map(|it| it.uploaded_bytes).sum();
    let idle_maps: u32 = idle().map(|it| it.shadow_views_drawn).sum();
    outcome.measure("bytes of all the idle frames between", idle_bytes as f64, Bound::Exactly(0.0));
    outcome.measure("maps of those frames", idle_maps, Bound::Exactly(0.0));

    for (name, size, costs) in [("small", SIZES[0], &small), ("large", SIZES[1], &large)] {
        let references = (1..=EDITS.len()).map(|made| built(context, size, &EDITS[..made]));
        compare_pictures(&mut outcome, name, costs, &references.collect::<Result<Vec<_>>>()?);
    }
    Ok(outcome)
}

/// Shows the first picture that is wrong, or else the first. Sums of light round by the order of the lights' handles,
/// which differs for a light that is added later, so a picture may be off by one.
fn compare_pictures(outcome: &mut Outcome, name: &str, costs: &Costs, references: &[Bitmap]) {
    let picture = |edit: usize| &costs.next[edit].color;
    let before = |edit: usize| edit.checked_sub(1).map_or(&costs.first.color, picture);
    let wrong: Vec<_> =
        (0..EDITS.len()).filter(|&edit| !Rule::STRICT.holds(picture(edit), &references[edit])).collect();
    let unseen =
        (0..EDITS.len()).filter(|&edit| EDITS[edit].1.shows() && Rule::STRICT.holds(picture(edit), before(edit)));
    let shown = wrong.first().copied().unwrap_or(0);
    outcome.compare(name, Rule::STRICT, picture(shown), &references[shown], Some(before(shown)));
    outcome.measure(format!("{name}: pictures unlike a scene built that way"), wrong.len() as f64, Bound::Exactly(0.0));
    outcome.measure(format!("{name}: edits that should show and do not"), unseen.count() as f64, Bound::Exactly(0.0));
}
