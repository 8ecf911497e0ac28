// Colours as four half floats.

const float LARGEST_HALF = 65504.0;

uvec2 pack_halves(vec4 color) {
    return uvec2(packHalf2x16(color.rg), packHalf2x16(color.ba));
}

vec4 unpack_halves(uvec2 bits) {
    return vec4(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y));
}
