#version 460
// The software rasteriser for large triangles, with a subgroup for each tile of each. It finds the tile's 8×8 blocks
// that need drawing, and then its lanes cover each of those together.

#include "common/subgroup.glsl"
#include "visibility/edge_functions.glsl"
#include "visibility/interface.glsl"

const uint BLOCK = 8;
const uint BLOCKS_ACROSS = RASTER_TILE / BLOCK;

layout(local_size_x = 32) in;

ivec2 corner_of(uint block) {
    return ivec2(block % BLOCKS_ACROSS, block / BLOCKS_ACROSS) * int(BLOCK);
}

// Returns a bit for each of this lane's.
uvec2 find_blocks(View view, Rectangle tile, EdgeFunctions edges, float nearest_depth, uint lanes) {
    uvec2 blocks = uvec2(0);
    for (uint i = gl_SubgroupInvocationID; i < BLOCKS_ACROSS * BLOCKS_ACROSS; i += lanes) {
        ivec2 first = corner_of(i), last = min(first + int(BLOCK) - 1, tile.high - tile.low);
        Rectangle block = Rectangle(tile.low + first, tile.low + last);
        Rectangle in_pixels = Rectangle(block.low * SAMPLE_STEP, block.high * SAMPLE_STEP);
        if (!is_empty(block) && !misses(edges, first, last)
            && !is_culled_by_depth(view, in_pixels, nearest_depth, known_flags(pass.flags), IS_CASTER)) {
            blocks |= uvec2(i < 32, i >= 32) << i % 32;
        }
    }
    return blocks;
}

void main() {
    // Where subgroups are small, the others would spend more on setting the triangle up again than they took over.
    if (WORKGROUP_INDEX >= item_count(pass.tiles, 0) || gl_SubgroupID != 0) {
        return;
    }
    uint lanes = max(lane_count(), 1);
    uvec2 item = item_pairs(pass.tiles, 0).at[WORKGROUP_INDEX];
    if (ADDS_UP) {
        uvec2 listed = listed_cluster(pass.clusters, item.x / CLUSTER_TRIANGLES, IS_CASTER);
        if ((listed.y & ALREADY_SPILLED) != 0) {
            return;
        }
        item.x = triangle_id(listed.x, item.x % CLUSTER_TRIANGLES);
    }
    View view = with_depth_offset(pass.views.at[unpack_view(item)], pass.depth_offset);
    PlacedCluster placed = load_cluster(pass.scene, item.x / CLUSTER_TRIANGLES);
    uvec3 corners = load_corners(placed, item.x % CLUSTER_TRIANGLES);
    Triangle triangle = load_triangle(view, placed, corners);

    bool snapped = is_snapped(triangle.snapped);
    Rectangle tile = snapped ? screen_bounds(view, triangle.snapped) : clipped_screen_bounds(view, triangle.clip);
    tile.low = first_tile_corner(tile) + ivec2(unpack_rest(item) & 0xff, unpack_rest(item) >> 8) * int(RASTER_TILE);
    tile.high = min(tile.high, tile.low + int(RASTER_TILE) - 1);
    EdgeFunctions edges = triangle_edges(view, triangle, tile.low);
    to_samples(edges, tile);

    uvec2 blocks = find_blocks(view, tile, edges, snapped ? nearest_depth(triangle.snapped) : ANY_DEPTH, lanes);
    blocks = subgroupOr(blocks);
    if (blocks == uvec2(0)) {
        return;
    }

    RasterTarget target = load_target(unpack_view(item), view, placed.object);
    TriangleSetup setup = load_setup(view, placed, corners, triangle_planes(triangle, view.size), item.x);
    for (uint word = 0; word < 2; word++) {
        for (uint bits = word == 0 ? blocks.x : blocks.y; bits != 0; bits &= bits - 1) {
            ivec2 first = corner_of(32 * word + uint(findLSB(bits)));
            for (uint i = gl_SubgroupInvocationID; i < BLOCK * BLOCK / 2; i += lanes) {
                for (uint down = 0; down < BLOCK; down += BLOCK / 2) {
                    ivec2 offset = first + ivec2(i % BLOCK, i / BLOCK + down);
                    if (all(lessThanEqual(offset, tile.high - tile.low)) && is_inside(edges, offset)) {
                        draw_sample(target, setup, tile.low + offset);
                    }
                }
            }
        }
    }
}
