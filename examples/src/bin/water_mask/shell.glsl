// Seen from above, over black: how far below `top` the inside of a hull is.

struct Parameters {
    float top;
};

void surface(Fragment fragment, inout Surface surface) {
    surface.albedo = vec3(parameters.top - fragment.position.y);
}
