#version 460
// Animates the instances of one model, in two dispatches. First a thread for each track samples and blends the clips,
// as in appendix C of the glTF 2.0 specification. Then a thread for each joint walks up to its root to find its matrix.
// Either takes what the host has given, where it has.

#include "common/work_list.glsl"
#include "deform/interface.glsl"

layout(local_size_x = POSE_THREADS) in;
layout(push_constant, scalar) uniform Push { PosePass pass; };
layout(constant_id = 0) const bool FINDS_JOINTS = false;

vec4 unit_or(vec4 q, vec4 fallback) {
    return dot(q, q) > 1e-30 && dot(q, q) < 1e30 ? normalize(q) : fallback;
}

// Spherical interpolation between two quaternions, by the shorter arc.
vec4 slerp(vec4 from, vec4 to, float share) {
    to *= dot(from, to) < 0.0 ? -1.0 : 1.0;
    float angle = 2.0 * atan(length(from - to), length(from + to));
    vec2 weights = vec2(1.0 - share, share);
    // A device's sine is too coarse for small angles, where a straight line is as good.
    weights = angle > 0.05 ? sin(weights * angle) : weights;
    return normalize(from * weights.x + to * weights.y);
}

// The channel of a clip that animates a track, or NONE, by binary search.
uint find_channel(uint clip, uint track) {
    uint low = pass.rig.clip_starts.at[clip], end = pass.rig.clip_starts.at[clip + 1];
    for (uint high = end; low < high;) {
        uint middle = (low + high) / 2;
        bool is_before = pass.rig.channels.at[middle].track < track;
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    return low < end && pass.rig.channels.at[low].track == track ? low : NONE;
}

// How many of a channel's keys are at or before a time.
uint keys_up_to(RigChannel channel, float time) {
    uint low = 0;
    for (uint high = channel.key_count; low < high;) {
        uint middle = (low + high) / 2;
        bool has_passed = pass.rig.times.at[channel.first_time + middle] <= time;
        low = has_passed ? middle + 1 : low;
        high = has_passed ? high : middle;
    }
    return low;
}

vec4 sample_channel(RigChannel channel, float time, bool is_rotation, vec4 rest) {
    uint passed = keys_up_to(channel, time), previous = max(passed, 1) - 1;
    bool is_cubic = channel.interpolation == KEYS_CUBIC;
    uint key = channel.first_value + (is_cubic ? 3 * previous + 1 : previous);
    vec4 value = pass.rig.values.at[key];
    if (passed > 0 && passed < channel.key_count && channel.interpolation != KEYS_STEP) {
        float start = pass.rig.times.at[channel.first_time + previous];
        float span = pass.rig.times.at[channel.first_time + passed] - start, t = (time - start) / span;
        vec4 next = pass.rig.values.at[key + (is_cubic ? 3 : 1)];
        if (is_cubic) {
            vec4 tangents = pass.rig.values.at[key + 1] * (t - 1.0) + pass.rig.values.at[key + 2] * t;
            value = mix(value, next, t * t * (3.0 - 2.0 * t)) + tangents * (span * t * (t - 1.0));
        } else {
            value = is_rotation ? slerp(unit_or(value, rest), unit_or(next, rest), t) : mix(value, next, t);
        }
    }
    return is_rotation ? unit_or(value, rest) : value;
}

mat4x3 matrix_of(vec3 translation, vec4 rotation, vec3 scale) {
    mat3 axes = mat3(scale.x, 0.0, 0.0, 0.0, scale.y, 0.0, 0.0, 0.0, scale.z);
    for (uint i = 0; i < 3; i++) {
        axes[i] += 2.0 * cross(rotation.xyz, cross(rotation.xyz, axes[i]) + rotation.w * axes[i]);
    }
    return mat4x3(axes[0], axes[1], axes[2], translation);
}

// Reads a number as an integer, since Metal's fast math assumes that there is no NaN.
bool is_given(uint64_t list, uint word) {
    return list != 0 && uint_Ref(list).at[word] != NONE;
}

vec4 blended_track(Posing posing, uint track) {
    bool is_rotation = track < 3 * pass.rig.node_count && track % 3 == 1 && pass.rig.nodes.at[track / 3].is_matrix == 0;
    vec4 rest = pass.rig.rest.at[track], blended = rest;
    for (uint i = 0; i < BLENDED_CLIPS && posing.clips[i] != NONE; i++) {
        uint found = find_channel(posing.clips[i], track);
        vec4 value = rest;
        if (found != NONE) {
            RigChannel channel = pass.rig.channels.at[found];
            value = sample_channel(channel, posing.times[i], is_rotation, rest);
        }
        float share = posing.shares[i];
        blended = i == 0 ? value : is_rotation ? slerp(blended, value, share) : mix(blended, value, share);
    }
    return blended;
}

vec4 given_track(Given given, uint node, uint within) {
    vec4 rotation = normalize(given.rotations.at[node]);
    Bone bone = Bone(pass.rig.rest.at[3 * node], pass.rig.rest.at[3 * node + 2]);
    if (node < given.bone_count) {
        bone = given.bones.at[node];
    }
    if (pass.rig.nodes.at[node].is_matrix != 0) {
        return transpose(matrix_of(bone.translation.xyz, rotation, bone.scale.xyz))[within];
    }
    return within == 1 ? rotation : within == 0 ? bone.translation : bone.scale;
}

vec4 track_value(Posing posing, uint track) {
    if (uint64_t(posing.given) == 0) {
        return blended_track(posing, track);
    }
    Given given = posing.given.at[0];
    uint node = track / 3;
    if (node < pass.rig.node_count) {
        bool is_overridden = is_given(uint64_t(given.rotations), 4 * node);
        return is_overridden ? given_track(given, node, track % 3) : blended_track(posing, track);
    }
    vec4 weights = blended_track(posing, track);
    for (uint i = 0, first = 4 * (track - 3 * pass.rig.node_count); i < 4; i++) {
        if (is_given(uint64_t(given.weights), first + i)) {
            weights[i] = given.weights.at[first + i];
        }
    }
    return weights;
}

mat4x3 parent_from_node(vec4_Ref tracks, uint node) {
    mat3x4 own = mat3x4(tracks.at[3 * node], tracks.at[3 * node + 1], tracks.at[3 * node + 2]);
    return pass.rig.nodes.at[node].is_matrix != 0 ? transpose(own) : matrix_of(own[0].xyz, own[1], own[2].xyz);
}

mat4x3 skinning_matrix(Posing posing, uint joint) {
    if (uint64_t(posing.given) != 0) {
        GivenMatrix_Ref matrices = posing.given.at[0].matrices;
        if (is_given(uint64_t(matrices), joint * GIVEN_MATRIX_WORDS)) {
            return matrices.at[joint].model_from_mesh;
        }
    }
    mat4x3 matrix = pass.rig.joints.at[joint].node_from_mesh;
    for (uint node = pass.rig.joints.at[joint].node; node != NONE; node = pass.rig.nodes.at[node].parent) {
        matrix = parent_from_node(vec4_Ref(posing.block), node) * mat4(matrix);
    }
    return matrix;
}

void main() {
    uint thread = WORKGROUP_INDEX * POSE_THREADS + gl_LocalInvocationIndex;
    uint each = FINDS_JOINTS ? pass.rig.joint_count : pass.rig.track_count;
    if (thread / each >= pass.count) {
        return;
    }
    Posing posing = pass.posings.at[thread / each];
    if (FINDS_JOINTS) {
        // Each is three rows, after the instance's tracks.
        mat3x4 rows = transpose(skinning_matrix(posing, thread % each));
        for (uint i = 0; i < 3; i++) {
            vec4_Mut(posing.block).at[pass.rig.track_count + 3 * (thread % each) + i] = rows[i];
        }
    } else {
        vec4_Mut(posing.block).at[thread % each] = track_value(posing, thread % each);
    }
}
