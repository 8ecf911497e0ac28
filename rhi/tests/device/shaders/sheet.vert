#version 460

layout(push_constant) uniform Push { vec4 color; float depth; };

void main() { gl_Position = vec4(gl_VertexIndex == 2 ? 3 : -1, gl_VertexIndex == 1 ? 3 : -1, depth, 1); }
