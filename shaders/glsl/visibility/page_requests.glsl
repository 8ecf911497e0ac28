// Culling asks for the pages of geometry that a view would draw, or would pass through on its way to those, whether they
// are on the device or not. A page's sphere and box enclose those of all that refine it, so it is asked for with them.

#include "common/detail.glsl"
#include "visibility/aabb.glsl"

bool is_streamed(View view, Object object) {
    return is_paged(object) && view.streams.is_on != 0;
}

struct WantedPage {
    // NONE if there is none.
    uint request;
    // The octaves by which the view would be too coarse without it.
    uint urgency;
    Aabb aabb;
};

// The page that a cluster asks for, if that is in sight.
WantedPage wanted_page(View view, Object object, uint cluster) {
    Primitive primitive = object.primitive.at[0];
    ClusterLink link = load_link(primitive, is_paged(object), cluster);
    GeometryPage page = primitive.pages.at[link.page];
    float allowed = allowed_error(tolerance_of(view, object), page.sphere);
    float octaves = log2(page.error) - log2(max(allowed, 1e-37));
    return WantedPage(
        link.requests && page.error > allowed ? primitive.first_request + link.page : NONE,
        min(uint(max(octaves, 0.0)), FIRST_CASTER_REQUEST - 1), object_aabb(view, object, page.center, page.half_extent));
}

void request_page(View view, WantedPage page) {
    uint bit = 1u << page.urgency, index = page.request == NONE ? 0 : page.request;
    request(view.streams, view.streams.page_requests, index, bit, (1u << FIRST_CASTER_REQUEST) - bit);
}
