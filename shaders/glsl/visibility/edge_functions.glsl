// The software rasteriser's coverage test: integer edge functions (Pineda, "A Parallel Algorithm for Polygon
// Rasterization", 1988), with the hardware's top-left rule.

#include "common/work_list.glsl"
#include "visibility/draw_sample.glsl"
#include "visibility/interface.glsl"
#include "visibility/screen_bounds.glsl"

// The most pixels that a triangle may cover and still be drawn with its cluster. More would keep one subgroup busy
// after the others have finished.
const float CLUSTER_PIXELS = 128.0;
// The longest side, in pixels, of the screen bounds of such a triangle.
const int CLUSTER_SIDE = 64;

// Whether a triangle is too large to draw with its cluster, and so is cut into tiles.
bool is_large(SnappedTriangle t, Rectangle bounds) {
    ivec2 size = bounds.high - bounds.low + 1;
    float pixels = min(abs(signed_area(t)) * (0.5 / float(SUBPIXELS * SUBPIXELS)), float(size.x * size.y));
    bool is_large = pixels > CLUSTER_PIXELS * float(SAMPLE_STEP * SAMPLE_STEP) || max(size.x, size.y) > CLUSTER_SIDE;
    return !is_empty(bounds) && (!is_snapped(t) || is_large);
}

// Tiles count from a triangle's own corner, so one that fits a tile is never split. They start at a multiple of eight
// pixels, to line up with a GPU's cache.
ivec2 first_tile_corner(Rectangle bounds) {
    return ivec2(bounds.low.x & ~7, bounds.low.y);
}

// A triangle's three edge functions. A pixel, counted from some origin, is inside where all of a * x + b * y + c are at
// least zero. The sums fit 32 bits for SPILL_REGION pixels each way.
struct EdgeFunctions {
    ivec3 a;
    ivec3 b;
    ivec3 c;
};

// From an edge function in subpixels, and its value at the origin, to one in whole pixels.
ivec3 pixel_edge(ivec2 slope, int64_t value, int inward) {
    slope *= inward;
    bool top_left = slope.x > 0 || (slope.x == 0 && slope.y > 0);
    int64_t c = ((inward > 0 ? value : -value) - (top_left ? 0l : 1l)) >> SUBPIXEL_BITS;
    return ivec3(slope, int(clamp(c, -(1l << 30), 1l << 30)));
}

int64_t wide_dot(ivec2 a, ivec2 b) {
    return int64_t(a.x) * int64_t(b.x) + int64_t(a.y) * int64_t(b.y);
}

ivec3 snapped_edge(ivec2 from, ivec2 to, ivec2 start, int inward) {
    ivec2 slope = ivec2(from.y - to.y, to.x - from.x);
    return pixel_edge(slope, wide_dot(slope, start - from), inward);
}

// An edge whose ends may not be snapped. Neighbouring triangles get exactly opposite functions, and the edge passes
// through whichever end is snapped, so nothing cracks.
ivec3 any_edge(View view, Triangle t, uint from, uint to, ivec2 start, int inward) {
    SnappedVertex a = t.snapped.corners[from], b = t.snapped.corners[to];
    if (is_snapped(a) && is_snapped(b)) {
        return snapped_edge(a.place, b.place, start, inward);
    }
    vec3 line = homogeneous_line(t.clip[from], t.clip[to]);
    // The slope becomes as large as a snapped edge's can be, unless the line is so far away that only its side matters.
    precise float largest = max(max(abs(line.x), abs(line.y)), abs(line.z) * 1e-8 + 1e-30);
    precise float scale = float(2 * GUARD_BAND * SUBPIXELS) / largest;
    precise vec3 scaled = roundEven(line * scale * vec3(1.0, 1.0, SUBPIXELS));
    ivec2 slope = ivec2(scaled.xy);
    int64_t value = is_snapped(a) ? wide_dot(slope, start - a.place)
        : is_snapped(b) ? wide_dot(slope, start - b.place)
        : wide_dot(slope, start - ivec2(view.size) * (SUBPIXELS / 2)) + int64_t(scaled.z);
    return pixel_edge(slope, value, inward);
}

EdgeFunctions transposed(ivec3 e0, ivec3 e1, ivec3 e2) {
    return EdgeFunctions(ivec3(e0.x, e1.x, e2.x), ivec3(e0.y, e1.y, e2.y), ivec3(e0.z, e1.z, e2.z));
}

EdgeFunctions triangle_edges(SnappedTriangle t, ivec2 origin) {
    ivec2 start = origin * SUBPIXELS + SUBPIXELS / 2;
    int inward = signed_area(t) > 0.0 ? 1 : -1;
    return transposed(
        snapped_edge(t.corners[0].place, t.corners[1].place, start, inward),
        snapped_edge(t.corners[1].place, t.corners[2].place, start, inward),
        snapped_edge(t.corners[2].place, t.corners[0].place, start, inward));
}

EdgeFunctions triangle_edges(View view, Triangle t, ivec2 origin) {
    ivec2 start = origin * SUBPIXELS + SUBPIXELS / 2;
    int inward = signed_area(t) > 0.0 ? 1 : -1;
    return transposed(
        any_edge(view, t, 0, 1, start, inward),
        any_edge(view, t, 1, 2, start, inward),
        any_edge(view, t, 2, 0, start, inward));
}

// From edge functions in pixels, from the corner of some bounds, to both in samples.
void to_samples(inout EdgeFunctions edges, inout Rectangle bounds) {
    if (SAMPLE_STEP == 2) {
        ivec2 skipped = bounds.low & 1;
        edges = EdgeFunctions(2 * edges.a, 2 * edges.b, edges.c + edges.a * skipped.x + edges.b * skipped.y);
        bounds = Rectangle(bounds.low + 1 >> 1, bounds.high >> 1);
        bounds = is_empty(bounds) ? NO_PIXELS : bounds;
    }
}

bool is_inside(EdgeFunctions edges, ivec2 offset) {
    ivec3 e = edges.a * offset.x + edges.b * offset.y + edges.c;
    return (e.x | e.y | e.z) >= 0;
}

// Whether a whole rectangle of offsets lies outside one edge.
bool misses(EdgeFunctions edges, ivec2 first, ivec2 last) {
    ivec3 best = max(edges.a * first.x, edges.a * last.x) + max(edges.b * first.y, edges.b * last.y) + edges.c;
    return (best.x | best.y | best.z) < 0;
}
