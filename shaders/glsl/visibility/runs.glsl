// Lists of consecutive clusters of one object: runs, and the branches that hold several.

#include "common/subgroup.glsl"
#include "visibility/cull.glsl"
#include "visibility/ids.glsl"

struct Run {
    uint object;
    // As `pack_view` has them.
    uint view_and_bin;
    // The first cluster, and one past the last.
    uvec2 clusters;
    // Added to a cluster's index, it gives the camera's id for it. The sum may wrap.
    uint id_offset;
};

const Run NO_RUN = Run(0, 0, uvec2(0), 0);

uint view_of(Run run) {
    return unpack_view(uvec2(0, run.view_and_bin));
}

// All the clusters that a view may draw of an object.
Run whole_run(uint slot, Object object, uint view_and_bin) {
    Run run = Run(slot, view_and_bin, uvec2(0), 0);
    uvec2 range = cut_candidates(tolerance_of(pass.views.at[view_of(run)], object), object.primitive.at[0]);
    uint first = IS_FOR_SHADOWS ? 0 : first_id(pass.ids, slot);
    if (IS_FOR_SHADOWS || (first != 0 && first + range.y - range.x <= pass.ids.capacity)) {
        run.clusters = range;
        run.id_offset = first - range.x;
    }
    return run;
}

// How many parts of `size` clusters it has. They start at multiples of that, where a primitive has bounds for them.
uint part_count(Run run, uint size) {
    return run.clusters.x < run.clusters.y ? divide_up(run.clusters.y, size) - run.clusters.x / size : 0;
}

// It is empty past the last.
Run part_of(Run run, uint size, uint index) {
    uint first = (run.clusters.x / size + index) * size;
    run.clusters = clamp(uvec2(first, first + size), run.clusters.x, run.clusters.y);
    return run;
}

Run load_run(uint list, uint index) {
    uvec4 item = uvec4_Ref(pass.survivors.at[list].items).at[index];
    return Run(item.x, item.y, item.z % DETAIL_CLUSTERS + uvec2(0, item.z / DETAIL_CLUSTERS), item.w);
}

// Lists each lane's run in parts of `size` clusters.
void list_parts(uint list, Run run, uint size, uint items_per_workgroup) {
    uint count = part_count(run, size), total = subgroupAdd(count), slot = 0;
    if (total > 0 && subgroupElect()) {
        slot = reserve(pass.survivors, list, total, items_per_workgroup);
    }
    slot = subgroupBroadcastFirst(slot) + subgroupExclusiveAdd(count);
    uvec4_Mut items = uvec4_Mut(pass.survivors.at[list].items);
    for (uint i = 0; i < count && has_room(pass.survivors, list, slot + i, view_of(run)); i++) {
        uvec2 clusters = part_of(run, size, i).clusters;
        uint span = clusters.x + (clusters.y - clusters.x) * DETAIL_CLUSTERS;
        items.at[slot + i] = uvec4(run.object, run.view_and_bin, span, run.id_offset);
    }
}
