#version 460
// The viewer's overlay: egui's triangles, pulled by address. It is a host's pass, and shares nothing with the frame.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require

struct OverlayVertex {
    vec2 position;
    vec2 uv;
    uint color;
};

layout(buffer_reference, scalar, buffer_reference_align = 4) readonly buffer OverlayVertices { OverlayVertex at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) readonly buffer OverlayIndices { uint at[]; };

layout(push_constant, scalar) uniform Push {
    OverlayVertices vertices;
    OverlayIndices indices;
    vec2 clip_per_point;
};

layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 color;

void main() {
    uint index = indices.at[gl_VertexIndex];
    uv = vertices.at[index].uv;
    color = unpackUnorm4x8(vertices.at[index].color);
    gl_Position = vec4(vertices.at[index].position * clip_per_point - 1.0, 0.0, 1.0);
}
