#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 1) in;
layout(constant_id = 0) const uint ADDEND = 0;
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform Push { Words words; };

void main() { words.at[gl_GlobalInvocationID.x] += ADDEND; }
