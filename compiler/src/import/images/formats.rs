//! The Vulkan formats that a KTX2 file's texels may be in, and how each becomes RGBA.

use half::f16;

use super::usage::{Usage, rounded_image};
use crate::Image;
use crate::blocks::{self, Block};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// The channels are in the order that the swizzle undoes.
    Plain {
        component: Component,
        channels: usize,
        swizzle: Swizzle,
    },
    Blocks(Codec),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    Unorm8,
    Snorm8,
    Unorm16,
    Snorm16,
    Half,
    Float,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Codec {
    Bc1 { has_alpha: bool },
    Bc2,
    Bc3,
    Bc4 { is_signed: bool },
    Bc5 { is_signed: bool },
    Bc6 { is_signed: bool },
    Bc7,
}

impl Format {
    /// Whether bytes are sRGB is left to the map that reads them, as with any other image.
    pub fn of(format: ktx2::Format) -> Option<Self> {
        use Component::{Float, Half, Snorm8, Snorm16, Unorm8, Unorm16};
        use ktx2::Format as F;
        let plain = |component, channels| Self::Plain { component, channels, swizzle: Swizzle::RGBA };
        let reversed = |channels| Self::Plain { component: Unorm8, channels, swizzle: Swizzle(*b"bgra") };
        Some(match format {
            F::R8_UNORM | F::R8_SRGB => plain(Unorm8, 1),
            F::R8G8_UNORM | F::R8G8_SRGB => plain(Unorm8, 2),
            F::R8G8B8_UNORM | F::R8G8B8_SRGB => plain(Unorm8, 3),
            F::R8G8B8A8_UNORM | F::R8G8B8A8_SRGB => plain(Unorm8, 4),
            F::B8G8R8_UNORM | F::B8G8R8_SRGB => reversed(3),
            F::B8G8R8A8_UNORM | F::B8G8R8A8_SRGB => reversed(4),
            F::R8G8_SNORM => plain(Snorm8, 2),
            F::R8G8B8_SNORM => plain(Snorm8, 3),
            F::R8G8B8A8_SNORM => plain(Snorm8, 4),
            F::R16_UNORM => plain(Unorm16, 1),
            F::R16G16_UNORM => plain(Unorm16, 2),
            F::R16G16B16_UNORM => plain(Unorm16, 3),
            F::R16G16B16A16_UNORM => plain(Unorm16, 4),
            F::R16G16_SNORM => plain(Snorm16, 2),
            F::R16G16B16_SNORM => plain(Snorm16, 3),
            F::R16G16B16A16_SNORM => plain(Snorm16, 4),
            F::R16_SFLOAT => plain(Half, 1),
            F::R16G16_SFLOAT => plain(Half, 2),
            F::R16G16B16_SFLOAT => plain(Half, 3),
            F::R16G16B16A16_SFLOAT => plain(Half, 4),
            F::R32_SFLOAT => plain(Float, 1),
            F::R32G32_SFLOAT => plain(Float, 2),
            F::R32G32B32_SFLOAT => plain(Float, 3),
            F::R32G32B32A32_SFLOAT => plain(Float, 4),
            F::BC1_RGB_UNORM_BLOCK | F::BC1_RGB_SRGB_BLOCK => Self::Blocks(Codec::Bc1 { has_alpha: false }),
            F::BC1_RGBA_UNORM_BLOCK | F::BC1_RGBA_SRGB_BLOCK => Self::Blocks(Codec::Bc1 { has_alpha: true }),
            F::BC2_UNORM_BLOCK | F::BC2_SRGB_BLOCK => Self::Blocks(Codec::Bc2),
            F::BC3_UNORM_BLOCK | F::BC3_SRGB_BLOCK => Self::Blocks(Codec::Bc3),
            F::BC4_UNORM_BLOCK => Self::Blocks(Codec::Bc4 { is_signed: false }),
            F::BC4_SNORM_BLOCK => Self::Blocks(Codec::Bc4 { is_signed: true }),
            F::BC5_UNORM_BLOCK => Self::Blocks(Codec::Bc5 { is_signed: false }),
            F::BC5_SNORM_BLOCK => Self::Blocks(Codec::Bc5 { is_signed: true }),
            F::BC6H_UFLOAT_BLOCK => Self::Blocks(Codec::Bc6 { is_signed: false }),
            F::BC6H_SFLOAT_BLOCK => Self::Blocks(Codec::Bc6 { is_signed: true }),
            F::BC7_UNORM_BLOCK | F::BC7_SRGB_BLOCK => Self::Blocks(Codec::Bc7),
            _ => return None,
        })
    }

    pub fn is_over_8_bits(self) -> bool {
        match self {
            Self::Plain { component, .. } => component.bytes() > 1,
            Self::Blocks(codec) => matches!(codec, Codec::Bc6 { .. }),
        }
    }

    /// The bytes of a level of this size.
    pub fn bytes(self, size: [u32; 2]) -> u64 {
        match self {
            Self::Plain { component, channels, .. } => {
                u64::from(size[0] * size[1]) * (component.bytes() * channels) as u64
            }
            Self::Blocks(codec) => blocks::count(size) * codec.bytes() as u64,
        }
    }

    fn channels(self) -> usize {
        match self {
            Self::Plain { channels, .. } => channels,
            Self::Blocks(Codec::Bc4 { .. }) => 1,
            Self::Blocks(Codec::Bc5 { .. }) => 2,
            Self::Blocks(_) => 4,
        }
    }

    /// Floats are linear light, whatever reads them.
    fn is_float(self) -> bool {
        matches!(
            self,
            Self::Plain { component: Component::Half | Component::Float, .. } | Self::Blocks(Codec::Bc6 { .. })
        )
    }

    /// Without a swizzle, one channel is grey. Normals of two channels get their third.
    pub fn decode(self, level: &[u8], size: [u32; 2], swizzle: Option<Swizzle>, usage: Usage) -> Image {
        let swizzle = swizzle.unwrap_or(if self.channels() == 1 { Swizzle(*b"rrr1") } else { Swizzle::RGBA });
        let needs_srgb = self.is_float() && usage.as_color;
        let needs_z = self.channels() == 2 && usage.as_normals;
        let finish = |mut texel: [f32; 4]| {
            texel[..3].iter_mut().filter(|_| needs_srgb).for_each(|channel| *channel = srgb_from_linear(*channel));
            let [x, y, ..] = texel;
            if needs_z { [x, y, normal_z(x, y), 1.0] } else { swizzle.apply(texel) }.map(unorm16)
        };
        let texels = match self {
            Self::Plain { component, channels, swizzle: order } => {
                let read = |bytes: &[u8]| {
                    let mut texel = [0.0, 0.0, 0.0, 1.0];
                    texel
                        .iter_mut()
                        .zip(bytes.chunks_exact(component.bytes()))
                        .for_each(|(it, bytes)| *it = component.read(bytes));
                    order.apply(texel)
                };
                level.chunks_exact(component.bytes() * channels).map(read).map(finish).collect()
            }
            Self::Blocks(codec) => {
                blocks::assemble(level.chunks_exact(codec.bytes()).map(|block| codec.read(block).map(finish)), size)
            }
        };
        if self.is_over_8_bits() {
            usage.image_from_u16(size, texels.as_flattened())
        } else {
            rounded_image(size, texels.as_flattened())
        }
    }
}

impl Component {
    fn bytes(self) -> usize {
        match self {
            Self::Unorm8 | Self::Snorm8 => 1,
            Self::Unorm16 | Self::Snorm16 | Self::Half => 2,
            Self::Float => 4,
        }
    }

    fn read(self, bytes: &[u8]) -> f32 {
        let word = || u16::from_le_bytes([bytes[0], bytes[1]]);
        match self {
            Self::Unorm8 => f32::from(bytes[0]) / 255.0,
            Self::Snorm8 => unsigned(f32::from(bytes[0].cast_signed()) / 127.0),
            Self::Unorm16 => f32::from(word()) / 65535.0,
            Self::Snorm16 => unsigned(f32::from(word().cast_signed()) / 32767.0),
            Self::Half => f16::from_bits(word()).to_f32(),
            Self::Float => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }
}

impl Codec {
    fn bytes(self) -> usize {
        if matches!(self, Self::Bc1 { .. } | Self::Bc4 { .. }) { 8 } else { 16 }
    }

    fn read(self, block: &[u8]) -> Block<f32> {
        const SIDE: usize = blocks::SIDE as usize;
        let of_bytes = |decode: fn(&[u8], &mut [u8], usize)| {
            let mut texels = Block::<u8>::default();
            decode(block, texels.as_flattened_mut(), 4 * SIDE);
            texels.map(|texel| texel.map(|byte| f32::from(byte) / 255.0))
        };
        let of_floats = |decode: fn(&[u8], &mut [f32], usize, bool), channels: usize, is_signed| {
            let mut values = [0.0; 3 * SIDE * SIDE];
            let mut texels = [[0.0, 0.0, 0.0, 1.0]; SIDE * SIDE];
            decode(block, &mut values, channels * SIDE, is_signed);
            if is_signed && !matches!(self, Self::Bc6 { .. }) {
                values = values.map(unsigned);
            }
            texels
                .iter_mut()
                .zip(values.chunks(channels))
                .for_each(|(it, values)| it[..channels].copy_from_slice(values));
            texels
        };
        match self {
            Self::Bc1 { has_alpha: true } => of_bytes(bcdec_rs::bc1),
            Self::Bc1 { has_alpha: false } => {
                of_bytes(bcdec_rs::bc1).map(|[red, green, blue, _]| [red, green, blue, 1.0])
            }
            Self::Bc2 => of_bytes(bcdec_rs::bc2),
            Self::Bc3 => of_bytes(bcdec_rs::bc3),
            Self::Bc4 { is_signed } => of_floats(bcdec_rs::bc4_float, 1, is_signed),
            Self::Bc5 { is_signed } => of_floats(bcdec_rs::bc5_float, 2, is_signed),
            Self::Bc6 { is_signed } => of_floats(bcdec_rs::bc6h_float, 3, is_signed),
            Self::Bc7 => of_bytes(bcdec_rs::bc7),
        }
    }
}

/// Where each of red, green, blue and alpha comes from: one of `rgba01`, the letters of the `KTXswizzle` key.
#[derive(Clone, Copy, PartialEq)]
pub struct Swizzle([u8; 4]);

impl Swizzle {
    pub const RGBA: Self = Self(*b"rgba");

    pub fn parse(text: &[u8]) -> Option<Self> {
        text.first_chunk().copied().filter(|letters| letters.iter().all(|it| b"rgba01".contains(it))).map(Self)
    }

    fn apply(self, [red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
        self.0.map(|letter| match letter {
            b'r' => red,
            b'g' => green,
            b'b' => blue,
            b'a' => alpha,
            b'0' => 0.0,
            _ => 1.0,
        })
    }
}

/// The Z of a unit normal with this X and Y, all as channels from 0 to 1.
pub fn normal_z(x: f32, y: f32) -> f32 {
    let [x, y] = [x, y].map(|channel| 2.0 * channel - 1.0);
    unsigned((1.0 - x * x - y * y).max(0.0).sqrt())
}

/// Signed formats hold normals, which glTF's maps have from 0 to 1.
fn unsigned(value: f32) -> f32 {
    0.5 * value + 0.5
}

/// Clamps, and takes NaN as zero.
fn unorm16(value: f32) -> u16 {
    (value * 65535.0 + 0.5) as u16
}

fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
