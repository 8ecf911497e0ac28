// Motion vectors: where the point in a pixel was when its view was last drawn.

#include "common/shape.glsl"

// Zero if the copy does not hold these bytes.
uint64_t in_copy(PreviousBuffer kept, uint64_t address, uint64_t bytes) {
    uint64_t offset = address - kept.original;
    return offset < kept.bytes && bytes <= kept.bytes - offset ? kept.copy + offset : 0ul;
}

// From where it is to where it was, in the world. It is zero for something that has only just come.
vec3 way_back(FrameConstants_Ptr frame, Shape shape, uint id) {
    PreviousFrame earlier = frame.previous;
    uint slot = frame.scene.cluster_owners.at[id / CLUSTER_TRIANGLES];
    if (slot >= earlier.instance_count) {
        return vec3(0.0);
    }
    Object now = shape.placed.object, then = earlier.objects.at[slot];
    if (uint64_t(then.primitive) != uint64_t(now.primitive) || then.first_cluster != now.first_cluster) {
        return vec3(0.0);
    }
    vec3 position = load_vectors(now.vertices, shape.corners) * shape.barycentrics.at, earlier_position = position;
    if ((then.flags & (OBJECT_POSED | OBJECT_DISPLACED)) != 0) {
        PreviousBuffer kept = (then.flags & OBJECT_DISPLACED) != 0 ? earlier.displaced : earlier.posed;
        uint64_t vertices = in_copy(kept, then.vertices, 12ul * shape.placed.primitive.vertex_count);
        if (vertices != 0) {
            earlier_position = load_vectors(vertices, shape.corners) * shape.barycentrics.at;
        }
    }
    vec3 turned = mat3(then.world_from_local) * earlier_position - mat3(now.world_from_local) * position;
    return turned + (then.world_from_local[3] - now.world_from_local[3]);
}

// Moves a pixel's place and depth, in the camera's clip space with a W of 1, to where its point was.
vec4 moved_back(FrameConstants_Ptr frame, vec4 clip, ivec2 pixel) {
    View camera = frame.camera;
    uvec2 visibility = load_visibility(camera, pixel);
    if (frame.previous.instance_count == 0 || !shows_triangle(visibility)) {
        return clip;
    }
    SceneTables scene = frame.scene;
    Shape shape = load_shape(scene, camera, visibility.x, pixel, 0.0);
    vec4 change = camera.clip_from_relative * vec4(way_back(frame, shape, visibility.x), 0.0);
    return clip + change / clip_from_relative(camera, shape.position).w;
}
