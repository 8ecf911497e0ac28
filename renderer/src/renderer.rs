//! The public face: handles in, pictures out.

use dapple_rhi::{DeviceInfo, DeviceOptions, LedgerReport, SubmitTimings};
use glam::Affine3A;
use slotmap::SlotMap;

use crate::{
    Artifact, Bounds, Camera, DepthPicture, Error, InstanceId, Light, LightId, LinearPicture, Material, MaterialId,
    ModelId, Options, Picture, Pose, Result, Statistics, View, ViewId, frame, gpu::Gpu, scene::Scene,
};

/// Every Vulkan device, with what it offers or lacks.
pub fn devices(options: &DeviceOptions) -> Result<Vec<DeviceInfo>> {
    Ok(dapple_rhi::devices(options)?)
}

/// One of a material's five maps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Map {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
}

/// A scene, its views, and the device that draws them.
///
/// Edits are cheap and take effect at the next [`render`](Self::render), which does not wait for the device. The same
/// calls on the same device give the same bytes.
pub struct Renderer {
    scene: Scene,
    views: SlotMap<ViewId, View>,
    gpu: Gpu,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("device", &self.device().name).finish_non_exhaustive()
    }
}

/// The device.
impl Renderer {
    /// Opens a device, with an empty scene.
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self { scene: Scene::default(), views: SlotMap::default(), gpu: Gpu::new(options)? })
    }

    /// The device, and the features in use on it.
    pub fn device(&self) -> &DeviceInfo {
        self.gpu.device.info()
    }

    /// Every byte that the renderer holds on the device.
    pub fn ledger(&self) -> LedgerReport {
        self.gpu.device.ledger()
    }

    /// Waits for everything that has been rendered, and frees what was removed.
    pub fn wait(&mut self) -> Result<()> {
        Ok(self.gpu.queue.wait_idle()?)
    }

    /// Turns timestamps around each pass on or off. They are off at first.
    pub fn set_timing(&mut self, on: bool) {
        self.gpu.queue.set_timing(on);
    }

    /// The timings of the submits that have finished since the last call. Each sample of a picture is one submit.
    pub fn take_timings(&mut self) -> Vec<SubmitTimings> {
        self.gpu.queue.take_timings()
    }
}

/// Models and materials.
impl Renderer {
    /// Uploads a model and makes its mips. Nothing is drawn until it has an instance.
    pub fn add_model(&mut self, artifact: Artifact) -> Result<ModelId> {
        let model = self.scene.add_model(artifact);
        self.gpu.make_resident(&self.scene).inspect_err(|_| drop(self.scene.remove_model(model)))?;
        Ok(model)
    }

    /// A model's artifact, with its warnings, its clips and its uncut geometry.
    pub fn model(&self, model: ModelId) -> Result<&Artifact> {
        Ok(&self.scene.model(model)?.artifact)
    }

    /// Removes a model that no instance uses, and every material that reads its images.
    pub fn remove_model(&mut self, model: ModelId) -> Result<()> {
        self.scene.remove_model(model)?;
        self.gpu.release_removed(&self.scene);
        Ok(())
    }

    /// A model's own materials, in the order of its artifact's.
    pub fn model_materials(&self, model: ModelId) -> Result<&[MaterialId]> {
        Ok(&self.scene.model(model)?.materials)
    }

    /// Adds a material for [`set_material`](Self::set_material). Its maps, if any, name the images of `images_of`.
    pub fn add_material(&mut self, material: Material, images_of: Option<ModelId>) -> Result<MaterialId> {
        let material = self.scene.add_material(material, images_of)?;
        self.gpu.make_resident(&self.scene).inspect_err(|_| drop(self.scene.remove_material(material)))?;
        Ok(material)
    }

    /// Removes a material that was added with [`add_material`](Self::add_material), and that no instance uses.
    pub fn remove_material(&mut self, material: MaterialId) -> Result<()> {
        self.scene.remove_material(material)?;
        self.gpu.release_removed(&self.scene);
        Ok(())
    }

    /// Every mip level of one of a material's maps, as the device holds it; none if it has no such map.
    pub fn read_levels(&mut self, material: MaterialId, map: Map) -> Result<Vec<Picture>> {
        self.gpu.read_levels(self.scene.material(material)?, map as usize)
    }
}

/// Instances.
impl Renderer {
    /// Places a model's whole scene, in its rest pose, with its lights.
    pub fn add_instance(&mut self, model: ModelId, world_from_model: Affine3A) -> Result<InstanceId> {
        self.scene.add_instance(model, world_from_model)
    }

    /// Removes an instance, with its lights.
    pub fn remove_instance(&mut self, instance: InstanceId) -> Result<()> {
        self.scene.remove_instance(instance)
    }

    /// Moves an instance. Any finite matrix is allowed, mirrors included.
    pub fn set_transform(&mut self, instance: InstanceId, world_from_model: Affine3A) -> Result<()> {
        self.scene.set_transform(instance, world_from_model)
    }

    /// Poses an instance's nodes by a moment of one of its model's clips; `None` is the rest pose.
    pub fn set_pose(&mut self, instance: InstanceId, pose: Option<Pose>) -> Result<()> {
        self.scene.set_pose(instance, pose)
    }

    /// Shows or hides an instance, with its shadows and its lights.
    pub fn set_visible(&mut self, instance: InstanceId, visible: bool) -> Result<()> {
        self.scene.restyle(instance, |style| style.visible = visible)
    }

    /// Whether an instance casts shadows. It does at first.
    pub fn set_casts_shadows(&mut self, instance: InstanceId, casts: bool) -> Result<()> {
        self.scene.restyle(instance, |style| style.casts_shadows = casts)
    }

    /// Whether shadows fall on an instance. They do at first.
    pub fn set_receives_shadows(&mut self, instance: InstanceId, receives: bool) -> Result<()> {
        self.scene.restyle(instance, |style| style.receives_shadows = receives)
    }

    /// Draws all of an instance with one material; `None` goes back to its model's own.
    pub fn set_material(&mut self, instance: InstanceId, material: Option<MaterialId>) -> Result<()> {
        material.map(|material| self.scene.material(material)).transpose()?;
        self.scene.restyle(instance, |style| style.material = material)
    }

    /// The lights that came with an instance, in node order. They can be edited or removed like any other; moving or
    /// posing the instance sets their positions and directions again.
    pub fn instance_lights(&self, instance: InstanceId) -> Result<Vec<LightId>> {
        self.scene.instance_lights(instance)
    }

    /// An instance's cameras as they are now posed, in the file's order.
    pub fn instance_cameras(&self, instance: InstanceId) -> Result<Vec<Camera>> {
        self.scene.instance_cameras(instance)
    }

    /// A box around everything visible, if anything is. It visits the whole scene.
    pub fn bounds(&self) -> Option<Bounds> {
        self.scene.parts.bounds()
    }
}

/// Lights.
impl Renderer {
    /// Adds a light.
    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        self.scene.add_light(light)
    }

    /// A light.
    pub fn light(&self, light: LightId) -> Result<&Light> {
        self.scene.lights.get(light).map(|placed| &placed.light).ok_or(Error::Removed("light"))
    }

    /// A light, to move or change. It is checked again when it is next rendered.
    pub fn light_mut(&mut self, light: LightId) -> Result<&mut Light> {
        self.scene.lights.get_mut(light).map(|placed| &mut placed.light).ok_or(Error::Removed("light"))
    }

    /// Removes a light.
    pub fn remove_light(&mut self, light: LightId) -> Result<Light> {
        self.scene.lights.remove(light).map(|placed| placed.light).ok_or(Error::Removed("light"))
    }
}

/// Views and their pictures.
impl Renderer {
    /// Adds a view. It is checked, and takes memory, when it is rendered.
    pub fn add_view(&mut self, view: View) -> ViewId {
        self.views.insert(view)
    }

    /// A view.
    pub fn view(&self, view: ViewId) -> Result<&View> {
        self.views.get(view).ok_or(Error::Removed("view"))
    }

    /// A view, to change.
    pub fn view_mut(&mut self, view: ViewId) -> Result<&mut View> {
        self.views.get_mut(view).ok_or(Error::Removed("view"))
    }

    /// Removes a view, with its picture.
    pub fn remove_view(&mut self, view: ViewId) -> Result<View> {
        self.view(view)?;
        self.gpu.release_view(view)?;
        self.views.remove(view).ok_or(Error::Removed("view"))
    }

    /// Draws a view. It returns once the frame is submitted, and waits only if the device is several frames behind.
    pub fn render(&mut self, view: ViewId) -> Result<()> {
        let settings = self.views.get(view).ok_or(Error::Removed("view"))?;
        settings.validate()?;
        self.scene.shining_lights().try_for_each(Light::validate)?;
        self.gpu.catch_up(&mut self.scene)?;
        frame::render(&mut self.gpu, &self.scene, view, settings)
    }

    /// Waits for a view's last picture, and reads it.
    pub fn read_picture(&mut self, view: ViewId) -> Result<Picture> {
        self.view(view)?;
        self.gpu.read_picture(view)
    }

    /// Waits for a view's last picture, and reads it as it was before tone mapping.
    pub fn read_linear(&mut self, view: ViewId) -> Result<LinearPicture> {
        self.view(view)?;
        self.gpu.read_linear(view)
    }

    /// Waits for a view's last picture, and reads its depth.
    pub fn read_depth(&mut self, view: ViewId) -> Result<DepthPicture> {
        self.view(view)?;
        self.gpu.read_depth(view)
    }

    /// Waits for a view's last picture, and says what it took.
    pub fn read_statistics(&mut self, view: ViewId) -> Result<Statistics> {
        self.view(view)?;
        self.gpu.read_statistics(view)
    }
}
