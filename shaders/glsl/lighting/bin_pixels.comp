#version 460
// Lists, for each shade bin, the screen tiles that show it, where one dispatch cannot shade every material. It takes
// three dispatches: count each bin's tiles, place the lists, and fill them. Counting first lets all the lists share one
// pool, sized for the worst case, in which every pixel has a different bin.

#include "common/work_list.glsl"
#include "lighting/interface.glsl"
#include "lighting/pixel_bin.glsl"

const uint THREADS = PIXEL_TILE * PIXEL_TILE;

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;
layout(push_constant, scalar) uniform Push { ShadePass pass; };
layout(constant_id = 0) const uint STEP = BIN_COUNT;

shared uint bins[THREADS];

void place_list(uint bin) {
    uint pool = pass.bin_count;
    uint first = atomicAdd(pass.tile_lists.at[pool].count, pass.tile_lists.at[bin].capacity);
    pass.tile_lists.at[bin].items = pass.tile_lists.at[pool].items + 4ul * first;
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    if (STEP == BIN_PLACE) {
        if (gl_WorkGroupID.x * THREADS + thread < pass.bin_count) {
            place_list(gl_WorkGroupID.x * THREADS + thread);
        }
        return;
    }

    View camera = pass.frame.camera;
    ivec2 pixel = ivec2(min(gl_GlobalInvocationID.xy, camera.size - 1));
    uint bin = pixel_bin(pass.frame.scene, load_visibility(camera, pixel));
    bins[thread] = bin;
    barrier();

    uint first_alike = 0;
    while (bins[first_alike] != bin) {
        first_alike++;
    }
    if (first_alike == thread && STEP == BIN_COUNT) {
        atomicAdd(pass.tile_lists.at[bin].capacity, 1);
    } else if (first_alike == thread) {
        uint slot = reserve(pass.tile_lists, bin, 1, 1);
        uint_Mut(pass.tile_lists.at[bin].items).at[slot] = gl_WorkGroupID.x | gl_WorkGroupID.y << 16;
    }
}
