#version 460
// Lights each pixel of the visibility buffer, once. The result is exposed and premultiplied; the background is empty.

#include "surface.glsl"
#include "brdf.glsl"
#include "pixel_table.glsl"
#include "shadow.glsl"
#include "work_list.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;
layout(push_constant, scalar) uniform Push { ShadePass pass; };
layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D color_image;

const float LARGEST_HALF = 65504.0;

bool is_shadowed(SurfacePoint point, Light light) {
    return point.receives_shadows && light.shadow_view_count > 0;
}

vec3 reflected(SurfacePoint point, vec3 to_eye, vec3 to_light) {
    return reflected(point.albedo, point.metallic, point.roughness, point.normal, to_eye, to_light);
}

vec3 sun_light(SurfacePoint point, vec3 to_eye, Light light, float view_distance) {
    vec3 to_light = -light.direction;
    if (dot(point.normal, to_light) <= 0.0) {
        return vec3(0.0);
    }
    Receiver receiver = Receiver(point.position, point.face_normal, point.bulge, to_light);
    float lit = is_shadowed(point, light) ? sun_shadow(pass.frame, light, receiver, view_distance) : 1.0;
    return lit * light.intensity * reflected(point, to_eye, to_light);
}

// The range window and the cone are those that KHR_lights_punctual recommends.
vec3 local_light(SurfacePoint point, vec3 to_eye, Light light, vec3 eye) {
    vec3 from_light = point.position + (eye - light.position);
    float distance_squared = max(dot(from_light, from_light), 1e-20);
    vec3 to_light = -from_light * inversesqrt(distance_squared);
    float reach = distance_squared * light.inverse_range * light.inverse_range;
    float cone = clamp(dot(light.direction, -to_light) * light.cone_scale + light.cone_offset, 0.0, 1.0);
    if (reach >= 1.0 || cone == 0.0 || dot(point.normal, to_light) <= 0.0) {
        return vec3(0.0);
    }
    float falloff = (1.0 - reach * reach) * cone * cone / distance_squared;
    if (is_shadowed(point, light)) {
        Receiver receiver = Receiver(point.position, point.face_normal, point.bulge, to_light);
        falloff *= local_shadow(pass.frame, light, receiver, from_light);
    }
    return falloff * light.intensity * reflected(point, to_eye, to_light);
}

vec3 shade(View camera, ivec2 pixel, SurfacePoint point) {
    if (point.unlit) {
        return point.albedo;
    }
    vec3 forward = transpose(pass.frame.at[0].view_from_world)[2];
    vec3 to_eye = pass.frame.at[0].orthographic != 0 ? -forward : normalize_or(-point.position, -forward);
    vec3 color = point.emissive + point.albedo * pass.frame.at[0].ambient * point.occlusion;

    Light_Ref lights = pass.frame.at[0].lights;
    uint sun_count = pass.frame.at[0].sun_count;
    for (uint i = 0; i < sun_count; i++) {
        Light sun = lights.at[i];
        color += sun_light(point, to_eye, sun, dot(point.position, forward));
    }

    uint word_count = divide_up(pass.frame.at[0].local_light_count, 32);
    uvec2 tile = uvec2(pixel) / LIGHT_TILE;
    uint first_word = (tile.y * divide_up(camera.size.x, LIGHT_TILE) + tile.x) * word_count;
    for (uint word = 0; word < word_count; word++) {
        for (uint bits = pass.frame.at[0].light_masks.at[first_word + word]; bits != 0; bits &= bits - 1) {
            Light light = lights.at[sun_count + 32 * word + uint(findLSB(bits))];
            color += local_light(point, to_eye, light, camera.origin);
        }
    }
    return color;
}

void main() {
    bool binned = pass.table_count > 1;
    uvec2 tile = gl_WorkGroupID.xy;
    if (binned) {
        if (WORKGROUP_INDEX >= item_count(pass.tile_lists, pass.table)) {
            return;
        }
        uint item = uint_Ref(pass.tile_lists.at[pass.table].items).at[WORKGROUP_INDEX];
        tile = uvec2(item & 0xffff, item >> 16);
    }
    View camera = pass.frame.at[0].camera;
    SceneTables scene = pass.frame.at[0].scene;
    ivec2 pixel = ivec2(tile * PIXEL_TILE + gl_LocalInvocationID.xy);
    if (any(greaterThanEqual(uvec2(pixel), camera.size))) {
        return;
    }
    uvec2 visibility = load_visibility(camera, pixel);
    if (binned && pixel_table(scene, visibility) != pass.table) {
        return;
    }

    vec4 color = vec4(0.0);
    if (shows_triangle(visibility)) {
        SurfacePoint point = load_surface_point(scene, camera, visibility.x, pixel, pass.frame.at[0].gradient_scale);
        color = vec4(clamp(shade(camera, pixel, point) * pass.frame.at[0].exposure, 0.0, LARGEST_HALF), 1.0);
    }
    imageStore(color_image, pixel, color);
}
