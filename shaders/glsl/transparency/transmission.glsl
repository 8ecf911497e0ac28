// The light that passes through glass, from the backdrop. The including shader's push constants are a `OitPass`.

#include "lighting/shading.glsl"
#include "transparency/interface.glsl"
#include "transparency/refraction_mips.glsl"

struct Behind {
    vec4 color;
    float depth;
};

// `place` is in pixels, and `level` may have a fraction.
Behind read_backdrop(View camera, vec2 place, float level) {
    level = clamp(level, 0.0, float(last_backdrop_level(camera)));
    Behind sum = Behind(vec4(0.0), 0.0);
    for (uint index = uint(level); index <= uint(ceil(level)); index++) {
        BackdropLevel source = backdrop_level(camera, index);
        vec2 texels = place / float(1 << index) - 0.5, f = fract(texels);
        for (int i = 0; i < 4; i++) {
            vec2 shares = mix(1.0 - f, f, bvec2(i & 1, i & 2));
            float share = shares.x * shares.y * (1.0 - abs(level - float(index)));
            RefractionTexel texel = pass.refraction.at[backdrop_index(source, ivec2(floor(texels)) + ivec2(i & 1, i >> 1))];
            sum = Behind(sum.color + share * unpack_halves(texel.color), sum.depth + share * texel.depth);
        }
    }
    return sum;
}

// Rays that spread by an angle blur a thing more the further it lies behind the glass.
vec4 blurred_backdrop(View camera, vec3 position, float spread) {
    vec4 clip = clip_from_relative(camera, position);
    vec2 place = clamp(clip.xy / max(clip.w, camera.near_w) + view_center(camera), vec2(0.0), vec2(camera.size));
    float start = dot(position, forward()), level = log2(1.0 + spread * float(camera.size.y));
    for (uint i = 0; i < 2 && spread > 0.0; i++) {
        float end = distance_from_depth(pass.frame, max(read_backdrop(camera, place, level).depth, 1e-12));
        float pixels_per_unit = camera.focal_length / (pass.frame.at[0].orthographic != 0 ? 1.0 : end);
        level = log2(1.0 + spread * abs(end - start) * pixels_per_unit);
    }
    return read_backdrop(camera, place, level).color;
}

// The light, and how much of the pixel is left to the background, which is added after tone mapping.
vec4 transmitted(View camera, ivec2 pixel, Object object, SurfacePoint point, vec3 to_eye) {
    Material_Ref material = material_of(pass.frame.at[0].scene, object);
    Outlook outlook = outlook_of(point, to_eye);
    Scattering surface = dielectric_scattering(point, outlook, specular_albedos(point, outlook));
    vec3 passing = entering_base(point, surface) * (point.layers.transmission * reaching_base(outlook));

    // What is seen through glass moves by far less than its normals do, and through a thin wall not at all.
    point.roughness = point.material_roughness;
    mat3 m = mat3(object.world_from_local);
    vec3 thickness = point.layers.thickness * vec3(length(m[0]), length(m[1]), length(m[2]));
    float ior = max(point.layers.ior, 1.0), alpha = transmitted_alpha(point), exposure = pass.frame.at[0].exposure;
    float parting = point.layers.thickness > 0.0 ? (ior - 1.0) * material.at[0].lobes.dispersion / 40.0 : 0.0;
    vec3 seen = vec3(0.0), empty = vec3(0.0);
    // Red, green and blue each take their own way, if the glass parts them.
    for (int channel = parting > 0.0 ? 0 : 1; channel <= (parting > 0.0 ? 2 : 1); channel++) {
        vec3 path = refract(-to_eye, point.normal, 1.0 / max(ior + parting * float(channel - 1), 1.0)) * thickness;
        vec4 behind = blurred_backdrop(camera, point.position + path, alpha);
        vec3 kept = exp(-material.at[0].lobes.absorption * length(path));
        kept *= parting > 0.0 ? vec3(equal(ivec3(channel), ivec3(0, 1, 2))) : vec3(1.0);
        seen += kept * behind.rgb / max(exposure, 1e-30);
        empty += kept * (1.0 - behind.a);
    }
    Atmosphere air = pass.frame.at[0].atmosphere;
    seen = max(before_fog(air, seen, -dot(point.position, to_eye)), 0.0);

    // Alpha has no colour, and would let what is straight behind through. Whatever it cannot carry is drawn as light.
    empty *= passing;
    float left_open = -largest(-empty) * (1.0 - read_backdrop(camera, vec2(pixel) + 0.5, 0.0).color.a);
    vec3 beyond = pass.background.rgb / max(exposure, 1e-30);
    if (HAS_ENVIRONMENT) {
        EnvironmentMap map = pass.frame.at[0].environment;
        beyond += (1.0 - pass.background.a) * environment_lobe(map, -to_eye, sqrt(alpha));
    }
    return vec4(passing * seen + (empty - left_open) * beyond, left_open);
}
