// Scan conversion in compute, by integer edge functions (Pineda, "A Parallel Algorithm for Polygon Rasterization",
// 1988) with the fixed-function path's top-left rule.

#include "sample.glsl"
#include "work_list.glsl"

layout(push_constant, scalar) uniform Push { RasterPass pass; };

// Pixels, inclusive.
struct Rectangle {
    ivec2 low;
    ivec2 high;
};

const Rectangle NOWHERE = Rectangle(ivec2(0), ivec2(-1));

bool is_empty(Rectangle r) {
    return any(greaterThan(r.low, r.high));
}

// The pixels that a triangle may cover; none if it faces away.
Rectangle outline(View view, Triangle t) {
    float area = signed_area(t);
    if (area == 0.0 || (area > 0.0 && pass.double_sided == 0)) {
        return NOWHERE;
    }
    ivec2 last = ivec2(view.size) - 1;
    if (all(t.snappable)) {
        ivec2 low = min(t.snapped[0], min(t.snapped[1], t.snapped[2])) + (SUBPIXELS / 2 - 1);
        ivec2 high = max(t.snapped[0], max(t.snapped[1], t.snapped[2])) - SUBPIXELS / 2;
        return Rectangle(max(low >> SUBPIXEL_BITS, 0), min(high >> SUBPIXEL_BITS, last));
    }
    mat4x3 c = transpose(t.clip);
    vec3 reach_x = c[3] * view_center(view).x, reach_y = c[3] * view_center(view).y;
    bool outside = all(lessThan(c[3], vec3(view.near_w)))
        || all(greaterThan(c[0], reach_x)) || all(lessThan(c[0], -reach_x))
        || all(greaterThan(c[1], reach_y)) || all(lessThan(c[1], -reach_y));
    return outside ? NOWHERE : Rectangle(ivec2(0), last);
}

// A pixel, counted from some origin, is inside where all of a * x + b * y + c are at least zero. The sums fit 32 bits
// for SPILL_REGION pixels each way.
struct Edges {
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

// Neighbours get exactly opposite functions, and an edge passes through whichever end is snapped, so nothing cracks.
ivec3 any_edge(View view, Triangle t, uint from, uint to, ivec2 start, int inward) {
    if (t.snappable[from] && t.snappable[to]) {
        return snapped_edge(t.snapped[from], t.snapped[to], start, inward);
    }
    vec3 line = homogeneous_line(t.clip[from], t.clip[to]);
    // The slope becomes as large as a snapped edge's can be, unless the line is so far away that only its side matters.
    precise float largest = max(max(abs(line.x), abs(line.y)), abs(line.z) * 1e-8 + 1e-30);
    precise float scale = float(2 * GUARD_BAND * SUBPIXELS) / largest;
    precise vec3 scaled = roundEven(line * scale * vec3(1.0, 1.0, SUBPIXELS));
    ivec2 slope = ivec2(scaled.xy);
    int64_t value = t.snappable[from] ? wide_dot(slope, start - t.snapped[from])
        : t.snappable[to] ? wide_dot(slope, start - t.snapped[to])
        : wide_dot(slope, start - ivec2(view.size) * (SUBPIXELS / 2)) + int64_t(scaled.z);
    return pixel_edge(slope, value, inward);
}

Edges transposed(ivec3 e0, ivec3 e1, ivec3 e2) {
    return Edges(ivec3(e0.x, e1.x, e2.x), ivec3(e0.y, e1.y, e2.y), ivec3(e0.z, e1.z, e2.z));
}

Edges triangle_edges(View view, Triangle t, ivec2 origin) {
    ivec2 start = origin * SUBPIXELS + SUBPIXELS / 2;
    int inward = signed_area(t) > 0.0 ? 1 : -1;
    return transposed(
        any_edge(view, t, 0, 1, start, inward),
        any_edge(view, t, 1, 2, start, inward),
        any_edge(view, t, 2, 0, start, inward));
}

bool is_inside(Edges edges, ivec2 offset) {
    ivec3 e = edges.a * offset.x + edges.b * offset.y + edges.c;
    return (e.x | e.y | e.z) >= 0;
}

// Whether one edge shuts out a whole rectangle that starts at the origin.
bool misses(Edges edges, ivec2 last) {
    ivec3 best = max(edges.a, 0) * last.x + max(edges.b, 0) * last.y + edges.c;
    return (best.x | best.y | best.z) < 0;
}

Target load_target(View view, PlacedCluster placed) {
    Mask mask = Mask(vec2(0.0), 0.0, 0.0, NONE);
    if (MASKED) {
        mask = pass.scene.materials.at[placed.instance.material].mask;
    }
    return Target(view.words, view.size.x, view.nearest_depth, mask);
}

Surface load_surface(View view, PlacedCluster placed, uvec3 corners, Triangle t, uint id) {
    Planes planes = triangle_planes(view, t);
    MaskPlanes unused = MaskPlanes(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0));
    return Surface(id, planes.depth, MASKED ? mask_planes(pass.scene, placed, corners, planes) : unused);
}

// Threads laid out as a stamp walk a rectangle together, so that their atomics fall on neighbouring words.
void scan_together(Target target, Surface surface, Edges edges, Rectangle r, uint thread, uint threads) {
    ivec2 last = r.high - r.low;
    int width = min(8, int(threads));
    ivec2 stamp = ivec2(width, int(threads) / width);
    ivec2 place = ivec2(int(thread) & (width - 1), int(thread) / width);
    for (ivec2 corner = ivec2(0); corner.y <= last.y;) {
        ivec2 offset = corner + place;
        if (all(lessThanEqual(offset, last)) && is_inside(edges, offset)) {
            draw_sample(target, surface, r.low + offset);
        }
        corner.x += stamp.x;
        if (corner.x > last.x) {
            corner = ivec2(0, corner.y + stamp.y);
        }
    }
}
