// Finds a sprite among the batches of a run, and orders sprites by their keys.

#include "overlays/interface.glsl"

// The batch that holds the sprite of this index in the run.
SpriteBatch batch_of(SpriteRun run, uint index) {
    uint low = 0, high = run.batch_count;
    while (high - low > 1) {
        uint middle = (low + high) / 2;
        if (run.batches.at[middle].first <= index) {
            low = middle;
        } else {
            high = middle;
        }
    }
    SpriteBatch batch = run.batches.at[low];
    return batch;
}

bool comes_before(uvec2 key, uvec2 other) {
    return key.x < other.x || (key.x == other.x && key.y < other.y);
}
