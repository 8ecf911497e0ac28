// The first-person layer is rasterised into the camera's visibility buffer through a second view, which has another
// lens and whose depths are all above 1. So it is in front of the world, and a pixel's depth tells which lens drew it.
// Whatever is then worked out with that lens is at its true place in the world.

#include "common/interface.glsl"

// The first-person lens's depths are multiplied by this. It is a power of two, so that nothing is rounded.
const float FIRST_PERSON_DEPTH = float(1ul << FIRST_PERSON_DEPTH_BITS);

bool is_first_person(float depth) {
    return depth > 1.0;
}

bool is_first_person(uvec2 visibility) {
    return is_first_person(uintBitsToFloat(visibility.y));
}

// The frame's camera, with the first-person lens or with its own.
View camera_with_lens(FrameConstants_Ptr frame, bool first_person) {
    View camera = frame.camera;
    if (first_person) {
        camera.clip_from_relative = frame.first_person.clip_from_relative;
        camera.clip_plane = frame.first_person.clip_plane;
        camera.near_w = frame.first_person.near;
        camera.focal_length = max(frame.first_person.focal_lengths.x, frame.first_person.focal_lengths.y);
    }
    return camera;
}

// The view that drew a pixel of the visibility buffer.
View camera_of(FrameConstants_Ptr frame, uvec2 visibility) {
    return camera_with_lens(frame, is_first_person(visibility));
}
