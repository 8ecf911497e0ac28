// What is interpolated across a triangle. The software rasteriser draws by it, and so does the hardware in shadow maps.

#include "common/triangle.glsl"
#include "visibility/raster_constants.glsl"
#include "visibility/raster_pass.glsl"

struct TriangleSetup {
    uint id;
    DepthPlane depth;
    MaskPlanes mask;
};

TriangleSetup load_setup(View view, PlacedCluster placed, uvec3 corners, Planes planes, uint id) {
    planes = IS_CASTER ? with_slope_bias(view, planes) : planes;
    MaskPlanes unused = MaskPlanes(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), 1.0);
    return TriangleSetup(id, planes.depth, MASKED ? mask_planes(pass.scene, placed, corners, planes) : unused);
}
