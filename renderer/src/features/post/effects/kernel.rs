//! What the effects have in common: a compute shader with one set of images, run for each pixel.

use bytemuck::Pod;
use dapple_shaders::{Program, Variant};

use crate::{
    PassFrame, PassResult, PassSetup, Point,
    rhi::{
        Binding, BindingKind, Bound, ComputeDesc, ComputePass, ComputePipeline, Device, Image, Set, SetLayout, Shader,
    },
};

/// The side of every effect's workgroups.
const TILE: u32 = 8;

pub(super) struct Kernel {
    program: Program,
    layout: SetLayout,
    pipeline: ComputePipeline,
}

impl Kernel {
    pub fn new(setup: &PassSetup, program: Program, images: &[BindingKind]) -> PassResult<Self> {
        let bindings: Vec<_> = images.iter().map(|&kind| Binding::new(kind)).collect();
        let layout = setup.device.set_layout(&bindings)?;
        let shader = Shader::new(setup.shaders.spirv(program, Variant::default()));
        let pipeline = setup.device.compute_pipeline(&ComputeDesc::new(program.source(), shader, &[&layout]))?;
        Ok(Self { program, layout, pipeline })
    }

    pub fn set(&self, device: &Device, images: &[&Image]) -> PassResult<Set> {
        let bound: Vec<_> = images.chunks(1).map(Bound::Images).collect();
        Ok(device.set(self.program.source(), &self.layout, &bound)?)
    }

    pub fn run(&self, mut pass: ComputePass, set: &Set, constants: &impl Pod, [width, height]: [u32; 2]) {
        pass.bind(&self.pipeline, &[set]);
        pass.push(constants);
        pass.dispatch([width.div_ceil(TILE), height.div_ceil(TILE), 1]);
    }
}

pub(super) fn require_linear_color(frame: &PassFrame) -> PassResult {
    match frame.point {
        Point::BeforeFrame | Point::AfterFinish => {
            Err(format!("it works on the linear colour, and so cannot run at {:?}", frame.point).into())
        }
        _ => Ok(()),
    }
}

pub(super) fn require_within(what: &str, value: f32, least: f32, most: f32) -> PassResult {
    match (least..=most).contains(&value) {
        true => Ok(()),
        false => Err(format!("its {what} is {value}; it must be from {least} to {most}").into()),
    }
}

/// The most that the colour can hold.
pub(super) const BRIGHTEST: f32 = 65504.0;
