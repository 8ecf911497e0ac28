// Helpers that hold for any subgroup size. They act on the lanes that are active where they are called.

#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require

bool any_lane(uvec4 lanes) {
    return (lanes.x | lanes.y | lanes.z | lanes.w) != 0;
}

uvec4 lanes_except(uvec4 lanes, uint lane) {
    return lanes & ~(uvec4(equal(uvec4(0, 1, 2, 3), uvec4(lane / 32))) << (lane % 32));
}

// Some drivers run fewer lanes than gl_SubgroupSize says.
uint lane_count() {
    return subgroupBallotBitCount(subgroupBallot(true));
}
