// Chooses between physical shading and the view's stylised mode, and gives the sky's colour.

#include "lighting/atmosphere.glsl"
#include "lighting/lights.glsl"
#include "lighting/shading_modes.glsl"

vec3 shade_stylised(View camera, ivec2 pixel, SurfacePoint point, vec3 to_eye) {
    const vec3 KEY_LIGHT = vec3(-0.48, 0.6, 0.64);
    mat3 view_from_world = mat3(1.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, -1.0) * pass.frame.at[0].view_from_world;
    vec3 place = (camera.origin + point.position) / pass.frame.at[0].pattern_size;
    mat3 turned = view_from_world * mat3(point.normal, point.face_normal, to_eye);
    ModeInput it = ModeInput(point.albedo, turned[0], turned[1], turned[2], KEY_LIGHT, 1.0, place, pixel);
    if (pass.frame.at[0].sun_count > 0) {
        Light sun = pass.frame.at[0].lights.at[0];
        it.to_light = view_from_world * -sun.direction;
        it.lit = sun_visibility(point, sun);
    }
    return shade_in_mode(pass.frame.at[0].mode, it);
}

vec3 shade_point(View camera, ivec2 pixel, SurfacePoint point, vec3 to_eye) {
    return pass.frame.at[0].mode == SHADING_PBR ? shade_physically(camera, pixel, point, to_eye)
                                                : shade_stylised(camera, pixel, point, to_eye);
}

bool shows_environment() {
    return HAS_ENVIRONMENT && pass.frame.at[0].environment.is_visible != 0;
}

// The sky or the environment in a direction, for a pixel that spans `spread` radians.
vec3 sky_towards(vec3 direction, float spread) {
    if (shows_environment()) {
        EnvironmentMap map = pass.frame.at[0].environment;
        return environment_sky(map, direction, spread);
    }
    Atmosphere air = pass.frame.at[0].atmosphere;
    return sky_color(air, direction);
}
