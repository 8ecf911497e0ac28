// The BSDF: how a point's lobes together reflect and transmit light from one direction. Without extensions it is the
// model in appendix B of the glTF 2.0 specification.

#include "common/color.glsl"
#include "lighting/area_lights.glsl"
#include "lighting/surface_point.glsl"
#include "lighting/thin_film.glsl"
#include "lighting/this_frame.glsl"

const float CLEARCOAT_F0 = 0.04;

// The terms that depend on the view direction alone, and so are the same for every light.
struct ViewTerms {
    vec3 to_eye;
    vec3 film_on_dielectric;
    vec3 film_on_metal;
    // The directional albedos of the sheen and the clearcoat. What lies under each gets the rest of the light.
    vec3 sheen_albedo;
    float clearcoat_albedo;
    // The clearcoat's weight against all that lies under it, for one light: KHR_materials_clearcoat's Fresnel of N·V.
    float clearcoat_fresnel;
};

// The DFG table (BRDF LUT), filtered by hand: the GGX lobe's albedo for F0 and for F90, and the sheen lobe's.
vec3 sample_dfg(float n_dot_v, float roughness) {
    vec2 place = clamp(vec2(sqrt(abs(n_dot_v)), roughness), 0.0, 1.0) * float(DFG_SIDE - 1);
    uvec2 corner = min(uvec2(place), DFG_SIDE - 2);
    vec2 f = place - vec2(corner);
    vec3_Ref table = this_frame().dfg_table;
    uint above = corner.y * DFG_SIDE + corner.x, below = above + DFG_SIDE;
    return mix(mix(table.at[above], table.at[above + 1], f.x), mix(table.at[below], table.at[below + 1], f.x), f.y);
}

ViewTerms view_terms(SurfacePoint point, vec3 to_eye) {
    Lobes lobes = point.lobes;
    ViewTerms terms = ViewTerms(to_eye, vec3(0.0), vec3(0.0), vec3(0.0), 0.0, 0.0);
    float n_dot_v = min(abs(dot(point.normal, to_eye)), 1.0);
    if (HAS_IRIDESCENCE) {
        terms.film_on_dielectric = film_reflectance(lobes.film_ior, lobes.film_thickness, lobes.f0, n_dot_v);
        terms.film_on_metal = film_reflectance(lobes.film_ior, lobes.film_thickness, point.albedo, n_dot_v);
    }
    if (HAS_SHEEN) {
        terms.sheen_albedo = lobes.sheen_color * sample_dfg(n_dot_v, lobes.sheen_roughness).z;
    }
    if (HAS_CLEARCOAT) {
        float cosine = abs(dot(lobes.clearcoat_normal, to_eye));
        vec3 albedos = sample_dfg(cosine, lobes.clearcoat_roughness);
        terms.clearcoat_albedo = lobes.clearcoat * (CLEARCOAT_F0 * albedos.x + albedos.y);
        terms.clearcoat_fresnel = lobes.clearcoat * mix(CLEARCOAT_F0, 1.0, schlick_weight(cosine));
    }
    return terms;
}

// The share of the environment's light that passes through the clearcoat and the sheen to the base.
float reaching_base(ViewTerms terms) {
    return (1.0 - terms.clearcoat_albedo) * (1.0 - largest(terms.sheen_albedo));
}

mat3 anisotropy_tbn(SurfacePoint point) {
    vec3 n = point.normal, any_other = abs(n.x) < 0.5 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0);
    vec3 across = normalize_or(cross(n, point.lobes.anisotropy_tangent), normalize(cross(n, any_other)));
    return mat3(cross(across, n), across, n);
}

// GGX's alpha along the anisotropy tangent, and across it.
vec2 anisotropy_alphas(SurfacePoint point) {
    float alpha = alpha_of(point.roughness);
    return vec2(mix(alpha, 1.0, point.lobes.anisotropy * point.lobes.anisotropy), alpha);
}

// The share of light that is transmitted without being diffused. Metal transmits none.
float clear_share(SurfacePoint point) {
    return point.lobes.transmission * (1.0 - point.metallic);
}

// The share of a non-metal's light that is scattered back to the side that it came from.
float scattered_back(Lobes lobes) {
    return (1.0 - lobes.transmission) * (1.0 - lobes.diffuse_transmission);
}

// The share that is diffusely transmitted, as by a leaf. Clear transmission takes its share first.
float translucent_share(SurfacePoint point) {
    return point.lobes.diffuse_transmission * (1.0 - point.lobes.transmission) * (1.0 - point.metallic);
}

vec3 scattered_through(SurfacePoint point) {
    return point.lobes.diffuse_transmission_color * translucent_share(point);
}

// GGX's alpha for transmitted light. Roughness blurs it only as far as the surface refracts, so not at an IOR of 1.
float transmitted_alpha(SurfacePoint point) {
    return point.roughness * point.roughness * clamp(2.0 * point.lobes.ior - 2.0, 0.0, 1.0);
}

bool may_reflect(SurfacePoint point, Incidence light) {
    return dot(point.normal, light.direction) > -light.radius || HAS_TRANSMISSION || HAS_DIFFUSE_TRANSMISSION
        || (HAS_CLEARCOAT && dot(point.lobes.clearcoat_normal, light.direction) > 0.0);
}

// The BSDF times the cosine: the light that is sent to the eye for each lux that arrives.
vec3 evaluate_bsdf(SurfacePoint point, ViewTerms terms, Incidence light) {
    Lobes lobes = point.lobes;
    vec3 n = point.normal, v = terms.to_eye, l = light.direction;
    float n_dot_l = dot(n, l);
    if (HAS_AREA_LIGHTS && abs(n_dot_l) < light.radius && !HAS_TRANSMISSION && !HAS_DIFFUSE_TRANSMISSION) {
        // What is above the horizon stands for the whole light.
        float cosine = horizon_cosine(n_dot_l, light.radius);
        l = normalize_or(l - n * n_dot_l, vec3(0.0)) * sqrt(1.0 - cosine * cosine) + n * cosine;
        n_dot_l = cosine;
    }
    // Light from behind passes through a thin wall as its mirror image would reflect.
    bool is_behind = (HAS_TRANSMISSION || HAS_DIFFUSE_TRANSMISSION || HAS_CLEARCOAT) && n_dot_l < 0.0;
    vec3 above = is_behind ? l - 2.0 * n_dot_l * n : l;
    float grazing = schlick_weight(dot(v, half_vector(v, above)));
    vec3 of_dielectric = mix(lobes.f0, vec3(lobes.f90), grazing), of_metal = mix(point.albedo, vec3(1.0), grazing);
    if (HAS_IRIDESCENCE) {
        of_dielectric = mix(of_dielectric, terms.film_on_dielectric, lobes.iridescence);
        of_metal = mix(of_metal, terms.film_on_metal, lobes.iridescence);
    }
    vec3 entering = point.albedo * (1.0 - largest(of_dielectric)), color = vec3(0.0);
    float under_sheen = 1.0 - largest(terms.sheen_albedo);
    if (!is_behind) {
        vec4 peak = highlight(light, n, v, alpha_of(point.roughness));
        float specular = HAS_ANISOTROPY ? anisotropic_lobe(anisotropy_tbn(point), v, peak.xyz, anisotropy_alphas(point))
                                        : ggx_lobe(n, v, peak.xyz, alpha_of(point.roughness));
        specular *= dot(n, peak.xyz) >= 0.0 || !HAS_AREA_LIGHTS ? peak.w : 0.0;
        vec3 dielectric = entering * (scattered_back(lobes) / PI) + of_dielectric * specular;
        color = mix(dielectric, of_metal * specular, point.metallic) * (n_dot_l * under_sheen);
        if (HAS_SHEEN) {
            float sheen = sheen_lobe(n, v, l, lobes.sheen_roughness);
            color += lobes.sheen_color * (sheen * n_dot_l);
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
        float cosine = dot(lobes.clearcoat_normal, l), alpha = alpha_of(lobes.clearcoat_roughness);
        vec4 peak = highlight(light, lobes.clearcoat_normal, v, alpha);
        bool is_above = min(cosine, dot(lobes.clearcoat_normal, peak.xyz)) > 0.0;
        float coat = is_above ? ggx_lobe(lobes.clearcoat_normal, v, peak.xyz, alpha) * peak.w * cosine : 0.0;
        color = mix(color, vec3(coat), terms.clearcoat_fresnel);
    }
    return color;
}
