//! A scene in which every kind of page matters, and a source of pages that can be made to fail.

use std::{
    io,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use dapple::{AlphaMode, Artifact, Camera, Light, Material, MeshData, ModelBuilder, View, compiler::PageSource};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};

use super::{layered, noise, sheet};
use crate::{Result, stage, stage::Shot};

/// Cells of three sizes, so that each level differs from the next. As in a photograph, the hue varies least.
fn weave(builder: &mut ModelBuilder, seed: u32, [width, height]: [u32; 2], alpha: impl Fn(u32, u32) -> u8) -> u32 {
    let texel = |index: u32| {
        let (x, y) = (index % width, index / width);
        let [fine, middle, broad] = [1, 3, 5].map(|shift| noise(seed + shift, x >> shift, y >> shift));
        let channel = |channel: usize| fine[0] / 3 + middle[0] / 3 + broad[channel] / 3;
        [channel(0), channel(1), channel(2), alpha(x, y)]
    };
    builder.add_image(width, height, (0..width * height).flat_map(texel).collect::<Vec<_>>())
}

fn cloth(builder: &mut ModelBuilder, seed: u32, size: [u32; 2]) -> Material {
    Material::matte([1.0; 3]).with_base_color_map(weave(builder, seed, size, |_, _| 255))
}

/// A ring with lumps, whose outline differs at each level.
pub fn boulder() -> MeshData {
    let mut ring = MeshData::torus(0.55, 0.3, [160, 64]);
    for (position, normal) in ring.positions.iter_mut().zip(&ring.normals) {
        let waves =
            (*position * 9.0).map(f32::sin).element_product() + 0.4 * (*position * 31.0).map(f32::sin).element_sum();
        *position += *normal * 0.03 * waves;
    }
    let colors: Vec<_> = ring.positions.iter().map(|it| (0.75 + *it * 0.25).extend(1.0)).collect();
    ring.with_colors(colors)
}

fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

/// Opaque things whose images halve evenly: ground, three cloths and two boulders, one of them mirrored.
fn plain(mut builder: ModelBuilder, stone_roughness: f32) -> ModelBuilder {
    let mut ground = MeshData::plane([40.0, 40.0], [1, 1]);
    ground.uvs.iter_mut().for_each(|uv| *uv *= Vec2::new(3.0, 5.0));
    let paving = cloth(&mut builder, 10, [512, 512]);
    builder = builder.mesh(ground, paving);
    for (seed, place) in [(20, at(-2.2, 1.0, 0.0)), (30, at(0.5, 1.0, -9.0)), (40, at(0.0, 1.0, 12.0))] {
        let material = cloth(&mut builder, seed, [1024, 512]).with_double_sided(true);
        builder = builder.mesh_at(sheet(2.0, 2.0), material, [place]);
    }
    let bump = |index: u32| {
        let [x, y, ..] = noise(50, index % 256 / 2, index / 512);
        [96 + x / 4, 96 + y / 4, 248, 255]
    };
    let bumps = builder.add_image(256, 256, (0..256 * 256).flat_map(bump).collect::<Vec<_>>());
    let stone = cloth(&mut builder, 60, [256, 256]).with_normal_map(bumps).with_roughness(stone_roughness);
    let mirrored =
        Affine3A::from_scale_rotation_translation(Vec3::new(-1.0, 1.5, 1.0), Quat::IDENTITY, Vec3::new(2.5, 0.5, -5.0));
    builder.mesh_at(boulder(), stone, [at(0.4, 0.4, 2.0) * Affine3A::from_rotation_x(0.6), mirrored])
}

/// Square cloths, far apart, each with the camera that sees it alone.
pub fn gallery(sides: &[u32], distance: f32) -> Result<(Artifact, Vec<Camera>)> {
    let (mut builder, mut cameras) = (ModelBuilder::new(), Vec::new());
    for (index, &side) in (0..).zip(sides) {
        let (material, place) = (cloth(&mut builder, 140 + index, [side; 2]), Vec3::X * 100.0 * index as f32);
        builder = builder.mesh_at(sheet(2.0, 2.0), material, [Affine3A::from_translation(place)]);
        cameras.push(Camera::look_at(place + Vec3::Z * distance, place, 0.8));
    }
    Ok((builder.build()?, cameras))
}

pub fn cloth_alone() -> Result<Artifact> {
    let mut builder = ModelBuilder::new();
    let material = cloth(&mut builder, 130, [1024, 1024]);
    Ok(builder.mesh(sheet(2.0, 2.0), material).build()?)
}

/// It is matte, so that a mip bias changes only what is read from its textures, and widens no highlight.
pub fn opaque() -> Result<Artifact> {
    Ok(plain(ModelBuilder::new(), 1.0).build()?)
}

/// The same with a mask, a blended pane, glass, an image of odd size and one that is read without mips. Above the view are
/// a mask and a mesh that show only by their shadows.
pub fn whole() -> Result<Artifact> {
    let mut builder = plain(ModelBuilder::new(), 0.4);
    let holes = |seed| move |x: u32, y: u32| noise(seed, x / 12, y / 12)[0] / 2 + noise(seed, x / 3, y / 3)[1] / 2;
    let mut veiled = |seed, alpha_mode| {
        let image = weave(&mut builder, seed, [256, 256], holes(seed));
        Material::matte([1.0; 3]).with_base_color_map(image).with_alpha_mode(alpha_mode).with_double_sided(true)
    };
    let [fence, awning] = [70, 80].map(|seed| veiled(seed, AlphaMode::Mask { cutoff: 0.5 }));
    let pane = veiled(90, AlphaMode::Blend);
    let glass = layered(cloth(&mut builder, 100, [128, 128]).with_roughness(0.0), |layers| layers.transmission = 1.0);
    let odd = cloth(&mut builder, 110, [301, 203]);
    let mut sharp = cloth(&mut builder, 120, [128, 128]);
    sharp.base_color_map.iter_mut().for_each(|map| map.sampler.mip = None);
    let lying = Affine3A::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    let unseen = MeshData::new(boulder().positions, boulder().indices);
    Ok(builder
        .mesh_at(sheet(1.6, 1.6), fence, [at(2.2, 0.8, 1.0)])
        .mesh_at(sheet(2.0, 2.0), awning, [at(0.0, 5.0, 4.0) * lying])
        .mesh_at(unseen, Material::matte([0.5; 3]), [at(2.6, 5.0, 4.6)])
        .mesh_at(sheet(1.2, 1.2), pane, [at(-1.0, 0.7, 2.0)])
        .mesh_at(sheet(0.8, 0.8), glass, [at(1.4, 0.5, 3.0)])
        .mesh_at(sheet(1.5, 1.0), odd, [at(-1.5, 2.6, -3.0)])
        .mesh_at(sheet(1.0, 1.0), sharp, [at(1.5, 2.6, -3.0)])
        .build()?)
}

pub fn front() -> Camera {
    Camera::look_at(Vec3::new(0.0, 1.8, 5.5), Vec3::new(0.0, 0.6, 0.0), 0.8)
}

/// It sees the one cloth that the first does not, from close by.
pub fn behind() -> Camera {
    Camera::look_at(Vec3::new(0.3, 1.2, 10.5), Vec3::new(0.0, 1.0, 12.0), 0.8)
}

pub fn shot(model: &Artifact) -> Shot {
    let mut view: View = stage::view(front());
    (view.width, view.height, view.ambient, view.background) = (240, 150, Vec3::splat(0.2), Vec4::W);
    let mut shot = Shot::new(view).lit_by([Light::sun(Vec3::new(-0.3, -1.0, -0.45), 2.5)]);
    shot.models.push((model.clone(), Affine3A::IDENTITY));
    shot
}

/// What is wrong with a [`Shelf`].
#[derive(Clone, Default)]
pub enum Trouble {
    #[default]
    None,
    /// Reads do not return until that is over.
    Stalled,
    Unreadable,
    /// Some bytes have changed.
    Damaged(Range<u64>),
}

/// A paged file in memory. Clones share their trouble.
#[derive(Clone)]
pub struct Shelf {
    bytes: Arc<Vec<u8>>,
    trouble: Arc<Mutex<Trouble>>,
}

impl Shelf {
    /// With the artifact that reads from it.
    pub fn of(whole: &Artifact) -> Result<(Self, Artifact)> {
        let mut bytes = Vec::new();
        whole.paged(false)?.write_to(&mut bytes)?;
        let shelf = Self { bytes: Arc::new(bytes), trouble: Arc::default() };
        Ok((shelf.clone(), Artifact::open_from("market.dapple", shelf)?))
    }

    pub fn trouble(&self) -> MutexGuard<'_, Trouble> {
        self.trouble.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PageSource for Shelf {
    fn length(&self) -> io::Result<u64> {
        self.bytes.length()
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        self.bytes.read_at(offset, into)?;
        loop {
            let trouble = self.trouble().clone();
            match trouble {
                Trouble::None => return Ok(()),
                // Nothing is left waiting once the check has gone.
                Trouble::Stalled if Arc::strong_count(&self.trouble) > 1 => thread::sleep(Duration::from_millis(1)),
                Trouble::Stalled | Trouble::Unreadable => return Err(io::Error::other("the shelf has fallen")),
                Trouble::Damaged(damaged) => {
                    (offset..).zip(into).filter(|(at, _)| damaged.contains(at)).for_each(|(_, byte)| *byte ^= 1);
                    return Ok(());
                }
            }
        }
    }
}
