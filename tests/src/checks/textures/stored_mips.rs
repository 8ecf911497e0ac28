//! The levels that the compiler stores against those that the device makes, which must be the same bytes.

use dapple::{
    AlphaMode, Material, TextureMap,
    compiler::{Image, Role, TexelFormat, Wrap, levels},
    testing::{Map, read_levels},
};
use dapple_shaders::shared::{MIP_COLOR, MIP_DATA};
use glam::{Affine3A, Vec2};

use crate::{
    Bitmap, Bound, Context, Outcome, Result,
    checks::{Case, ONCE},
    context::Setup,
    rule::Rule,
    scenes::{
        head_on, noise,
        textured::{backdrop, image_of, textured},
    },
    stage::Shot,
};

pub const CASES: &[Case] =
    &[Case("stored", ONCE, "The compiler's levels are the device's, byte for byte, in every role.", stored)];

/// The first is shown.
const SIZES: [[u32; 2]; 8] = [[37, 23], [256, 128], [301, 203], [100, 7], [4095, 3], [1, 19], [2, 2], [1, 1]];

struct Use {
    name: &'static str,
    setup: Setup,
    map: Map,
    alpha_mode: AlphaMode,
    wrap: [Wrap; 2],
    image: fn([u32; 2]) -> Image,
}

const COLOR: Use = Use {
    name: "color",
    setup: Setup::Default,
    map: Map::BaseColor,
    alpha_mode: AlphaMode::Opaque,
    wrap: [Wrap::Repeat, Wrap::Clamp],
    image: speckled,
};

const USES: [Use; 14] = [
    COLOR,
    Use { name: "color-of-16-bits", image: deep, ..COLOR },
    Use { name: "weighted", setup: Setup::AverageMips, alpha_mode: AlphaMode::Blend, ..COLOR },
    Use { name: "blended", alpha_mode: AlphaMode::Blend, ..COLOR },
    Use { name: "mask", alpha_mode: AlphaMode::Mask { cutoff: 0.5 }, wrap: [Wrap::Clamp, Wrap::Repeat], ..COLOR },
    Use { name: "mask-of-all-but-0", alpha_mode: AlphaMode::Mask { cutoff: 0.001 }, ..COLOR },
    Use { name: "mask-of-only-255", alpha_mode: AlphaMode::Mask { cutoff: 1.0 }, ..COLOR },
    Use { name: "data", map: Map::Occlusion, ..COLOR },
    Use { name: "data-of-16-bits", map: Map::Occlusion, image: deep, ..COLOR },
    Use { name: "data-at-a-step", map: Map::Occlusion, image: at_a_step, ..COLOR },
    Use { name: "normals", map: Map::Normal, ..COLOR },
    Use { name: "flat-normals", map: Map::Normal, image: nearly_flat, ..COLOR },
    Use { name: "normals-of-16-bits", map: Map::Normal, image: deep, ..COLOR },
    Use { name: "normals-at-a-step", map: Map::Normal, image: at_a_step, ..COLOR },
];

/// Noise, with small and large patches of zero alpha, and opaque ones.
fn speckled([width, height]: [u32; 2]) -> Image {
    image_of(&Bitmap::from_fn(width, height, |x, y| {
        let [red, green, blue, alpha] = noise(width, x, y);
        let is_in_hole = x / 50 % 3 == 1;
        [red, green, blue, if is_in_hole { 0 } else { [alpha, 0, 255][(x / 5 + y / 5) as usize % 3] }]
    }))
}

fn nearly_flat([width, height]: [u32; 2]) -> Image {
    image_of(&Bitmap::from_fn(width, height, |x, y| {
        let [across, down, ..] = noise(width, x, y);
        [126 + across % 4, 126 + down % 4, 255, 255]
    }))
}

fn deep(size: [u32; 2]) -> Image {
    let mut image = speckled(size);
    image.low_bytes = Bitmap::from_fn(size[0], size[1], |x, y| noise(1, x, y)).pixels.concat();
    image
}

/// Only the high byte of 16 bits is read back. Here the very lowest bit decides it.
fn at_a_step([width, height]: [u32; 2]) -> Image {
    let texel = |index| {
        let [x, y, _, alpha] = noise(2, index % width, index / width).map(|it| 0x7ffc + u16::from(it % 8));
        [x, y, 0xfffe, alpha]
    };
    Image::from_rgba16(width, height, &(0..width * height).flat_map(texel).collect::<Vec<_>>())
}

fn compiled(image: &Image, role: Role) -> Vec<Bitmap> {
    let made = levels::make(image, role, false);
    let bytes = if made.format == TexelFormat::Rgba16 { 2 } else { 1 };
    let level = |(level, texels): (u32, &Vec<u8>)| {
        let [width, height] = [image.width, image.height].map(|side| (side >> level).max(1));
        Bitmap::from_fn(width, height, |x, y| {
            [1, 2, 3, 4].map(|channel| texels[(4 * (y * width + x) as usize + channel) * bytes - 1])
        })
    };
    (0..).zip(&made.levels).map(level).collect()
}

/// The control is the compiler's levels in another role.
fn stored(context: &mut Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for how in USES {
        let (mut material, mut map) = (Material::default(), TextureMap::new(0));
        (material.alpha_mode, map.sampler.wrap) = (how.alpha_mode, how.wrap);
        *how.map.of(&mut material) = Some(map);
        let role = Role::of_map(&material, how.map as u32, &map, false, how.setup == Setup::AverageMips);
        let mut stage = context.stage(how.setup, &Shot::new(head_on()))?;
        let mut unequal = 0;
        for size in SIZES {
            let image = (how.image)(size);
            let model = stage.add_model(textured(backdrop(Vec2::ONE), material.clone(), image.clone())?)?;
            stage.add_instance(model, Affine3A::IDENTITY)?;
            let material = stage.renderer.model_materials(model)?[0];
            let read: Vec<_> = read_levels(stage.renderer, material, how.map)?.into_iter().map(Bitmap::from).collect();
            let wanted = compiled(&image, role);
            unequal += u32::from(read != wanted);
            if size == SIZES[0] {
                let other = compiled(&speckled(size), Role::plain(if role.is_srgb() { MIP_DATA } else { MIP_COLOR }));
                let [read, wanted, other] = [read, wanted, other].map(|levels| Bitmap::sheet(&[levels]));
                outcome.compare(how.name, Rule::IDENTICAL, &read, &wanted, Some(&other));
            }
        }
        outcome.measure(format!("{}: sizes at which any byte differs", how.name), unequal, Bound::Exactly(0.0));
    }
    Ok(outcome)
}
