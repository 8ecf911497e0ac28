#version 460
// Writes each pixel's normal and object id. It runs again for transparent surfaces, where there are any.

#include "common/shape.glsl"
#include "outputs/interface.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;
layout(push_constant, scalar) uniform Push { OutputPass pass; };
layout(set = 0, binding = 0, rgba16f) uniform writeonly image2D normals;
layout(set = 0, binding = 1, r32ui) uniform writeonly uimage2D objects;

void main() {
    View camera = pass.frame.camera;
    SceneTables scene = pass.frame.scene;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(uvec2(pixel), camera.size))) {
        return;
    }
    uvec2 surface = pass.surfaces.at[pixel_index(camera, pixel)];
    vec4 normal = vec4(0.0);
    uint object = 0;
    if (shows_triangle(surface)) {
        Shape shape = load_any_shape(pass.frame, camera_of(pass.frame, surface), surface.x, pixel, 1.0);
        normal = vec4(shape.normal * shape.side, 1.0);
        object = owner_of(scene, surface.x / CLUSTER_TRIANGLES) + 1;
    } else if (uint64_t(pass.surfaces) != camera.target) {
        return;
    }
    imageStore(normals, pixel, normal);
    imageStore(objects, pixel, uvec4(object));
}
