// What a custom material sees; `docs/materials.md` describes it. The material's text is compiled after the renderer's.
// In it, `api_` is put before the names that are declared here, and `user_` before any that the renderer also uses.

#include "common/looks.glsl"

// A material's compiler defines these by the hooks that it has, and MATERIAL_SET, the set of its textures.
#ifndef DISPLACES
#define DISPLACES 0
#define DISCARDS 0
#define HAS_SURFACE 0
#define SHADES 0
#endif

struct api_Vertex {
    vec3 position;
    vec3 normal;
    vec2 uv;
    vec4 color;
    mat4x3 world_from_local;
};

struct api_Fragment {
    vec3 position;
    vec3 position_dx;
    vec3 position_dy;
    vec3 local_position;
    vec3 normal;
    vec3 face_normal;
    vec3 to_eye;
    float distance;
    vec2 uv;
    vec2 uv_dx;
    vec2 uv_dy;
    vec4 color;
    vec2 screen_uv;
    vec2 screen_size;
    bool is_front;
    bool is_shadow;
};

struct api_Surface {
    vec3 albedo;
    float alpha;
    vec3 normal;
    vec3 emissive;
    float metallic;
    float roughness;
    float occlusion;
};

void hook_displace(inout api_Vertex vertex);
bool hook_discards(api_Fragment fragment);
void hook_surface(api_Fragment fragment, inout api_Surface surface);
vec4 hook_shade(api_Fragment fragment, api_Surface surface);

// Only `shade` may call these, since only transparency/custom_shade.glsl defines them.
vec3 api_lit(api_Surface surface);
vec3 api_sun_direction();
vec3 api_sun_light();
vec3 api_sky(vec3 direction);
vec4 api_opaque_color(vec2 screen_uv);
float api_opaque_depth(vec2 screen_uv);
float api_linear_depth(float depth);
vec3 api_opaque_position(vec2 screen_uv);

uint64_t scene_parameters, own_parameters, own_data;
uint own_data_count;

// Points `parameters`, `scene_time` and `instance_data` at an object's data. Call it before any hook.
void begin_material(SceneTables scene, Object object) {
    scene_parameters = uint64_t(scene.parameters);
    own_parameters = scene_parameters + 4ul * scene.materials.at[object.material].first_parameter;
    own_data = uint64_t(look_of(scene, object));
    own_data_count = has_look(object) ? INSTANCE_FLOATS : 0;
}

float api_instance_data(int index) {
    bool is_there = uint(index) < own_data_count;
    float value = float_Ref(own_data).at[is_there ? index : 0];
    return is_there ? value : 0.0;
}

float api_scene_time() {
    return float_Ref(scene_parameters).at[0];
}

#if DISPLACES || DISCARDS || HAS_SURFACE || SHADES
layout(set = MATERIAL_SET, binding = 0) uniform texture2D slot_images[TEXTURE_SLOTS];
layout(set = MATERIAL_SET, binding = 1) uniform sampler slot_samplers[TEXTURE_SLOTS];

// Without descriptor indexing, a slot must be a constant where its image is named.
#define SLOT(slot) sampler2D(slot_images[slot], slot_samplers[slot])

vec4 api_read_texture(int slot, vec2 uv, vec2 dx, vec2 dy) {
    switch (slot) {
    case 0: return textureGrad(SLOT(0), uv, dx, dy);
    case 1: return textureGrad(SLOT(1), uv, dx, dy);
    case 2: return textureGrad(SLOT(2), uv, dx, dy);
    default: return textureGrad(SLOT(3), uv, dx, dy);
    }
}

vec4 api_read_texture_level(int slot, vec2 uv, float level) {
    switch (slot) {
    case 0: return textureLod(SLOT(0), uv, level);
    case 1: return textureLod(SLOT(1), uv, level);
    case 2: return textureLod(SLOT(2), uv, level);
    default: return textureLod(SLOT(3), uv, level);
    }
}
#endif
