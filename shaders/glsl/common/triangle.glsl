// Triangle setup: a triangle in a view, and the plane equations that interpolate across it. Both rasterisers and
// shading share this.
//
// Most triangles have all their vertices snapped to the subpixel grid. One that crosses the near plane or the guard
// band is not clipped: it is set up in homogeneous coordinates (Olano and Greer, "Triangle Scan Conversion using 2D
// Homogeneous Coordinates", 1997).

#include "common/geometry.glsl"

// A vertex on the subpixel grid.
struct SnappedVertex {
    ivec2 place;
    float depth;
    // Zero marks a vertex that cannot be snapped. Its other fields are then zero too.
    float inverse_w;
};

struct SnappedTriangle {
    SnappedVertex corners[3];
};

struct Triangle {
    mat3x4 clip;
    SnappedTriangle snapped;
};

SnappedVertex snap_vertex(View view, vec4 clip) {
    SnappedVertex vertex = SnappedVertex(ivec2(0), 0.0, 0.0);
    if (can_snap(view, clip)) {
        precise float inverse_w = 1.0 / clip.w;
        precise float depth = clip.z * inverse_w;
        vertex = SnappedVertex(snap(view, clip), depth, inverse_w);
    }
    return vertex;
}

bool is_snapped(SnappedVertex vertex) {
    return vertex.inverse_w > 0.0;
}

vec3 inverse_ws(SnappedTriangle t) {
    return vec3(t.corners[0].inverse_w, t.corners[1].inverse_w, t.corners[2].inverse_w);
}

bool is_snapped(SnappedTriangle t) {
    return all(greaterThan(inverse_ws(t), vec3(0.0)));
}

float nearest_depth(SnappedTriangle t) {
    return max(t.corners[0].depth, max(t.corners[1].depth, t.corners[2].depth));
}

Triangle project_triangle(View view, mat3x4 clip) {
    SnappedVertex corners[3] = {snap_vertex(view, clip[0]), snap_vertex(view, clip[1]), snap_vertex(view, clip[2])};
    return Triangle(clip, SnappedTriangle(corners));
}

Triangle load_triangle(View view, PlacedCluster placed, uvec3 corners) {
    return project_triangle(view, clip_from_local(view, placed.object, load_positions(view, placed, corners)));
}

// The line through two vertices, in pixels from the view's centre. Swapping them negates it exactly.
vec3 homogeneous_line(vec4 a, vec4 b) {
    precise vec3 line = a.ywx * b.wxy - a.wxy * b.ywx;
    return line;
}

// Twice the area, exact in sign. Y points down, so a front face's is negative.
float signed_area(SnappedTriangle t) {
    ivec2 a = t.corners[1].place - t.corners[0].place, b = t.corners[2].place - t.corners[0].place;
    return float(int64_t(a.x) * int64_t(b.y) - int64_t(a.y) * int64_t(b.x));
}

float homogeneous_area(Triangle t) {
    precise vec3 terms = homogeneous_line(t.clip[0], t.clip[1]) * t.clip[2].xyw;
    precise float area = terms.x + terms.y + terms.z;
    return area;
}

float signed_area(Triangle t) {
    return is_snapped(t.snapped) ? signed_area(t.snapped) : homogeneous_area(t);
}

// A plane is (change along x, change along y, value at the origin pixel's centre).
float evaluate(vec3 plane, vec2 offset) {
    precise float value = fma(plane.x, offset.x, fma(plane.y, offset.y, plane.z));
    return value;
}

vec3 combine(vec3 plane_a, float a, vec3 plane_b, float b) {
    precise vec3 plane = fma(plane_a, vec3(a), plane_b * b);
    return plane;
}

struct DepthPlane {
    ivec2 origin;
    vec3 depth;
    // The least and greatest of the corners' depths. Depth is clamped to them, since a sliver's plane rounds badly.
    vec2 bounds;
};

struct Planes {
    DepthPlane depth;
    vec3 inverse_w;
    // The barycentrics of corners 1 and 2, divided by W.
    vec3 barycentric1;
    vec3 barycentric2;
};

Planes snapped_planes(SnappedTriangle t) {
    ivec2 first = t.corners[0].place, origin = first >> SUBPIXEL_BITS;
    vec2 a = vec2(t.corners[1].place - first), b = vec2(t.corners[2].place - first);
    vec2 start = vec2(origin * SUBPIXELS + SUBPIXELS / 2 - first);
    precise float inverse_area = 1.0 / signed_area(t);
    precise vec3 screen1 = vec3(vec2(b.y, -b.x) * float(SUBPIXELS), start.x * b.y - start.y * b.x) * inverse_area;
    precise vec3 screen2 = vec3(vec2(-a.y, a.x) * float(SUBPIXELS), start.y * a.x - start.x * a.y) * inverse_area;
    vec3 q = inverse_ws(t), z = vec3(t.corners[0].depth, t.corners[1].depth, t.corners[2].depth);
    precise vec3 depth = combine(screen1, z.y - z.x, screen2, z.z - z.x) + vec3(0.0, 0.0, z.x);
    precise vec3 inverse_w = combine(screen1, q.y - q.x, screen2, q.z - q.x) + vec3(0.0, 0.0, q.x);
    precise vec3 barycentric1 = screen1 * q.y, barycentric2 = screen2 * q.z;
    vec2 bounds = vec2(min(z.x, min(z.y, z.z)), nearest_depth(t));
    return Planes(DepthPlane(origin, depth, bounds), inverse_w, barycentric1, barycentric2);
}

Planes homogeneous_planes(Triangle t, uvec2 view_size) {
    ivec2 origin = ivec2(view_size / 2);
    vec2 start = vec2(origin) + 0.5 - vec2(view_size) * 0.5;
    precise float inverse_area = 1.0 / homogeneous_area(t);
    precise vec3 barycentric0 = homogeneous_line(t.clip[1], t.clip[2]) * inverse_area;
    precise vec3 barycentric1 = homogeneous_line(t.clip[2], t.clip[0]) * inverse_area;
    precise vec3 barycentric2 = homogeneous_line(t.clip[0], t.clip[1]) * inverse_area;
    barycentric0.z = evaluate(barycentric0, start);
    barycentric1.z = evaluate(barycentric1, start);
    barycentric2.z = evaluate(barycentric2, start);
    precise vec3 inverse_w = barycentric0 + barycentric1 + barycentric2;
    precise vec3 depth = barycentric0 * t.clip[0].z + combine(barycentric1, t.clip[1].z, barycentric2, t.clip[2].z);
    return Planes(DepthPlane(origin, depth, vec2(-1.0, 1e30)), inverse_w, barycentric1, barycentric2);
}

// Slope-scaled depth bias. PCF's taps land up to a texel and a half aside, so a caster that is pushed back by that much
// of its own slope shadows neither itself nor the wall that it meets in a corner.
float slope_bias(View view, DepthPlane plane) {
    precise float slope = 1.5 * (abs(plane.depth.x) + abs(plane.depth.y));
    precise float bias = min(slope, view.slope_bias_limit.x + view.slope_bias_limit.y * plane.bounds.y);
    return bias;
}

Planes with_slope_bias(View view, Planes planes) {
    precise vec3 moved = vec3(planes.depth.depth.z, planes.depth.bounds) - slope_bias(view, planes.depth);
    planes.depth.depth.z = moved.x;
    planes.depth.bounds = moved.yz;
    return planes;
}

Planes triangle_planes(Triangle t, uvec2 view_size) {
    return is_snapped(t.snapped) ? snapped_planes(t.snapped) : homogeneous_planes(t, view_size);
}

// What the alpha test interpolates: U, V and alpha, as differences from corner 0, so that a constant stays exact.
struct MaskPlanes {
    vec3 inverse_w;
    vec3 u;
    vec3 v;
    vec3 alpha;
    vec3 first;
    float widening;
};

MaskPlanes mask_planes(SceneTables scene, PlacedCluster placed, uvec3 corners, Planes planes) {
    uint material = placed.object.material;
    mat3x2 uvs = load_uvs(placed, scene.materials.at[material].maps[MAP_BASE_COLOR], corners);
    mat3x4 colors = load_colors(placed, corners);
    precise vec3 alphas = vec3(colors[0].a, colors[1].a, colors[2].a) * scene.materials.at[material].base_color.a;
    vec3 first = vec3(uvs[0], alphas.x);
    precise vec3 a = vec3(uvs[1], alphas.y) - first, b = vec3(uvs[2], alphas.z) - first;
    return MaskPlanes(
        planes.inverse_w,
        combine(planes.barycentric1, a.x, planes.barycentric2, b.x),
        combine(planes.barycentric1, a.y, planes.barycentric2, b.y),
        combine(planes.barycentric1, a.z, planes.barycentric2, b.z),
        first,
        widening_of(placed.cluster));
}
