// A pixel's shade bin, which is the dispatch that shades it. There is one for each texture table, custom shader and set
// of lobes.

#include "common/geometry.glsl"

// The background has no material, and goes with bin 0.
uint pixel_bin(SceneTables scene, uvec2 visibility) {
    if (!shows_triangle(visibility)) {
        return 0;
    }
    uint object = owner_of(scene, visibility.x / CLUSTER_TRIANGLES);
    return scene.materials.at[scene.objects.at[object].material].shade_bin;
}
