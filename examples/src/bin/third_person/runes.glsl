void surface(Fragment fragment, inout Surface surface) {
    float wave = 0.5 + 0.5 * sin(30.0 * fragment.position.y - 6.0 * scene_time());
    surface.albedo *= 0.3;
    surface.emissive = vec3(0.3, 1.2, 2.5) * (0.3 + wave * wave);
}
