//! Every baseline module of the bundle against MoltenVK, and modules that must be refused.

use dapple_shaders::{Bundle, Program, Variant, moltenvk};

#[test]
fn every_baseline_module_suits_an_m1() {
    let bundle = Bundle::built_in();
    for program in Program::all() {
        for variant in program.variants().filter(|variant| !variant.int64_atomics) {
            let verdict = moltenvk::check(bundle.spirv(program, variant));
            verdict.unwrap_or_else(|error| panic!("{}: {error}", program.module_name(variant)));
        }
    }
}

#[test]
fn a_translation_has_moltenvks_options() {
    let bundle = Bundle::built_in();
    let metal = moltenvk::translate(bundle.spirv(Program::RASTER_CLUSTERS, Variant::default())).unwrap();
    assert!(metal.contains("spvDescriptorSetBuffer0") && metal.contains("uint gl_SubgroupSize = 32;"));
}

#[test]
fn wide_atomics_and_damage_are_refused() {
    let (bundle, wide) = (Bundle::built_in(), Variant { int64_atomics: true, descriptor_indexing: true });
    let spirv = bundle.spirv(Program::RASTER_CLUSTERS, wide);
    assert!(moltenvk::check(spirv).unwrap_err().to_string().contains("Int64Atomics"));
    assert!(moltenvk::check(&spirv[..100]).is_err());
    assert!(matches!(moltenvk::translate(&[0; 8]), Err(moltenvk::Error::Untranslatable(_))));
}

#[test]
#[cfg(feature = "glsl")]
fn each_limit_is_met_and_then_passed() {
    use shaderc::ShaderKind::{Compute, Fragment, Vertex};
    let verdict = |kind, declarations: &str, body: &str| {
        let text = format!("#version 460\n{declarations}\nvoid main() {{ {body}; }}");
        let mut options = shaderc::CompileOptions::new().unwrap();
        options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
        let module = shaderc::Compiler::new().unwrap().compile_into_spirv(&text, kind, "test", "main", Some(&options));
        moltenvk::check(module.unwrap().as_binary()).map_err(|error| error.to_string())
    };
    let limits = [
        ("layout(local_size_x = 32, local_size_y = N) in;", "", 32, "1056 invocations"),
        ("struct S { float a; vec3 b; }; shared S all[N];", "all[0].a = 1", 1024, "32800 bytes of shared"),
        ("layout(binding = 0) uniform texture2D a[N]; layout(binding = 1) uniform sampler b;", "", 1210, "1212 desc"),
    ];
    for (declarations, body, most, refusal) in limits {
        let with = |count: u32| verdict(Compute, &declarations.replace('N', &count.to_string()), body);
        assert_eq!(with(most), Ok(()));
        assert!(with(most + 1).unwrap_err().contains(refusal), "{refusal}");
    }
    let subgroups = "#extension GL_KHR_shader_subgroup_arithmetic : require";
    assert_eq!(verdict(Compute, subgroups, "subgroupAdd(1)"), Ok(()));
    assert!(verdict(Vertex, subgroups, "subgroupAdd(1)").unwrap_err().contains("GroupNonUniform"));
    assert!(verdict(Vertex, "", "gl_Position = vec4(gl_DrawID)").unwrap_err().contains("Draw"));
    assert!(verdict(Fragment, "", "gl_FragDepth = gl_PrimitiveID").unwrap_err().contains("Geometry"));
}
