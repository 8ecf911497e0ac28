//! The checks can fail. Each test makes one mistake in the real GLSL, and the checks of that feature must see it.

use std::{
    path::Path,
    sync::{LazyLock, Mutex, PoisonError},
};

use dapple::{
    Bundle, Camera, Options, Renderer, View,
    glam::{Affine3A, Vec3},
    rhi::DeviceOptions,
};
use dapple_acceptance::{Context, Outcome, checks};
use dapple_fixtures::{Geometry, Glb, Material, Node};
use dapple_shaders::{
    Program, Variant,
    compile::compile,
    internal::{BundleModules, is_compiled_from},
    sources::assemble,
};

fn text_of(program: Program, variant: Variant) -> String {
    assemble(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../shaders/glsl"), program, variant).unwrap()
}

fn with_text(bundle: Bundle, program: Program, variant: Variant, text: &str) -> Bundle {
    let spirv = compile(program, text).unwrap();
    let words = spirv.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    bundle.with_module(&program.module_name(variant), words).unwrap()
}

/// The built-in bundle, with every module that holds `right` compiled again with `wrong` in its place.
fn recompiled(right: &str, wrong: &str) -> Bundle {
    let (mut bundle, mut modules) = (Bundle::built_in(), 0);
    for program in Program::all() {
        for variant in program.variants() {
            let text = text_of(program, variant);
            if text.contains(right) {
                bundle = with_text(bundle, program, variant, &text.replace(right, wrong));
                modules += 1;
            }
        }
    }
    assert!(modules > 0, "no shader has {right:?} any more; make the same mistake in what took its place");
    bundle
}

fn device() -> DeviceOptions {
    let mut device = DeviceOptions::default();
    device.device = std::env::var("DAPPLE_DEVICE").ok().filter(|name| !name.is_empty());
    device
}

fn context(shaders: Bundle) -> Context {
    Context::new(device()).with_shaders(shaders)
}

/// An error would show only that the shader cannot run, so each check must reach its verdict.
fn run(context: &mut Context, name: &str) -> Outcome {
    checks().iter().find(|check| check.name == name).expect(name).run(context).expect(name)
}

fn assert_caught(right: &str, wrong: &str, names: &[&str]) {
    // With the compiler that built the bundle, every sound recompilation is the same, and one renderer serves them all.
    static SOUND: LazyLock<Mutex<Option<(String, Context)>>> = LazyLock::new(Mutex::default);
    let mut broken = context(recompiled(right, wrong));
    for name in names {
        let outcome = run(&mut broken, name);
        let is_wrong =
            outcome.comparisons.iter().any(|it| it.picture != it.reference && it.figures.iter().any(|it| !it.passed()));
        assert!(is_wrong && !outcome.passed(), "{name} does not see {wrong:?}:\n{outcome}");
    }
    drop(broken);

    let (bundle, mut sound) = (recompiled(right, right), SOUND.lock().unwrap_or_else(PoisonError::into_inner));
    sound.take_if(|(hash, _)| *hash != bundle.sha256());
    let (_, sound) = sound.get_or_insert_with(|| (bundle.sha256(), context(bundle)));
    for name in names {
        let outcome = run(sound, name);
        assert!(outcome.passed(), "{name} fails with sound shaders:\n{outcome}");
    }
}

#[test]
fn shadows_that_ignore_the_mask() {
    let wrong = "return IS_CASTER || alpha_at(mask, point) >=";
    assert_caught("return alpha_at(mask, point) >=", wrong, &["masks/sun-shadow/compute", "masks/sun-shadow/fixed"]);
}

#[test]
fn greater_in_place_of_greater_or_equal() {
    assert_caught(">= mask.cutoff", "> mask.cutoff", &["masks/equality/compute", "masks/equality/fixed"]);
}

#[test]
fn unweighted_mips() {
    assert_caught("weight != 4 * heaviest", "false", &["mips/mask/auto"]);
}

#[test]
fn a_flipped_bitangent() {
    assert_caught("cross(normal, t) * tangent.w", "cross(t, normal) * tangent.w", &["surfaces/sun-from-above/compute"]);
}

#[test]
fn a_second_phase_that_draws_nothing() {
    assert_caught(" || (drawn.at[id / 32] & bit) == 0", "", &["raster/occlusion/compute"]);
}

#[test]
fn ids_that_overlap() {
    assert_caught("firsts.at[slot] = range.y - range.x;", "firsts.at[slot] = 1;", &["detail/ids/compute"]);
}

#[test]
fn receivers_that_are_marked_too_near_the_light() {
    assert_caught("point.place.z * (1.0 - 1e-5)", "point.place.z * 4.0", &["motion/receivers/auto"]);
}

#[test]
fn transparent_receivers_that_ask_for_no_pages() {
    assert_caught("request_for_slice(chunk[pair / count], slices[pair % count]);", "", &["transparency/lit/compute"]);
}

#[test]
fn corners_that_are_not_found() {
    assert_caught("return push * share;", "return vec3(0.0);", &["shadows/thin-walls/compute"]);
}

#[test]
fn layers_past_the_nearest_that_stay_unsorted() {
    assert_caught("    heapsort(first, count);", "", &["transparency/shuffled/compute"]);
}

#[test]
fn an_overflow_that_goes_unnoticed() {
    assert_caught("fullest > pass.store.capacity / POOL_SHARDS", "false", &["transparency/overflow/compute"]);
}

#[test]
fn fragments_that_are_gathered_from_tiles_and_again_when_those_spill() {
    assert_caught("(listed.y & ALREADY_SPILLED) != 0", "false", &["transparency/sudden/compute"]);
}

#[test]
fn a_stored_facet_that_forgets_a_normal() {
    assert_caught("STORE(7, f.normals[1]", "STORE(7, f.normals[0]", &["raster/facets/compute"]);
}

#[test]
fn a_page_that_outlives_a_change_to_a_caster() {
    assert_caught("may_see_any(page, ends.x, ends.y), is_live", "false, is_live", &["shadows/mover/auto"]);
}

/// A shuffle from a lane that has not rejoined may give anything. Here it gives what no lane has, and the loop is
/// given a limit of its own, so that no device hangs. Turns past one for each lane are counted as triangles.
#[test]
fn culling_ends_even_if_a_subgroup_never_comes_together() {
    let edit = |text: &str, right: &str, wrong: &str| {
        assert!(text.contains(right), "the shader has no {right:?} any more");
        text.replace(right, wrong)
    };
    let apart = text_of(Program::CULL_CLUSTERS, Variant::default());
    let apart = edit(&apart, "subgroupShuffle(list, first)", "list + 1");
    let counting =
        "uint turns = 0; for (uvec4 waiting = subgroupBallot(triangles > 0); any_lane(waiting) && ++turns < 200;) {
        if (turns > gl_SubgroupSize) { count_triangles(false, 1); }";
    let apart = edit(&apart, "for (uvec4 waiting = subgroupBallot(triangles > 0); any_lane(waiting);) {", counting);
    let trusting = edit(&apart, "lanes_except(waiting & ~joined, first)", "waiting & ~joined");

    let mut glb = Glb::new();
    let paint = glb.material(&Material::color([0.5; 3]));
    let ball = glb.mesh(&[(&Geometry::sphere(0.5, 32, 16), paint)]);
    glb.node(Node::mesh(ball));
    let mut options = Options::default();
    options.device = device();
    let mut renderer = Renderer::new(&options).unwrap();
    let model = renderer.add_model(dapple::import_bytes("ball.glb", &glb.finish(), &Default::default()).unwrap());
    renderer.add_instance(model.unwrap(), Affine3A::IDENTITY).unwrap();
    let view = renderer.add_view(View::new(64, 64, Camera::look_at(Vec3::Z * 2.0, Vec3::ZERO, 1.0)));
    let ends = [apart, trusting].map(|text| {
        renderer
            .replace_shaders(with_text(Bundle::built_in(), Program::CULL_CLUSTERS, Variant::default(), &text))
            .unwrap();
        renderer.render(view).unwrap();
        renderer.read_statistics(view).unwrap().camera_triangles.compute == 0
    });
    assert_eq!(ends, [true, false]);
}

#[test]
fn the_checks_materials_were_compiled_from_their_sources() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("materials");
    for name in ["probe", "pane"] {
        let glsl = std::fs::read_to_string(folder.join(name).with_extension("glsl")).unwrap();
        let kept = dapple::MaterialShader::load(folder.join(name).with_extension("dmat")).expect("run ci/shaders");
        assert!(is_compiled_from(&kept, &glsl), "{name} is stale: run ci/shaders");
        assert!(!is_compiled_from(&kept, &glsl.replacen("return ", "return -", 1)), "an edit would go unnoticed");
    }
}

#[test]
fn levels_that_are_asked_for_too_coarsely() {
    assert_caught("LEVEL_MARGIN = 0.25", "LEVEL_MARGIN = -1.0", &["streaming/exact/compute"]);
}

#[test]
fn casters_that_ask_for_no_pages() {
    let wrong = "!IS_FOR_SHADOWS && (pass.flags & CULL_REQUESTS_PAGES) != 0";
    assert_caught("(pass.flags & CULL_REQUESTS_PAGES) != 0", wrong, &["streaming/exact/compute"]);
}
