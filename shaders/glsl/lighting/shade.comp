#version 460
// Shades each pixel of the visibility buffer, once. The colour is exposed and premultiplied. The background is left
// transparent, unless the sky or the environment is shown.

#include "common/work_list.glsl"
#include "lighting/custom_surface.glsl"
#include "lighting/interface.glsl"
#include "lighting/pixel_bin.glsl"
#include "lighting/shading.glsl"
#include "overlays/apply_decals.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;
layout(push_constant, scalar) uniform Push { ShadePass pass; };
layout(constant_id = 2) const bool HAS_FIRST_PERSON = false;
layout(constant_id = 3) const bool HAS_DECALS = false;
layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D color_image;

FrameConstants_Ptr this_frame() {
    return pass.frame;
}

vec3 shade(View camera, ivec2 pixel, SurfacePoint point) {
    vec3 to_eye = pass.frame.orthographic != 0 ? -camera_forward() : normalize_or(-point.position, -camera_forward());
    if (HAS_ENVIRONMENT && uint64_t(pass.frame.ambient_occlusion) != 0) {
        point.ssao = pass.frame.ambient_occlusion.at[pixel_index(camera, pixel)];
    }
    vec3 color = shade_point(camera, pixel, point, to_eye);
    Atmosphere air = pass.frame.atmosphere;
    return air.fog_density > 0.0 ? through_fog(air, color, -dot(point.position, to_eye)) : color;
}

// An orthographic camera's rays would all meet one spot of the sky, so it sees the sky as a 53° lens would.
vec3 sky_at(View camera, ivec2 pixel) {
    bool is_orthographic = pass.frame.orthographic != 0;
    vec2 from_axis = vec2(pixel) + 0.5 - (is_orthographic ? view_center(camera) : pass.frame.axis_pixel);
    vec2 focal_lengths = is_orthographic ? vec2(camera.size.y) : pass.frame.focal_lengths;
    vec3 ray = normalize(vec3(from_axis / focal_lengths, 1.0));
    return sky_towards(ray * pass.frame.view_from_world, 1.0 / focal_lengths.y);
}

void main() {
    bool binned = pass.bin_count > 1;
    uvec2 tile = gl_WorkGroupID.xy;
    if (binned) {
        if (WORKGROUP_INDEX >= item_count(pass.tile_lists, pass.bin)) {
            return;
        }
        uint item = uint_Ref(pass.tile_lists.at[pass.bin].items).at[WORKGROUP_INDEX];
        tile = uvec2(item & 0xffff, item >> 16);
    }
    View camera = pass.frame.camera;
    SceneTables scene = pass.frame.scene;
    ivec2 pixel = ivec2(tile * PIXEL_TILE + gl_LocalInvocationID.xy);
    if (any(greaterThanEqual(uvec2(pixel), camera.size))) {
        return;
    }
    uvec2 visibility = load_visibility(camera, pixel);
    if (binned && pixel_bin(scene, visibility) != pass.bin) {
        return;
    }

    vec4 color = vec4(0.0);
    if (shows_triangle(visibility)) {
        if (HAS_FIRST_PERSON) {
            camera = camera_of(pass.frame, visibility);
        }
        Shape shape = load_shape(pass.frame, camera, visibility.x, pixel, pass.frame.camera.gradient_scale);
        widen_gradients(shape);
        SurfacePoint point = load_custom_surface_point(scene, camera, shape, pixel);
        place_receiver(point, shape, pixel, uintBitsToFloat(visibility.y), true);
        if (HAS_DECALS) {
            apply_decals(pass.frame, camera, pixel, point);
        }
        color = vec4(shade(camera, pixel, point), 1.0);
    } else if (pass.frame.atmosphere.has_sky != 0 || shows_environment()) {
        color = vec4(sky_at(camera, pixel), 1.0);
    }
    color.rgb = clamp(color.rgb * pass.frame.exposure, 0.0, LARGEST_HALF);
    imageStore(color_image, pixel, color);
}
