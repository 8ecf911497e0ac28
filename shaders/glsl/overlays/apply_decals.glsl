// Lays the decal buffer over a surface, before it is lit.

#include "lighting/surface_point.glsl"
#include "overlays/decal_buffer.glsl"

void apply_decals(FrameConstants_Ptr frame, View camera, ivec2 pixel, inout SurfacePoint point) {
    if (uint64_t(frame.decal_tiles) == 0) {
        return;
    }
    uint planes = frame.decal_tiles.at[decal_tile_index(camera, pixel)];
    if (planes == 0) {
        return;
    }
    uvec2_Ref texels = frame.decal_texels;
    mat4 decals = load_decal_planes(texels, camera, pixel, planes);
    vec4 color = decals[DECAL_COLOR], normal = decals[DECAL_NORMAL], finish = decals[DECAL_FINISH];
    point.albedo = point.albedo * (1.0 - color.a) + color.rgb;
    point.emissive = point.emissive * (1.0 - color.a) + decals[DECAL_EMISSIVE].rgb;
    // An unlit surface shows its albedo alone.
    point.albedo += point.unlit ? decals[DECAL_EMISSIVE].rgb : vec3(0.0);
    if (normal.a > 0.0) {
        point.normal = normalize_or(point.normal * (1.0 - normal.a) + normal.xyz, point.normal);
        point.map_variance *= 1.0 - normal.a;
    }
    if (normal.a + finish.a > 0.0) {
        point.metallic = min(point.metallic * (1.0 - finish.a) + finish.b, 1.0);
        set_roughness(point, min(point.material_roughness * (1.0 - finish.a) + finish.g, 1.0));
    }
}
