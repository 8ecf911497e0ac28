// Lists that one pass appends to. Each keeps the arguments of the indirect dispatch that will read it.

#include "common/view.glsl"

// Takes `count` items at the end of a list, and returns the first. Items past the capacity must not be written.
uint reserve(WorkList_Mut lists, uint list, uint count, uint items_per_workgroup) {
    uint first = atomicAdd(lists.at[list].count, count);
    uint capacity = lists.at[list].capacity;
    uint before = divide_up(min(first, capacity), items_per_workgroup);
    uint after = divide_up(min(first + count, capacity), items_per_workgroup);
    if (before < DISPATCH_ROW) {
        atomicMax(lists.at[list].workgroups.x, min(after, DISPATCH_ROW));
    }
    if (divide_up(after, DISPATCH_ROW) != divide_up(before, DISPATCH_ROW)) {
        atomicMax(lists.at[list].workgroups.y, divide_up(after, DISPATCH_ROW));
    }
    return first;
}

uint item_count(WorkList_Mut lists, uint list) {
    return min(lists.at[list].count, lists.at[list].capacity);
}

uvec2_Mut item_pairs(WorkList_Mut lists, uint list) {
    return uvec2_Mut(lists.at[list].items);
}

// A dispatch is laid out in rows of DISPATCH_ROW workgroups. Its last row may run past the end of the list.
#define WORKGROUP_INDEX (gl_WorkGroupID.y * DISPATCH_ROW + gl_WorkGroupID.x)

// The second word of a work item is its view, and 16 bits that each list uses in its own way.
uint pack_view(uint view, uint rest) {
    return view | rest << 16;
}

uint unpack_view(uvec2 item) {
    return item.y & 0xffff;
}

uint unpack_rest(uvec2 item) {
    return item.y >> 16;
}
