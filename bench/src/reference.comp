#version 460
// The benchmark's fixed work, whose time tells how fast the device is running. It is kept out of the bundle, so
// that no change to the renderer changes it. An edit here makes saved results look as if the machine had drifted.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require

layout(local_size_x = 64) in;

layout(buffer_reference, scalar, buffer_reference_align = 4) buffer ReferenceWords { uint at[]; };

layout(push_constant, scalar) uniform Push {
    ReferenceWords words;
    // A power of two.
    uint word_count;
    uint steps;
};

// Four independent chains keep a core's units as busy as a frame does, so that whatever shares the core shows.
uvec4 stir(uvec4 state) {
    state *= 0x9e3779b1u;
    return state ^ (state >> 15);
}

void main() {
    uvec4 state = gl_GlobalInvocationID.x + uvec4(1, 2, 3, 4);
    for (uint i = 0; i < steps; i++) {
        state += words.at[(gl_GlobalInvocationID.x + i * 16448u) & (word_count - 1)];
        state = stir(stir(stir(stir(stir(stir(stir(stir(state))))))));
    }
    // A compiler would drop work whose result is never stored.
    if (all(equal(state, uvec4(0)))) {
        words.at[0] = 0;
    }
}
