// What the fixed-function path carries from a triangle's first vertex to its fragments: `RasterTarget` and
// `TriangleSetup`, packed. Nothing is interpolated. The including shader defines VARYING as `in` or `out`.

// The target's address; the view's index and width, 16 bits each; and the triangle id.
layout(location = 0) flat VARYING uvec4 target_view_and_id;
layout(location = 1) flat VARYING vec4 depth_and_nearest;
layout(location = 2) flat VARYING vec4 origin_and_bounds;
layout(location = 3) flat VARYING vec4 mask_settings;
layout(location = 4) flat VARYING uint mask_slots;
layout(location = 5) flat VARYING vec3 mask_inverse_w;
// Each of these is a plane, with the attribute's value at corner 0 in W.
layout(location = 6) flat VARYING vec4 mask_u;
layout(location = 7) flat VARYING vec4 mask_v;
layout(location = 8) flat VARYING vec4 mask_alpha;
