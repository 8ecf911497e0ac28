#version 460

layout(local_size_x = 1) in;
layout(binding = 0) uniform texture2D source;
layout(binding = 1) uniform sampler filtering;
layout(binding = 2, rgba8) uniform writeonly image2D target;

void main() { imageStore(target, ivec2(0), textureLod(sampler2D(source, filtering), vec2(0.4), 1.0)); }
