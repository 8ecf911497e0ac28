// What the hardware carries from a caster's first vertex to its texels: a `TriangleSetup`, with nothing interpolated.

#include "visibility/triangle_setup.glsl"

// The triangle id, the view and the object.
layout(location = 0) flat VARYING uvec3 names;
layout(location = 1) flat VARYING ivec2 origin;
layout(location = 2) flat VARYING vec3 depth_plane;
layout(location = 3) flat VARYING vec2 depth_bounds;
// The four planes of `MaskPlanes`. The fourth parts are its values at the first corner, and its widening.
layout(location = 4) flat VARYING vec4 mask_w;
layout(location = 5) flat VARYING vec4 mask_u;
layout(location = 6) flat VARYING vec4 mask_v;
layout(location = 7) flat VARYING vec4 mask_alpha;
