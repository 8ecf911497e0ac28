// Which dispatch shades a pixel: one for each texture table, custom shader and set of layers.

#include "common/view.glsl"

// The background needs none, and goes with the first.
uint pixel_bin(SceneTables scene, uvec2 visibility) {
    if (!shows_triangle(visibility)) {
        return 0;
    }
    uint object = scene.cluster_owners.at[visibility.x / CLUSTER_TRIANGLES];
    return scene.materials.at[scene.objects.at[object].material].shade_bin;
}
