// One of the camera's vertices for the hardware, which interpolates its depth and its mask.

#include "visibility/hardware_corner.glsl"
#include "visibility/hardware_varyings.glsl"

// The passes for depths, ids and fragments must find the same depths.
invariant gl_Position;

// Depths are scaled to end at 1, which those of the first-person lens do not.
vec4 hardware_position(View view, vec4 clip, uint tag) {
    ivec2 middle = ivec2(view.size / 2);
    SnappedVertex vertex = snap_vertex(view, clip);
    vec2 place = in_viewport(vertex, middle);
    precise vec4 position = vec4(place, vertex.depth, 1.0);
    if (tag == TAG_UNSNAPPED) {
        precise vec2 unsnapped = (clip.xy + (view_center(view) - vec2(middle)) * clip.w) / float(GUARD_BAND);
        position = vec4(is_snapped(vertex) ? place * clip.w : unsnapped, clip.zw);
    }
    position.z /= view.nearest_depth;
    return position;
}

void shade_vertex() {
    Corner it = find_corner();
    gl_Position = it.tag != NONE ? hardware_position(it.view, it.clip, it.tag) : UNSEEN;
    names = uvec2(it.id, it.placed.object.material);
    widening = MASKED ? widening_of(it.placed.cluster) : 1.0;
    mask_over_w = vec4(0.0, 0.0, 0.0, 1.0);
    if (MASKED) {
        TextureMap map = pass.scene.materials.at[it.placed.object.material].maps[MAP_BASE_COLOR];
        // One less the alpha is exactly zero wherever there are no colours.
        float clear = 1.0 - load_colors(it.placed, uvec3(it.vertex))[0].a;
        precise vec4 mask = vec4(load_uv(it.placed.object, it.placed.primitive, map, it.vertex), clear, 1.0);
        mask *= it.tag == TAG_UNSNAPPED ? 1.0 : 1.0 / it.clip.w;
        mask_over_w = mask;
    }
}
