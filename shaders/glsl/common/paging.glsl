// What the shaders of a scene with paged models share. In any other scene, none of it is compiled.

#include "common/interface.glsl"

layout(constant_id = PAGING_CONSTANT) const uint PAGING = 0;
const bool HAS_PAGED_TEXTURES = (PAGING & PAGING_TEXTURES) != 0;
const bool HAS_PAGED_GEOMETRY = (PAGING & PAGING_GEOMETRY) != 0;
const bool HAS_PACKED_GEOMETRY = (PAGING & PAGING_PACKED) != 0;
const bool HAS_TWO_CHANNEL_NORMALS = (PAGING & PAGING_TWO_CHANNELS) != 0;

bool is_paged(Object object) {
    return HAS_PAGED_GEOMETRY && (object.flags & OBJECT_PAGED) != 0;
}

bool is_packed(Object object) {
    return HAS_PACKED_GEOMETRY && (object.flags & OBJECT_PACKED) != 0;
}

// Sets one of a view's bits in a request, unless any of `enough` is set. A stale load only costs an atomic.
void request(StreamTables tables, uint_Mut requests, uint index, uint bit, uint enough) {
    if ((requests.at[index] >> tables.first_bit & enough) == 0) {
        atomicOr(requests.at[index], bit << tables.first_bit);
    }
}

// Where a paged primitive's cluster is.
struct ClusterLink {
    uint page;
    uint place;
    // The page that it replaces; or at the finest level, the last.
    uint made_from;
    // Whether it is the one that asks for its page.
    bool requests;
};

// Lavapipe loads even in a branch that is not taken, so any other primitive has the addresses of something else, and
// gets a link of zeros.
ClusterLink load_link(Primitive primitive, bool is_of_pages, uint cluster) {
    uvec2 bits = primitive.links.at[is_of_pages ? cluster : 0] * uint(is_of_pages);
    uvec2 pages = bits % DETAIL_CLUSTERS, rest = bits / DETAIL_CLUSTERS;
    return ClusterLink(pages.x, rest.x | (rest.y & 0xff) << 12, pages.y, (bits.y & LINK_REQUESTS) != 0);
}
