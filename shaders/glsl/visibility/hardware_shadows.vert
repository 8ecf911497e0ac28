#version 460
// The hardware's vertices for shadow maps. One draw reaches every window.
//
// The hardware finds only which texels are covered. Compute takes over any view whose lists overflow, so the two must
// write the same depths, and the hardware would round them in its own way.

#include "visibility/hardware_corner.glsl"
#include "visibility/caster_varyings.glsl"

void main() {
    Corner it = find_corner();
    // Windows of every size share a draw.
    vec2 place = in_viewport(snap_vertex(it.view, it.clip), ivec2(WINDOW_SIDE / 2));
    gl_Position = it.tag == 0 ? vec4(place, 0.5, 1.0) : UNSEEN;

    uvec3 corners = load_corners(it.placed, min(it.id % CLUSTER_TRIANGLES, it.placed.cluster.triangle_count - 1));
    Planes planes = snapped_planes(load_triangle(it.view, it.placed, corners).snapped);
    TriangleSetup setup = load_setup(it.view, it.placed, corners, planes, it.id);
    names = uvec3(it.id, it.view_index, owner_of(pass.scene, it.id / CLUSTER_TRIANGLES));
    origin = setup.depth.origin;
    depth_plane = setup.depth.depth;
    depth_bounds = setup.depth.bounds;
    mask_w = vec4(setup.mask.inverse_w, setup.mask.first.x);
    mask_u = vec4(setup.mask.u, setup.mask.first.y);
    mask_v = vec4(setup.mask.v, setup.mask.first.z);
    mask_alpha = vec4(setup.mask.alpha, setup.mask.widening);
}
