// What the rasterisers need to know of a transparent object, for its fragments and for its tints.

#include "visibility/sample_tests.glsl"

// What all the fragments of one object share.
struct Veil {
    uint material_flags;
    // The `FRAGMENT_` flags that it has at full alpha.
    uint flags;
    // Its base colour's image and the sampler that shading uses, or NONE.
    uint slots;
    float fade;
};

Veil load_veil(Object object) {
    Material_Ptr material = material_at(pass.scene, object.material);
    uint is = material.flags, flags = 0;
    float fade = has_look(object) ? look_of(pass.scene, object).fade : 1.0;
    bool has_own_alpha = (is & MATERIAL_CUSTOM) != 0 && (is & MATERIAL_BLENDS) != 0;
    bool may_hide = (is & MATERIAL_SHADES) != 0 ? (is & MATERIAL_HIDES) != 0 : !has_own_alpha;
    flags |= may_hide && (is & (MATERIAL_TRANSMITS | MATERIAL_ADDITIVE)) == 0 ? FRAGMENT_SOLID : 0;
    flags |= fade < 1.0 ? FRAGMENT_FADES : 0;
    flags |= (is & MATERIAL_TRANSMITS) != 0 ? FRAGMENT_GLASS : 0;
    flags |= (is & (MATERIAL_ADDITIVE | MATERIAL_PREMULTIPLIED)) != 0 ? FRAGMENT_ADDS_LIGHT : 0;
    bool may_glow = (is & (MATERIAL_UNLIT | MATERIAL_CUSTOM | MATERIAL_ADDITIVE | MATERIAL_PREMULTIPLIED)) != 0;
    flags |= may_glow || has_look(object) || material.emissive != vec3(0.0) ? FRAGMENT_GLOWS : 0;
    return Veil(is, flags, (is & 1u << MAP_BASE_COLOR) != 0 ? material.maps[MAP_BASE_COLOR].slots : NONE, fade);
}
