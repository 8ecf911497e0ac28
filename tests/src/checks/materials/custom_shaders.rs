//! Custom materials of the opaque phase, each against the same thing made of plain geometry and materials.

use dapple::{Error as Refusal, Material, Texture, Value, compiler::Filter, rhi::Fault};
use glam::{Affine3A, Mat4, Vec2, Vec3};

use crate::{
    Bound, Context, Error, Outcome, RasterPath, Result,
    checks::{BOTH, Case, ONCE},
    context::Setup,
    rig::Rig,
    rule::Rule,
    scenes::{
        booth,
        custom::{REACH, pane, probe},
        head_on, noise,
        panel::{self, Panel},
        solids::{AWNING, Paint, Solid, World, coarse_court},
    },
    stage::{Frame, Shot},
};

const PATHS: &[RasterPath] = &[RasterPath::Compute, RasterPath::Fixed, RasterPath::BaselineCompute];

pub const CASES: &[Case] = &[
    Case("discard", PATHS, "What a material discards is gone from colour, depth and every kind of shadow.", discard),
    Case(
        "displace",
        BOTH,
        "Displaced vertices are drawn and cast where they go, even from outside the view.",
        displace,
    ),
    Case("surface", ONCE, "A material supplies surface values, and reads its texture slots.", surface),
    Case("parameters", ONCE, "A misaligned, oversized or mistyped write is refused, and spoils nothing.", parameters),
];

pub const WITH_OWN_DEVICES: &[Case] = &[Case(
    "material-shader",
    ONCE,
    "A shader whose pipelines cannot be made is refused, and the old one draws on.",
    refused_shader,
)];

const GREEN: Vec3 = Vec3::new(0.3, 0.8, 0.3);

/// A court whose awning is level, and is the part of a unit card from `left` to `right`, lifted along its normal.
fn court_with_awning([left, right]: [f32; 2], lift: Vec3) -> World {
    // At round numbers its edges would run through the centres of the sun's texels, where rounding decides.
    let whole = Solid::card([0.2137, 0.9, 0.3071], Vec3::Y, [1.6, 1.0], Paint::matte(GREEN));
    let part = Affine3A::from_translation(lift + Vec3::X * (left.midpoint(right) - 0.5))
        * Affine3A::from_scale(Vec3::new(right - left, 1.0, 1.0));
    coarse_court().changed(|world| {
        world.solids[AWNING] = Solid { place: whole.place * part, ..whole };
        // The lamps' near plane is fitted to the scene's bounds, which a displacement grows. These fix it.
        let far_corners = [-30.0, 30.0].map(|at| Solid::block(Vec3::splat(at), Vec3::ONE, 0.0, Paint::matte(GREEN)));
        world.solids.extend(far_corners);
        world.view.shadow_distance = Some(10.0);
    })
}

fn plain(context: &mut Context, span: [f32; 2], lift: Vec3) -> Result<Frame> {
    context.draw(&court_with_awning(span, lift).shot()?)
}

fn discard(context: &mut Context) -> Result<Outcome> {
    let (cut, narrower) = (plain(context, [0.0, 0.6], Vec3::ZERO)?, plain(context, [0.0, 0.3], Vec3::ZERO)?);
    let mut stage = context.stage(Setup::Default, &court_with_awning([0.0, 1.0], Vec3::ZERO).shot()?)?;
    let solid = stage.draw()?;
    let hole = [("hole[0]", Vec2::new(0.6, -1.0).into()), ("hole[1]", Vec2::splat(2.0).into())];
    let material = stage.dress(AWNING, probe(Material::matte(GREEN))?, &hole)?;
    let frame = stage.draw()?;
    let mut outcome = Outcome::of(Rule::Edges, &frame.color, &cut.color, &solid.color);
    let [depth, cut_depth, solid_depth] = [&frame, &cut, &solid].map(|frame| frame.depth(4.0..8.0));
    outcome.compare("depth", Rule::Edges, &depth, &cut_depth, Some(&solid_depth));
    stage.renderer.set_parameter(material, "hole[0]", Vec2::new(0.3, -1.0))?;
    outcome.compare("kept-shadows-follow", Rule::Edges, &stage.draw()?.color, &narrower.color, Some(&cut.color));
    Ok(outcome)
}

fn displace(context: &mut Context) -> Result<Outcome> {
    let (away, drift) = (Vec3::X * 6.0, Vec3::new(0.28125, 0.0, 0.21875));
    let [here, drifted] = [Vec3::ZERO, drift].map(|lift| plain(context, [0.0, 1.0], lift));
    let (here, drifted) = (here?.color, drifted?.color);
    let mut stage = context.stage(Setup::Default, &court_with_awning([0.0, 1.0], away).shot()?)?;
    let absent = stage.draw()?.color;
    stage.renderer.set_time(0.0)?;
    let motion = [("shift", (-away).into()), ("velocity", (drift / 2.0).into())];
    let material = stage.dress(AWNING, probe(Material::matte(GREEN))?, &motion)?;
    let mut outcome = Outcome::of(Rule::Edges, &stage.draw()?.color, &here, &absent);
    outcome.measure(
        "maps drawn while the time stands still",
        stage.draw()?.statistics.shadow_views_drawn,
        Bound::Exactly(0.0),
    );
    stage.renderer.set_time(2.0)?;
    outcome.compare("later", Rule::Edges, &stage.draw()?.color, &drifted, Some(&here));

    stage.renderer.set_time(0.0)?;
    stage
        .renderer
        .set_transform(stage.instances[AWNING], court_with_awning([0.0, 1.0], Vec3::X * REACH).solids[AWNING].place)?;
    stage.renderer.set_parameter(material, "shift", Vec3::X * -100.0)?;
    outcome.compare("cut-to-its-reach", Rule::Edges, &stage.draw()?.color, &here, None);
    Ok(outcome)
}

fn surface(context: &mut Context) -> Result<Outcome> {
    let recoloured = coarse_court().changed(|world| world.solids[AWNING].paint = Paint::matte([0.9, 0.1, 0.5]));
    let reference = context.draw(&recoloured.without_shadows().shot()?)?;
    let mut stage = context.stage(Setup::Default, &coarse_court().without_shadows().shot()?)?;
    let control = stage.draw()?;
    stage.dress(AWNING, probe(Material::matte(Vec3::ONE))?, &[("tint", Vec3::new(0.1, 0.9, 0.5).into())])?;
    let mut outcome = Outcome::of(Rule::STRICT, &stage.draw()?.color, &reference.color, &control.color);
    drop(stage);

    let texel = |index: usize| noise(3, index as u32, 0);
    let mapped = Panel { color: Vec3::ONE, base_color_map: Some(panel::Texture::square(4, texel)), ..Panel::default() };
    let mut view = head_on();
    view.ambient = Vec3::ONE;
    let mut stage = context.stage(Setup::Default, &Shot::new(view).with(mapped.model())?)?;
    let reference = stage.draw()?;
    let material = stage.dress(0, probe(Material::matte(Vec3::ONE))?, &[("screen", 1.into())])?;
    let empty = stage.draw()?;
    let mut sampler = dapple::compiler::Sampler::default();
    sampler.magnify = Filter::Nearest;
    let texture = stage
        .renderer
        .add_texture(Texture::color(4, 4, (0..16).flat_map(texel).collect::<Vec<_>>())?.with_sampler(sampler))?;
    stage.renderer.set_texture(material, 0, Some(texture))?;
    let frame = stage.draw();
    stage.renderer.remove_texture(texture)?;
    outcome.compare("texture", Rule::STRICT, &frame?.color, &reference.color, Some(&empty.color));
    outcome.compare("texture-removed", Rule::IDENTICAL, &stage.draw()?.color, &empty.color, None);
    Ok(outcome)
}

/// Two materials lie side by side in the scene's parameters, and both are on show.
fn parameters(context: &mut Context) -> Result<Outcome> {
    const TINT_OFFSET: usize = 40;
    const SIZE: usize = 56;
    let mut stage = context.stage(Setup::Default, &coarse_court().without_shadows().shot()?)?;
    let tinted = |tint: Vec3| [("tint", Value::from(tint))];
    let first = stage.dress(1, probe(Material::matte(Vec3::ONE))?, &tinted(Vec3::X))?;
    stage.dress(2, probe(Material::matte(Vec3::ONE))?, &tinted(Vec3::Y))?;
    let plain = stage.renderer.model_materials(stage.models[0])?[0];
    let (before, ones) = (stage.draw()?.color, 1f32.to_le_bytes().repeat(32));

    let renderer = &mut *stage.renderer;
    let attempts = [
        ("a misaligned offset", renderer.write_parameters(first, TINT_OFFSET + 2, &ones[..4]), "misaligned"),
        ("part of a word", renderer.write_parameters(first, TINT_OFFSET, &ones[..6]), "misaligned"),
        ("a write that runs on", renderer.write_parameters(first, TINT_OFFSET, &ones), "do not fit"),
        ("a write past the end", renderer.write_parameters(first, SIZE, &ones[..4]), "have 56"),
        ("an offset that would wrap", renderer.write_parameters(first, usize::MAX - 3, &ones[..8]), "do not fit"),
        (
            "a larger type",
            renderer.set_parameter(first, "tint", Mat4::IDENTITY),
            "is vec3, and that of the value is mat4",
        ),
        (
            "a float for an integer",
            renderer.set_parameter(first, "screen", 1.0),
            "is int, and that of the value is float",
        ),
        ("an index past an array", renderer.set_parameter(first, "hole[2]", Vec2::ONE), "hole[0], hole[1], tint"),
        ("a slot that is not there", renderer.set_texture(first, 4, None), "0 to 3"),
        ("a plain material", renderer.set_parameter(plain, "tint", Vec3::ONE), "not a custom material"),
    ];
    let after = stage.draw()?.color;
    stage.renderer.write_parameters(first, TINT_OFFSET, &[0.0, 0.0, 1f32].map(f32::to_le_bytes).concat())?;
    let by_offset = stage.draw()?.color;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &after, &before, &by_offset);
    for (name, result, words) in attempts {
        let is_refused = matches!(result, Err(Refusal::Invalid(text)) if text.contains(words));
        outcome.require(format!("{name} is refused, in the right words"), is_refused);
    }
    stage.renderer.set_parameter(first, "tint", Vec3::Z)?;
    outcome.compare("by-name-and-by-offset", Rule::IDENTICAL, &stage.draw()?.color, &by_offset, None);
    stage.renderer.replace_material_shader(first, probe(Material::default())?.shader().clone())?;
    outcome.compare("kept-by-a-new-shader", Rule::IDENTICAL, &stage.draw()?.color, &by_offset, None);
    Ok(outcome)
}

fn refused_shader(context: &mut Context) -> Result<Outcome> {
    let (options, [model, _]) = (context.own_options(), booth::old_and_new()?);
    let faults = &options.device.faults;
    let mut rig = Rig::showing(&options, &model)?;
    let material = rig.renderer.add_custom_material(pane(Material::default())?.with_displacement(1.0))?;
    rig.renderer.set_parameter(material, "color", [0.9f32, 0.2, 0.6, 1.0])?;
    rig.renderer.set_material(rig.instance()?, Some(material))?;
    faults.record(true);
    let before = rig.draw()?;
    faults.record(false);
    let site = faults.take_recorded().into_iter().find(|site| site.call == "vkCreateComputePipelines");

    let other = probe(Material::default())?.shader().clone();
    faults.fail_at(site.ok_or(Error::Missing("pipeline"))?, 0, Fault::OutOfMemory);
    let is_refused = rig.renderer.replace_material_shader(material, other.clone()).is_err();
    faults.disarm();
    let after = rig.draw()?;
    rig.renderer.replace_material_shader(material, other)?;
    let mut outcome = Outcome::of(Rule::IDENTICAL, &after, &before, &rig.draw()?);
    outcome.require("the shader is refused", is_refused);
    Ok(outcome)
}
