// Which objects a shadow view draws, and by which of their sides.

#include "common/geometry.glsl"
#include "visibility/interface.glsl"

// A glowing object around a lamp stands for that lamp if it is no larger than this, in metres from its centre, or than
// twice the lamp.
const float BULB_RADIUS = 1.0;

// Whether an object's own box, and not just its AABB, holds the point from which its middle is so far.
bool holds(Object object, vec3 to_middle) {
    return all(lessThan(abs(inverse(mat3(object.world_from_local)) * to_middle), object.half_extent));
}

bool is_bulb(Material_Ref materials, View view, Object object) {
    mat3 axes = mat3(object.world_from_local);
    vec3 center = relative_from_local(view, object.world_from_local, object.center) + view.light_aside;
    vec3 half_extent = mat3(abs(axes[0]), abs(axes[1]), abs(axes[2])) * object.half_extent;
    if (any(greaterThanEqual(abs(center), half_extent))
        || length(half_extent) > max(BULB_RADIUS, 2.0 * view.light_radius)) {
        return false;
    }
    return holds(object, center) && (materials.at[object.material].flags & MATERIAL_GLOWS) != 0;
}

// Whether a sample of a lamp lies in an object that the lamp's centre does not, such as the wall that it hangs on.
bool buries_sample(View view, Object object) {
    if (view.light_aside == vec3(0.0)) {
        return false;
    }
    vec3 to_middle = relative_from_local(view, object.world_from_local, object.center);
    return holds(object, to_middle) && !holds(object, to_middle + view.light_aside);
}

// The `RASTER_` flags that a caster adds to its list's. A sun is stopped by either side of most, and a lamp by what it
// is buried in.
uint caster_flags(View view, Object object) {
    bool has_two_sides = (object.flags & OBJECT_STOPS_SUN_BEHIND) != 0
        && ((view.casters & CASTERS_OF_SUN) != 0 || buries_sample(view, object));
    return has_two_sides ? RASTER_DOUBLE_SIDED : 0;
}

bool is_sky(Casters_Ptr casters, uint slot) {
    return any(equal(casters.skies[0], uvec4(slot))) || any(equal(casters.skies[1], uvec4(slot)));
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
