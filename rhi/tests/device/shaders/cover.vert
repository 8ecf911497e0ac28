#version 460

// Counter-clockwise, over the whole viewport.
void main() { gl_Position = vec4(gl_VertexIndex == 2 ? 3 : -1, gl_VertexIndex == 1 ? 3 : -1, 0.5, 1); }
