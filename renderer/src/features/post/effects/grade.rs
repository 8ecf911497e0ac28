//! Colour grading by a look-up table.

use bytemuck::{Pod, Zeroable, cast_slice};
use dapple_shaders::Program;

use super::{
    Lut,
    kernel::{Kernel, require_within},
    lut::Table,
};
use crate::{
    Pass, PassFrame, PassResult, PassSetup, Point,
    rhi::{
        Access::{Read, Write, WriteImage},
        BindingKind::StorageImage,
        Buffer, Category, Set,
    },
};

/// Takes colours through a [`Lut`].
///
/// At [`Point::AfterFinish`] it grades the tone-mapped picture, background and all, which is what most `.cube` files
/// are made for. At earlier points it grades the scene's light.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grade {
    /// The table.
    pub lut: Lut,
    /// What the table takes and gives.
    pub encoding: Encoding,
    /// From 0, which changes nothing, to 1 (the default).
    pub strength: f32,
}

/// What a table's numbers stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// A display's colours. Light that is brighter than white is scaled down for the table, and up again.
    #[default]
    Srgb,
    /// Linear light, clamped to the table's domain.
    Linear,
}

impl Grade {
    /// At full strength, for a table of sRGB colours.
    pub fn new(lut: Lut) -> Self {
        Self { lut, encoding: Encoding::default(), strength: 1.0 }
    }
}

pub struct Resources {
    kernel: Kernel,
    set: Option<Set>,
    /// The curves' entries and then the cube's, with the table that they are of.
    uploaded: Option<(Buffer, Lut)>,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct TableConstants {
    low: [f32; 3],
    first: u32,
    high: [f32; 3],
    size: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Constants {
    entries: u64,
    tables: [TableConstants; 2],
    strength: f32,
    flags: u32,
}

const ON_PICTURE: u32 = 1;
const TAKES_SRGB: u32 = 2;

impl Pass for Grade {
    type Resources = Resources;

    fn name(&self) -> &str {
        "grade"
    }

    fn build(&mut self, setup: &PassSetup) -> PassResult<Resources> {
        let kernel = Kernel::new(setup, Program::GRADE, &[StorageImage; 2])?;
        Ok(Resources { kernel, set: None, uploaded: None })
    }

    fn record(&mut self, Resources { kernel, set, uploaded }: &mut Resources, frame: &mut PassFrame) -> PassResult {
        if frame.point == Point::BeforeFrame {
            return Err("there is nothing to grade before the frame".into());
        }
        require_within("strength", self.strength, 0.0, 1.0)?;
        let set = match set {
            Some(set) if !frame.images_changed => set,
            _ => set.insert(kernel.set(frame.device, &[frame.color, frame.picture])?),
        };
        let tables = self.lut.tables();
        let [curves, cube] = tables.map(|table| table.map_or(&[][..], |table| &table.entries));
        let (entries, _) = match uploaded {
            Some(uploaded) if uploaded.1.is_clone_of(&self.lut) => uploaded,
            _ => {
                let first = size_of_val(curves) as u64;
                let second = size_of_val(cube) as u64;
                let buffer = frame.device.buffer("look-up table", Category::Textures, first + second)?;
                let ranges = [(0, cast_slice(curves)), (first, cast_slice(cube))];
                frame.encoder.transfer("grade", &[Write(&buffer)]).upload_ranges(&buffer, &ranges);
                uploaded.insert((buffer, self.lut.clone()))
            }
        };

        let describe = |table: Option<&Table>, first: usize| {
            table.map_or_else(TableConstants::default, |&Table { size, domain: [low, high], .. }| TableConstants {
                low: low.into(),
                first: first as u32,
                high: high.into(),
                size,
            })
        };
        let constants = Constants {
            entries: entries.address(),
            tables: [describe(tables[0], 0), describe(tables[1], curves.len())],
            strength: self.strength,
            flags: u32::from(frame.point == Point::AfterFinish) * ON_PICTURE
                + u32::from(self.encoding == Encoding::Srgb) * TAKES_SRGB,
        };
        let pass = frame.encoder.compute("grade", &[Read(entries), WriteImage(frame.color), WriteImage(frame.picture)]);
        kernel.run(pass, set, &constants, frame.picture.size());
        Ok(())
    }
}
