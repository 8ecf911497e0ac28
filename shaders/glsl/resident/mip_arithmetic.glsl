// Fixed point, and sRGB in it. Devices differ in how they divide floats and take their roots and powers, so a float here
// is only ever an estimate, which integers then correct.

#include "common/color.glsl"
#include "resident/interface.glsl"

// A channel's largest value: that of 16 bits, with eight more for fractions.
const uint ONE = 65535u << 8;
// One step of an 8-bit channel.
const uint BYTE_STEP = ONE / 255;

// Rounded down. It must be under 2^31, and the dividend under 2^62. Devices have no quick division of 64 bits.
uint whole_quotient(uint64_t dividend, uint64_t divisor) {
    float inverse = 1.0 / float(divisor);
    uint estimate = uint(float(dividend) * inverse);
    estimate += uint(int(floor(float(int64_t(dividend - estimate * divisor)) * inverse)));
    int64_t remainder = int64_t(dividend) - int64_t(int(estimate)) * int64_t(divisor);
    return estimate + uint(remainder >= int64_t(divisor)) - uint(remainder < 0);
}

// Rounded to the nearest.
uint quotient(uint64_t dividend, uint64_t divisor) {
    return whole_quotient(dividend + (divisor >> 1), divisor);
}

uvec3 quotients(u64vec3 dividends, uint64_t divisor) {
    return uvec3(quotient(dividends.x, divisor), quotient(dividends.y, divisor), quotient(dividends.z, divisor));
}

uint64_t squared(uint value) {
    return uint64_t(value) * value;
}

// Rounded down. The square must be under 2^52, so that an estimate's square misses it by less than 2^31 × 16.
uint root(uint64_t square) {
    uint estimate = max(uint(sqrt(float(square))), 1);
    int miss = int(int64_t(square - squared(estimate)) >> 4);
    // One step of Newton's method, where a float has too few digits.
    estimate += estimate > 4096 ? uint(int(floor(8.0 * float(miss) / float(estimate)))) : 0;
    int remainder = int(uint(square) - estimate * estimate);
    return estimate + uint(remainder > int(2 * estimate)) - uint(remainder < 0);
}

// A normal's channels, from -ONE to ONE.
ivec3 direction(uvec3 color) {
    return 2 * ivec3(color) - int(ONE);
}

uint64_t length_squared(ivec3 vector) {
    uvec3 size = uvec3(abs(vector));
    return squared(size.x) + squared(size.y) + squared(size.z);
}

// The light of sRGB values that are given in half steps, from 0 to 511. The curve is a minimax polynomial, which is
// within 1/200 of a step of IEC 61966-2-1.
uvec3 light_of_halves(uvec3 halves) {
    ivec3 x = ivec3(halves), sum = ivec3(-186664);
    sum = ((sum * x + 256) >> 9) + 687018;
    sum = ((sum * x + 256) >> 9) - 1147430;
    sum = ((sum * x + 256) >> 9) + 1634258;
    sum = ((sum * x + 256) >> 9) + 1052496;
    sum = ((sum * x + 256) >> 9) + 72520;
    sum = ((sum * x + 256) >> 9) + 1828;
    return mix(uvec3(sum), 318 * halves, lessThanEqual(halves, uvec3(20))) << 3;
}

uvec3 light_from_srgb(uvec3 bytes) {
    return light_of_halves(2 * bytes);
}

uvec3 srgb_from_light(uvec3 light) {
    const float WHITE = 318.0 * 510.0 * 12.92 * 8.0;
    uvec3 below = uvec3(255.0 * srgb_from_linear(vec3(light) / WHITE));
    return below + uvec3(greaterThanEqual(light, light_of_halves(2 * below + 1)));
}
