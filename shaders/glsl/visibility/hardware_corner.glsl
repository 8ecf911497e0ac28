// Finds which corner of which triangle the hardware asks for, and snaps it as the software rasteriser does, so that the
// two meet without cracks.

#define VARYING out
#include "visibility/hardware_triangle.glsl"
#include "visibility/raster_constants.glsl"
#include "visibility/raster_pass.glsl"

// Three vertices here make a triangle with no area.
const vec4 UNSEEN = vec4(0.0, 0.0, 0.5, 1.0);

struct Corner {
    uint id;
    uint view_index;
    View view;
    PlacedCluster placed;
    uint vertex;
    vec4 clip;
    // NONE if its triangle is culled.
    uint tag;
};

// The viewport is the guard band, centred on `middle`. With a W of 1, a snapped corner passes through exactly.
vec2 in_viewport(SnappedVertex vertex, ivec2 middle) {
    precise vec2 place = vec2(vertex.place - middle * SUBPIXELS) / float(SUBPIXELS * GUARD_BAND);
    return place;
}

Corner find_corner() {
    bool is_indexed = (pass.flags & RASTER_UNINDEXED) == 0;
    uint index = uint(gl_VertexIndex);
    uvec2 item = pass.items.at[is_indexed ? index / CLUSTER_VERTICES : uint(gl_InstanceIndex)];
    uint id = is_indexed ? item.x : triangle_id(item.x, index / 3);
    View view = with_depth_offset(pass.views.at[known_view(unpack_view(item))], pass.depth_offset);
    PlacedCluster placed = load_cluster(pass.scene, id / CLUSTER_TRIANGLES);
    uint slot = index % CLUSTER_VERTICES, tag = unpack_rest(item);
    if (!is_indexed) {
        // What cull_triangles.comp had no room to write down is worked out again.
        uvec3 slots = load_slots(placed, min(index / 3, placed.cluster.triangle_count - 1));
        Triangle triangle = load_triangle(view, placed, load_corners(placed, slots));
        uint sides = flags_for(item, pass.flags & RASTER_DOUBLE_SIDED, IS_CASTER);
        bool is_kept =
            index / 3 < placed.cluster.triangle_count && !is_empty(pixels_to_draw(view, triangle, sides, false));
        slot = index % 3 == 0 ? slots.x : index % 3 == 1 ? slots.y : slots.z;
        tag = is_kept ? triangle_tag(triangle) : NONE;
    }
    uint vertex = load_vertex(placed, slot);
    vec4 clip = clip_from_local(view, placed.object, load_position(view, placed, vertex));
    return Corner(id, unpack_view(item), view, placed, vertex, clip, tag);
}
