// For the checks: every hook of the opaque phase, each doing nothing while its parameters are zero.

struct Parameters {
    vec3 shift;
    vec3 velocity;
    // The least and the most UV.
    vec2 hole[2];
    vec3 tint;
    // 1 shows slot 0 by UV, and 2 as a mirror.
    int screen;
};

void displace(inout Vertex vertex) {
    vertex.position += parameters.shift + parameters.velocity * scene_time();
}

bool discards(Fragment fragment) {
    return all(greaterThan(fragment.uv, parameters.hole[0])) && all(lessThan(fragment.uv, parameters.hole[1]));
}

void surface(Fragment fragment, inout Surface surface) {
    surface.albedo *= 1.0 - parameters.tint;
    if (parameters.screen == 1) {
        surface.albedo = read_texture(0, fragment.uv, fragment.uv_dx, fragment.uv_dy).rgb;
    } else if (parameters.screen == 2) {
        surface.albedo = read_texture_level(0, vec2(1.0 - fragment.screen_uv.x, fragment.screen_uv.y), 0.0).rgb;
    }
}
