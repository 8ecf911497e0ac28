// The way from an object to its instance's look: its tint, emission, fade and data.

#include "common/interface.glsl"

bool has_look(Object object) {
    return (object.flags & OBJECT_HAS_LOOK) != 0;
}

// `placed` is any cluster of an object that has a look.
Look_Ptr look_of(SceneTables scene, uint placed) {
    uint row = scene.look_rows.at[scene.cluster_owners.at[placed]];
    return Look_Ptr(uint64_t(scene.looks) + uint64_t(row) * LOOK_BYTES);
}
