// Describes a point to a custom material. What the material does not read is never worked out.

#include "common/custom_material.glsl"
#include "common/shape.glsl"

api_Fragment describe_fragment(SceneTables scene, View view, Shape shape, ivec2 pixel, bool is_shadow) {
    begin_material(scene, shape.placed.object.material);
    Weights weights = shape.weights;
    mat3x2 uvs = load_uvs(shape.placed, FIRST_UV_SET, shape.corners);
    mat4 rows = transpose(view.clip_from_relative);
    // A parallel view has no W, and its depth falls along its axis.
    bool is_parallel = rows[3].w != 0.0;
    vec3 forward = is_parallel ? -normalize_or(rows[2].xyz, vec3(0.0)) : rows[3].xyz;

    api_Fragment it;
    it.position = view.origin + shape.position;
    it.position_dx = shape.edges * weights.dx.yz;
    it.position_dy = shape.edges * weights.dy.yz;
    it.local_position = load_positions(view, shape.placed, shape.corners) * weights.at;
    it.normal = shape.normal * shape.side;
    it.face_normal = shape.face_normal * shape.side;
    it.to_eye = is_parallel ? -forward : normalize_or(-shape.position, -forward);
    it.distance = dot(shape.position, forward);
    it.uv = uvs * weights.at;
    it.uv_dx = uvs * weights.dx;
    it.uv_dy = uvs * weights.dy;
    it.color = load_colors(shape.placed, shape.corners) * weights.at;
    it.screen_size = vec2(view.size);
    it.screen_uv = (vec2(pixel) + 0.5) / it.screen_size;
    it.is_front = shape.side > 0.0;
    it.is_shadow = is_shadow;
    return it;
}
