// The frozen wave of the one shading mode that moves geometry. It is made of parabolas, since sin() need not give the
// same bits in every shader. An object's `deformation` is the wave's height, and its crests in each unit of length.

#include "common/interface.glsl"
#include "deform/interface.glsl"

// Three plane waves cross at odd angles, so that no axis shows.
const mat3 WAVE_PHASES = mat3(0.83, -0.41, 0.29, 0.47, 1.09, -0.53, 0.31, 0.37, 0.71);

// From -1 to 1 over each wave.
vec3 wave_ramps(Object object, vec3 position) {
    precise vec3 p = position * object.deformation.y;
    precise vec3 turns = fma(WAVE_PHASES[0], p.xxx, fma(WAVE_PHASES[1], p.yyy, WAVE_PHASES[2] * p.z));
    precise vec3 ramps = fract(turns) * 2.0 - 1.0;
    return ramps;
}

vec3 wobbled_position(Object object, vec3 position, vec3 normal) {
    vec3 ramps = wave_ramps(object, position);
    precise vec3 waves = ramps * (1.0 - abs(ramps));
    precise float height = (waves.x + waves.y + waves.z) * (4.0 / 3.0) * object.deformation.x;
    precise vec3 moved = fma(clamp(normal, -1.0, 1.0), vec3(height), position);
    return moved;
}

// Tilted by the wave's slope along the surface.
vec3 wobbled_normal(Object object, vec3 position, vec3 normal) {
    vec3 slopes = (1.0 - 2.0 * abs(wave_ramps(object, position))) * (8.0 / 3.0);
    vec3 gradient = slopes * WAVE_PHASES * (object.deformation.x * object.deformation.y);
    return normal - gradient + normal * dot(normal, gradient);
}

// For a primitive without normals: away from its middle, so that its faces stay joined.
vec3 outward(Object object, vec3 position) {
    precise vec3 direction = (position - object.center) / max(object.half_extent, 1e-30);
    return direction;
}

// The furthest that a view moves any of an object's vertices, in the object's own space.
float reach_in_view(View view, Object object) {
    return view.deformation == VIEW_WOBBLES ? object.deformation.x : 0.0;
}
