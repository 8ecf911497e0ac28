// Which of a pixel's fragments are worth shading. They are offered from the nearest.

#include "common/geometry.glsl"
#include "common/looks.glsl"
#include "transparency/layers.glsl"
#include "transparency/sort_pass.glsl"

// The share of a pixel's colour that the lit fragments which are left out may have between them: half an 8-bit step.
const float MOST_LEFT_OUT = 1.0 / 512.0;
// Behind this transmittance even the largest half float is less than that.
const float HIDES_ALL = MOST_LEFT_OUT / 65536.0;

// These are kept for as long as anything can show through, since their alpha does not bound what they give.
const uint ALWAYS_KEPT = FRAGMENT_GLOWS | FRAGMENT_GLASS | FRAGMENT_FADES;

struct Selection {
    // Of all that have been offered.
    float transmittance;
    // Of those that have been left out since one was kept.
    float dimming;
    float share_left_out;
};

const Selection NONE_OFFERED = Selection(1.0, 1.0, 0.0);

float least_cover(uint flags) {
    return float(flags >> 16) / 65535.0;
}

// Whether no fragment that is only lit can matter any more.
bool is_saturated(Selection selection) {
    return selection.transmittance + selection.share_left_out <= MOST_LEFT_OUT;
}

// Takes a gathered fragment's flags. Returns those of the sorted one, or NONE if it is left out.
uint offer(inout Selection selection, uint flags) {
    float cover = least_cover(flags), share = selection.transmittance * cover;
    // Half of what may be left out is saved for the last ones, which are the most.
    bool is_faint = is_saturated(selection) || selection.share_left_out + share <= 0.5 * MOST_LEFT_OUT;
    selection.transmittance *= is_occluder(flags) ? 0.0 : 1.0 - cover;
    if (is_faint && (flags & (ALWAYS_KEPT | FRAGMENT_SOLID)) == 0) {
        selection.share_left_out += share;
        selection.dimming *= 1.0 - cover;
        return NONE;
    }
    flags = with_dimming(flags, selection.dimming);
    selection.dimming = 1.0;
    return flags;
}

// A fading instance has a look, whose row tells it from the others. Any other fragment's stays within both tables.
uint instance_of(SortedFragment fragment) {
    SceneTables scene = pass.frame.scene;
    uint fades = fragment.flags / FRAGMENT_FADES & 1;
    return scene.look_rows.at[fades * owner_of(scene, fades * (fragment.id / CLUSTER_TRIANGLES))];
}

// A fading instance shows only its front: its nearest surface that would hide the rest. `nearer` are those kept so far.
bool is_behind_own_front(SortedFragment fragment, FragmentSlots nearer) {
    const uint FRONT = FRAGMENT_FADES | FRAGMENT_SOLID;
    bool is_behind = false;
    for (uint slot = nearer.first; slot < nearer.end && !is_behind; slot++) {
        SortedFragment other = load_sorted(pass.layers.pool, within(nearer, slot));
        is_behind = (other.flags & FRONT) == FRONT && instance_of(other) == instance_of(fragment);
    }
    return is_behind;
}
