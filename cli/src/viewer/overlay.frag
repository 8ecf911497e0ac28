#version 460
// egui's colours and textures are premultiplied sRGB, and it expects them to be blended as they are.

layout(set = 0, binding = 0) uniform texture2D atlas;
layout(set = 0, binding = 1) uniform sampler atlas_sampler;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 color;
layout(location = 0) out vec4 painted;

void main() {
    painted = color * textureLod(sampler2D(atlas, atlas_sampler), uv, 0.0);
}
