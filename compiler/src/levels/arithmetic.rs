//! Fixed point, and sRGB in it. The twin of `mip_arithmetic.glsl`.

/// A channel's largest value: that of 16 bits, with eight more for fractions.
pub(super) const ONE: u32 = 65_535 << 8;
/// One step of an 8-bit channel.
pub(super) const BYTE_STEP: u32 = ONE / 255;

/// Rounded to the nearest.
pub(super) fn quotient(dividend: u64, divisor: u64) -> u32 {
    ((dividend + divisor / 2) / divisor) as u32
}

/// Rounded down. Below 2^52, a double's root cannot round up to the next integer.
pub(super) fn root(square: u64) -> u32 {
    (square as i64 as f64).sqrt() as u32
}

/// A normal's channels, from -`ONE` to `ONE`.
pub(super) fn direction(color: [u32; 3]) -> [i32; 3] {
    color.map(|channel| 2 * channel as i32 - ONE as i32)
}

pub(super) fn length_squared(vector: [i32; 3]) -> u64 {
    vector.iter().map(|&it| i64::from(it).pow(2) as u64).sum()
}

/// The light of an sRGB value that is given in half steps, from 0 to 510. The curve is a minimax polynomial, which is
/// within 1/200 of a step of IEC 61966-2-1.
const fn light_of_halves(halves: u32) -> u32 {
    const TERMS: [i32; 7] = [-186_664, 687_018, -1_147_430, 1_634_258, 1_052_496, 72_520, 1_828];
    if halves <= 20 {
        return (318 * halves) << 3;
    }
    let (mut sum, mut term) = (0, 0);
    while term < TERMS.len() {
        sum = ((sum * halves as i32 + 256) >> 9) + TERMS[term];
        term += 1;
    }
    (sum as u32) << 3
}

/// For each byte, the light that many half steps above it.
const fn lights(halves: u32) -> [u32; 256] {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = light_of_halves(2 * byte as u32 + halves);
        byte += 1;
    }
    table
}

static LIGHTS: [u32; 256] = lights(0);
/// The light from which each byte gives way to the next.
static ENDS: [u32; 256] = lights(1);

/// A span of light with this many bits is shorter than any step of sRGB.
const SPAN_BITS: u32 = 12;
/// The byte at the start of each span.
static FIRST_BYTES: [u8; 1 << (24 - SPAN_BITS)] = {
    let mut table = [0; 1 << (24 - SPAN_BITS)];
    let (mut span, mut byte) = (0, 0);
    while span < table.len() {
        if (span as u32) << SPAN_BITS >= ENDS[byte as usize] {
            byte += 1;
        }
        table[span] = byte;
        span += 1;
    }
    table
};

pub(super) fn light_from_srgb(byte: u8) -> u32 {
    LIGHTS[usize::from(byte)]
}

pub(super) fn srgb_from_light(light: u32) -> u32 {
    let first = FIRST_BYTES[(light >> SPAN_BITS) as usize];
    u32::from(first) + u32::from(light >= ENDS[usize::from(first)])
}
