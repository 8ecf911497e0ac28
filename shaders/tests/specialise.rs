//! A specialised module has the values that it was given, and only the functions that those let run.

use dapple_shaders::{compile::compile_glsl, specialised};

const SHADER: &str = "#version 460
    layout(constant_id = 0) const bool A = false;
    layout(constant_id = 1) const uint N = 2;
    const bool B = (N & 2) != 0, C = N >= 3 || A;
    const uint SCALED = N * (A ? 2u : 3u);
    layout(binding = 0) buffer Words { uint at[]; };
    bool inner() { return at[0] > 0; }
    bool if_a() { return inner(); }
    void if_not_a() { at[1] = 1; }
    bool unless_b() { return at[2] > 0; }
    void after_or() { at[3] = 1; }
    void after_and() { at[4] = 1; }
    void in_a_loop() { at[5]++; }
    uint if_c() { return at[6]; }
    void after_return() { at[7] = 1; }
    void if_six() { at[10] = 1; }
    void main() {
        if (A && if_a()) { after_and(); }
        if (!A) { if_not_a(); }
        if (!(B || unless_b())) { after_or(); }
        for (uint i = 0; i < at[8] && N == 1; i++) { in_a_loop(); }
        at[9] = C ? if_c() : 0;
        if (SCALED == 6) { if_six(); }
        if (B) { return; }
        after_return();
    }";

fn has(spirv: &[u32], function: &str) -> bool {
    String::from_utf8_lossy(bytemuck::cast_slice(spirv)).contains(&format!("{function}("))
}

#[test]
fn a_function_stays_only_if_it_may_run() {
    let whole = compile_glsl("test.comp", SHADER).unwrap();
    for (a, n) in [false, true].into_iter().flat_map(|a| (0..5).map(move |n| (a, n))) {
        let (module, b) = (specialised(&whole, &[(0, a.into()), (1, n)]).unwrap(), n & 2 != 0);
        for (function, may_run) in [
            ("inner", a),
            ("if_a", a),
            ("after_and", a),
            ("if_not_a", !a),
            ("unless_b", !b),
            ("after_or", !b),
            ("in_a_loop", n == 1),
            ("if_c", n >= 3 || a),
            ("if_six", n == if a { 3 } else { 2 }),
            ("after_return", !b),
        ] {
            assert_eq!(has(&module, function), may_run, "{function} with {a} and {n}");
        }
        assert_eq!(specialised(&module, &[(0, (!a).into()), (1, n + 1)]).unwrap(), module, "a constant is still open");
    }
}

#[test]
fn a_constant_that_is_not_given_has_its_default() {
    let whole = compile_glsl("test.comp", SHADER).unwrap();
    assert_eq!(specialised(&whole, &[]), specialised(&whole, &[(0, 0), (1, 2)]));
    assert_ne!(specialised(&whole, &[]), specialised(&whole, &[(0, 0), (1, 0)]));
}
