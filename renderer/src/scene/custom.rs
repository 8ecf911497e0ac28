//! What custom materials hold.

use super::Scene;
use crate::{CustomMaterial, Error, MaterialId, MaterialShader, Parameter, Result, TextureId, Value, error::ensure};

pub(crate) struct CustomState {
    pub shader: MaterialShader,
    pub parameters: Vec<u32>,
    pub textures: [Option<TextureId>; CustomMaterial::TEXTURE_SLOTS],
    pub displacement: f32,
    pub writes_depth: bool,
}

impl CustomState {
    /// With parameters of zero, and empty slots.
    pub fn new(shader: MaterialShader, displacement: f32, writes_depth: bool) -> Result<Self> {
        ensure!(
            displacement >= 0.0 && displacement.is_finite(),
            "the displacement is {displacement}; it must be 0 or more"
        );
        ensure!(
            displacement > 0.0 || !shader.hooks().displaces,
            "{} displaces vertices, so its material must say how far, with `with_displacement`",
            shader.name()
        );
        let parameters = vec![0; shader.parameter_bytes() / 4];
        Ok(Self { shader, parameters, textures: Default::default(), displacement, writes_depth })
    }

    /// Parameters keep their values where the new shader has the same name and type.
    pub fn with_shader(&self, shader: MaterialShader) -> Result<Self> {
        let mut new =
            Self { textures: self.textures, ..Self::new(shader.clone(), self.displacement, self.writes_depth)? };
        for old in self.shader.parameters() {
            if let Some(same) = shader.parameter(&old.name).filter(|it| it.kind == old.kind) {
                new.write(same.offset, &bytemuck::cast_slice(&self.parameters)[old.offset..][..old.kind.bytes()])?;
            }
        }
        Ok(new)
    }

    fn parameter(&self, name: &str) -> Result<&Parameter> {
        const NAMED: usize = 16;
        self.shader.parameter(name).ok_or_else(|| {
            let all = self.shader.parameters();
            let names: Vec<_> =
                all.iter().take(NAMED).map(|it| &*it.name).chain((all.len() > NAMED).then_some("and more")).collect();
            let names = if all.is_empty() { "none".into() } else { names.join(", ") };
            Error::Invalid(format!("{} has no parameter {name:?}; it has {names}", self.shader.name()))
        })
    }

    /// Returns whether that changed anything.
    fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<bool> {
        let length = bytes.len();
        let size = self.shader.parameter_bytes();
        let shader = self.shader.name();
        ensure!(
            (offset | length).is_multiple_of(4),
            "{length} bytes at offset {offset} of {shader}'s parameters are misaligned: both must be multiples of 4"
        );
        ensure!(
            offset <= size && length <= size - offset,
            "{length} bytes at offset {offset} do not fit {shader}'s parameters, which have {size}"
        );
        let held = &mut bytemuck::cast_slice_mut::<u32, u8>(&mut self.parameters)[offset..][..length];
        let differs = held != bytes;
        held.copy_from_slice(bytes);
        Ok(differs)
    }
}

impl Scene {
    pub fn custom(&self, id: MaterialId) -> Result<&CustomState> {
        self.material(id)?.custom.as_ref().ok_or_else(not_custom)
    }

    pub(super) fn custom_mut(&mut self, id: MaterialId) -> Result<&mut CustomState> {
        self.materials.get_mut(id).ok_or(Error::Removed("material"))?.custom.as_mut().ok_or_else(not_custom)
    }

    /// `custom` comes from [`CustomState::with_shader`], so it has the same textures.
    pub fn replace_custom(&mut self, id: MaterialId, custom: CustomState) -> Result<()> {
        *self.custom_mut(id)? = custom;
        self.note_redefined(id);
        Ok(())
    }

    pub fn set_parameter(&mut self, id: MaterialId, name: &str, value: Value) -> Result<()> {
        let parameter = self.custom(id)?.parameter(name)?;
        self.write_parameters(id, parameter.offset, value.bytes_for(name, parameter.kind)?)
    }

    pub fn write_parameters(&mut self, id: MaterialId, offset: usize, bytes: &[u8]) -> Result<()> {
        if self.custom_mut(id)?.write(offset, bytes)? {
            self.asset_changes.new_inputs.insert(id);
        }
        Ok(())
    }
}

fn not_custom() -> Error {
    Error::Invalid("this is not a custom material".into())
}
