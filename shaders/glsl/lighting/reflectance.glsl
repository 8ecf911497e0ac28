// How a point's layers reflect light from one direction. Without layers it is the model in appendix B of the glTF 2.0
// specification. The including shader's push constants give `pass.frame`.

#include "common/color.glsl"
#include "lighting/interface.glsl"
#include "lighting/surface_point.glsl"
#include "lighting/thin_film.glsl"

const float CLEARCOAT_F0 = 0.04;

// What depends on where a point is seen from, and is the same for every light.
struct Outlook {
    vec3 to_eye;
    vec3 film_on_dielectric;
    vec3 film_on_metal;
    // What each of these two layers reflects in all. What lies under it gets the rest.
    vec3 sheen_albedo;
    float clearcoat_albedo;
    // The clearcoat's weight against all that lies under it, for one light: KHR_materials_clearcoat's Fresnel of N·V.
    float clearcoat_fresnel;
};

// As `FrameConstants.dfg_table` has it.
vec3 response(float n_dot_v, float roughness) {
    vec2 place = clamp(vec2(sqrt(abs(n_dot_v)), roughness), 0.0, 1.0) * float(DFG_SIDE - 1);
    uvec2 corner = min(uvec2(place), DFG_SIDE - 2);
    vec2 f = place - vec2(corner);
    vec3_Ref table = pass.frame.at[0].dfg_table;
    uint above = corner.y * DFG_SIDE + corner.x, below = above + DFG_SIDE;
    return mix(mix(table.at[above], table.at[above + 1], f.x), mix(table.at[below], table.at[below + 1], f.x), f.y);
}

Outlook outlook_of(SurfacePoint point, vec3 to_eye) {
    Layers layers = point.layers;
    Outlook outlook = Outlook(to_eye, vec3(0.0), vec3(0.0), vec3(0.0), 0.0, 0.0);
    float n_dot_v = min(abs(dot(point.normal, to_eye)), 1.0);
    if (HAS_IRIDESCENCE) {
        outlook.film_on_dielectric = film_reflectance(layers.film_ior, layers.film_thickness, layers.f0, n_dot_v);
        outlook.film_on_metal = film_reflectance(layers.film_ior, layers.film_thickness, point.albedo, n_dot_v);
    }
    if (HAS_SHEEN) {
        outlook.sheen_albedo = layers.sheen_color * response(n_dot_v, layers.sheen_roughness).z;
    }
    if (HAS_CLEARCOAT) {
        float cosine = abs(dot(layers.clearcoat_normal, to_eye));
        vec3 albedos = response(cosine, layers.clearcoat_roughness);
        outlook.clearcoat_albedo = layers.clearcoat * (CLEARCOAT_F0 * albedos.x + albedos.y);
        outlook.clearcoat_fresnel = layers.clearcoat * mix(CLEARCOAT_F0, 1.0, schlick_weight(cosine));
    }
    return outlook;
}

// The share of light from all around that passes the clearcoat and the sheen.
float reaching_base(Outlook outlook) {
    return (1.0 - outlook.clearcoat_albedo) * (1.0 - largest(outlook.sheen_albedo));
}

mat3 grain_frame(SurfacePoint point) {
    vec3 n = point.normal, any_other = abs(n.x) < 0.5 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0);
    vec3 across = normalize_or(cross(n, point.layers.grain), normalize(cross(n, any_other)));
    return mat3(cross(across, n), across, n);
}

// Along the grain and across it.
vec2 grain_alphas(SurfacePoint point) {
    float alpha = alpha_of(point.roughness);
    return vec2(mix(alpha, 1.0, point.layers.anisotropy * point.layers.anisotropy), alpha);
}

// Metal lets nothing through.
float clear_share(SurfacePoint point) {
    return point.layers.transmission * (1.0 - point.metallic);
}

// The share of a non-metal's light that is scattered back to the side that it came from.
float scattered_back(Layers layers) {
    return (1.0 - layers.transmission) * (1.0 - layers.diffuse_transmission);
}

// What is scattered out of the other side, as by a leaf. Clear transmission takes its share first.
float translucent_share(SurfacePoint point) {
    return point.layers.diffuse_transmission * (1.0 - point.layers.transmission) * (1.0 - point.metallic);
}

vec3 scattered_through(SurfacePoint point) {
    return point.layers.diffuse_transmission_color * translucent_share(point);
}

// A rough surface scatters what passes it only as far as it bends light.
float transmitted_alpha(SurfacePoint point) {
    return point.roughness * point.roughness * clamp(2.0 * point.layers.ior - 2.0, 0.0, 1.0);
}

bool may_reflect(SurfacePoint point, vec3 to_light) {
    return dot(point.normal, to_light) > 0.0 || HAS_TRANSMISSION || HAS_DIFFUSE_TRANSMISSION
        || (HAS_CLEARCOAT && dot(point.layers.clearcoat_normal, to_light) > 0.0);
}

// The light sent to the eye for each lux that arrives from `l`.
vec3 reflected(SurfacePoint point, Outlook outlook, vec3 l) {
    Layers layers = point.layers;
    vec3 n = point.normal, v = outlook.to_eye;
    float n_dot_l = dot(n, l);
    // Light from behind passes through a thin wall as its mirror image would reflect.
    bool is_behind = (HAS_TRANSMISSION || HAS_DIFFUSE_TRANSMISSION || HAS_CLEARCOAT) && n_dot_l < 0.0;
    vec3 above = is_behind ? l - 2.0 * n_dot_l * n : l;
    float grazing = schlick_weight(dot(v, halfway(v, above)));
    vec3 of_dielectric = mix(layers.f0, vec3(layers.f90), grazing), of_metal = mix(point.albedo, vec3(1.0), grazing);
    if (HAS_IRIDESCENCE) {
        of_dielectric = mix(of_dielectric, outlook.film_on_dielectric, layers.iridescence);
        of_metal = mix(of_metal, outlook.film_on_metal, layers.iridescence);
    }
    vec3 entering = point.albedo * (1.0 - largest(of_dielectric)), color = vec3(0.0);
    float under_sheen = 1.0 - largest(outlook.sheen_albedo);
    if (!is_behind) {
        float specular = HAS_ANISOTROPY ? anisotropic_lobe(grain_frame(point), v, l, grain_alphas(point))
                                        : ggx_lobe(n, v, l, alpha_of(point.roughness));
        vec3 dielectric = entering * (scattered_back(layers) / PI) + of_dielectric * specular;
        color = mix(dielectric, of_metal * specular, point.metallic) * (n_dot_l * under_sheen);
        if (HAS_SHEEN) {
            float sheen = sheen_lobe(n, v, l, layers.sheen_roughness);
            color += layers.sheen_color * (sheen * n_dot_l);
        }
    } else {
        if (HAS_TRANSMISSION) {
            float lobe = ggx_lobe(n, v, above, max(transmitted_alpha(point), alpha_of(0.0)));
            color = entering * (clear_share(point) * lobe * -n_dot_l * under_sheen);
        }
        if (HAS_DIFFUSE_TRANSMISSION) {
            color += scattered_through(point) * ((1.0 - largest(of_dielectric)) * -n_dot_l * under_sheen / PI);
        }
    }
    if (HAS_CLEARCOAT) {
        float cosine = dot(layers.clearcoat_normal, l), alpha = alpha_of(layers.clearcoat_roughness);
        float coat = cosine > 0.0 ? ggx_lobe(layers.clearcoat_normal, v, l, alpha) * cosine : 0.0;
        color = mix(color, vec3(coat), outlook.clearcoat_fresnel);
    }
    return color;
}
