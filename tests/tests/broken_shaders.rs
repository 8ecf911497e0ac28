//! The checks can fail. Each test makes one mistake in the real GLSL, and the checks of that feature must see it.

use std::{
    path::Path,
    sync::{LazyLock, Mutex, PoisonError},
};

use dapple::{Bundle, rhi::DeviceOptions};
use dapple_acceptance::{Context, Outcome, checks};
use dapple_shaders::{Program, compile::compile, sources::assemble};

/// The built-in bundle, with every module that holds `right` compiled again with `wrong` in its place.
fn recompiled(right: &str, wrong: &str) -> Bundle {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shaders/glsl");
    let (mut bundle, mut modules) = (Bundle::built_in(), 0);
    for &program in Program::ALL {
        for variant in program.variants() {
            let text = assemble(&folder, program, variant).unwrap();
            if text.contains(right) {
                let spirv = compile(program, &text.replace(right, wrong)).unwrap();
                let words = spirv.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
                bundle = bundle.with_module(&program.module_name(variant), words).unwrap();
                modules += 1;
            }
        }
    }
    assert!(modules > 0, "no shader has {right:?} any more; make the same mistake in what took its place");
    bundle
}

fn context(shaders: Bundle) -> Context {
    let mut device = DeviceOptions::default();
    device.device = std::env::var("DAPPLE_DEVICE").ok().filter(|name| !name.is_empty());
    Context::new(device).with_shaders(shaders)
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
    let wrong = "MASKED && WRITE != WRITE_SHADOW && !is_covered(";
    assert_caught("MASKED && !is_covered(", wrong, &["masks/sun-shadow/compute", "masks/sun-shadow/fixed"]);
}

#[test]
fn greater_in_place_of_greater_or_equal() {
    assert_caught(">= mask.cutoff", "> mask.cutoff", &["masks/equality/compute", "masks/equality/fixed"]);
}

#[test]
fn unweighted_mips() {
    assert_caught("weight > 0.0 ? weighted / weight : plain", "plain", &["mips/mask/auto"]);
}

#[test]
fn a_flipped_bitangent() {
    assert_caught("cross(normal, t) * tangent.w", "cross(t, normal) * tangent.w", &["surfaces/sun-from-above/compute"]);
}

#[test]
fn a_second_phase_that_draws_nothing() {
    assert_caught(" || (pass.drawn.at[placed / 32] & bit) == 0", "", &["raster/occlusion/compute"]);
}

#[test]
fn receivers_of_lamps_that_go_unmarked() {
    assert_caught("mark_local(light, receiver, normal);", "", &["motion/receivers/auto"]);
}

#[test]
fn a_kept_shadow_map_that_is_drawn_over_its_old_depths() {
    let wrong = "uint64_t(view.pyramid) != 0 && !shadows_nothing(view, Rectangle(corner";
    assert_caught("!shadows_nothing(view, Rectangle(corner", wrong, &["shadows/cache/auto"]);
}

#[test]
fn the_checks_materials_were_compiled_from_their_sources() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("materials");
    for name in ["probe", "pane"] {
        let glsl = std::fs::read_to_string(folder.join(name).with_extension("glsl")).unwrap();
        let kept = dapple::MaterialShader::load(folder.join(name).with_extension("dmat")).expect("run ci/shaders");
        assert!(kept.is_compiled_from(&glsl), "{name} is stale: run ci/shaders");
        assert!(!kept.is_compiled_from(&glsl.replacen("return ", "return -", 1)), "an edit would go unnoticed");
    }
}
