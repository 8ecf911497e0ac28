// Chooses between physical shading and the view's stylised mode, and gives the sky's colour.

#include "lighting/atmosphere.glsl"
#include "lighting/lights.glsl"
#include "lighting/shading_modes.glsl"
#include "lighting/this_frame.glsl"

vec3 shade_stylised(View camera, ivec2 pixel, SurfacePoint point, vec3 to_eye) {
    const vec3 KEY_LIGHT = vec3(-0.48, 0.6, 0.64);
    mat3 view_from_world = mat3(1.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, -1.0) * this_frame().view_from_world;
    vec3 place = (camera.origin + point.position) / this_frame().pattern_size;
    mat3 turned = view_from_world * mat3(point.normal, point.face_normal, to_eye);
    ModeInput it = ModeInput(point.albedo, turned[0], turned[1], turned[2], KEY_LIGHT, 1.0, place, pixel);
    if (this_frame().sun_count > 0) {
        Light sun = this_frame().lights.at[0];
        it.to_light = view_from_world * -sun.direction;
        it.lit = sun_visibility(point, sun).g;
    }
    return shade_in_mode(this_frame().mode, it);
}

vec3 shade_point(View camera, ivec2 pixel, SurfacePoint point, vec3 to_eye) {
    return this_frame().mode == SHADING_PBR ? shade_physically(camera, pixel, point, to_eye)
                                                : shade_stylised(camera, pixel, point, to_eye);
}

bool shows_environment() {
    return HAS_ENVIRONMENT && this_frame().environment.is_visible != 0;
}

// The sky or the environment in a direction, for a pixel that spans `spread` radians.
vec3 sky_towards(vec3 direction, float spread) {
    if (shows_environment()) {
        EnvironmentMap map = this_frame().environment;
        return environment_sky(map, direction, spread);
    }
    Atmosphere air = this_frame().atmosphere;
    return sky_color(air, direction);
}
