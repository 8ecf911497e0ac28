// What the passes that find pages share: their tables, and the rule by which shadows get coarser.

#include "common/work_list.glsl"
#include "shadows/page_keys.glsl"

layout(push_constant, scalar) uniform Push { PagePass pass; };

// A request is a place in a table of keys, and above these bits the index of its light.
const uint REQUEST_PLACE_BITS = 17;

const uint FORECAST_LENGTHS = COARSENINGS + FREE_LISTS;

// `ShadowPages::footprint_scales` for a coarsening. The last three leave only the coarsest level.
vec2 footprint_scales(uint coarsening) {
    const float OF_ALL[COARSENINGS] = {1.0, 1.0, 1.0, 1.0, 1.4, 2.0, 3.0, 6.0, 16.0, 1e12, 1e12, 1e12};
    const float OF_FINE[COARSENINGS] = {1.0, 1.4, 2.0, 4.0, 4.0, 4.0, 6.0, 12.0, 32.0, 1e12, 1e12, 1e12};
    return vec2(OF_ALL[coarsening], OF_FINE[coarsening]);
}

// How many of the lights in view have shadows, from the first. A light's coarsest level is six pages, or a sun's nine.
uint shadowed_lights(uint coarsening) {
    return coarsening == COARSENINGS - 1 ? 0 : coarsening == COARSENINGS - 2 ? pass.tables.capacity / 9 : LIGHTS;
}

// The forecast misses some pages, so it must leave room to spare. Without a forecast this is 0.
uint first_coarsening() {
    uint coarsening = 0, most = pass.tables.capacity - pass.tables.capacity / 5;
    while (coarsening < FORECAST_COARSENINGS && pass.tables.lengths.at[FORECAST_LENGTHS + coarsening] > most) {
        coarsening++;
    }
    return coarsening;
}

// The first from there whose pages fit. It follows from this frame's pixels alone.
uint chosen_coarsening() {
    uint coarsening = first_coarsening();
    while (coarsening < COARSENINGS - 1 && pass.tables.lengths.at[coarsening] > pass.tables.capacity) {
        coarsening++;
    }
    return coarsening;
}

uvec2_Mut keys_of(uint coarsening) {
    return uvec2_Mut(uint64_t(pass.tables.keys) + 8ul * coarsening * (pass.frame.shadows.place_mask + 1));
}

// Whether a light's pages are drawn only where they are read, and so are of no use to another frame.
bool is_drawn_in_part(Light light) {
    return uint64_t(pass.tables.receivers) != 0 && (light.flags & LIGHT_IS_PASSING) != 0;
}

// Whether a page may draw something within a box. It errs towards yes, by far more than rounding can move a vertex.
bool may_see(PageRecord page, CasterBox box) {
    vec3 center = box.center.xyz - page.origin, sizes = abs(center) + box.half_extent.xyz, far = abs(box.center.xyz);
    float slack = 1e-5 * max(sizes.x, max(sizes.y, sizes.z)) + 1e-6 * max(far.x, max(far.y, far.z));
    vec3 half_extent = box.half_extent.xyz + slack;
    vec4 edge = page.w * (float(PAGE_SIDE / 2) + 1.0);
    mat4 sides = mat4(edge + page.x, edge - page.x, edge + page.y, edge - page.y);
    mat4x3 slopes = mat4x3(abs(sides[0].xyz), abs(sides[1].xyz), abs(sides[2].xyz), abs(sides[3].xyz));
    return all(greaterThanEqual(vec4(center, 1.0) * sides + half_extent * slopes, vec4(0.0)))
        && length(max(abs(center) - half_extent, 0.0)) <= page.range;
}

bool may_see_any(PageRecord page, uint first_box, uint end) {
    bool is_seen = false;
    for (uint box = first_box; box < end; box++) {
        is_seen = may_see(page, pass.tables.boxes.at[box]) || is_seen;
    }
    return is_seen;
}

// The first of a page's vectors in the pool.
uint first_quad(uint page) {
    return page * (pass.tables.page_words / 4);
}
