// Motion vectors: where the point in a pixel was when its view was last drawn.

#include "common/shape.glsl"
#include "post/interface.glsl"

// An object's place in the list of those that have moved, or NONE.
uint find_moved(PreviousFrame previous, uint slot) {
    uint first = 0;
    for (uint count = previous.count; count > 1; count -= count / 2) {
        first += previous.slots.at[first + count / 2] <= slot ? count / 2 : 0;
    }
    return previous.slots.at[first] == slot ? first : NONE;
}

// From where a point is to where it was, in the world.
vec3 motion_vector(Shape shape, MovedObject then) {
    Object now = shape.placed.object;
    vec3 position = stored_positions(shape.placed, shape.corners) * shape.barycentrics.at, earlier_position = position;
    if (then.vertices != 0) {
        earlier_position = load_vectors(then.vertices, shape.corners) * shape.barycentrics.at;
    }
    vec3 turned = mat3(then.world_from_local) * earlier_position - mat3(now.world_from_local) * position;
    return turned + (then.world_from_local[3] - now.world_from_local[3]);
}

// How far a pixel's object has moved its point since, in the camera's clip space without jitter and with a W of 1.
vec4 object_motion(FrameConstants_Ptr frame, PreviousFrame previous, uvec2 visibility, ivec2 pixel) {
    if (previous.count == 0 || !shows_triangle(visibility)) {
        return vec4(0.0);
    }
    SceneTables scene = frame.scene;
    uint moved = find_moved(previous, owner_of(scene, visibility.x / CLUSTER_TRIANGLES));
    if (moved == NONE) {
        return vec4(0.0);
    }
    View camera = camera_of(frame, visibility);
    Shape shape = load_any_shape(frame, camera, visibility.x, pixel, 0.0);
    vec4 change = camera.clip_from_relative * vec4(motion_vector(shape, previous.objects.at[moved]), 0.0);
    change.xy += previous.jitter * change.w;
    return change / clip_from_relative(camera, shape.position).w;
}

// Where a point was in the last frame's clip space. It is now at `place`, in pixels from the centre and without jitter,
// and it is as deep as the surface at `pixel` and moves with that.
vec4 previous_clip(FrameConstants_Ptr frame, PreviousFrame previous, vec2 place, ivec2 pixel, uvec2 visibility) {
    vec4 clip = vec4(place, uintBitsToFloat(visibility.y), 1.0) + object_motion(frame, previous, visibility, pixel);
    uint kind =
        visibility.y == 0 ? REPROJECT_SKY : is_first_person(visibility) ? REPROJECT_FIRST_PERSON : REPROJECT_WORLD;
    return previous.reprojections.at[kind].previous_from_current * clip;
}
