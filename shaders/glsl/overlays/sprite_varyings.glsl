// What a sprite's vertices hand to its fragments. A shader defines VARYING as `out` or `in` first.

// From 0 to 1, from the sprite's top left corner.
layout(location = 0) VARYING vec2 place;
layout(location = 1) VARYING vec3 view_position;
layout(location = 2) flat VARYING vec4 tint;
// The UVs of two opposite corners of its frame.
layout(location = 3) flat VARYING vec4 region;
layout(location = 4) flat VARYING vec2 depth_and_softness;
layout(location = 5) flat VARYING uvec2 texture_and_blend;
