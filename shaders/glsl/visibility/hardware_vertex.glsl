// One vertex for the hardware, snapped as the software rasteriser snaps it, so that the two meet without cracks.

#define VARYING out
#include "visibility/hardware_triangle.glsl"
#include "visibility/hardware_varyings.glsl"
#include "visibility/raster_constants.glsl"

// The passes for depths, ids and fragments must find the same depths.
invariant gl_Position;

// Three vertices here make a triangle with no area.
const vec4 UNSEEN = vec4(0.0, 0.0, 0.5, 1.0);

// The viewport is the guard band, centred on pixel size / 2. A snapped triangle has a W of 1, so its corners pass
// through exactly. Depths are scaled to end at 1, which those of the first-person lens do not.
vec4 hardware_position(View view, vec4 clip, uint tag) {
    // Windows of every size share a draw.
    ivec2 middle = IS_CASTER ? ivec2(WINDOW_SIDE / 2) : ivec2(view.size / 2);
    SnappedVertex vertex = snap_vertex(view, clip);
    precise vec2 place = vec2(vertex.place - middle * SUBPIXELS) / float(SUBPIXELS * GUARD_BAND);
    precise vec4 position = vec4(place, vertex.depth - tagged_bias(tag), 1.0);
    if ((tag & TAG_UNSNAPPED) != 0) {
        precise vec2 unsnapped = (clip.xy + (view_center(view) - vec2(middle)) * clip.w) / float(GUARD_BAND);
        position = vec4(is_snapped(vertex) ? place * clip.w : unsnapped, clip.z - tagged_bias(tag) * clip.w, clip.w);
    }
    position.z /= view.nearest_depth;
    return position;
}

void shade_vertex() {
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
        uint sides = flags_for(view, placed.object, pass.flags & RASTER_DOUBLE_SIDED, IS_CASTER);
        bool is_kept =
            index / 3 < placed.cluster.triangle_count && !is_empty(pixels_to_draw(view, triangle, sides, false));
        slot = index % 3 == 0 ? slots.x : index % 3 == 1 ? slots.y : slots.z;
        tag = is_kept ? triangle_tag(view, triangle, IS_CASTER) : NONE;
    }

    uint vertex = load_vertex(placed, slot);
    vec4 clip = clip_from_local(view, placed.object, load_position(view, placed, vertex));
    gl_Position = tag != NONE ? hardware_position(view, clip, tag) : UNSEEN;
    names = uvec3(id, unpack_view(item), placed.object.material);
    mask_over_w = vec4(0.0, 0.0, 0.0, 1.0);
    if (MASKED) {
        TextureMap map = pass.scene.materials.at[placed.object.material].maps[MAP_BASE_COLOR];
        // One less the alpha is exactly zero wherever there are no colours.
        float clear = 1.0 - load_colors(placed, uvec3(vertex))[0].a;
        precise vec4 mask = vec4(load_uv(placed.primitive, map, vertex), clear, 1.0);
        mask *= (tag & TAG_UNSNAPPED) != 0 ? 1.0 : 1.0 / clip.w;
        mask_over_w = mask;
    }
}
