// The virtual shadow maps, and which level of one a point reads. Asking for pages and shading both choose here.
//
// A sun has clip levels, each a grid that is fixed in the world. A lamp has six faces, each with its own levels. Level
// 0 is the coarsest, and a point reads the first whose texels are no larger than its pixel.

#include "common/view.glsl"
#include "shadows/interface.glsl"

// In texels: how far from a point the taps of a hard shadow lie, with room for rounding.
const float FILTER_REACH = 2.6;
// In texels: how far a point may be moved out of a corner.
const float CORNER_REACH = 5.0;
// The biases follow the pixel, so that they do not jump between levels. This is their unit at most, in texels.
const float LARGEST_BIAS_UNIT = 2.0;
// Where a sun grazes a surface, its texels may be down to a quarter as wide.
const uint MOST_LEVELS_FOR_SLANT = 2 * LEVELS_PER_OCTAVE;

// A soft shadow reads this far from a point, in texels. For more it goes to a coarser tier, up to the last.
const float SOFT_REACH = 16.0;
const uint TIERS = 4;
// A penumbra is so much longer in the corner of a face than in its centre.
const float WIDEST_SECANT = 1.74;

// Takes a position that is relative to the eye, and makes it relative to `origin`.
vec3 seen_from(vec3 origin, vec3 position, vec3 eye) {
    precise vec3 relative = position + (eye - origin);
    return relative;
}

bool is_sun(Light light) {
    return (light.flags & LIGHT_IS_SUN) != 0;
}

float distance_from_focus(FrameConstants_Ptr frame, vec3 position) {
    return distance(position, frame.shadows.focus);
}

// The width that a sun's texels should have, at a distance from the focus. It keeps a point within its level's reach.
// Of `footprints`, the first is for a surface that faces the sun, and the second for this one.
float sun_footprint(Light sun, vec2 footprints, float distance) {
    return max(max(footprints.x * sun.finest, footprints.y), distance * (4.0 / float(SUN_ANCHOR_TEXELS)));
}

uint sun_level(Light sun, float sun_footprint) {
    float octaves = log2(clamp(sun.coarsest_texel / sun_footprint, 1.0, 1e12));
    return min(uint(ceil(octaves * float(LEVELS_PER_OCTAVE))), SUN_LEVELS - 1);
}

// Columns are a sun's X, its Y, and the way to it, along which depth grows.
mat3 sun_axes(Light sun) {
    return mat3(sun.right, cross(sun.direction, sun.right), -sun.direction);
}

// In texels: how far a face reaches past its edges, so that no filter needs the next face.
float face_border(Light lamp) {
    return lamp.radius > 0.0 ? SOFT_REACH + 4.0 : 3.0;
}

// `w` is the point's distance along its face's axis. When the pool is short, the levels that are finer than a face of
// 512 texels are the first to give way: they cost the most, and lie where the lamp is far and faint.
uint lamp_level(Light lamp, float w, vec2 footprints) {
    vec2 focal_lengths = w / footprints;
    float wanted = max(min(focal_lengths.x, 255.9 - face_border(lamp)), focal_lengths.y);
    // Each level draws the casters again, which for a small face costs more than its texels. So near points read the
    // level that those further off need.
    float further = min(4.0 * w, 1.0 / max(lamp.inverse_range, 1e-30));
    wanted = max(wanted, min(further / footprints.x, 127.9 - face_border(lamp)));
    float half_side = min(wanted, lamp.finest) + face_border(lamp);
    return uint(ceil(log2(max(half_side * (2.0 / float(PAGE_SIDE)), 1.0))));
}

uint lamp_side(uint level) {
    return PAGE_SIDE << level;
}

float lamp_focal_length(Light lamp, uint level) {
    return min(float(lamp_side(level) / 2) - face_border(lamp), lamp.finest);
}

float largest_part(vec3 v) {
    return max(abs(v.x), max(abs(v.y), abs(v.z)));
}

// Faces are in the order +X, -X, +Y, -Y, +Z, -Z.
uint cube_face(vec3 direction) {
    vec3 size = abs(direction);
    return size.x >= max(size.y, size.z) ? uint(direction.x < 0.0)
        : size.y >= size.z ? 2 + uint(direction.y < 0.0) : 4 + uint(direction.z < 0.0);
}

// A vector along a face's X, its Y and its axis.
vec3 in_face(vec3 v, uint face) {
    v = face < 2 ? v.yzx : face < 4 ? v.zxy : v;
    return face % 2 == 0 ? v : vec3(v.x, -v.yz);
}

// The first word of the keys of a lamp's pages.
uint lamp_map(Light lamp, uint face, uint level) {
    return lamp.page_key | face << KEY_FACE_SHIFT | level << KEY_LEVEL_SHIFT;
}

// How far a ray goes before it leaves the scene's bounds, if those are grown by `margin`. No caster is further.
float distance_out(FrameConstants_Ptr frame, vec3 position, vec3 way, float margin) {
    vec3 room =
        mix(position - frame.shadows.scene_low, frame.shadows.scene_high - position, greaterThan(way, vec3(0.0)));
    vec3 distances = max(room + margin, 0.0) / max(abs(way), 1e-9);
    return min(distances.x, min(distances.y, distances.z));
}

// The widest penumbra that a lamp may cast on a point, as a slope times the point's W. `clear` is the share of the way
// to the lamp in which casters may be. Those in its last quarter count as no nearer.
float widest_lamp_penumbra(Light lamp, float clear) {
    float share = min(clear, 0.75);
    return lamp.radius * share / (1.0 - share);
}

// A lamp's level 0 is mostly border. Its texels are so wide that their biases would let light through walls.
uint coarsest_tier_level(bool is_of_sun) {
    return is_of_sun ? 0 : 1;
}

// Each tier's texels are four times as wide as the last's.
uint tier_level(bool is_of_sun, uint level, uint tier) {
    uint room = level - min(level, coarsest_tier_level(is_of_sun));
    return level - min(room, tier * 2 * (is_of_sun ? LEVELS_PER_OCTAVE : 1));
}

bool has_coarser_tier(bool is_of_sun, uint level, uint tier) {
    return tier_level(is_of_sun, level, tier) > coarsest_tier_level(is_of_sun);
}
