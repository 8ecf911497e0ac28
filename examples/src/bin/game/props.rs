//! Props in a ring. The oldest make way for new ones, and any can be collected.

use std::{collections::BTreeMap, fmt};

use dapple::{
    CustomMaterial, InstanceId, Material, MaterialId, MaterialShader, MeshData, ModelId, Renderer,
    glam::{Affine3A, Vec3},
};

use crate::{Result, on_circle};

const ALIVE: usize = 3000;
const EXPIRING_PER_FRAME: usize = 12;
const GOLDEN_ANGLE: f32 = 2.399_963;

pub struct Props {
    models: [ModelId; 3],
    pulse: MaterialId,
    /// By serial number from 1, which is also each one's tag.
    alive: BTreeMap<u64, InstanceId>,
    spawned: u64,
    collected: u64,
}

impl Props {
    pub fn new(renderer: &mut Renderer) -> Result<Self> {
        let models = [
            renderer.add_model(MeshData::cuboid([0.14; 3]).into_model(Material::matte([0.6, 0.35, 0.15]))?)?,
            renderer.add_model(MeshData::sphere(0.08, 12).into_model(Material::metal([1.0, 0.8, 0.3], 0.3))?)?,
            renderer.add_model(MeshData::cone(0.08, 0.16, 12).into_model(Material::matte([0.2, 0.5, 0.2]))?)?,
        ];
        let shader = MaterialShader::compile("pulse.glsl", include_str!("pulse.glsl"))?;
        let pulse = renderer.add_custom_material(CustomMaterial::new(shader))?;
        renderer.set_parameter(pulse, "color", Vec3::new(1.0, 0.1, 0.5))?;
        Ok(Self { models, pulse, alive: BTreeMap::new(), spawned: 0, collected: 0 })
    }

    pub fn update(&mut self, renderer: &mut Renderer, seconds: f32) -> Result {
        for (_, prop) in std::iter::from_fn(|| self.alive.pop_first()).take(EXPIRING_PER_FRAME) {
            renderer.remove_instance(prop)?;
        }
        while self.alive.len() < ALIVE {
            self.spawn(renderer)?;
        }
        Ok(renderer.set_parameter(self.pulse, "phase", 4.0 * seconds)?)
    }

    /// Whatever is not a prop stays.
    pub fn collect(&mut self, renderer: &mut Renderer, instance: InstanceId) -> Result {
        if let Some(prop) = self.alive.remove(&renderer.instance(instance)?.tag) {
            renderer.remove_instance(prop)?;
            self.collected += 1;
        }
        Ok(())
    }

    fn spawn(&mut self, renderer: &mut Renderer) -> Result {
        self.spawned += 1;
        let slot = (self.spawned % ALIVE as u64) as f32;
        let position = on_circle((8.0 + 0.03 * slot).sqrt(), GOLDEN_ANGLE * slot, 0.08);
        let model = self.models[self.spawned as usize % self.models.len()];
        let prop = renderer.add_instance(model, Affine3A::from_translation(position))?;
        renderer.set_tag(prop, self.spawned)?;
        renderer.set_material(prop, self.spawned.is_multiple_of(7).then_some(self.pulse))?;
        self.alive.insert(self.spawned, prop);
        Ok(())
    }
}

impl fmt::Display for Props {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} props spawned, {} collected", self.spawned, self.collected)
    }
}
