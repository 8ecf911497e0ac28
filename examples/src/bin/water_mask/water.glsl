// Toon water that keeps out of hulls, grades by depth, foams at contacts, refracts and reflects.

const int WAVES = 4, WALLS = 12;
const int REFLECTION_SLOT = 0, SHELLS_SLOT = 1;
const int BY_FOOTPRINT = 1, BY_SHELLS = 2;

struct Wave {
    vec2 vector;
    float frequency;
    float amplitude;
};

// One hull, in its own space.
struct Footprint {
    mat4x3 hull_from_world;
    // An outward normal in X and Z, and a distance.
    vec3 walls[WALLS];
    float flare;
    float bilge;
};

struct Parameters {
    Wave waves[WAVES];
    int mask;
    Footprint footprint;
    // The view from above is centred on the origin.
    float shells_side;
    float shells_top;
    float foam_width;
    float refraction;
    float reflection;
};

// The surface's slope along X and Z, and its height.
vec3 waves_at(vec2 place) {
    vec3 sum = vec3(0.0);
    for (int index = 0; index < WAVES; index++) {
        Wave wave = parameters.waves[index];
        float phase = dot(wave.vector, place) - wave.frequency * scene_time();
        sum += wave.amplitude * vec3(wave.vector * cos(phase), sin(phase));
    }
    return sum;
}

void displace(inout Vertex vertex) {
    vertex.position.y += waves_at(vertex.position.xz).z;
}

bool is_in_footprint(vec3 position) {
    vec3 local = parameters.footprint.hull_from_world * vec4(position, 1.0);
    float outside = parameters.footprint.bilge - local.y;
    for (int index = 0; index < WALLS; index++) {
        vec3 wall = parameters.footprint.walls[index];
        outside = max(outside, dot(wall.xy, local.xz) - wall.z - parameters.footprint.flare * local.y);
    }
    return outside < 0.0;
}

bool is_over_a_shell(vec3 position) {
    float below_top = read_texture_level(SHELLS_SLOT, position.xz / parameters.shells_side + 0.5, 0.0).r;
    return position.y > parameters.shells_top - below_top;
}

bool discards(Fragment fragment) {
    return parameters.mask == BY_FOOTPRINT ? is_in_footprint(fragment.position)
                                           : parameters.mask == BY_SHELLS && is_over_a_shell(fragment.position);
}

// Smooth, from -1 to 1, and drifting.
float swirl(vec2 place) {
    float time = scene_time();
    place += 0.7 * sin(place.yx * vec2(0.83, 1.21) + time * vec2(0.5, -0.4));
    return (sin(place.x + 0.3 * time) + sin(dot(place, vec2(-0.5, 0.9)) * 1.3) + sin(dot(place, vec2(0.6, 0.8)) * 1.7)) / 3.0;
}

// 1 along the borders between drifting cells, and 0 inside them.
float web(vec2 place, float width) {
    place += 0.25 * vec2(swirl(place * 2.0), swirl(place.yx * 2.0 + 5.0));
    vec2 nearest = vec2(9.0);
    for (int index = 0; index < 9; index++) {
        vec2 cell = floor(place) + vec2(index % 3 - 1, index / 3 - 1);
        vec2 phase = 40.0 * sin(cell * mat2(12.9, 78.2, 39.3, 11.1));
        float away = distance(place, cell + 0.5 + 0.35 * sin(phase + 0.6 * scene_time()));
        nearest = vec2(min(nearest.x, away), min(nearest.y, max(nearest.x, away)));
    }
    return 1.0 - smoothstep(0.5 * width, width, nearest.y - nearest.x);
}

// To the nearest opaque point that is seen around this one. It is never less than the true distance.
float contact_distance(Fragment fragment) {
    vec2 uv_per_metre = 1.0 / (vec2(length(fragment.position_dx), length(fragment.position_dy)) * fragment.screen_size);
    float nearest = distance(opaque_position(fragment.screen_uv), fragment.position);
    for (int tap = 0; tap < 20; tap++) {
        // A sunflower's spiral covers a disc evenly.
        vec2 offset = sqrt((tap + 0.5) / 20.0) * vec2(cos(2.4 * tap), sin(2.4 * tap)) * parameters.foam_width;
        nearest = min(nearest, distance(opaque_position(fragment.screen_uv + offset * uv_per_metre), fragment.position));
    }
    return nearest;
}

float foam_at(Fragment fragment) {
    float away = contact_distance(fragment) / max(parameters.foam_width, 1e-6);
    float ragged = away + 0.12 * (1.0 + swirl(fragment.position.xz * 5.0));
    return ragged < 0.62 ? 1.0 : ragged > 0.8 && ragged < 0.95 ? 0.55 : 0.0;
}

vec3 tint_at(float depth) {
    const vec3 PALE = vec3(0.16, 0.72, 0.62), MIDDLE = vec3(0.02, 0.36, 0.55), DEEP = vec3(0.006, 0.1, 0.36);
    // Steps with soft edges.
    float steps = depth * 2.2;
    depth = (floor(steps) + smoothstep(0.3, 0.7, fract(steps))) / 2.2;
    return mix(mix(PALE, MIDDLE, smoothstep(0.6, 2.0, depth)), DEEP, smoothstep(1.8, 4.2, depth));
}

vec4 shade(Fragment fragment, Surface surface) {
    vec2 place = fragment.position.xz;
    vec2 slope = waves_at(place).xy + 0.05 * vec2(swirl(place * 4.0), swirl(place.yx * 4.0 + 3.0));
    vec3 normal = normalize(vec3(-slope.x, 1.0, -slope.y));
    float sun = min(sun_light().g, 1.0);

    // What stands in front of the water must not be bent into it.
    vec2 bent = fragment.screen_uv + slope * parameters.refraction / fragment.distance;
    vec2 seen = linear_depth(opaque_depth(bent)) > fragment.distance ? bent : fragment.screen_uv;
    vec3 bed = opaque_position(seen);
    float depth = clamp(fragment.position.y - bed.y, 0.0, 5.0), clarity = exp(-0.85 * depth);
    vec3 under = opaque_color(seen).rgb * vec3(0.6, 0.95, 0.95) * (1.0 + 0.7 * web(bed.xz * 1.5, 0.12));
    vec3 color = mix(tint_at(depth) * mix(0.7, 1.0, sun), under, clarity);

    vec2 mirrored = vec2(1.0 - fragment.screen_uv.x, fragment.screen_uv.y) + 0.9 * slope / fragment.distance;
    float fresnel = 0.08 + 0.7 * pow(1.0 - max(dot(normal, fragment.to_eye), 0.0), 3.0);
    color = mix(color, read_texture_level(REFLECTION_SLOT, mirrored, 0.0).rgb, fresnel * parameters.reflection);

    float streaks = web(place * 0.55, 0.035) * smoothstep(-0.1, 0.4, swirl(place * 0.8));
    color += vec3(0.14, 0.22, 0.24) * streaks * sun;
    return vec4(mix(color, vec3(mix(0.7, 1.1, sun)), foam_at(fragment)), 1.0);
}
