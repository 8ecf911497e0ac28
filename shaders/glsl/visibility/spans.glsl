// Draws a triangle from each lane with the whole subgroup. The triangles' rows are dealt out to the lanes, and then the
// covered pixels of those rows, so lanes stay busy whatever the sizes, and their atomics fall on adjacent pixels.

#include "common/subgroup.glsl"
#include "visibility/edge_functions.glsl"
#include "visibility/interface.glsl"

uint past_owners(uint lane, uint step, uint item, uint end, uint lanes) {
    return step < gl_SubgroupSize && subgroupShuffle(end, min(lane + step, lanes) - 1) <= item ? lane + step : lane;
}

// Finds the lane that owns an item, by binary search. `end` is the inclusive prefix sum of the lanes' numbers of items.
// The steps are written out: as a loop, which NVIDIA does not always unroll, they slow the whole pass by a fifth.
uint lane_with(uint item, uint end, uint lanes) {
#define STEP(lane, step) past_owners(lane, step, item, end, lanes)
    return STEP(STEP(STEP(STEP(STEP(STEP(STEP(0, 64), 32), 16), 8), 4), 2), 1);
}

// The first and last X, from 0 to `last`, at which all of a * x + e are at least zero. Floats find the pixel nearest
// each edge, and integers say which side it is on.
ivec2 covered_span(ivec3 a, ivec3 e, int last) {
    vec3 slope = mix(vec3(a), vec3(1e-3), equal(a, ivec3(0)));
    ivec3 x = ivec3(clamp(0.5 - vec3(e) / slope, 0.0, float(last)));
    ivec3 outside = (a * x + e) >> 31;
    bvec3 ends = lessThan(a, ivec3(0));
    ivec3 low = mix(x - outside, ivec3(0), ends), high = mix(ivec3(last), x + outside, ends);
    return ivec2(max(low.x, max(low.y, low.z)), min(high.x, min(high.y, high.z)));
}

// Another lane's triangle, of the same cluster.
TriangleSetup setup_of(uint lane, TriangleSetup mine) {
#define THEIRS(value) subgroupShuffle(value, lane)
    TriangleSetup setup = mine;
    setup.depth = DepthPlane(THEIRS(mine.depth.origin), THEIRS(mine.depth.depth), THEIRS(mine.depth.bounds));
    if (!IS_CASTER || DISCARDS != 0 || WRITE == WRITE_GLASS_TINT) {
        setup.id = THEIRS(mine.id);
    }
    if (MASKED) {
        MaskPlanes m = mine.mask;
        setup.mask =
            MaskPlanes(THEIRS(m.inverse_w), THEIRS(m.u), THEIRS(m.v), THEIRS(m.alpha), THEIRS(m.first), m.widening);
    }
    return setup;
}

// No subgroup has over 128 lanes, nor a lane over SPILL_REGION items. The loops stop here whatever a shuffle returns.
const uint MOST_ITEMS = 128 * SPILL_REGION;

// The edge functions' origin is the corner of `bounds`, which is empty in a lane with nothing to draw. The active lanes
// must be the first ones, as they are in a full subgroup.
void scan_spans(RasterTarget target, TriangleSetup setup, EdgeFunctions edges, Rectangle bounds) {
    uint lane = gl_SubgroupInvocationID, lanes = lane_count();
    uint rows = is_empty(bounds) ? 0 : uint(bounds.high.y - bounds.low.y + 1);
    uint rows_end = subgroupInclusiveAdd(rows), all_rows = subgroupShuffle(rows_end, lanes - 1);
    // From here on, Y counts the subgroup's rows. The sum may wrap, and wraps back.
    ivec3 c = edges.c - edges.b * int(rows_end - rows);
    ivec3 place = ivec3(bounds.low.x, bounds.low.y - int(rows_end - rows), bounds.high.x - bounds.low.x);

    for (uint first_row = 0; first_row < all_rows && first_row < MOST_ITEMS; first_row += lanes) {
        uint row = min(first_row + lane, all_rows - 1), owner = lane_with(row, rows_end, lanes);
        ivec3 e = subgroupShuffle(edges.b, owner) * int(row) + subgroupShuffle(c, owner);
        ivec3 theirs = subgroupShuffle(place, owner);
        ivec2 span = covered_span(subgroupShuffle(edges.a, owner), e, theirs.z);
        uint pixels = row == first_row + lane ? uint(max(span.y - span.x + 1, 0)) : 0;
        uint pixels_end = subgroupInclusiveAdd(pixels), all_pixels = subgroupShuffle(pixels_end, lanes - 1);
        ivec2 start = ivec2(theirs.x + span.x - int(pixels_end - pixels), (theirs.y + int(row)) << 8 | int(owner));

        for (uint first = 0; first < all_pixels && first < MOST_ITEMS; first += lanes) {
            uint item = min(first + lane, all_pixels - 1);
            ivec2 its = subgroupShuffle(start, lane_with(item, pixels_end, lanes));
            TriangleSetup its_setup = setup_of(uint(its.y & 0xff), setup);
            if (item == first + lane) {
                draw_sample(target, its_setup, ivec2(its.x + int(item), its.y >> 8));
            }
        }
    }
}
