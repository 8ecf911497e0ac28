// The ids of the camera's clusters in one frame.
//
// Each object in the frustum gets an id for every cluster that its cut may have. They are given in the order of the
// objects' slots, before anything is culled as hidden. A tie in depth goes to the larger id, so it depends neither on
// timing, nor on the phase that drew a cluster, nor on earlier frames. Only those that are drawn get a name.

#include "visibility/interface.glsl"

// Zero if it has none. No cluster has that id, so that a triangle id of zero means none.
uint first_id(ClusterIds_Ptr ids, uint slot) {
    if (ids.stride != 0) {
        return 1 + slot * ids.stride;
    }
    // Lavapipe loads even in a branch that is not taken.
    uint first = ids.firsts.at[slot * uint(ids.stride == 0)];
    for (uint block = slot / ID_BLOCK; block != 0; block &= block - 1) {
        first += ids.blocks.at[block - 1];
    }
    return first < HAS_IDS ? 0 : first - HAS_IDS + 1;
}
