#version 460
// The rasteriser of lines and points, which are a pixel wide and reach half a pixel past their ends. A thread steps
// along one line's longer axis. The workgroups along Z share the steps of a cluster whose lines are long.

#include "common/work_list.glsl"
#include "visibility/gather_in_compute.glsl"
#include "visibility/aabb.glsl"

// The steps that are worth another workgroup.
const float SLICE_STEPS = 16.0;

layout(local_size_x = CLUSTER_TRIANGLES) in;

uint slices_for(View view, PlacedCluster placed) {
    ProjectedAabb box = project_aabb(view, cluster_aabb(pass.scene.materials, view, placed), 1.0);
    mat4x3 m = placed.object.world_from_local;
    float longest = placed.cluster.longest_edge * max(length(m[0]), max(length(m[1]), length(m[2])));
    float pixels = box.bounded ? longest * view.focal_length / box.nearest_w : float(IMAGE_SIDE);
    return uint(clamp(pixels / SLICE_STEPS, 1.0, float(LINE_SLICES)));
}

bool covers(ScreenLine line, ivec2 pixel) {
    vec2 span = line.to - line.from, way = dot(span, span) > 1e-6 ? normalize(span) : vec2(1.0, 0.0);
    // From the nearer end, which keeps its precision where the other is far outside the picture.
    vec2 from_start = vec2(pixel) + 0.5 - line.from, from_end = vec2(pixel) + 0.5 - line.to;
    vec2 offset = dot(from_start, from_start) < dot(from_end, from_end) ? from_start : from_end;
    float aside = dot(offset, vec2(-way.y, way.x));
    return dot(from_start, way) >= -0.5 && dot(from_end, way) < 0.5 && aside >= -0.5 && aside < 0.5;
}

void draw_pixel(View view, Veil veil, ScreenLine line, uint id, ivec2 pixel) {
    if (any(greaterThanEqual(uvec2(pixel), view.size)) || !covers(line, pixel)) {
        return;
    }
    float depth = mix(line.depths.x, line.depths.y, screen_share(line, pixel)) * LINE_DEPTH_BIAS;
    uint bits = floatBitsToUint(depth);
    if (depth > 0.0 && depth <= view.nearest_depth && !is_left_open(id, pixel, depth)
        && is_wanted(view.target, view.size.x, id, pixel, bits) && !is_discarded(CAMERA_VIEW, id, pixel)) {
        // Its alpha is left for shading to find.
        bool is_whole = (veil.material_flags & (MATERIAL_BLENDS | MATERIAL_SHADES)) == 0 && !MASKED;
        uint flags = veil.flags & ~(is_whole ? 0 : FRAGMENT_SOLID) | FRAGMENT_GLOWS;
        store_gathered(view.size.x, id, pixel, bits, flags, 0.0);
    }
}

void main() {
    if (WORKGROUP_INDEX >= item_count(pass.clusters, 0)) {
        return;
    }
    uint cluster = item_pairs(pass.clusters, 0).at[WORKGROUP_INDEX].x, index = gl_LocalInvocationIndex;
    View view = with_depth_offset(pass.views.at[CAMERA_VIEW], pass.depth_offset);
    PlacedCluster placed = load_cluster(pass.scene, cluster);
    uint slices = slices_for(view, placed);
    if (gl_WorkGroupID.z >= slices || index >= placed.cluster.triangle_count) {
        return;
    }
    ScreenLine line = project_line(view, placed.object, load_positions(view, placed, load_corners(placed, index)));
    Veil veil = load_veil(placed.object);
    // A line reads no mask, but Metal is to see no variable that is never set.
    mask_tables = view.streams;

    // Here X is the longer axis.
    bool is_steep = abs(line.to.y - line.from.y) > abs(line.to.x - line.from.x);
    vec2 a = is_steep ? line.from.yx : line.from, b = is_steep ? line.to.yx : line.to;
    vec2 size = vec2(is_steep ? view.size.yx : view.size), anchor = dot(a, a) < dot(b, b) ? a : b;
    float slope = abs(b.x - a.x) > 1e-3 ? (b.y - a.y) / (b.x - a.x) : 0.0;
    ivec2 steps = ivec2(clamp(vec2(min(a.x, b.x) - 1.0, max(a.x, b.x) + 2.0), 0.0, size.x));
    for (int x = steps.x + int(gl_WorkGroupID.z); line.is_seen && x < steps.y; x += int(slices)) {
        int above = int(floor(clamp(anchor.y + (float(x) + 0.5 - anchor.x) * slope - 0.5, -2.0, size.y)));
        for (int y = above; y <= above + 1; y++) {
            draw_pixel(view, veil, line, triangle_id(cluster, index), is_steep ? ivec2(y, x) : ivec2(x, y));
        }
    }
}
