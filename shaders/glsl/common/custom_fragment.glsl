// Fills in the `Fragment` that a custom material's hooks are given. The driver removes whatever they do not read.

#include "common/custom_material.glsl"
#include "common/shape.glsl"

api_Fragment describe_fragment(SceneTables scene, View view, Shape shape, ivec2 pixel, bool is_shadow) {
    begin_material(scene, shape.placed.object);
    Barycentrics barycentrics = shape.barycentrics;
    mat3x2 uvs = load_uvs(shape.placed, FIRST_UV_SET, shape.corners);
    mat4 rows = transpose(view.clip_from_relative);
    // An orthographic view's W is constant, so its forward axis comes from the depth row, which falls along it.
    bool is_orthographic = rows[3].w != 0.0;
    vec3 forward = is_orthographic ? -normalize_or(rows[2].xyz, vec3(0.0)) : rows[3].xyz;

    api_Fragment fragment;
    fragment.position = view.origin + shape.position;
    fragment.position_dx = shape.edges * barycentrics.dx.yz;
    fragment.position_dy = shape.edges * barycentrics.dy.yz;
    fragment.local_position = load_positions(view, shape.placed, shape.corners) * barycentrics.at;
    fragment.normal = shape.normal * shape.side;
    fragment.face_normal = shape.face_normal * shape.side;
    fragment.to_eye = is_orthographic ? -forward : normalize_or(-shape.position, -forward);
    fragment.distance = dot(shape.position, forward);
    fragment.uv = uvs * barycentrics.at;
    fragment.uv_dx = uvs * barycentrics.dx;
    fragment.uv_dy = uvs * barycentrics.dy;
    fragment.color = load_colors(shape.placed, shape.corners) * barycentrics.at;
    fragment.screen_size = vec2(view.size);
    fragment.screen_uv = (vec2(pixel) + 0.5) / fragment.screen_size;
    fragment.is_front = shape.side > 0.0;
    fragment.is_shadow = is_shadow;
    return fragment;
}
