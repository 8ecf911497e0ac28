#version 460
// The corners of sprites that are drawn onto the view's colour.

#include "overlays/sprite_vertex.glsl"

void main() {
    gl_Position = sprite_corner(uint(gl_VertexIndex));
}
