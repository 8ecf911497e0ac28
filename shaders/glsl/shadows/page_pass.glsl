// What the passes that find pages share: their tables, and the rule by which shadows get coarser.

#include "common/work_list.glsl"
#include "shadows/page_keys.glsl"

layout(push_constant, scalar) uniform Push { PagePass pass; };

// A request is a place in a table of keys, and above these bits the index of its light.
const uint REQUEST_PLACE_BITS = 17;

const uint TILES_IN_A_PAGE = PAGE_WORDS / (LIGHT_TILE * LIGHT_TILE);

// A sun takes about four texels for each pixel.
uint tiles_of_a_sun() {
    uvec2 tiles = (pass.frame.camera.size + LIGHT_TILE - 1) / LIGHT_TILE;
    return 4 * tiles.x * tiles.y;
}

// `ShadowPages::footprint_scales` for a coarsening. The last three leave only the coarsest level.
vec3 footprint_scales(uint coarsening) {
    const float OF_ALL[COARSENINGS] = {1.0, 1.0, 1.0, 1.0, 1.4, 2.0, 3.0, 6.0, 16.0, 1e12, 1e12, 1e12};
    const float OF_FINE[COARSENINGS] = {1.0, 1.4, 2.0, 4.0, 4.0, 4.0, 6.0, 12.0, 32.0, 1e12, 1e12, 1e12};
    // A sun's shadows are the most seen, and where it takes under half of the pool it is the lamps that overfill it.
    const float OF_SPARED[COARSENINGS] = {1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.4, 3.0, 1e12, 1e12, 1e12};
    bool spares_suns = OF_ALL[coarsening] > 1.0 && pass.frame.lamp_count.at[1] > 0
        && 2 * tiles_of_a_sun() * min(pass.frame.sun_count, 4) <= TILES_IN_A_PAGE * pass.tables.capacity;
    return vec3(OF_ALL[coarsening], OF_FINE[coarsening], spares_suns ? OF_SPARED[coarsening] : OF_ALL[coarsening]);
}

// How many of the lights in view have shadows, from the first. A light's coarsest level is six pages, or a sun's nine.
uint shadowed_lights(uint coarsening) {
    return coarsening == COARSENINGS - 1 ? 0 : coarsening == COARSENINGS - 2 ? pass.tables.capacity / 9 : LIGHTS;
}

// Where many lamps reach each pixel, their finest levels are given up without a try. A lamp takes about six texels for
// each pixel that it reaches. Every pass must find the same step, so this has no floats.
uint first_coarsening() {
    uint of_lamps = 6 * min(pass.frame.lamp_count.at[1], 1 << 24);
    uint of_suns = tiles_of_a_sun() * min(pass.frame.sun_count, 1);
    uint fifths_of_pool = 5 * (of_lamps + of_suns) / (TILES_IN_A_PAGE * pass.tables.capacity);
    return (clamp(fifths_of_pool, 4, 7) - 4) * min(of_lamps, 1);
}

// The coarsening of a single attempt; or for the last attempt, the first of its own. The step after those that
// spare a lamp's coarser levels is too little for a crowd of lamps.
uint coarsening_of(uint attempt) {
    const uint LAST_FOR_FINE_LEVELS = 3, PAGES_OF_A_LAMP = 32;
    uint first = first_coarsening();
    bool tries_last = first < LAST_FOR_FINE_LEVELS;
    bool is_crowded = pass.frame.lamp_count.at[2] * PAGES_OF_A_LAMP > pass.tables.capacity;
    return attempt == 0 ? first : LAST_FOR_FINE_LEVELS + attempt - uint(tries_last) + uint(is_crowded);
}

struct Outcome {
    uint attempt;
    uint coarsening;
};

// The first that was tried and whose pages fit. It follows from this frame's pixels alone.
Outcome chosen() {
    Outcome it = Outcome(0, first_coarsening());
    while (it.coarsening < COARSENINGS - 1 && pass.tables.lengths.at[it.coarsening] > pass.tables.capacity) {
        it.coarsening = it.attempt < SINGLE_ATTEMPTS ? coarsening_of(it.attempt + 1) : it.coarsening + 1;
        it.attempt = min(it.attempt + 1, SINGLE_ATTEMPTS);
    }
    return it;
}

// How many bases there may be. Each may need a window of its own, and their table must stay half empty.
uint spare_pages(uint requests) {
    return min(pass.tables.pool_pages - 1, (pass.frame.shadows.place_mask + 1) / 2) - requests;
}

uint_Mut receivers_of(uint attempt) {
    uint64_t bytes = 4ul * PAGE_CELLS * PAGE_CELLS * (pass.frame.shadows.place_mask + 1);
    return uint_Mut(uint64_t(pass.tables.receivers) + bytes * min(attempt, SINGLE_ATTEMPTS - 1));
}

uvec2_Mut keys_of(uint coarsening) {
    return uvec2_Mut(uint64_t(pass.tables.keys) + 8ul * coarsening * (pass.frame.shadows.place_mask + 1));
}

// Whether a light's pages are drawn only where they are read, and so are of no use to another frame.
bool is_drawn_in_part(Light light) {
    return uint64_t(pass.tables.receivers) != 0 && (light.flags & LIGHT_IS_PASSING) != 0;
}

// It tries the one plane that touches the cone on the box's side.
bool misses_cone(vec4 cone, vec3 center, vec3 half_extent) {
    vec3 aside = center - cone.xyz * dot(cone.xyz, center);
    vec3 normal = aside * cos(cone.w) - cone.xyz * (length(aside) * sin(cone.w));
    return cone.w < 1.5 && dot(center, normal) > dot(abs(normal), half_extent) + 1e-5 * dot(center, center);
}

// Whether a page may draw something within a box. It errs towards yes, by far more than rounding can move a vertex.
bool may_see(PageRecord page, CasterBox box) {
    vec3 center = box.center.xyz - page.origin, sizes = abs(center) + box.half_extent.xyz, far = abs(box.center.xyz);
    float slack = 1e-5 * max(sizes.x, max(sizes.y, sizes.z)) + 1e-6 * max(far.x, max(far.y, far.z));
    vec3 half_extent = box.half_extent.xyz + slack;
    vec4 edge = page.w * (float(PAGE_SIDE / 2) + 1.0);
    mat4 sides = mat4(edge + page.x, edge - page.x, edge + page.y, edge - page.y);
    mat4x3 slopes = mat4x3(abs(sides[0].xyz), abs(sides[1].xyz), abs(sides[2].xyz), abs(sides[3].xyz));
    vec4 inside = vec4(center, 1.0) * sides + half_extent * slopes;
    float within = page.range - length(max(abs(center) - half_extent, 0.0));
    bool is_inside = min(min(min(inside.x, inside.y), min(inside.z, inside.w)), within) >= 0.0;
    return is_inside && !misses_cone(page.cone, center, half_extent);
}

bool may_see_any(PageRecord page, uint first_box, uint end) {
    uint seen = 0;
    for (uint box = first_box; box < end; box++) {
        seen |= uint(may_see(page, pass.tables.boxes.at[box]));
    }
    return seen != 0;
}

// The first of a page's vectors in the pool.
uint first_quad(uint page) {
    return page * (pass.tables.page_words / 4);
}
