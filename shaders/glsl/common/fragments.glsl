// How a view's transparent fragments are found in memory.

#include "common/view.glsl"

const uint TILE_PIXELS = PIXEL_TILE * PIXEL_TILE;

// An alpha this near to 0 or 1 counts as that: it is half a step of an 8-bit channel.
const float FAINTEST = 0.5 / 255.0;

uint tile_of(uint width, ivec2 pixel) {
    return uint(pixel.y) / PIXEL_TILE * divide_up(width, PIXEL_TILE) + uint(pixel.x) / PIXEL_TILE;
}

// A pixel's place where pixels are stored a tile at a time.
uint tiled_index(uint width, ivec2 pixel) {
    return tile_of(width, pixel) * TILE_PIXELS + uint(pixel.y) % PIXEL_TILE * PIXEL_TILE + uint(pixel.x) % PIXEL_TILE;
}

ivec2 pixel_of(SortedFragment fragment) {
    return ivec2(fragment.pixel & 0xffff, fragment.pixel >> 16);
}

// Whether it hides every fragment behind it.
bool is_occluder(uint flags) {
    return (flags & (FRAGMENT_SOLID | FRAGMENT_FADES)) == FRAGMENT_SOLID;
}

// Fragments are moved as one vector, since a struct would be a member at a time. Lavapipe may load from a list after a
// loop's last turn, so the link at its end leads to a slot too.
GatheredFragment load_gathered(GatheredFragment_Mut pool, uint link) {
    uvec4 words = uvec4_Mut(uint64_t(pool)).at[max(link, 1) - 1];
    return GatheredFragment(words.x, words.y, words.z, words.w);
}

SortedFragment load_sorted(SortedFragment_Mut pool, uint slot) {
    uvec4 words = uvec4_Mut(uint64_t(pool)).at[slot];
    return SortedFragment(words.x, words.y, words.z, words.w);
}

void store_sorted(SortedFragment_Mut pool, uint slot, SortedFragment fragment) {
    uvec4_Mut(uint64_t(pool)).at[slot] = uvec4(fragment.id, fragment.depth, fragment.pixel, fragment.flags);
}

uint slice_of(vec4 slicing, float depth) {
    float last = float((slicing.w == 0.0 ? WORLD_SLICES : 32 * SLICE_WORDS) - 1);
    return uint(clamp(slicing.w + (slicing.y - log2(depth + slicing.x)) * slicing.z, slicing.w, last));
}

// The linear depths that a slice lies between, with room for rounding.
vec2 slice_distances(FrameConstants_Ptr frame, uint slice) {
    bool first_person = slice >= WORLD_SLICES;
    vec4 slicing = first_person ? frame.first_person.slicing : frame.camera.slicing;
    vec4 terms = first_person ? frame.first_person.distance_from_depth : frame.distance_from_depth;
    vec2 depths = exp2(slicing.y - (float(slice) - slicing.w + vec2(-0.02, 1.02)) / slicing.z) - slicing.x;
    return vec2(distance_from_depth(terms, depths.x), distance_from_depth(terms, depths.y));
}

// One word of the slices that have fragments anywhere in a LIGHT_TILE.
uint slices_of_light_tile(FrameConstants_Ptr frame, uvec2 light_tile, uint word) {
    TileFragments_Ref tiles = frame.fragment_tiles;
    uint bits = 0;
    for (uint i = 0; i < 4 && uint64_t(tiles) != 0; i++) {
        uvec2 pixel = min(light_tile * LIGHT_TILE + uvec2(i % 2, i / 2) * PIXEL_TILE, frame.camera.size - 1);
        bits |= tiles.at[tile_of(frame.camera.size.x, ivec2(pixel))].slices[word];
    }
    return bits;
}
