// A triangle's screen bounds, and the tests that cull it: for size, for facing away, and for being hidden.

#include "common/triangle.glsl"
#include "common/work_list.glsl"
#include "shadows/window.glsl"

Rectangle screen_bounds(View view, SnappedTriangle t) {
    ivec2 a = t.corners[0].place, b = t.corners[1].place, c = t.corners[2].place;
    ivec2 low = min(a, min(b, c)) + (SUBPIXELS / 2 - 1), high = max(a, max(b, c)) - SUBPIXELS / 2;
    return Rectangle(max(low >> SUBPIXEL_BITS, 0), min(high >> SUBPIXEL_BITS, ivec2(view.size) - 1));
}

// The screen bounds of the part that is past the near plane: the corners there, and the points where edges cross it. It
// is `precise` because one shader counts tiles from it and another finds them.
Rectangle clipped_screen_bounds(View view, mat3x4 clip) {
    vec2 low = vec2(1e30), high = -low, largest = vec2(0.0);
    for (uint i = 0; i < 3; i++) {
        vec4 from = clip[i], to = clip[(i + 1) % 3];
        if (from.w >= view.near_w) {
            precise vec2 corner = from.xy / from.w;
            low = min(low, corner);
            high = max(high, corner);
        }
        if ((from.w >= view.near_w) != (to.w >= view.near_w)) {
            largest = max(largest, max(abs(from.xy), abs(to.xy)));
            precise float along = (view.near_w - from.w) / (to.w - from.w);
            precise vec2 crossing = (from.xy + (to.xy - from.xy) * along) / view.near_w;
            low = min(low, crossing);
            high = max(high, crossing);
        }
    }
    // A crossing is a small difference of large numbers, and the slope bias moves it a little.
    precise vec2 margin = 4.0 + 4e-6 * largest / view.near_w;
    precise vec2 first = low - margin + view_center(view), last = high + margin + view_center(view);
    vec2 size = vec2(view.size);
    return Rectangle(ivec2(clamp(first, vec2(0.0), size)), ivec2(clamp(last, vec2(-1.0), size - 1.0)));
}

// A listed cluster's id, and its view and flags. A caster's id is its place in the list, where its name is.
uvec2 listed_cluster(WorkList_Mut list, uint place, bool is_caster) {
    uvec2 item = item_pairs(list, 0).at[place];
    return uvec2(is_caster ? place : item.x, item.y);
}

// A list's flags for one of its clusters. Culling has put a caster's own in its item, beside its view.
uint flags_for(uvec2 item, uint flags, bool is_caster) {
    return is_caster ? flags | (unpack_rest(item) & RASTER_DOUBLE_SIDED) : flags;
}

bool faces_away(float signed_area, uint flags) {
    return signed_area == 0.0 || (signed_area > 0.0 && (flags & RASTER_DOUBLE_SIDED) == 0);
}

// Whether nothing in a rectangle that is no nearer than this can matter: it shadows nothing that is seen, or is hidden.
bool is_culled_by_depth(View view, Rectangle r, float nearest_depth, uint flags, bool is_caster) {
    return is_caster ? shadows_nothing(view, r, nearest_depth, 2)
                     : (flags & RASTER_CULLS_HIDDEN) != 0 && is_occluded(view, r, nearest_depth, 2);
}

// A triangle's screen bounds, or an empty rectangle if it is culled. `flags` are its list's.
Rectangle pixels_to_draw(View view, SnappedTriangle t, uint flags, bool is_caster) {
    Rectangle r = screen_bounds(view, t);
    if (is_empty(r) || faces_away(signed_area(t), flags)) {
        return NO_PIXELS;
    }
    if (is_culled_by_depth(view, r, nearest_depth(t), flags, is_caster)) {
        return NO_PIXELS;
    }
    return r;
}

Rectangle pixels_to_draw(View view, Triangle t, uint flags, bool is_caster) {
    if (is_snapped(t.snapped)) {
        return pixels_to_draw(view, t.snapped, flags, is_caster);
    }
    Rectangle r = clipped_screen_bounds(view, t.clip);
    if (is_empty(r) || faces_away(homogeneous_area(t), flags)) {
        return NO_PIXELS;
    }
    if (is_caster && shadows_nothing(view, r, ANY_DEPTH, 2)) {
        return NO_PIXELS;
    }
    return r;
}
