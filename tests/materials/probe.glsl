// For the checks: every hook of the opaque phase, each doing nothing while its parameters and its instance's data are
// zero.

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
    vertex.position.x += instance_data(0);
}

bool discards(Fragment fragment) {
    if (instance_data(1) > 0.0 && fragment.uv.x < instance_data(1)) {
        return true;
    }
    return all(greaterThan(fragment.uv, parameters.hole[0])) && all(lessThan(fragment.uv, parameters.hole[1]));
}

void surface(Fragment fragment, inout Surface surface) {
    surface.albedo *= 1.0 - parameters.tint;
    surface.albedo.g *= 1.0 - instance_data(7);
    if (parameters.screen == 1) {
        surface.albedo = read_texture(0, fragment.uv, fragment.uv_dx, fragment.uv_dy).rgb;
    } else if (parameters.screen == 2) {
        surface.albedo = read_texture_level(0, vec2(1.0 - fragment.screen_uv.x, fragment.screen_uv.y), 0.0).rgb;
    }
}
