//! What custom materials hold, and the textures that they read.

use crate::{CustomMaterial, Error, MaterialId, MaterialShader, Result, Texture, Value, View, ViewId, error::ensure};

use super::Scene;

slotmap::new_key_type! {
    /// Names a texture for custom materials: an image, or the picture of a view.
    pub struct TextureId;
}

pub(crate) struct CustomState {
    pub shader: MaterialShader,
    pub parameters: Vec<u32>,
    pub textures: [Option<TextureId>; CustomMaterial::TEXTURE_SLOTS],
    pub displacement: f32,
    pub writes_depth: bool,
    /// Counts the changes to its parameters and textures.
    pub revision: u64,
}

pub(crate) enum SceneTexture {
    Image(Texture),
    /// With the view as it was last rendered, and its place in the order of rendering, to draw it again after a loss.
    Capture {
        view: ViewId,
        rendered: Option<(u64, Box<View>)>,
    },
}

fn check_displacement(shader: &MaterialShader, displacement: f32) -> Result<()> {
    ensure!(
        displacement >= 0.0 && displacement.is_finite(),
        "the displacement is {displacement}; it must be 0 or more"
    );
    ensure!(
        displacement > 0.0 || !shader.hooks().displaces,
        "{} displaces vertices, so its material must say how far, with `with_displacement`",
        shader.name()
    );
    Ok(())
}

impl CustomState {
    pub fn set(&mut self, name: &str, value: Value) -> Result<()> {
        let Some(parameter) = self.shader.parameter(name) else {
            const NAMED: usize = 16;
            let (all, shader) = (self.shader.parameters(), self.shader.name());
            let names: Vec<_> =
                all.iter().take(NAMED).map(|it| &*it.name).chain((all.len() > NAMED).then_some("and more")).collect();
            let names = if all.is_empty() { "none".into() } else { names.join(", ") };
            return Err(Error::Invalid(format!("{shader} has no parameter {name:?}; it has {names}")));
        };
        self.write(parameter.offset, value.bytes_for(name, parameter.kind)?)
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        let (length, size, shader) = (bytes.len(), self.shader.parameter_bytes(), self.shader.name());
        ensure!(
            (offset | length).is_multiple_of(4),
            "{length} bytes at offset {offset} of {shader}'s parameters are misaligned: both must be multiples of 4"
        );
        ensure!(
            offset <= size && length <= size - offset,
            "{length} bytes at offset {offset} do not fit {shader}'s parameters, which have {size}"
        );
        let held = &mut bytemuck::cast_slice_mut::<u32, u8>(&mut self.parameters)[offset..][..length];
        self.revision += u64::from(held != bytes);
        held.copy_from_slice(bytes);
        Ok(())
    }

    /// Parameters keep their values where the new shader has the same name and type.
    pub fn with_shader(&self, shader: MaterialShader) -> Result<Self> {
        check_displacement(&shader, self.displacement)?;
        let mut new = Self { parameters: vec![0; shader.parameter_bytes() / 4], shader: shader.clone(), ..*self };
        for old in self.shader.parameters() {
            if let Some(same) = shader.parameter(&old.name).filter(|it| it.kind == old.kind) {
                new.write(same.offset, &bytemuck::cast_slice(&self.parameters)[old.offset..][..old.kind.bytes()])?;
            }
        }
        Ok(new)
    }
}

impl Scene {
    pub fn add_custom_material(&mut self, material: CustomMaterial) -> Result<MaterialId> {
        let CustomMaterial { shader, base, images_of, displacement, writes_depth } = material;
        check_displacement(&shader, displacement)?;
        let id = self.add_material(base, images_of)?;
        let (parameters, textures) = (vec![0; shader.parameter_bytes() / 4], Default::default());
        self.materials[id].custom =
            Some(CustomState { shader, parameters, textures, displacement, writes_depth, revision: 0 });
        Ok(id)
    }

    pub fn custom(&mut self, id: MaterialId) -> Result<&mut CustomState> {
        let material = self.materials.get_mut(id).ok_or(Error::Removed("material"))?;
        material.custom.as_mut().ok_or_else(|| Error::Invalid("this is not a custom material".into()))
    }

    pub fn set_texture(&mut self, id: MaterialId, slot: usize, texture: Option<TextureId>) -> Result<()> {
        const SLOTS: usize = CustomMaterial::TEXTURE_SLOTS;
        ensure!(slot < SLOTS, "there is no texture slot {slot}: they are 0 to {}", SLOTS - 1);
        if texture.is_some_and(|texture| !self.textures.contains_key(texture)) {
            return Err(Error::Removed("texture"));
        }
        let custom = self.custom(id)?;
        custom.revision += u64::from(std::mem::replace(&mut custom.textures[slot], texture) != texture);
        Ok(())
    }

    /// Empties the slots that held it.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<()> {
        self.textures.remove(id).ok_or(Error::Removed("texture"))?;
        for custom in self.materials.values_mut().filter_map(|material| material.custom.as_mut()) {
            for slot in custom.textures.iter_mut().filter(|slot| **slot == Some(id)) {
                *slot = None;
                custom.revision += 1;
            }
        }
        Ok(())
    }

    pub fn capture_of(&self, id: ViewId) -> Option<TextureId> {
        let is_it = |texture: &SceneTexture| matches!(texture, SceneTexture::Capture { view, .. } if *view == id);
        self.textures.iter().find(|(_, texture)| is_it(texture)).map(|(texture, _)| texture)
    }

    /// The views that captures were last made from, oldest first.
    pub fn rendered_captures(&self) -> Vec<(TextureId, ViewId, &View, u64)> {
        let mut captures = Vec::new();
        for (id, texture) in &self.textures {
            if let SceneTexture::Capture { view, rendered: Some((order, settings)) } = texture {
                captures.push((id, *view, &**settings, *order));
            }
        }
        captures.sort_by_key(|&(.., order)| order);
        captures
    }

    /// It is white until its view is next rendered, as it was at first.
    pub fn forget_captured(&mut self, id: TextureId) {
        if let Some(SceneTexture::Capture { rendered, .. }) = self.textures.get_mut(id) {
            *rendered = None;
        }
    }

    pub fn note_captured(&mut self, id: TextureId, settings: &View) {
        let order = self.rendered_captures().last().map_or(0, |&(.., last)| last + 1);
        if let Some(SceneTexture::Capture { rendered, .. }) = self.textures.get_mut(id) {
            *rendered = Some((order, Box::new(settings.clone())));
        }
    }
}
