// Attribute interpolation for the visibility buffer: from a triangle id and a pixel to the point on the surface (Burns
// and Hunt, "The Visibility Buffer", 2013). Derivatives come from the triangle's planes, not from neighbouring pixels.

#include "common/facet.glsl"
#include "common/lines.glsl"

// Perspective-correct barycentrics at a pixel, and their derivatives across and down.
struct Barycentrics {
    vec3 at;
    vec3 dx;
    vec3 dy;
};

// The geometry at a point, before its material is read.
struct Shape {
    PlacedCluster placed;
    uvec3 corners;
    Barycentrics barycentrics;
    // From the first corner to the others, in the world.
    mat2x3 edges;
    // Relative to the camera.
    vec3 position;
    // -1 where the triangle's back is seen.
    float side;
    // These two point out of the triangle's front, whichever side is seen.
    vec3 face_normal;
    vec3 normal;
    // How far a grazing ray stays under the curved surface that its vertex normals describe.
    float chord;
    // The variance of the interpolated normal within the pixel.
    float curve_variance;
    // Those of the view that shows it.
    StreamTables streams;
};

Barycentrics barycentrics_at(Facet facet, ivec2 pixel, float gradient_scale) {
    vec2 offset = vec2(pixel - facet.origin);
    float w = 1.0 / evaluate(facet.inverse_w, offset);
    vec2 b = vec2(evaluate(facet.barycentrics[0], offset), evaluate(facet.barycentrics[1], offset)) * w;
    // Rounding can put a pixel outside a sliver, by many times its width. A pixel that the hardware's clipping gave to
    // the wrong one of two huge triangles is better extrapolated.
    b = facet.is_snapped ? clamp(b, 0.0, 1.0) : b;
    vec2 d1 = (facet.barycentrics[0].xy - b.x * facet.inverse_w.xy) * w * gradient_scale;
    vec2 d2 = (facet.barycentrics[1].xy - b.y * facet.inverse_w.xy) * w * gradient_scale;
    return Barycentrics(vec3(1.0 - b.x - b.y, b), vec3(-d1.x - d2.x, d1.x, d2.x), vec3(-d1.y - d2.y, d1.y, d2.y));
}

// Normalises a vector of any size, or gives `fallback` for zero. Dividing by the largest component avoids overflow.
vec3 normalize_or(vec3 v, vec3 fallback) {
    float size = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return size > 1e-30 ? normalize(v / size) : fallback;
}

// A coarse mesh's facets turn from a light before its smooth normals do, and shadow each other in steps. The curved
// surface lies above a point by as much as the corners' tangent planes do (Hanika, "Hacking the Shadow Terminator",
// 2021). That over the spread of the normals is the half chord through the point, within which no facet may shadow it.
float surface_chord(mat2x3 edges, mat3 normals, vec3 barycentrics) {
    vec3 from_first = edges * barycentrics.yz;
    mat3 from_corners = mat3(from_first, from_first - edges[0], from_first - edges[1]);
    vec3 sizes = max(abs(normals[0]), max(abs(normals[1]), abs(normals[2]))), mean = vec3(0.0);
    normals *= 1.0 / max(max(sizes.x, sizes.y), max(sizes.z, 1e-30));
    float height = 0.0;
    for (uint i = 0; i < 3; i++) {
        vec3 n = normals[i] * inversesqrt(max(dot(normals[i], normals[i]), 1e-30));
        height -= barycentrics[i] * min(dot(from_corners[i], n), 0.0);
        mean += barycentrics[i] * n;
    }
    return height * inversesqrt(max(1.0 - dot(mean, mean), 1e-3));
}

// The variance of the normal over a pixel. `normals` are the corners', all of one length; `normal` is the unit one
// here.
float variance_over_pixel(mat3 normals, vec3 normal, Barycentrics barycentrics) {
    // The pixel filter's variance on each axis, in pixels squared: wide enough that no highlight falls between pixels.
    const float FILTER_VARIANCE = 0.25;
    // A cap, since a triangle far smaller than a pixel says little about the rest of that pixel.
    const float MOST_VARIANCE = 0.18;
    // Differences, so that a flat surface has exactly none.
    mat2x3 changes = mat2x3(normals[1] - normals[0], normals[2] - normals[0]);
    float per_length = 1.0 / max(dot(normals * barycentrics.at, normal), 1e-30);
    vec3 dx = changes * barycentrics.dx.yz * per_length, dy = changes * barycentrics.dy.yz * per_length;
    return min(FILTER_VARIANCE * (dot(dx, dx) + dot(dy, dy)), MOST_VARIANCE);
}

Shape shape_at(StreamTables streams, PlacedCluster placed, Facet facet, ivec2 pixel, float gradient_scale) {
    Barycentrics barycentrics = barycentrics_at(facet, pixel, gradient_scale);
    // `precise`, so that a stored facet and a fresh one give the same position.
    precise vec3 position =
        fma(facet.edges[0], barycentrics.at.yyy, fma(facet.edges[1], barycentrics.at.zzz, facet.first));
    vec3 face_normal = normalize_or(exact_cross(facet.edges[0], facet.edges[1]), vec3(0.0, 1.0, 0.0));
    vec3 normal = face_normal;
    float side = facet.shows_back ? -1.0 : 1.0, chord = 0.0, curve_variance = 0.0;
    if (placed.primitive.normals_offset != 0) {
        normal = normalize_or(facet.normals * barycentrics.at, face_normal);
        curve_variance = variance_over_pixel(facet.normals, normal, barycentrics);
        chord = surface_chord(facet.edges, facet.normals * side, barycentrics.at);
    }
    return Shape(
        placed, facet.corners, barycentrics, facet.edges, position, side, face_normal, normal, chord, curve_variance,
        streams);
}

// For reading a material's maps.
void widen_gradients(inout Shape shape) {
    float widening = widening_of(shape.placed.cluster);
    shape.barycentrics.dx *= widening;
    shape.barycentrics.dy *= widening;
}

// The cluster is loaded after the facet, and perhaps again: held in registers meanwhile, it slows shading by a twelfth.
Shape load_shape(FrameConstants_Ptr frame, View camera, uint id, ivec2 pixel, float gradient_scale) {
    Facet facet = find_facet(frame, camera, id);
    return shape_at(camera.streams, load_cluster(frame.scene, id / CLUSTER_TRIANGLES), facet, pixel, gradient_scale);
}

Shape load_line_shape(View camera, PlacedCluster placed, uint index, ivec2 pixel) {
    uvec3 corners = load_corners(placed, index);
    mat3 positions = load_positions(camera, placed, corners);
    float along = along_line(project_line(camera, placed.object, positions), pixel);
    Barycentrics barycentrics = Barycentrics(vec3(1.0 - along, along, 0.0), vec3(0.0), vec3(0.0));
    vec3 position = relative_from_local(camera, placed.object.world_from_local, positions * barycentrics.at);
    vec3 normal = normalize_or(-position, vec3(0.0, 1.0, 0.0));
    if (placed.primitive.normals_offset != 0) {
        mat3 normals = normals_to_world(placed.object, load_normals(camera, placed, corners));
        normal = normalize_or(normals * barycentrics.at, normal);
    }
    return Shape(placed, corners, barycentrics, mat2x3(0.0), position, 1.0, normal, normal, 0.0, 0.0, camera.streams);
}

// For what may be transparent, and so may be a line or a point.
Shape load_any_shape(FrameConstants_Ptr frame, View camera, uint id, ivec2 pixel, float gradient_scale) {
    PlacedCluster placed = load_cluster(frame.scene, id / CLUSTER_TRIANGLES);
    if ((placed.object.flags & OBJECT_LINES) != 0) {
        return load_line_shape(camera, placed, id % CLUSTER_TRIANGLES, pixel);
    }
    return load_shape(frame, camera, id, pixel, gradient_scale);
}

// The same for the rasterisers, which draw any view, and before any facet is stored.
Shape set_up_any_shape(SceneTables scene, View view, uint id, ivec2 pixel, float gradient_scale) {
    PlacedCluster placed = load_cluster(scene, id / CLUSTER_TRIANGLES);
    if ((placed.object.flags & OBJECT_LINES) != 0) {
        return load_line_shape(view, placed, id % CLUSTER_TRIANGLES, pixel);
    }
    return shape_at(view.streams, placed, set_up_facet(view, placed, id % CLUSTER_TRIANGLES), pixel, gradient_scale);
}
