// Calls a custom material's `surface` hook, which may change what the base material gave, and applies the instance's
// look to the result.

#include "common/custom_fragment.glsl"
#include "lighting/surface_point.glsl"

api_Surface describe_surface(SurfacePoint p) {
    return api_Surface(p.albedo, p.alpha, p.normal, p.emissive, p.metallic, p.material_roughness, p.occlusion);
}

SurfacePoint with_surface(SurfacePoint point, api_Surface surface) {
    point.albedo = max(surface.albedo, 0.0);
    point.alpha = surface.alpha;
    point.normal = normalize_or(surface.normal, point.normal);
    point.emissive = surface.emissive;
    point.metallic = clamp(surface.metallic, 0.0, 1.0);
    set_roughness(point, clamp(surface.roughness, 0.0, 1.0));
    point.occlusion = surface.occlusion;
    return point;
}

SurfacePoint with_look(SurfacePoint point, Look_Ptr look, bool takes_tint) {
    point.albedo *= takes_tint ? look.tint : vec3(1.0);
    point.emissive *= look.emissive_boost;
    // An unlit surface shows its albedo alone.
    if (point.unlit) {
        point.albedo += look.glow;
    } else {
        point.emissive += look.glow;
    }
    return point;
}

SurfacePoint load_custom_surface_point(SceneTables scene, View camera, Shape shape, ivec2 pixel) {
    SurfacePoint point = load_surface_point(scene, shape);
#if HAS_SURFACE
    api_Surface surface = describe_surface(point);
    hook_surface(describe_fragment(scene, camera, shape, pixel, false), surface);
    point = with_surface(point, surface);
#endif
    Object object = shape.placed.object;
    if (has_look(object)) {
        point = with_look(point, look_of(scene, object), (object.flags & OBJECT_TINTED) != 0);
    }
    return point;
}
