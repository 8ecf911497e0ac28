// Which texture table a pixel needs bound to be shaded.

#include "view.glsl"

// The background needs none, and goes with the first.
uint pixel_table(SceneTables scene, uvec2 visibility) {
    if (!shows_triangle(visibility)) {
        return 0;
    }
    uint instance = scene.cluster_owners.at[visibility.x / CLUSTER_TRIANGLES];
    return scene.materials.at[scene.instances.at[instance].material].table;
}
