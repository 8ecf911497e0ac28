//! The checks' custom materials. They are compiled beforehand, since an acceptance run has no compiler.

use std::sync::LazyLock;

use dapple::{CustomMaterial, Material, MaterialError, MaterialId, MaterialShader, Value};

use super::head_on;
use crate::{
    Context, Outcome, Result,
    context::Setup,
    stage::{Shot, Stage},
};

type Loaded = LazyLock<Result<MaterialShader, MaterialError>>;

static PROBE: Loaded =
    LazyLock::new(|| MaterialShader::from_bytes("probe", include_bytes!("../../materials/probe.dmat")));
static PANE: Loaded = LazyLock::new(|| MaterialShader::from_bytes("pane", include_bytes!("../../materials/pane.dmat")));

/// How far [`probe`] may move a vertex.
pub const REACH: f32 = 8.0;

/// `materials/probe.glsl`.
pub fn probe(base: Material) -> Result<CustomMaterial> {
    let shader = PROBE.clone().map_err(dapple::Error::from)?;
    Ok(CustomMaterial::new(shader).with_base(base, None).with_displacement(REACH))
}

/// `materials/pane.glsl`.
pub fn pane(base: Material) -> Result<CustomMaterial> {
    Ok(CustomMaterial::new(PANE.clone().map_err(dapple::Error::from)?).with_base(base, None))
}

impl Context {
    /// A shader's pipelines go with its last material. For a check that builds many scenes, this keeps a material of each
    /// shader on the shared renderer throughout, so that they are compiled once.
    pub(crate) fn keeping_custom_pipelines(&mut self, check: fn(&mut Self) -> Result<Outcome>) -> Result<Outcome> {
        let empty = Shot::new(head_on());
        let mut kept = Vec::new();
        for material in [probe(Material::default())?, pane(Material::default())?] {
            kept.push(self.stage(Setup::Default, &empty)?.renderer.add_custom_material(material)?);
        }
        let outcome = check(self)?;
        // The stage removes them as it ends.
        self.stage(Setup::Default, &empty)?.materials = kept;
        Ok(outcome)
    }
}

impl Stage<'_> {
    /// Gives one of its instances a custom material with these parameters.
    pub fn dress(
        &mut self,
        instance: usize,
        material: CustomMaterial,
        parameters: &[(&str, Value)],
    ) -> Result<MaterialId> {
        let material = self.renderer.add_custom_material(material)?;
        self.materials.push(material);
        self.renderer.set_material(self.instances[instance], Some(material))?;
        parameters.iter().try_for_each(|&(name, value)| self.renderer.set_parameter(material, name, value))?;
        Ok(material)
    }
}
