// How the lighting code reaches the frame's constants. The passes that share it have different push constants.

#include "common/interface.glsl"

// A shader that uses the lighting code defines this.
FrameConstants_Ptr this_frame();

vec3 camera_forward() {
    return transpose(this_frame().view_from_world)[2];
}
