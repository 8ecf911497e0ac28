// Unpacks the vertices of a compact model's clusters, as `common/paging.rs` lays them out.

#include "common/paging.glsl"

// The 32 bits that start at `bit` % 32 of the low word.
uint shifted(uint low, uint high, uint bit) {
    return low >> (bit % 32) | high << 1 << (31 - bit % 32);
}

// The whole numbers of one vertex, for an attribute of `count` components that starts at word `first`.
uvec4 unpack_components(uint_Ref words, uint first, uint count, uint vertex) {
    uvec4 heads = uvec4(words.at[first], words.at[first + 1], 0, 0);
    heads.z = count > 2 ? words.at[first + 2] : 0;
    heads.w = count > 3 ? words.at[first + 3] : 0;
    uvec4 widths = heads >> 24;
    uvec4 starts = uvec4(0, widths.x, widths.x + widths.y, widths.x + widths.y + widths.z);
    uint bit = vertex * (starts.w + widths.w), word = first + count + bit / 32;
    uvec3 window = uvec3(words.at[word], words.at[word + 1], words.at[word + 2]);
    uint64_t bits = pack64(uvec2(shifted(window.x, window.y, bit), shifted(window.y, window.z, bit)));
    uvec4 fields = uvec4(uint(bits), uint(bits >> starts.y), uint(bits >> starts.z), uint(bits >> starts.w));
    return (heads & 0xffffff) + (fields & ((uvec4(1) << widths) - 1));
}

// How many entries of a cluster's directory come before that of an attribute: one of the `PAGE_` flags, or for the UVs
// `PAGE_PACKED`.
uint attributes_before(Primitive primitive, uint attribute_flag) {
    return bitCount(primitive.page_flags & (attribute_flag - 1));
}

// Lavapipe loads even in a branch that is not taken. An attribute that is not there is read from zeros.
uint_Ref packed_words(Object object, bool is_there) {
    uint64_t zeros = uint64_t(object.primitive) + PRIMITIVE_ZEROS;
    return uint_Ref(is_there && is_packed(object) ? object.vertices : zeros);
}

uint attribute_start(uint_Ref words, uint entry) {
    return words.at[entry / 2] >> (16 * (entry % 2)) & 0xffff;
}

vec3 from_octahedral(uvec2 steps) {
    precise vec2 flat_part = (vec2(steps) - float(OCTAHEDRAL_STEPS)) * (1.0 / float(OCTAHEDRAL_STEPS));
    precise float z = 1.0 - abs(flat_part.x) - abs(flat_part.y), fold = max(-z, 0.0);
    precise vec3 vector = vec3(flat_part + mix(vec2(fold), vec2(-fold), greaterThanEqual(flat_part, vec2(0.0))), z);
    precise vec3 unit = vector * inversesqrt(fma(vector.x, vector.x, fma(vector.y, vector.y, z * z)));
    return unit;
}

vec3 unpack_position(Object object, Primitive primitive, uint vertex) {
    uint first = (attributes_before(primitive, PAGE_PACKED) + primitive.uv_set_count + 1) / 2;
    uvec3 steps = unpack_components(packed_words(object, true), first, 3, vertex).xyz;
    precise vec3 position = primitive.grid.position_origin + vec3(steps) * primitive.grid.position_step;
    return position;
}

uvec4 unpack_attribute(Object object, Primitive primitive, uint attribute_flag, uint count, uint vertex) {
    uint_Ref words = packed_words(object, (primitive.page_flags & attribute_flag) != 0);
    return unpack_components(words, attribute_start(words, attributes_before(primitive, attribute_flag)), count, vertex);
}

vec3 unpack_normal(Object object, Primitive primitive, uint vertex) {
    return from_octahedral(unpack_attribute(object, primitive, PAGE_NORMALS, 2, vertex).xy);
}

vec4 unpack_tangent(Object object, Primitive primitive, uint vertex) {
    uvec4 steps = unpack_attribute(object, primitive, PAGE_TANGENTS, 3, vertex);
    return vec4(from_octahedral(steps.xy), steps.z == 0 ? 1.0 : -1.0);
}

vec4 unpack_color(Object object, Primitive primitive, uint vertex) {
    return vec4(unpack_attribute(object, primitive, PAGE_COLORS, 4, vertex)) * primitive.grid.color_step;
}

vec2 unpack_uv(Object object, Primitive primitive, uint set, uint vertex) {
    uint_Ref words = packed_words(object, set < primitive.uv_set_count);
    uint first = attribute_start(words, attributes_before(primitive, PAGE_PACKED) + set);
    precise vec2 uv = primitive.grid.uv_origin + vec2(unpack_components(words, first, 2, vertex).xy) * primitive.grid.uv_step;
    return uv;
}

// A triangle's three bytes, and one that means nothing.
uint unpack_triangle(Primitive primitive, uint first_word, uint triangle) {
    uint bit = 24 * triangle, word = first_word + bit / 32;
    return shifted(primitive.cluster_triangles.at[word], primitive.cluster_triangles.at[word + uint(bit % 32 > 8)], bit);
}
