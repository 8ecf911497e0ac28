struct Parameters { vec3 color; float phase; };

void surface(Fragment fragment, inout Surface surface) {
    float wave = 0.5 + 0.5 * sin(length(fragment.position.xz) - parameters.phase);
    surface.albedo *= 0.2 * parameters.color;
    surface.emissive = 2.0 * wave * parameters.color;
}
