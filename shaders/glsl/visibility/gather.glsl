// What both rasterisers do with a pixel of a transparent surface: they find how much it covers, and store it as a
// fragment. The including shader defines the two functions that are declared first.

#include "visibility/veil.glsl"

// Adds one to a count, and returns what it was.
uint take_slot(uint_Mut count);
// The shard of the pool that the next fragment goes to.
uint own_shard();

// Whether a fragment is wanted now, and is not hidden by the visibility buffer or there already as a solid texel.
bool is_wanted(uint64_t visibility, uint width, uint id, ivec2 pixel, uint depth) {
    if (pass.store.round != NONE) {
        uint tile = tile_of(width, pixel);
        // Multiples of the golden ratio spread any run of ids evenly.
        if (pass.store.tiles.at[tile].round != pass.store.round || id * 0x9e3779b9u > pass.store.tiles.at[tile].share) {
            return false;
        }
    }
    uvec2 opaque = uvec2_Ref(visibility).at[uint(pixel.y) * width + uint(pixel.x)];
    return depth >= opaque.y && id != opaque.x;
}

// Puts a fragment at the head of its pixel's list (Yang et al., "Real-Time Concurrent Linked List Construction on the
// GPU", 2010). A round has no shards, since it was promised all of the pool.
void store_gathered(uint width, uint id, ivec2 pixel, uint depth, uint flags, float cover) {
    FragmentStore store = pass.store;
    uint shard = store.round == NONE ? own_shard() : 0;
    uint room = store.round == NONE ? store.capacity / POOL_SHARDS : store.capacity;
    uint slot = take_slot(uint_Mut(uint64_t(store.taken) + 4 * SHARD_STRIDE * shard));
    // SPIRV-Cross can translate an atomic only through a pointer that has a name.
    uint_Mut heads = store.heads;
    TileFragments_Mut tiles = store.tiles;
    // Most fragments find their slice noted already. A stale load only costs an atomic.
    uint slice = slice_of(pass.views.at[CAMERA_VIEW].slicing, uintBitsToFloat(depth)), bit = 1u << slice % 32;
    if ((tiles.at[tile_of(width, pixel)].slices[slice / 32] & bit) == 0) {
        atomicOr(tiles.at[tile_of(width, pixel)].slices[slice / 32], bit);
    }
    if (slot < room) {
        slot += shard * room;
        uint next = atomicExchange(heads.at[tiled_index(width, pixel)], slot + 1);
        uvec4_Mut(uint64_t(store.pool)).at[slot] = uvec4(id, depth, next, flags | uint(cover * 65535.0) << 16);
    } else if (store.round == NONE) {
        atomicAdd(tiles.at[tile_of(width, pixel)].share, 1);
    }
}

// The alpha is read as shading will read it, so that sorting knows where a pixel's layers become opaque.
void gather(uint width, Veil veil, Mask mask, MaskPoint point, uint id, ivec2 pixel, uint depth) {
    uint is = veil.material_flags, flags = veil.flags;
    float alpha = 1.0;
    if (MASKED && (is & MATERIAL_BLENDS) == 0) {
        if (!passes_alpha_test(mask, point)) {
            return;
        }
    } else if (MASKED && (is & MATERIAL_CUSTOM) == 0) {
        alpha = point.alpha;
        if (veil.slots != NONE) {
            float scale = point.scale * pass.views.at[CAMERA_VIEW].gradient_scale;
            vec2 across = vec2(point.du.x, point.dv.x) * scale, down = vec2(point.du.y, point.dv.y) * scale;
            if (HAS_PAGED_TEXTURES) {
                stream_by_gradients(mask_tables, mask_stream, across, down);
            }
            alpha *= textureGrad(TEXTURE(MAP_BASE_COLOR, MAP_BASE_COLOR, veil.slots), point.uv, across, down).a;
        }
        if (alpha < FAINTEST && (is & MATERIAL_PREMULTIPLIED) == 0) {
            return;
        }
        flags &= alpha < 1.0 - FAINTEST ? ~FRAGMENT_SOLID : NONE;
        alpha = alpha < 1.0 - FAINTEST ? max(alpha, 0.0) : 1.0;
    }
    if (is_discarded(CAMERA_VIEW, id, pixel)) {
        return;
    }
    bool has_own_alpha = (is & MATERIAL_CUSTOM) != 0 && (is & (MATERIAL_BLENDS | MATERIAL_SHADES)) != 0;
    bool may_be_clear = has_own_alpha || (is & (MATERIAL_TRANSMITS | MATERIAL_ADDITIVE)) != 0;
    store_gathered(width, id, pixel, depth, flags, may_be_clear ? 0.0 : alpha * veil.fade);
}
