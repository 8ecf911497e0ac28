// The way from an object to its instance's look: its tint, emission, fade and data.

#include "common/interface.glsl"

bool has_look(Object object) {
    return (object.flags & OBJECT_HAS_LOOK) != 0;
}

Look_Ptr look_in_row(SceneTables scene, uint row) {
    return Look_Ptr(uint64_t(scene.looks) + uint64_t(row) * LOOK_BYTES);
}

// Of use only if the object has a look. Lavapipe loads from a uniform address even in a branch that is not taken, so
// for any other this stays at the start of both tables.
Look_Ptr look_of(SceneTables scene, Object object) {
    uint has_one = object.flags / OBJECT_HAS_LOOK & 1;
    return look_in_row(scene, has_one * scene.look_rows.at[has_one * object.slot]);
}

// The fade of the instance that an object belongs to, which must have a look.
float fade_of(SceneTables scene, uint slot) {
    return look_in_row(scene, scene.look_rows.at[slot]).fade;
}
