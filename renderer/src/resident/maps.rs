//! Keeps materials and the textures that they read in step: makes what a material will need, and tells materials what
//! has become of their textures.

use std::collections::{BTreeMap, BTreeSet};

use dapple_rhi::Image;

use super::{
    ResidentScene,
    materials::{Sources, Unused},
    textures::{OwnTexture, TextureKey, TextureOwner, TextureUse, texture_keys, texture_uses},
};
use crate::{
    Artifact, MaterialId, Mips, ModelId, Result, Texture, TextureId,
    gpu::Gpu,
    scene::{Definition, Scene},
};

impl ResidentScene {
    /// Every texture that a model needs with these contents, for its own materials and the caller's.
    pub fn texture_keys(&self, scene: &Scene, id: ModelId, artifact: &Artifact) -> Vec<TextureKey> {
        let added = scene.models[id].added_materials.iter().map(|&added| &scene.materials[added].material);
        let materials = artifact.materials.iter().chain(added);
        let keys = materials.flat_map(|material| texture_keys(material, artifact, self.materials.mips));
        keys.flatten().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Those of a material's textures that the device does not have.
    pub fn missing_textures(
        &self,
        scene: &Scene,
        definition: &Definition,
        images_of: Option<ModelId>,
    ) -> Vec<TextureUse> {
        let Definition { material, textures } = definition;
        let sources = Sources { scene, models: &self.models, textures: &self.textures };
        let uses = texture_uses(scene, material, textures, images_of, self.materials.mips).into_iter().flatten();
        let missing = uses.filter(|&it| it.key != TextureKey::CAPTURE && sources.texture(it).is_none());
        missing.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Makes textures for a material that is about to need them: all of them, or none.
    pub fn add_textures(&mut self, gpu: &mut Gpu, scene: &Scene, missing: &[TextureUse]) -> Result<()> {
        let added = missing.iter().try_for_each(|&TextureUse { owner, key }| match owner {
            TextureOwner::Model(model) => self.models[model].textures.add(gpu, &mut self.pool, key),
            TextureOwner::Own(id) => self.textures.add_role(gpu, id, scene.texels(id)?, key),
        });
        added.inspect_err(|_| missing.iter().for_each(|&texture| self.remove_texture(texture)))
    }

    /// Uploads what is to replace a texture, in every role that the old one has.
    pub fn upload_replacement(&self, gpu: &mut Gpu, scene: &Scene, id: TextureId, new: &Texture) -> Result<OwnTexture> {
        let mut keys = keys_by_owner(scene, scene.readers_of(id), self.materials.mips);
        OwnTexture::upload(gpu, new, &keys.remove(&TextureOwner::Own(id)).unwrap_or_default())
    }

    /// Gives a texture other images, or with `None` takes a capture's away.
    pub fn rebind_texture(&mut self, scene: &Scene, id: TextureId, texture: Option<OwnTexture>) {
        match texture {
            Some(texture) => self.textures.insert(id, texture),
            None => self.textures.remove(id),
        }
        let sources = Sources { scene, models: &self.models, textures: &self.textures };
        let unused = self.materials.rebind(sources, id);
        self.remove_unused(&unused);
    }

    /// Gives a capture its latest picture.
    pub fn set_capture(&mut self, gpu: &Gpu, scene: &Scene, id: TextureId, image: Image) {
        // A capture keeps its image for as long as it keeps its shape.
        let shape = |image: &Image| (image.size(), image.levels());
        if self.textures.image(id).map(shape) == Some(shape(&image)) {
            self.materials.note_new_texels(scene, id);
        } else {
            self.rebind_texture(scene, id, Some(OwnTexture::of_capture(gpu, image)));
        }
    }

    /// Submits the regions of textures that have changed, and returns the bytes that this uploads.
    pub fn update_textures(&mut self, gpu: &mut Gpu, scene: &Scene) -> Result<u64> {
        let updated = self.textures.submit_updates(gpu, scene)?;
        updated.textures.into_iter().for_each(|id| self.materials.note_new_texels(scene, id));
        Ok(updated.bytes)
    }

    /// A pass is about to write a texture, in the next picture.
    pub fn prepare_write(&mut self, scene: &Scene, id: TextureId) -> Result<()> {
        self.textures.prepare_canvas(id, scene.texels(id)?)?;
        self.materials.note_new_texels(scene, id);
        Ok(())
    }

    pub(super) fn remove_unused(&mut self, unused: &Unused) {
        unused.textures.iter().for_each(|&texture| self.remove_texture(texture));
    }

    fn remove_texture(&mut self, TextureUse { owner, key }: TextureUse) {
        match owner {
            TextureOwner::Model(model) => self.models.get_mut(model).into_iter().for_each(|it| it.textures.remove(key)),
            TextureOwner::Own(id) => self.textures.remove_role(id, key),
        }
    }
}

/// The textures that these materials read, in order.
pub(super) fn keys_by_owner(
    scene: &Scene,
    materials: impl Iterator<Item = MaterialId>,
    mips: Mips,
) -> BTreeMap<TextureOwner, Vec<TextureKey>> {
    let originals = materials.map(|id| scene.original(id));
    let uses = originals.flat_map(|it| texture_uses(scene, &it.material, &it.textures, it.images_of, mips));
    let mut keys = BTreeMap::<_, Vec<_>>::new();
    for TextureUse { owner, key } in uses.flatten().collect::<BTreeSet<_>>() {
        keys.entry(owner).or_default().push(key);
    }
    keys
}
