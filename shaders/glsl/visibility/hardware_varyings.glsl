// What the hardware carries from the camera's vertices to fragments. VARYING is defined as `in` or `out`.

#include "visibility/raster_pass.glsl"

// The triangle id and the material.
layout(location = 0) flat VARYING uvec2 names;
// U, V, one less the vertex's alpha, and one, all over W. Snapped vertices have no W of their own to be divided by.
layout(location = 1) VARYING vec4 mask_over_w;
layout(location = 2) flat VARYING float widening;
