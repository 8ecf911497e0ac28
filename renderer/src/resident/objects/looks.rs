//! Instances' looks on the device. A scene that has none holds no memory for them.

use dapple_shaders::shared;

use crate::{
    Look, Result,
    gpu::{Buffer, Gpu, MirroredBuffer, Uploads},
    scene::Looks,
};

pub(super) struct LookTable {
    records: MirroredBuffer<shared::Look>,
    /// By slot. Only an object that is flagged as having a look has a row here.
    rows: MirroredBuffer<u32>,
}

pub(crate) struct LookBuffers {
    pub records: Buffer,
    pub rows: Buffer,
}

impl Default for LookTable {
    fn default() -> Self {
        Self { records: MirroredBuffer::new("looks"), rows: MirroredBuffer::new("objects' looks") }
    }
}

impl LookTable {
    /// Keeps its memory.
    pub fn clear(&mut self) {
        self.records.truncate(0);
        self.rows.truncate(0);
    }

    pub fn write(&mut self, looks: &Looks, rows: &[u32]) {
        self.records.truncate(looks.count() as usize);
        for run in rows.chunk_by(|&a, &b| a + 1 == b) {
            for (record, &row) in self.records.edit(run[0]..run[0] + run.len() as u32).iter_mut().zip(run) {
                let Look { tint, emissive_boost, glow, fade, data } = *looks.row(row);
                *record = shared::Look { data, tint: tint.into(), emissive_boost, glow: glow.into(), fade };
            }
        }
    }

    pub fn link(&mut self, slot: u32, row: u32) {
        if self.rows.items().get(slot as usize) != Some(&row) {
            self.rows.set(slot, row);
        }
    }

    pub fn prepare(&mut self, gpu: &Gpu) -> Result<LookBuffers> {
        Ok(LookBuffers { records: self.records.prepare(gpu)?, rows: self.rows.prepare(gpu)? })
    }

    pub fn upload<'a>(&'a self, uploads: &mut Uploads<'a>) {
        self.records.upload(uploads);
        self.rows.upload(uploads);
    }

    pub fn commit(&mut self) {
        self.records.commit();
        self.rows.commit();
    }
}
