//! Custom materials, from GLSL and from their compiled files.

use std::sync::LazyLock;

use dapple_shaders::{MaterialShader, ParameterKind};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use sha2::{Digest, Sha256};

/// Its names are ones that the renderer's own shaders use too.
const RIPPLE: &str = "\u{feff}#version 460\r
#define PI 3.14159\r
struct Light { vec2 place; bool on; };\r
struct Parameters { float outline; Light lights[2]; mat3 turn; int sky; }; // void shade(\r
float evaluate(float pass) { return sin(pass * PI); }\r
void displace(inout Vertex v) { v.position.y += evaluate(parameters.lights[parameters.sky].place.x); }";

static COMPILED: LazyLock<Vec<u8>> =
    LazyLock::new(|| MaterialShader::compile("ripple.glsl", RIPPLE).unwrap().to_bytes());

fn refusal(glsl: &str) -> String {
    MaterialShader::compile("sea/wave.glsl", glsl).unwrap_err().to_string()
}

#[test]
fn a_source_file_may_be_utf_8_or_utf_16() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let encodings: [Vec<u8>; 3] = [
        RIPPLE.into(),
        RIPPLE.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        RIPPLE.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let plain = RIPPLE.replace(['\u{feff}', '\r'], "");
    let expected = MaterialShader::compile(&file.path().display().to_string(), &plain).unwrap().to_bytes();
    for bytes in encodings {
        std::fs::write(&file, bytes).unwrap();
        assert!(MaterialShader::load(&file).unwrap().to_bytes() == expected);
    }
}

#[test]
fn parameters_are_reflected_under_the_materials_own_names() {
    let shader = MaterialShader::from_bytes("ripple.dmat", &COMPILED).unwrap();
    let listed: Vec<_> =
        shader.parameters().iter().map(|it| format!("{} {} {}", it.offset, it.kind, it.name)).collect();
    let expected = [
        "0 float outline",
        "4 vec2 lights[0].place",
        "12 uint lights[0].on",
        "16 vec2 lights[1].place",
        "24 uint lights[1].on",
        "28 mat3 turn",
        "64 int sky",
    ];
    assert_eq!(listed, expected);
    assert_eq!((shader.parameter("turn").unwrap().kind, shader.parameter_bytes()), (ParameterKind::Matrix(3, 3), 68));
    assert!(shader.hooks().displaces && !shader.hooks().shades && !shader.hooks().reads_time);
}

#[test]
fn errors_give_the_file_and_the_line() {
    for (glsl, start, words) in [
        ("\nvoid displace(inout Vertex v) {\n    v.position += heigth;\n}", "sea/wave.glsl:3:", "'heigth'"),
        ("\n\n\nfloat displace(vec3 p) { return 0.0; }", "sea/wave.glsl:4:", "'displace'"),
        (
            "void displace(inout Vertex v) {\n v.position = opaque_color(v.uv).rgb; }",
            "sea/wave.glsl:2:",
            "only `shade`",
        ),
        (
            "void displace(inout Vertex v) {\n\n v.position = load_vectors(0, 0)[0]; }",
            "sea/wave.glsl:3:",
            "'load_vectors'",
        ),
        ("void displace(inout Vertex v) {\n", "sea/wave.glsl:", "error"),
        ("void main() {}", "sea/wave.glsl:1:", "at least one of"),
        ("struct Parameters { vec4 a[9999]; }; void displace(inout Vertex v) {}", "sea/wave.glsl:", "65536 bytes"),
    ] {
        let message = refusal(glsl);
        assert!(message.starts_with(start) && message.contains(words), "{glsl}\n{message}");
    }
}

#[test]
fn a_file_for_other_shaders_is_refused() {
    let mut bytes = COMPILED[..COMPILED.len() - 32].to_vec();
    bytes[9] ^= 1;
    bytes.extend(Sha256::digest(&bytes));
    let message = MaterialShader::from_bytes("old.dmat", &bytes).unwrap_err().to_string();
    assert!(message.starts_with("old.dmat: it was compiled for another version"), "{message}");
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damage_is_refused_and_never_panics_even_under_a_good_checksum(at: prop::sample::Index, flip in 1..=255u8) {
        let mut bytes = COMPILED.clone();
        let at = at.index(bytes.len() - 32);
        prop_assert!(MaterialShader::from_bytes("cut", &bytes[..at]).is_err());
        bytes[at] ^= flip;
        prop_assert!(MaterialShader::from_bytes("flipped", &bytes).is_err());
        bytes.truncate(bytes.len() - 32);
        bytes.extend(Sha256::digest(&bytes));
        let _ = MaterialShader::from_bytes("forged", &bytes);
    }

    #[test]
    fn text_without_a_hook_is_refused_whatever_it_holds(text in "[ -~\n\u{0}é]{0,80}") {
        prop_assert!(refusal(&text).starts_with("sea/wave.glsl:1:"));
    }
}

#[test]
fn a_material_with_every_hook_suits_an_m1_and_translates_to_metal() {
    let opaque = "void displace(inout Vertex v) { v.position.x += scene_time(); }
        bool discards(Fragment f) { return read_texture_level(1, f.uv, 0.0).a < 0.5; }
        void surface(Fragment f, inout Surface s) { s.albedo = read_texture(0, f.uv, f.uv_dx, f.uv_dy).rgb; }";
    let shade = "vec4 shade(Fragment f, Surface s) { return vec4(lit(s), 1.0) + opaque_color(f.screen_uv); }";
    for glsl in [opaque.to_owned(), format!("{opaque}\n{shade}")] {
        dapple_shaders::moltenvk::check_material(&MaterialShader::compile("all.glsl", &glsl).unwrap()).unwrap();
    }
}
