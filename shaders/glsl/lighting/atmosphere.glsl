// Fog and the sky.

#include "common/interface.glsl"

// Most of the change is near the horizon, as it is in clear air.
vec3 sky_color(Atmosphere air, vec3 direction) {
    float nearness = 1.0 - abs(direction.y);
    return mix(direction.y > 0.0 ? air.zenith : air.ground, air.horizon, nearness * nearness * nearness);
}

// The Beer-Lambert law.
vec3 through_fog(Atmosphere air, vec3 color, float distance) {
    return mix(air.fog_color, color, exp(-air.fog_density * distance));
}

// Undoes `through_fog`: the colour before it passed through this much fog.
vec3 before_fog(Atmosphere air, vec3 color, float distance) {
    return air.fog_color + (color - air.fog_color) * exp(min(air.fog_density * distance, 8.0));
}
