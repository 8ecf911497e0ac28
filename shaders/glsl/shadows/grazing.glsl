// Finds where a sun needs finer texels, because it grazes a surface.
//
// A texel is square to its light, so a low sun stretches it over the ground, and the edge of a long shadow would show
// steps. This is projective aliasing (Stamminger and Drettakis, "Perspective Shadow Maps", 2002).

#include "shadows/footprints.glsl"

// In pixels. The filter hides the steps of texels up to this long.
const float LONGEST_TEXEL = 2.0;
// In pixels: how far a surface must reach on every side.
const int BREADTH = 16;

// How many levels finer the most grazing sun must be. `normal` is on the side that is seen.
uint levels_for_slant(FrameConstants_Ptr frame, vec3 position, vec3 normal) {
    vec3 ray = frame.orthographic != 0 ? transpose(frame.view_from_world)[2] : normalize_or(position, normal);
    float stretch = LONGEST_TEXEL;
    for (uint index = 0; index < frame.sun_count; index++) {
        vec3 to_sun = -frame.lights.at[index].direction;
        float cosine = dot(normal, to_sun);
        // A surface that is edge-on takes no light to speak of.
        if (frame.lights.at[index].page_key != 0 && cosine > 0.01) {
            stretch = max(stretch, length(cross(to_sun / cosine - normal, ray)));
        }
    }
    return min(uint(ceil(log2(stretch / LONGEST_TEXEL) * float(LEVELS_PER_OCTAVE) - 0.01)), MOST_LEVELS_FOR_SLANT);
}

// Every twig and post has a side that the sun grazes, and each would take pages of its own at every finer level. So a
// surface must be a wide triangle, or carry on in about its plane on three sides of the pixel.
bool is_broad(FrameConstants_Ptr frame, View camera, Shape shape, ivec2 pixel, float depth) {
    float footprint = footprint_at(frame, depth);
    mat2x3 sides = shape.edges / footprint;
    if (length(cross(sides[0], sides[1])) >= float(2 * BREADTH) * size_of(shape) / footprint) {
        return true;
    }
    vec3 position = unprojected(frame, pixel, depth);
    uint in_plane = 0;
    ivec2 way = ivec2(BREADTH, 0);
    for (uint i = 0; i < 4; i++) {
        ivec2 probe = clamp(pixel + way, ivec2(0), ivec2(camera.size) - 1);
        uvec2 seen = load_visibility(camera, probe);
        vec3 to_probe = (unprojected(frame, probe, uintBitsToFloat(seen.y)) - position) / footprint;
        in_plane += uint(shows_triangle(seen) && abs(dot(to_probe, shape.face_normal)) <= 0.25 * length(to_probe));
        way = ivec2(-way.y, way.x);
    }
    return in_plane >= 3;
}

// How many levels finer than its pixel a point reads the suns' shadows.
uint finer_levels(FrameConstants_Ptr frame, View camera, Shape shape, ivec2 pixel, float depth) {
    uint levels = levels_for_slant(frame, shape.position, shape.face_normal * shape.side);
    return levels > 0 && is_broad(frame, camera, shape, pixel, depth) ? levels : 0;
}
