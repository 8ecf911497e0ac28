//! A scene on a shared renderer, which is taken down again when the check is done with it.

use std::ops::Range;

use dapple::{
    Artifact, Camera, Decal, DecalId, DepthPicture, InstanceId, Light, LightId, LightKind, Line, LineStyle, LinesId,
    Material, MaterialId, ModelId, Renderer, Shadows, Sprite, SpriteStyle, SpritesId, Statistics, Texture, TextureId,
    Tonemap, Triangles, View, ViewId, rhi::Category,
};
use dapple_fixtures::Glb;
use glam::Affine3A;

use crate::{Bitmap, Error, Result};

pub(crate) const WIDTH: u32 = 480;
pub(crate) const HEIGHT: u32 = 300;

/// The checks' usual view. It has no tone curve, which would hide differences among bright pixels.
pub(crate) fn view(camera: Camera) -> View {
    let mut view = View::new(WIDTH, HEIGHT, camera);
    view.tonemap = Tonemap::None;
    view
}

pub(crate) fn import(glb: Glb) -> Result<Artifact> {
    Ok(dapple::import_bytes("check.glb", &glb.finish(), &Default::default())?)
}

/// Everything that one picture is made from.
#[derive(Clone)]
pub(crate) struct Shot {
    /// In the order in which they are added.
    pub models: Vec<(Artifact, Affine3A)>,
    pub lights: Vec<Light>,
    pub view: View,
}

impl Shot {
    pub fn new(view: View) -> Self {
        Self { models: Vec::new(), lights: Vec::new(), view }
    }

    pub fn with(self, glb: Glb) -> Result<Self> {
        self.with_at(glb, Affine3A::IDENTITY)
    }

    pub fn with_at(mut self, glb: Glb, place: Affine3A) -> Result<Self> {
        self.models.push((import(glb)?, place));
        Ok(self)
    }

    pub fn with_mesh(mut self, mesh: dapple::MeshData, material: Material) -> Result<Self> {
        self.models.push((mesh.into_model(material)?, Affine3A::IDENTITY));
        Ok(self)
    }

    pub fn lit_by(mut self, lights: impl IntoIterator<Item = Light>) -> Self {
        self.lights.extend(lights);
        self
    }
}

/// What one rendering gave.
pub(crate) struct Frame {
    pub color: Bitmap,
    pub statistics: Statistics,
    depth: DepthPicture,
}

impl Frame {
    /// Along the view; infinite where nothing was drawn.
    pub fn distances(&self) -> &[f32] {
        &self.depth.pixels
    }

    pub fn depth(&self, range: Range<f32>) -> Bitmap {
        depth_picture(self.depth.width, &self.depth.pixels, range)
    }
}

pub(crate) fn by_both_rasterisers(triangles: Triangles) -> f64 {
    (triangles.compute + triangles.fixed) as f64
}

/// Distances within `range` as greys from white to black, and the background as blue.
pub(crate) fn depth_picture(width: u32, distances: &[f32], range: Range<f32>) -> Bitmap {
    Bitmap::from_fn(width, distances.len() as u32 / width, |x, y| {
        let distance = distances[(y * width + x) as usize];
        let grey = ((range.end - distance) / (range.end - range.start) * 255.0 + 0.5) as u8;
        if distance.is_finite() { [grey, grey, grey, 255] } else { [0, 0, 255, 255] }
    })
}

/// What is listed here is removed from the renderer at the end.
pub(crate) struct Stage<'a> {
    pub renderer: &'a mut Renderer,
    pub models: Vec<ModelId>,
    pub instances: Vec<InstanceId>,
    pub lights: Vec<LightId>,
    pub materials: Vec<MaterialId>,
    textures: Vec<TextureId>,
    pub sprites: Vec<SpritesId>,
    pub lines: Vec<LinesId>,
    pub decals: Vec<DecalId>,
    /// The shot's own is first.
    pub views: Vec<ViewId>,
}

impl<'a> Stage<'a> {
    pub fn new(renderer: &'a mut Renderer, shot: &Shot) -> Result<Self> {
        let views = vec![renderer.add_view(shot.view.clone())];
        let mut stage = Self {
            renderer,
            models: Vec::new(),
            instances: Vec::new(),
            lights: Vec::new(),
            materials: Vec::new(),
            textures: Vec::new(),
            sprites: Vec::new(),
            lines: Vec::new(),
            decals: Vec::new(),
            views,
        };
        for (artifact, place) in &shot.models {
            stage.add(artifact.clone(), *place)?;
        }
        for light in &shot.lights {
            stage.add_light(light.clone())?;
        }
        // Lights are summed in the order of their handles, which earlier checks have shuffled, and sums round by order.
        stage.lights.sort();
        for (index, light) in shot.lights.iter().enumerate() {
            stage.light(index)?.clone_from(light);
        }
        Ok(stage)
    }

    /// Adds a model with one instance.
    pub fn add(&mut self, artifact: Artifact, place: Affine3A) -> Result<InstanceId> {
        let model = self.add_model(artifact)?;
        self.add_instance(model, place)
    }

    pub fn add_model(&mut self, artifact: Artifact) -> Result<ModelId> {
        let model = self.renderer.add_model(artifact)?;
        self.models.push(model);
        Ok(model)
    }

    /// One that reads no images.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        let material = self.renderer.add_material(material, None)?;
        self.materials.push(material);
        Ok(material)
    }

    pub fn add_texture(&mut self, texture: Texture) -> Result<TextureId> {
        let texture = self.renderer.add_texture(texture)?;
        self.textures.push(texture);
        Ok(texture)
    }

    pub fn add_instance(&mut self, model: ModelId, place: Affine3A) -> Result<InstanceId> {
        let instance = self.renderer.add_instance(model, place)?;
        self.instances.push(instance);
        Ok(instance)
    }

    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        let light = self.renderer.add_light(light)?;
        self.lights.push(light);
        Ok(light)
    }

    pub fn add_sprites(&mut self, style: SpriteStyle, sprites: &[Sprite]) -> Result<SpritesId> {
        let batch = self.renderer.add_sprites(style, sprites)?;
        self.sprites.push(batch);
        Ok(batch)
    }

    pub fn add_lines(&mut self, style: LineStyle, lines: &[Line]) -> Result<LinesId> {
        let batch = self.renderer.add_lines(style, lines)?;
        self.lines.push(batch);
        Ok(batch)
    }

    pub fn add_decal(&mut self, decal: Decal) -> Result<DecalId> {
        let decal = self.renderer.add_decal(decal)?;
        self.decals.push(decal);
        Ok(decal)
    }

    /// Adds a changed copy of the first view.
    pub fn add_view(&mut self, change: impl FnOnce(&mut View)) -> Result<ViewId> {
        let mut settings = self.settings()?.clone();
        change(&mut settings);
        let view = self.renderer.add_view(settings);
        self.views.push(view);
        Ok(view)
    }

    pub fn settings(&mut self) -> Result<&mut View> {
        Ok(self.renderer.view_mut(self.views[0])?)
    }

    /// Makes the same change to every view.
    pub fn change_views(&mut self, change: impl Fn(&mut View)) -> Result<()> {
        for &view in &self.views {
            change(self.renderer.view_mut(view)?);
        }
        Ok(())
    }

    /// What the ledger counts in one category.
    pub fn bytes_of(&self, wanted: Category) -> f64 {
        let by_category = self.renderer.ledger().by_category.into_iter();
        by_category.filter(|&(category, _)| category == wanted).map(|(_, bytes)| bytes as f64).sum()
    }

    /// What the ledger counts, but for staging memory, which follows the device's pace.
    pub fn lasting_bytes(&self) -> u64 {
        let by_category = self.renderer.ledger().by_category.into_iter();
        by_category.filter(|&(category, _)| category != Category::Staging).map(|(_, bytes)| bytes).sum()
    }

    pub fn light(&mut self, index: usize) -> Result<&mut Light> {
        Ok(self.renderer.light_mut(self.lights[index])?)
    }

    /// Looks through the first instance's camera, and gives its lights shadow maps to suit the picture.
    pub fn use_own_camera(&mut self, shadows: impl Fn(LightKind) -> Shadows) -> Result<()> {
        let scene = self.instances[0];
        self.settings()?.camera = *self.renderer.instance_cameras(scene)?.first().ok_or(Error::Missing("camera"))?;
        let mut handles = self.renderer.instance_lights(scene)?;
        let lights: Vec<_> = handles.iter().map(|&it| self.renderer.light(it).cloned()).collect::<Result<_, _>>()?;
        // As in `new`, so that the picture is the same whichever checks came before.
        handles.sort();
        for (handle, mut light) in handles.into_iter().zip(lights) {
            light.shadows = Some(shadows(light.kind));
            *self.renderer.light_mut(handle)? = light;
        }
        Ok(())
    }

    /// In a new view, so that its culling depends on no other frame.
    pub fn draw_changed(&mut self, change: impl FnOnce(&mut View)) -> Result<Frame> {
        let view = self.add_view(change)?;
        self.draw_view(view)
    }

    pub fn draw(&mut self) -> Result<Frame> {
        self.draw_view(self.views[0])
    }

    pub fn draw_view(&mut self, view: ViewId) -> Result<Frame> {
        self.renderer.render(view)?;
        self.read(view)
    }

    pub fn read(&mut self, view: ViewId) -> Result<Frame> {
        let color = self.renderer.read_picture(view)?.into();
        Ok(Frame { color, statistics: self.renderer.read_statistics(view)?, depth: self.renderer.read_depth(view)? })
    }
}

impl Drop for Stage<'_> {
    /// A removal fails only if the check has made it already.
    fn drop(&mut self) {
        self.views.iter().for_each(|&view| drop(self.renderer.remove_view(view)));
        self.sprites.iter().for_each(|&batch| drop(self.renderer.remove_sprites(batch)));
        self.lines.iter().for_each(|&batch| drop(self.renderer.remove_lines(batch)));
        self.decals.iter().for_each(|&decal| drop(self.renderer.remove_decal(decal)));
        self.lights.iter().for_each(|&light| drop(self.renderer.remove_light(light)));
        self.instances.iter().for_each(|&instance| drop(self.renderer.remove_instance(instance)));
        self.materials.iter().for_each(|&material| drop(self.renderer.remove_material(material)));
        self.textures.iter().for_each(|&texture| drop(self.renderer.remove_texture(texture)));
        self.models.iter().for_each(|&model| drop(self.renderer.remove_model(model)));
    }
}
