// Which dispatch shades a pixel: one for each texture table, custom shader and set of layers.

#include "view.glsl"

// The background needs none, and goes with the first.
uint pixel_bin(SceneTables scene, uvec2 visibility) {
    if (!shows_triangle(visibility)) {
        return 0;
    }
    uint instance = scene.cluster_owners.at[visibility.x / CLUSTER_TRIANGLES];
    return scene.materials.at[scene.instances.at[instance].material].shade_bin;
}
