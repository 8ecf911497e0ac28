// Which objects a shadow view draws, and by which of their sides.

#include "common/geometry.glsl"
#include "visibility/interface.glsl"

// A glowing object around a lamp stands for that lamp if it is no larger than this, in metres from its centre, or than
// twice the lamp.
const float BULB_RADIUS = 1.0;

bool is_bulb(Material_Ref materials, View view, Object object) {
    mat3 axes = mat3(object.world_from_local);
    vec3 center = relative_from_local(view, object.world_from_local, object.center) + view.light_aside;
    vec3 half_extent = mat3(abs(axes[0]), abs(axes[1]), abs(axes[2])) * object.half_extent;
    if (any(greaterThanEqual(abs(center), half_extent))
        || length(half_extent) > max(BULB_RADIUS, 2.0 * view.light_radius)) {
        return false;
    }
    bool is_inside = all(lessThan(abs(inverse(axes) * center), object.half_extent));
    return is_inside && (materials.at[object.material].flags & MATERIAL_GLOWS) != 0;
}

bool is_sky(Casters_Ptr casters, uint slot) {
    return any(equal(casters.skies, uvec4(slot))) || any(equal(casters.more_skies, uvec4(slot)));
}

// The `CASTERS_` flag of an object, or zero if it casts nothing in this view.
uint caster_kind(Casters_Ptr casters, Material_Ref materials, View view, uint slot, Object object) {
    bool is_its_light =
        (view.casters & CASTERS_OF_SUN) != 0 ? is_sky(casters, slot) : is_bulb(materials, view, object);
    if ((object.flags & OBJECT_CASTS_SHADOWS) == 0 || is_its_light) {
        return 0;
    }
    uint word = min(slot / 32, casters.mover_words);
    return word < casters.mover_words && (casters.movers.at[word] >> slot % 32 & 1) != 0
        ? CASTERS_MOVING : CASTERS_STILL;
}

// Tints lie in the live page alone, so the view that draws its movers draws all of those.
bool draws_tints(View view) {
    return (view.casters & CASTERS_MOVING) != 0;
}
