//! Every baseline module of the bundle against MoltenVK, and modules that must be refused.

use dapple_shaders::{Bundle, Program, Variant, moltenvk};

#[test]
fn every_baseline_module_suits_an_m1_and_translates_to_metal() {
    let (bundle, mut faults) = (Bundle::built_in(), Vec::new());
    for &program in Program::ALL {
        for variant in program.variants().filter(|variant| !variant.int64_atomics) {
            let spirv = bundle.spirv(program, variant);
            match moltenvk::check(spirv).and_then(|()| moltenvk::translate(spirv)) {
                Ok(metal) => assert!(metal.contains("#include <metal_stdlib>") && metal.contains(" main0(")),
                Err(error) => faults.push(format!("{}: {error}", program.module_name(variant))),
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn wide_atomics_and_damage_are_refused() {
    let (bundle, wide) = (Bundle::built_in(), Variant { int64_atomics: true, descriptor_indexing: true });
    let spirv = bundle.spirv(Program::RasterClusters, wide);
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

#[test]
#[cfg(feature = "glsl")]
fn a_struct_may_not_be_copied_in_the_way_that_loses_its_pointers() {
    let text = |member: &str| {
        format!(
            "#version 460
            #extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Words {{ uint at[]; }};
            struct Inner {{ {member} held[2]; }};
            struct Table {{ uint count; Inner inner; }};
            layout(push_constant) uniform Push {{ Table table; Words result; }};
            void main() {{ Table copy = table; result.at[0] = copy.count; }}"
        )
    };
    let at_1_5 = |text: String| {
        let mut options = shaderc::CompileOptions::new().unwrap();
        options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
        let (compiler, kind) = (shaderc::Compiler::new().unwrap(), shaderc::ShaderKind::Compute);
        moltenvk::check(compiler.compile_into_spirv(&text, kind, "test", "main", Some(&options)).unwrap().as_binary())
    };
    assert!(at_1_5(text("Words")).unwrap_err().to_string().contains("copies Table with OpCopyLogical"));
    at_1_5(text("uvec2")).unwrap();
    moltenvk::check(&dapple_shaders::compile::compile_glsl("test.comp", &text("Words")).unwrap()).unwrap();
}
