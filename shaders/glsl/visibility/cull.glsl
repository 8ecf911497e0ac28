// What the culling shaders share: the frustum and Hi-Z occlusion tests of an AABB against a view.

#include "common/detail.glsl"
#include "common/work_list.glsl"
#include "shadows/casters.glsl"
#include "shadows/window.glsl"
#include "visibility/aabb.glsl"
#include "visibility/interface.glsl"
#include "visibility/page_requests.glsl"

layout(push_constant, scalar) uniform Push { CullPass pass; };
layout(constant_id = 0) const bool IS_FOR_SHADOWS = false;

const uint GROUP_LIST = 0;
const uint BRANCH_LIST = 1;
const uint RUN_LIST = 2;
const uint UNLISTED_LIST = 3;

// Every box is tested as though it had the largest depth bias in the scene, so that no material need be read.
View load_view(uint index) {
    return with_depth_offset(pass.views.at[index], pass.depth_offset);
}

// A bit if a view draws an object's depths, and a second if it draws its fragments or its tints.
uint sought_in(uint view_index, uint slot, Object object) {
    View view = pass.views.at[view_index];
    if (IS_FOR_SHADOWS) {
        uint kind = caster_kind(pass.casters, pass.materials, view, slot, object);
        return uint((kind & view.casters) != 0)
            | uint(kind != 0 && draws_tints(view) && pass.first_fragment_list != NONE) << 1;
    }
    uint layers = object.flags >> OBJECT_FIRST_LAYER;
    return (layers & view.layer_mask) != 0 && (layers & view.excluded_layers) == 0 ? 3 : 0;
}

// Whether a list has room for an item. The camera's always do. A shadow view that loses one is drawn in another way.
bool has_room(WorkList_Mut lists, uint list, uint slot, uint view) {
    if (slot < lists.at[list].capacity) {
        return true;
    }
    if (IS_FOR_SHADOWS && (pass.views.at[view].casters & CASTERS_UNLISTED) == 0) {
        View_Mut views = View_Mut(uint64_t(pass.views));
        if ((atomicOr(views.at[view].casters, CASTERS_UNLISTED) & CASTERS_UNLISTED) == 0) {
            uint_Mut(pass.survivors.at[UNLISTED_LIST].items).at[reserve(pass.survivors, UNLISTED_LIST, 1, 1)] = view;
        }
    }
    return false;
}

ProjectedAabb project_aabb(View view, Aabb aabb) {
    bool spares_lines = (pass.flags & CULL_SPARES_LINES) != 0;
    ProjectedAabb projection = project_aabb(view, aabb, spares_lines ? 1.0 : SNAP_MARGIN);
    projection.nearest_depth *= spares_lines ? LINE_DEPTH_BIAS : 1.0;
    return projection;
}

bool survives(View view, Aabb aabb, ProjectedAabb projection) {
    if ((pass.flags & CULL_BY_VIEW) == 0) {
        return true;
    }
    if (projection.outside || is_empty(projection.pixels)) {
        return false;
    }
    if (!IS_FOR_SHADOWS && (pass.flags & CULL_BY_OCCLUSION) == 0) {
        return true;
    }
    if (!IS_FOR_SHADOWS && pass.pyramid_view != CAMERA_VIEW) {
        // The first phase tests against the previous frame's pyramid, from that frame's camera. The second phase draws
        // whatever this guess culls wrongly.
        view = load_view(pass.pyramid_view);
        projection = project_aabb(view, aabb);
        projection.pixels.low = min(projection.pixels.low, ivec2(view.size) - 1);
        projection.pixels.high = max(projection.pixels.high, projection.pixels.low);
    }
    float nearest = projection.nearest_depth;
    if (IS_FOR_SHADOWS) {
        return !shadows_nothing(view, projection.pixels, nearest, 4);
    }
    nearest = pass.fixed_function_edge >= 0.0 ? nearest_in_hardware(nearest, projection.furthest_depth) : nearest;
    return projection.outside || !is_occluded(view, projection.pixels, nearest, 4);
}

bool survives(uint view_index, Aabb aabb) {
    View view = load_view(view_index);
    return survives(view, aabb, project_aabb(view, aabb));
}

// Asks for a cluster's page, if it is the one to do that. `is_tested` is false for an object too small to be worth it.
void request_page_of(View view, Object object, uint cluster, bool is_tested) {
    if (is_streamed(view, object) && (pass.flags & CULL_REQUESTS_PAGES) != 0) {
        WantedPage page = wanted_page(view, object, cluster);
        if (page.request != NONE && (!is_tested || survives(view, page.aabb, project_aabb(view, page.aabb)))) {
            request_page(view, page);
        }
    }
}
