// Makes the view through which a window of a level is drawn. It follows from the light and the window's place alone,
// so a page has the same bytes whenever it is drawn, and whatever is drawn with it.

#include "shadows/levels.glsl"
#include "shadows/page_pass.glsl"
#include "shadows/window.glsl"

// The furthest that a caster is pushed back by its slope, so that one seen nearly edge-on still casts.
const float SLOPE_BIAS_TEXELS = 12.0;
// In texels, for each pixel of the camera's error. A shadow's filter is wider than this, and hides it.
const float CASTER_ERROR = 2.0;

// One level of one map.
struct MapLevel {
    // Which of its light's maps it counts as.
    uint number;
    uint side;
    uint stamp;
    vec3 origin;
    // Columns give texels across and down and the depth, all times W, and then W.
    mat4 rows;
    float focal_length;
    float nearest_depth;
};

MapLevel sun_map_level(Light sun, uint map) {
    uint coarsest = pass.frame.shadows.sun_levels.at[sun.first_level].key;
    uint level = min((map >> KEY_LEVEL_SHIFT) - (coarsest >> KEY_LEVEL_SHIFT) & 0x1ff, SUN_LEVELS - 1);
    SunLevel grid = pass.frame.shadows.sun_levels.at[sun.first_level + level];
    mat3 axes = sun_axes(sun) * grid.texels_per_unit;
    vec3 at = grid.at_origin;
    mat4 rows = mat4(vec4(axes[0], at.x), vec4(axes[1], at.y), vec4(axes[2], at.z), vec4(0.0, 0.0, 0.0, 1.0));
    return MapLevel(0, 2 * SUN_ANCHOR_TEXELS, grid.stamp, grid.origin, rows, grid.texels_per_unit, grid.nearest_depth);
}

MapLevel lamp_map_level(Light lamp, uint map) {
    uint face = map >> KEY_FACE_SHIFT & 7, level = map >> KEY_LEVEL_SHIFT & 0x1f, side = lamp_side(level);
    mat3 identity = mat3(1.0);
    mat3 axes = transpose(mat3(in_face(identity[0], face), in_face(identity[1], face), in_face(identity[2], face)));
    float focal_length = lamp_focal_length(lamp, level);
    vec4 w = vec4(axes[2], 0.0), middle = w * (0.5 * float(side));
    vec4 x = vec4(axes[0] * focal_length, 0.0) + middle, y = vec4(axes[1] * focal_length, 0.0) + middle;
    uint number = (lamp.flags & LIGHT_IS_SPOT) != 0 ? 0 : face;
    return MapLevel(number, side, lamp.stamp, lamp.position, mat4(x, y, vec4(0.0, 0.0, 0.0, lamp.near), w),
        focal_length, 1.0);
}

MapLevel map_level(Light light, uint map) {
    return is_sun(light) ? sun_map_level(light, map) : lamp_map_level(light, map);
}

// The same rows, with texels counted from `center`.
mat4 centered_on(mat4 rows, uvec2 center) {
    return mat4(rows[0] - rows[3] * float(center.x), rows[1] - rows[3] * float(center.y), rows[2], rows[3]);
}

float range_of(Light light) {
    return light.inverse_range > 0.0 ? 1.0001 / light.inverse_range : 1e38;
}

// A spot's cone, widened by all that its biases and its filter reach, and by what `acos` may be out.
vec4 cone_of(Light light, MapLevel level) {
    float taps = FILTER_REACH + (light.radius > 0.0 ? SOFT_REACH : 0.0);
    float sine = (1.5 * taps + CORNER_REACH + abs(light.normal_bias) * LARGEST_BIAS_UNIT) / level.focal_length;
    float angle = acos(clamp(-light.cone_offset / max(light.cone_scale, 1e-9), -1.0, 1.0)) + asin(min(sine, 1.0));
    return vec4(light.direction, (light.flags & LIGHT_IS_SPOT) != 0 && sine < 1.0 ? angle + 0.01 : 4.0);
}

// The last attempt notes no receivers.
bool has_receivers(Light light) {
    return is_drawn_in_part(light) && chosen().attempt < SINGLE_ATTEMPTS;
}

// Returns its first word, or NONE if there is no room. The window is then culled by whole pages.
uint new_pyramid(uint side) {
    PageCounts_Mut counts = pass.tables.counts;
    uint words = pyramid_words(side / RECEIVER_CELL), first = atomicAdd(counts.at[0].pyramid_words, words);
    return first + words > pass.tables.pyramid_words ? NONE : first;
}

uint64_t new_table(uint view) {
    uint64_t address = uint64_t(pass.tables.windows) + 4ul * WINDOW_WORDS * view;
    uvec4_Mut quads = uvec4_Mut(address);
    quads.at[0] = uvec4(unpack32(uint64_t(pass.tables.pool)), 0, 0);
    for (uint quad = 1; quad < WINDOW_WORDS / 4; quad++) {
        quads.at[quad] = uvec4(0);
    }
    return address;
}

// Returns its index. View 0 would be the camera.
uint new_view(Light light, MapLevel level, uvec2 window, uint casters) {
    uint index = atomicAdd(pass.view_list.at[0].workgroups.z, 1) + 1, side = window_side(level.side);
    uint pyramid = has_receivers(light) ? new_pyramid(side) : NONE;
    View view = pass.frame.camera;
    view.clip_from_relative = transpose(centered_on(level.rows, window * WINDOW_SIDE + side / 2));
    view.origin = level.origin;
    view.near_w = is_sun(light) ? 0.5 : light.near;
    view.size = uvec2(side);
    view.nearest_depth = level.nearest_depth;
    view.range = range_of(light);
    view.target = new_table(index);
    view.detail_error *= CASTER_ERROR;
    view.light_radius = light.true_radius;
    view.light_aside = light.aside;
    view.focal_length = level.focal_length;
    view.slope_bias_limit =
        is_sun(light) ? vec2(SLOPE_BIAS_TEXELS, 0.0) : vec2(0.0, SLOPE_BIAS_TEXELS / level.focal_length);
    view.pyramid = float_Mut(pyramid == NONE ? 0ul : uint64_t(pass.tables.pyramids) + 4ul * pyramid);
    view.clip_plane = vec4(0.0);
    view.mip_scale = 1.0;
    view.streams.first_bit = FIRST_CASTER_REQUEST;
    view.casters = casters | (is_sun(light) ? CASTERS_OF_SUN : 0);
    pass.tables.views.at[index] = view;
    return index;
}

// The place among the windows of the view that draws some casters into a page. The first to ask makes it.
uint window_for(Light light, MapLevel level, uvec2 key, uint casters) {
    uvec2 window = page_of(key) / WINDOW_PAGES;
    uint mask = pass.frame.shadows.place_mask;
    bool is_new;
    uvec2_Mut keys = pass.tables.window_keys;
    uint place = add_key(keys, mask, window_key(key.x, window, casters), is_new);
    if (is_new) {
        pass.tables.window_views.at[place] = new_view(light, level, window, casters);
    }
    return place & mask;
}
