// One corner of a sprite. It has one depth all over, so it is wholly within the near and far planes or wholly outside.

#include "common/halves.glsl"
#include "common/view.glsl"
#include "overlays/quad.glsl"
#include "overlays/sprite_run.glsl"

layout(push_constant, scalar) uniform Push { SpritePass pass; };

vec4 frame_region(uvec2 frames, uint frame) {
    vec2 cell = vec2(frame % frames.x, frame / frames.x % frames.y);
    return vec4(cell, cell + 1.0) / vec4(frames, frames);
}

// Returns its position, and gives the values of `sprite_varyings.glsl`.
vec4 sprite_corner(
    uint vertex, out vec2 place, out vec3 view_position, out vec4 tint, out vec4 region, out vec2 depth_and_softness,
    out uvec2 texture_and_blend) {
    const float RADIANS_PER_STEP = 6.28318530718 / float(SPRITE_TURN);
    uint index = vertex / 6;
    if (uint64_t(pass.order) != 0) {
        index = pass.order.at[index].y;
    }
    SpriteBatch batch = batch_of(pass.run, index);
    SpriteRecord sprite = batch.sprites.at[index - batch.first];
    View camera = pass.frame.camera;
    vec3 center = sprite.position - camera.origin;
    vec4 clip = clip_from_relative(camera, center);

    place = quad_corner(vertex);
    // Y points down the picture.
    float angle = float(sprite.rotation_and_frame & 0xffff) * RADIANS_PER_STEP;
    vec2 offset = mat2(cos(angle), -sin(angle), sin(angle), cos(angle)) * ((place - 0.5) * sprite.size);
    view_position = pass.frame.view_from_world * center + vec3(offset, 0.0);
    tint = unpack_halves(sprite.color);
    region = frame_region(batch.frames, sprite.rotation_and_frame >> 16);
    float depth = clip.z / clip.w;
    depth_and_softness = vec2(max(depth, 1e-30), batch.softness);
    texture_and_blend = uvec2(batch.texture, batch.blend);

    bool is_seen = clip.w >= camera.near_w && depth <= camera.nearest_depth && view_position.z <= pass.far;
    vec2 pixels = (clip.xy + offset * pass.frame.focal_lengths) / clip.w;
    return is_seen ? vec4(pixels / view_center(camera), 0.5, 1.0) : NO_QUAD;
}
