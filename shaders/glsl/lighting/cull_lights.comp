#version 460
// Copies the lamps that can reach the view into the frame's list of lights, in the order of their slots. It is one
// workgroup. The CPU sends only the lamps that change, and later passes see only those that matter.

#include "common/view.glsl"
#include "lighting/interface.glsl"

const uint THREADS = LIGHTS / 32;

layout(local_size_x = THREADS) in;
layout(push_constant, scalar) uniform Push { CullLightsPass pass; };

shared uint kept[THREADS], kept_before[THREADS], shadowed_count;

// For one of several samples, a lamp is a smaller one somewhere within itself.
Light for_this_sample(Light lamp) {
    if (lamp.radius > 0.0 && pass.shrink < 1.0) {
        vec2 across = lamp.half_size * pass.on_square;
        bool is_rectangle = lamp.half_size.x > 0.0;
        lamp.aside = is_rectangle ? lamp.right * across.x + cross(lamp.direction, lamp.right) * across.y
                                  : pass.in_ball * lamp.radius;
        lamp.position += lamp.aside;
        lamp.radius *= pass.shrink;
        lamp.half_size *= pass.shrink;
        lamp.flags |= LIGHT_IS_PASSING;
    }
    lamp.flags |= pass.flags | (lamp.moved_in == pass.moving_frame ? LIGHT_IS_PASSING : 0);
    lamp.page_key = lamp.page_key != 0 && pass.key_bits != 0 ? lamp.page_key | pass.key_bits : 0;
    lamp.near = min(lamp.near, pass.near);
    return lamp;
}

bool may_reach(View lens, Light lamp) {
    mat4 rows = transpose(lens.clip_from_relative);
    vec4 center = vec4(lamp.position - lens.origin, 1.0);
    vec2 half_size = view_center(lens) + 2.0;
    vec4 planes[5] = {
        rows[3] * half_size.x + rows[0], rows[3] * half_size.x - rows[0],
        rows[3] * half_size.y + rows[1], rows[3] * half_size.y - rows[1], rows[2]};
    bool is_near = true;
    for (uint i = 0; i < 5; i++) {
        is_near = is_near && -dot(planes[i], center) * lamp.inverse_range <= 1.01 * length(planes[i].xyz);
    }
    return is_near;
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    kept[thread] = 0;
    if (thread == 0) {
        shadowed_count = 0;
    }
    barrier();
    for (uint slot = thread; slot < pass.slot_count; slot += THREADS) {
        Light lamp = for_this_sample(pass.lamps.at[slot]);
        bool has_lens = pass.frame.first_person.far > 0.0;
        bool is_seen =
            may_reach(pass.frame.camera, lamp) || (has_lens && may_reach(camera_with_lens(pass.frame, true), lamp));
        if ((lamp.flags & LIGHT_IS_LAMP) != 0 && is_seen) {
            atomicOr(kept[slot / 32], 1u << slot % 32);
            atomicAdd(shadowed_count, uint(lamp.page_key != 0));
        }
    }
    barrier();
    uint before = 0, words = divide_up(pass.slot_count, 32);
    for (uint word = 0; word < min(thread, words); word++) {
        before += bitCount(kept[word]);
    }
    kept_before[thread] = before;
    if (thread == THREADS - 1) {
        pass.count.at[0] = before + bitCount(kept[thread]);
        pass.count.at[2] = shadowed_count;
    }
    barrier();
    for (uint slot = thread; slot < pass.slot_count; slot += THREADS) {
        uint bits = kept[slot / 32], bit = 1u << slot % 32;
        if ((bits & bit) != 0) {
            pass.in_view.at[kept_before[slot / 32] + bitCount(bits & bit - 1)] = for_this_sample(pass.lamps.at[slot]);
        }
    }
}
