//! Translates what MoltenVK would be given to Metal, and compiles that: with Apple's compiler on macOS, and elsewhere
//! with clang, against the stand-in for Metal's library in `include`.

mod text;

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use dapple_shaders::{Bundle, MaterialShader, Program, Variant, moltenvk, specialised};

use crate::text::Metal;

fn folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn compiler() -> Command {
    let mut command = Command::new(if cfg!(target_os = "macos") { "xcrun" } else { "clang" });
    if cfg!(target_os = "macos") {
        command.args(["-sdk", "macosx", "metal", "-std=metal3.0", "-c", "-o", "shader.air"]);
    } else {
        command.args(["-x", "clcpp", "-cl-std=clc++2021", "-cl-no-stdinc", "-cl-single-precision-constant"]);
        command.args([
            "-target",
            "spir64",
            "-fsyntax-only",
            "-flax-vector-conversions=none",
            "-Wno-unknown-attributes",
        ]);
        command.arg("-I").arg(folder().join("tests/metal/include"));
    }
    command.args(["-Werror=uninitialized", "-Wconditional-uninitialized", "-Werror=return-type"]);
    command
}

fn translate(spirv: &[u32]) -> String {
    moltenvk::translate(&dapple_rhi::internal::for_moltenvk(spirv)).unwrap()
}

/// What is wrong with a translation, or nothing.
fn faults(text: &str) -> String {
    let metal = Metal::new(text);
    let unassigned = metal.unassigned_members().into_iter().map(|member| format!("{member} is never assigned\n"));
    let conditional = metal.conditional_subgroup_operations().into_iter().map(|line| format!("few lanes run {line}\n"));
    let mut faults: String = unassigned.chain(conditional).collect();

    let work = tempfile::tempdir().unwrap();
    fs::write(work.path().join("shader.metal"), text.to_owned() + &metal.layout_assertions()).unwrap();
    let compiled = compiler().arg("shader.metal").current_dir(&work).output().expect("ci/test installs the compiler");
    let said = String::from_utf8_lossy(&compiled.stderr);
    let mut doubted = said.lines().filter_map(|line| line.split_once("' may be uninitialized")?.0.rsplit('\'').next());
    // Another thread sets a shared variable.
    if !compiled.status.success() || doubted.any(|name| !metal.is_shared(name)) {
        faults += &format!("{}\n{said}", compiled.status);
    }
    faults
}

fn assert_sound<'a>(owner: &str, module: impl Fn(Program, Variant) -> Option<&'a [u32]>) {
    let (mut count, mut report) = (0, String::new());
    for program in Program::all() {
        for variant in program.variants().filter(|variant| !variant.int64_atomics) {
            let Some(spirv) = module(program, variant) else { continue };
            // A pipeline's module lies between the whole one and those with the fewest features.
            let form = |first| specialised(spirv, &[(0, first), (1, 0), (2, 0), (3, 0)]).unwrap();
            let least = [0, 1].map(form);
            for form in BTreeSet::from([spirv, &least[0], &least[1]]) {
                let faults = faults(&translate(form));
                if !faults.is_empty() {
                    report += &format!("{} of {owner}:\n{faults}\n", program.module_name(variant));
                }
            }
            count += 1;
        }
    }
    assert!(count > 0 && report.is_empty(), "{report}");
}

fn built_in(program: Program) -> String {
    translate(Bundle::built_in().spirv(program, Variant::default()))
}

#[test]
fn every_baseline_module_is_sound_metal() {
    let bundle = Bundle::built_in();
    assert_sound("the bundle", |program, variant| Some(bundle.spirv(program, variant)));
}

/// Between them, they have every hook.
#[test]
fn so_are_custom_materials() {
    for name in ["probe.dmat", "pane.dmat"] {
        let material = MaterialShader::load(folder().join("../tests/materials").join(name)).unwrap();
        assert_sound(name, |program, variant| material.spirv(program, variant));
    }
}

#[test]
fn so_is_the_viewers_overlay() {
    for name in ["overlay.vert.spv", "overlay.frag.spv"] {
        let bytes = fs::read(folder().join("../cli/src/viewer").join(name)).unwrap();
        assert_eq!(faults(&translate(&bytemuck::pod_collect_to_vec(&bytes))), "", "{name}");
    }
}

#[test]
fn each_kind_of_fault_is_seen() {
    let sound = built_in(Program::CULL_CLUSTERS);
    for (right, wrong, told) in [
        ("(device atomic_uint*)", "(thread atomic_uint*)", "error"),
        ("device WorkList_Mut* param", "device uint_Mut* param", "error"),
        ("uint triangles = 0u;", "uint triangles;", "uninitialized"),
        ("    packed_float3 origin;", "    float3 origin;", "\"offset\""),
        ("    param.pyramid = ", "    // ", "param.pyramid is never assigned"),
        ("uint sum = simd_sum(", "uint sum = !joins ? 0u : simd_sum(", "few lanes"),
    ] {
        assert!(sound.contains(right), "the translation has no {right:?} any more");
        let faults = faults(&sound.replace(right, wrong));
        assert!(faults.contains(told), "{wrong:?} gave: {faults}");
    }
}

#[test]
fn a_misplaced_field_of_the_frames_constants_is_seen() {
    let (sound, right) = (built_in(Program::LIGHT_TILES), "    packed_float3 ambient;");
    assert!(sound.contains(right), "the translation has no {right:?} any more");
    assert!(faults(&sound.replace(right, "    float3 ambient;")).contains("FrameConstants_Ptr"));
}

#[test]
fn few_precise_operations_become_unoptimised_calls() {
    let calls = |metal: &str| {
        let statements = metal.lines().filter(|line| line.starts_with(' '));
        statements
            .map(|line| {
                line.matches("spvFAdd(").count() + line.matches("spvFSub(").count() + line.matches("spvFMul(").count()
            })
            .sum::<usize>()
    };
    let as_compiled =
        moltenvk::translate(Bundle::built_in().spirv(Program::RASTER_CLUSTERS, Variant::default())).unwrap();
    let metal = built_in(Program::RASTER_CLUSTERS);
    assert!(calls(&metal) * 4 < calls(&as_compiled), "{} of {}", calls(&metal), calls(&as_compiled));

    let body = |name: &str| metal.split_once(&format!(" {name}(thread")).unwrap().1.split_once("\n}").unwrap().0;
    // These run for each pixel.
    assert_eq!(["draw_sample", "passes_alpha_test", "evaluate"].map(|name| calls(body(name))), [0; 3]);
    // Neighbours' edges cancel exactly only if neither product is fused with the difference.
    assert!(body("homogeneous_line").contains("spvFSub(a.ywx * b.wxy, a.wxy * b.ywx)"));
}

#[test]
#[cfg(feature = "glsl")]
fn both_checks_see_the_pointers_that_spirv_1_5_loses() {
    let text = |member: &str| {
        format!(
            "#version 460
            #extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Words {{ uint at[]; }};
            struct Inner {{ {member} held; }};
            struct Table {{ uint count; Inner inner; }};
            layout(push_constant) uniform Push {{ Table table; Words result; }};
            void main() {{ Table copy = table; result.at[0] = copy.count; }}"
        )
    };
    let at_1_5 = |text: String| {
        let mut options = shaderc::CompileOptions::new().unwrap();
        options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
        let (compiler, kind) = (shaderc::Compiler::new().unwrap(), shaderc::ShaderKind::Compute);
        compiler.compile_into_spirv(&text, kind, "test", "main", Some(&options)).unwrap().as_binary().to_vec()
    };
    let loses = at_1_5(text("Words"));
    assert!(moltenvk::check(&loses).unwrap_err().to_string().contains("copies Table with OpCopyLogical"));
    assert!(faults(&translate(&loses)).contains(".inner.held is never assigned"));

    for sound in [at_1_5(text("uvec2")), dapple_shaders::compile::compile_glsl("test.comp", &text("Words")).unwrap()] {
        moltenvk::check(&sound).unwrap();
        assert_eq!(faults(&translate(&sound)), "");
    }
}
