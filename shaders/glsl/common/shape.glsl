// From a triangle id and a pixel to the point on the surface (Burns and Hunt, "The Visibility Buffer", 2013). Gradients
// come from the triangle's planes, not from neighbouring pixels.

#include "common/triangle.glsl"

// The three corners' weights, and how they change to the next pixel.
struct Weights {
    vec3 at;
    vec3 dx;
    vec3 dy;
};

// All that is known of a point before its material is read.
struct Shape {
    PlacedCluster placed;
    uvec3 corners;
    Weights weights;
    // From the first corner to the others, in the world.
    mat2x3 edges;
    // Relative to the camera.
    vec3 position;
    // -1 where the triangle's back is seen. Zero if it has no area, which only the transparent phase can meet.
    float side;
    // Both of its front.
    vec3 face_normal;
    vec3 normal;
    // From the triangle out to the curved surface that its vertex normals describe.
    vec3 bulge;
    // Of those normals within the pixel.
    float curve_variance;
};

Weights corner_weights(View camera, Triangle triangle, ivec2 pixel, float gradient_scale) {
    Planes planes = triangle_planes(camera, triangle);
    vec2 offset = vec2(pixel - planes.depth.origin);
    float w = 1.0 / evaluate(planes.inverse_w, offset);
    vec2 b = vec2(evaluate(planes.weight1, offset), evaluate(planes.weight2, offset)) * w;
    // Rounding can put a pixel outside a sliver, by many times its width. A pixel that the hardware's clipping gave to
    // the wrong one of two huge triangles is better extrapolated.
    b = is_snapped(triangle.snapped) ? clamp(b, 0.0, 1.0) : b;
    vec2 d1 = (planes.weight1.xy - b.x * planes.inverse_w.xy) * w * gradient_scale;
    vec2 d2 = (planes.weight2.xy - b.y * planes.inverse_w.xy) * w * gradient_scale;
    return Weights(vec3(1.0 - b.x - b.y, b), vec3(-d1.x - d2.x, d1.x, d2.x), vec3(-d1.y - d2.y, d1.y, d2.y));
}

// Holds at any scale, since the length is found after dividing by the largest component.
vec3 normalize_or(vec3 v, vec3 fallback) {
    float size = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return size > 1e-30 ? normalize(v / size) : fallback;
}

// The inverse transpose, up to a positive factor.
mat3 normal_matrix(Object object) {
    mat3 m = mat3(object.world_from_local);
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * (is_mirrored(object) ? -1.0 : 1.0);
}

// Hanika, "Hacking the Shadow Terminator", 2021: the point is lifted onto each corner's tangent plane, if it is below.
vec3 surface_bulge(mat2x3 edges, mat3 normals, vec3 weights) {
    vec3 from_first = edges * weights.yz;
    mat3 from_corners = mat3(from_first, from_first - edges[0], from_first - edges[1]);
    vec3 bulge = vec3(0.0);
    for (uint i = 0; i < 3; i++) {
        vec3 n = normalize_or(normals[i], vec3(0.0));
        bulge -= weights[i] * min(dot(from_corners[i], n), 0.0) * n;
    }
    return bulge;
}

// `normals` are the corners', of any one length, and `normal` is the unit one between them.
float variance_over_pixel(mat3 normals, vec3 normal, Weights weights) {
    // Of the pixel's filter along each axis, in pixels squared: enough that a highlight cannot fall between centres.
    const float FILTER_VARIANCE = 0.25;
    // A triangle far smaller than a pixel says little about the rest of it.
    const float MOST = 0.18;
    // Differences, so that a flat surface has exactly none.
    mat2x3 changes = mat2x3(normals[1] - normals[0], normals[2] - normals[0]);
    float per_length = 1.0 / max(dot(normals * weights.at, normal), 1e-30);
    vec3 dx = changes * weights.dx.yz * per_length, dy = changes * weights.dy.yz * per_length;
    return min(FILTER_VARIANCE * (dot(dx, dx) + dot(dy, dy)), MOST);
}

Shape load_shape(SceneTables scene, View camera, uint id, ivec2 pixel, float gradient_scale) {
    PlacedCluster placed = load_cluster(scene, id / CLUSTER_TRIANGLES);
    mat4x3 m = placed.object.world_from_local;
    uvec3 corners = load_corners(placed, id % CLUSTER_TRIANGLES);
    mat3 positions = load_positions(camera, placed, corners);
    Triangle triangle = project_triangle(camera, clip_from_local(camera, placed.object, positions));
    Weights weights = corner_weights(camera, triangle, pixel, gradient_scale);

    // Marking and shading must find the same place.
    vec3 a = transform_vector(m, positions[1] - positions[0]), b = transform_vector(m, positions[2] - positions[0]);
    vec3 first = relative_from_local(camera, m, positions[0]);
    precise vec3 position = fma(a, weights.at.yyy, fma(b, weights.at.zzz, first));
    vec3 face_normal = normalize_or(cross(a, b), vec3(0.0, 1.0, 0.0));
    float side = -sign(signed_area(triangle));
    vec3 normal = face_normal, bulge = vec3(0.0);
    float curve_variance = 0.0;
    if (placed.primitive.normals_offset != 0) {
        mat3 normals = normal_matrix(placed.object) * load_normals(camera, placed, corners);
        normal = normalize_or(normals * weights.at, face_normal);
        curve_variance = variance_over_pixel(normals, normal, weights);
        bulge = surface_bulge(mat2x3(a, b), normals * side, weights.at);
    }
    return Shape(placed, corners, weights, mat2x3(a, b), position, side, face_normal, normal, bulge, curve_variance);
}

// The same for a point, or for a place `along` a line.
Shape load_stroke_shape(SceneTables scene, View camera, uint id, float along) {
    PlacedCluster placed = load_cluster(scene, id / CLUSTER_TRIANGLES);
    uvec3 corners = load_corners(placed, id % CLUSTER_TRIANGLES);
    Weights weights = Weights(vec3(1.0 - along, along, 0.0), vec3(0.0), vec3(0.0));
    vec3 local = load_positions(camera, placed, corners) * weights.at;
    vec3 position = relative_from_local(camera, placed.object.world_from_local, local);
    vec3 normal = normalize_or(-position, vec3(0.0, 1.0, 0.0));
    if (placed.primitive.normals_offset != 0) {
        normal = normalize_or(normal_matrix(placed.object) * load_normals(camera, placed, corners) * weights.at, normal);
    }
    return Shape(placed, corners, weights, mat2x3(0.0), position, 1.0, normal, normal, vec3(0.0), 0.0);
}
