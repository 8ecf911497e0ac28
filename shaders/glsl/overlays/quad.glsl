// The corners of a quad that is drawn as six vertices of a list of triangles.

// Six vertices here make triangles with no area, which are not drawn.
const vec4 NO_QUAD = vec4(0.0, 0.0, 0.5, 1.0);

// Each coordinate is 0 or 1.
vec2 quad_corner(uint vertex) {
    uint corner = vertex % 6;
    return vec2(corner >= 2 && corner <= 4, corner >= 1 && corner <= 3);
}
