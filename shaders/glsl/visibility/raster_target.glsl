// What a cluster is drawn to, and a sample's depth and mask there.

#include "shadows/window.glsl"
#include "visibility/triangle_setup.glsl"
#include "visibility/veil.glsl"

// A view's visibility buffer or table of pages, and what a material covers of it.
struct RasterTarget {
    uint64_t address;
    uint64_t pool;
    uint view;
    uint width;
    float nearest_depth;
    Mask mask;
    Veil veil;
};

RasterTarget load_target(uint view_index, View view, Object object) {
    Mask mask = Mask(vec2(0.0), 0.0, 0.0, NONE);
    if (MASKED) {
        mask = load_mask(material_at(pass.scene, object.material), view);
    }
    Veil veil = ADDS_UP ? load_veil(object) : Veil(0, 0, NONE, 1.0);
    uint64_t pool = IS_CASTER ? window_pool(view.target) : 0ul;
    return RasterTarget(view.target, pool, view_index, view.size.x, view.nearest_depth, mask, veil);
}

vec2 offset_of(TriangleSetup setup, ivec2 pixel) {
    return vec2(pixel - setup.depth.origin);
}

float sample_depth(TriangleSetup setup, ivec2 pixel) {
    return clamp(evaluate(setup.depth.depth, offset_of(setup, pixel)), setup.depth.bounds.x, setup.depth.bounds.y);
}

bool is_drawn_at(RasterTarget target, TriangleSetup setup, ivec2 pixel, float depth) {
    return depth > 0.0 && depth <= target.nearest_depth && !is_left_open(setup.id, pixel, depth);
}

MaskPoint mask_point(MaskPlanes planes, vec2 offset) {
    precise float w = 1.0 / evaluate(planes.inverse_w, offset);
    vec3 over_w = vec3(evaluate(planes.u, offset), evaluate(planes.v, offset), evaluate(planes.alpha, offset));
    precise vec3 change = over_w * w;
    precise vec3 value = planes.first + change;
    precise vec2 du = fma(-change.xx, planes.inverse_w.xy, planes.u.xy);
    precise vec2 dv = fma(-change.yy, planes.inverse_w.xy, planes.v.xy);
    return MaskPoint(value.xy, du, dv, w * planes.widening, value.z);
}
