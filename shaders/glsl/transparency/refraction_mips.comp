#version 460
// Makes one level of the mip chain that glass refracts: level 0 from the view's colour and depth, and each other from
// the level before, by a binomial filter.

#include "transparency/interface.glsl"
#include "transparency/refraction_mips.glsl"

layout(local_size_x = PIXEL_TILE, local_size_y = PIXEL_TILE) in;
layout(push_constant, scalar) uniform Push { RefractionPass pass; };
layout(set = 0, binding = 0, rgba16f) uniform readonly image2D color_image;

void main() {
    const vec4 WEIGHTS = vec4(1.0, 3.0, 3.0, 1.0) / 8.0;
    View camera = pass.frame.camera;
    RefractionLevel level = refraction_level(camera, pass.level);
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, level.size))) {
        return;
    }
    vec4 color = vec4(0.0);
    float depth = 0.0;
    if (pass.level == 0) {
        color = imageLoad(color_image, texel);
        depth = uintBitsToFloat(load_visibility(camera, texel).y);
        if (is_first_person(depth)) {
            // Depths are averaged, so all must be of the camera's own lens.
            vec3 ahead = transpose(pass.frame.view_from_world)[2] * distance_from_depth(pass.frame, depth);
            vec4 clip = clip_from_relative(camera, ahead);
            depth = clamp(clip.z / clip.w, 0.0, 1.0);
        }
    } else {
        RefractionLevel finer = refraction_level(camera, pass.level - 1);
        for (int i = 0; i < 16; i++) {
            RefractionTexel below = pass.texels.at[refraction_index(finer, 2 * texel + ivec2(i % 4, i / 4) - 1)];
            color += WEIGHTS[i % 4] * WEIGHTS[i / 4] * unpack_halves(below.color);
            depth += WEIGHTS[i % 4] * WEIGHTS[i / 4] * below.depth;
        }
    }
    pass.texels.at[refraction_index(level, texel)] = RefractionTexel(pack_halves(color), depth);
}
