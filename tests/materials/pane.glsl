// For the checks: each kind of thing that the transparent phase can show.

struct Parameters {
    int shows;
    vec4 color;
    vec2 offset;
};

vec4 shade(Fragment fragment, Surface surface) {
    switch (parameters.shows) {
    case 1: return vec4(lit(surface), 1.0);
    case 2: return vec4(opaque_color(fragment.screen_uv + parameters.offset).rgb, 1.0);
    case 3: return vec4(vec3(linear_depth(opaque_depth(fragment.screen_uv)) - fragment.distance), 1.0);
    case 4: return vec4(abs(opaque_position(fragment.screen_uv)), 1.0);
    default: return parameters.color + vec4(instance_data(4), 0.0, 0.0, 0.0);
    }
}
