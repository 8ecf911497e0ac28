//! Recording a pass: first say what it uses, and get the addresses in return; then dispatch or draw.

use bytemuck::Pod;
use dapple_rhi::{Access, Attachments, ComputePass, Encoder, Image, RasterPass, Set};
use dapple_shaders::{Mut, Ref};

use super::{
    buffer::{Buffer, Linked, Links},
    compilation::PipelineKey,
    pipelines::Pipelines,
    work_lists::{WorkLists, list_offset},
};
use crate::Result;

/// What passes are recorded into. Transfers go straight to the encoder, which refuses any that was not declared.
pub(crate) struct Commands<'a> {
    pub encoder: Encoder<'a>,
    pub(super) pipelines: &'a mut Pipelines,
}

/// A pass that is declaring its accesses. The barrier before it follows from them.
#[must_use = "a pass does nothing until it dispatches or draws"]
pub(crate) struct PassBuilder<'c, 'a> {
    commands: &'c mut Commands<'a>,
    name: &'static str,
    accesses: Accesses,
}

#[derive(Default)]
struct Accesses {
    reads: Links,
    writes: Links,
    arguments: Vec<Buffer>,
    indices: Vec<Buffer>,
    image_reads: Vec<Image>,
    image_writes: Vec<Image>,
}

/// Dispatches with no barriers between them, so none may depend on another.
pub(crate) struct Dispatches<'c> {
    pass: ComputePass<'c>,
    pipelines: &'c mut Pipelines,
}

pub(crate) struct Draws<'c> {
    /// For dynamic state, and the draws themselves.
    pub raw: RasterPass<'c>,
    pipelines: &'c mut Pipelines,
}

impl<'a> Commands<'a> {
    /// `name` is what timings and debuggers show.
    pub fn pass(&mut self, name: &'static str) -> PassBuilder<'_, 'a> {
        PassBuilder { commands: self, name, accesses: Accesses::default() }
    }

    pub fn submit(self) -> Result<()> {
        self.encoder.submit()?;
        Ok(())
    }
}

impl<'c> PassBuilder<'c, '_> {
    pub fn read<T>(&mut self, buffer: &Buffer) -> Ref<T> {
        self.accesses.reads.address(buffer)
    }

    /// The pass may read it too.
    pub fn write<T>(&mut self, buffer: &Buffer) -> Mut<T> {
        self.accesses.writes.address(buffer)
    }

    /// Reads every buffer that the value leads to.
    pub fn read_linked<T: Copy>(&mut self, linked: &Linked<T>) -> T {
        *self.accesses.reads.include(linked)
    }

    /// Writes any buffer that the value leads to.
    pub fn write_linked<T: Copy>(&mut self, linked: &Linked<T>) -> T {
        *self.accesses.writes.include(linked)
    }

    /// Takes the arguments of dispatches or draws from a buffer.
    pub fn indirect(&mut self, buffer: &Buffer) {
        self.accesses.arguments.push(buffer.clone());
    }

    /// Takes the indices of draws from a buffer.
    pub fn indices(&mut self, buffer: &Buffer) {
        self.accesses.indices.push(buffer.clone());
    }

    /// Loads or samples an image. Images are bound in sets, so validation notices one that is left out.
    pub fn read_image(&mut self, image: &Image) {
        self.accesses.image_reads.push(image.clone());
    }

    /// The pass may read it too.
    pub fn write_image(&mut self, image: &Image) {
        self.accesses.image_writes.push(image.clone());
    }

    /// Records a pass of one dispatch.
    pub fn dispatch(
        self,
        pipeline: impl Into<PipelineKey>,
        sets: &[&Set],
        push: &impl Pod,
        workgroups: [u32; 3],
    ) -> Result<()> {
        self.compute().dispatch(pipeline, sets, push, workgroups)
    }

    pub fn compute(self) -> Dispatches<'c> {
        let Commands { encoder, pipelines } = self.commands;
        Dispatches { pass: encoder.compute(self.name, &self.accesses.list()), pipelines }
    }

    /// With no attachments.
    pub fn raster(self, size: [u32; 2]) -> Draws<'c> {
        let Commands { encoder, pipelines } = self.commands;
        Draws { raw: encoder.raster(self.name, size, &self.accesses.list()), pipelines }
    }

    pub fn raster_into(self, attachments: Attachments) -> Draws<'c> {
        let Commands { encoder, pipelines } = self.commands;
        Draws { raw: encoder.raster_into(self.name, attachments, &self.accesses.list()), pipelines }
    }
}

impl Accesses {
    fn list(&self) -> Vec<Access<'_>> {
        (self.reads.buffers().map(Access::Read))
            .chain(self.writes.buffers().map(Access::Write))
            .chain(self.arguments.iter().map(|buffer| Access::Indirect(buffer)))
            .chain(self.indices.iter().map(|buffer| Access::Indices(buffer)))
            .chain(self.image_reads.iter().map(Access::ReadImage))
            .chain(self.image_writes.iter().map(Access::WriteImage))
            .collect()
    }
}

impl Dispatches<'_> {
    pub fn dispatch(
        &mut self,
        pipeline: impl Into<PipelineKey>,
        sets: &[&Set],
        push: &impl Pod,
        workgroups: [u32; 3],
    ) -> Result<()> {
        self.bind(pipeline.into(), sets, push)?;
        self.pass.dispatch(workgroups);
        Ok(())
    }

    /// Runs as many workgroups as one of the frame's work lists asks for.
    pub fn dispatch_list(
        &mut self,
        pipeline: impl Into<PipelineKey>,
        sets: &[&Set],
        push: &impl Pod,
        lists: &WorkLists,
        list: usize,
    ) -> Result<()> {
        self.dispatch_indirect(pipeline, sets, push, &lists.headers, list_offset(list))
    }

    /// Runs as many workgroups as three words at `offset` ask for.
    pub fn dispatch_indirect(
        &mut self,
        pipeline: impl Into<PipelineKey>,
        sets: &[&Set],
        push: &impl Pod,
        arguments: &Buffer,
        offset: u64,
    ) -> Result<()> {
        self.bind(pipeline.into(), sets, push)?;
        self.pass.dispatch_indirect(arguments, offset);
        Ok(())
    }

    fn bind(&mut self, pipeline: PipelineKey, sets: &[&Set], push: &impl Pod) -> Result<()> {
        self.pass.bind(self.pipelines.get(pipeline)?.compute()?, sets);
        self.pass.push(push);
        Ok(())
    }
}

impl Draws<'_> {
    pub fn bind(&mut self, pipeline: PipelineKey, sets: &[&Set], push: &impl Pod) -> Result<()> {
        self.raw.bind(self.pipelines.get(pipeline)?.raster()?, sets);
        self.raw.push(push);
        Ok(())
    }
}
