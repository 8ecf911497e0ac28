// The test that groups, objects and clusters all go through: a box against a view.

#include "common/work_list.glsl"
#include "visibility/aabb.glsl"
#include "visibility/depth_pyramid.glsl"
#include "visibility/interface.glsl"

layout(push_constant, scalar) uniform Push { CullPass pass; };

const uint GROUP_LIST = 0;
const uint RUN_LIST = 1;

bool survives(uint view_index, View view, Box box, Footprint footprint) {
    if ((pass.flags & CULL_BY_VIEW) == 0) {
        return true;
    }
    if (footprint.outside || is_empty(footprint.pixels)) {
        return false;
    }
    if (view_index != CAMERA_VIEW) {
        footprint.pixels = filter_reach(view, footprint.pixels);
    } else if ((pass.flags & CULL_BY_OCCLUSION) == 0) {
        return true;
    } else if (pass.pyramid_view != CAMERA_VIEW) {
        // The last frame's camera. That is only a guess, and the second phase corrects it.
        view = pass.views.at[pass.pyramid_view];
        footprint = project_box(view, box);
        footprint.pixels.low = min(footprint.pixels.low, ivec2(view.size) - 1);
        footprint.pixels.high = max(footprint.pixels.high, footprint.pixels.low);
    }
    return footprint.outside || !is_hidden(view, footprint.pixels, footprint.nearest_depth, 4);
}

bool survives(uint view_index, Box box) {
    View view = pass.views.at[view_index];
    return survives(view_index, view, box, project_box(view, box));
}
