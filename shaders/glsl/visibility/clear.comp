#version 460
// Clears the targets of consecutive views of one size, with a view for each Z. A target is padded to 16 bytes.

#include "visibility/depth_pyramid.glsl"
#include "visibility/interface.glsl"

// The rows of a shadow map that one thread clears.
const uint ROWS = 8;

layout(local_size_x = 256) in;
layout(push_constant, scalar) uniform Push { ClearPass pass; };

void main() {
    View view = pass.views.at[pass.first_view + gl_WorkGroupID.z];
    uvec4_Mut quads = uvec4_Mut(view.target);
    uint threads = gl_NumWorkGroups.x * gl_WorkGroupSize.x, columns = view.size.x / 4;
    if (pass.first_view == CAMERA_VIEW || view.size.x % ROWS != 0) {
        uint count = divide_up(view.size.x * view.size.y * pass.words_per_pixel, 4);
        for (uint i = gl_GlobalInvocationID.x; i < count; i += threads) {
            quads.at[i] = uvec4(0);
        }
        return;
    }
    // The parts of a shadow map that no receiver reads are not cleared.
    for (uint i = gl_GlobalInvocationID.x; i < columns * view.size.y / ROWS; i += threads) {
        uint column = i % columns, top = i / columns * ROWS;
        ivec2 corner = ivec2(4 * column, top);
        if (!shadows_nothing(view, Rectangle(corner, corner + ivec2(3, ROWS - 1)), ANY_DEPTH)) {
            for (uint row = 0; row < ROWS; row++) {
                quads.at[(top + row) * columns + column] = uvec4(0);
            }
        }
    }
}
