//! What a pass is given while it records.

use std::ops::Range;

use dapple_rhi::{Device, Encoder, Image};

use crate::{
    Error, FrameCamera, InstanceId, ModelId, Needs, Point, Result, TextureId, VertexBuffer, View,
    error::ensure,
    features::outputs::OutputImages,
    resident::ResidentScene,
    scene::{Scene, VertexWrite},
    types::Region,
};

/// A view's frame, at one point. Every image is the view's size, with rows from the top.
#[non_exhaustive]
pub struct PassFrame<'a, 'e> {
    /// What is made through it is in the ledger under the pass's name.
    pub device: &'a Device,
    /// The frame's own recording.
    pub encoder: &'a mut Encoder<'e>,
    /// Where in the frame this is.
    pub point: Point,
    /// The view's size and settings.
    pub view: &'a View,
    /// Its matrices.
    pub camera: FrameCamera,
    /// Which of the view's samples this is, from 0.
    pub sample: u32,
    /// `R16G16B16A16_SFLOAT`: linear, exposed and premultiplied, without the view's background. It can be stored to,
    /// sampled and drawn to.
    pub color: &'a Image,
    /// `R8G8B8A8_UNORM`, holding sRGB with straight alpha, once the frame is finished. It can be used in the same ways.
    pub picture: &'a Image,
    /// True when these resources first record, and whenever any of the view's images has been replaced since they last
    /// did, as by a resize; and when a texture that the pass writes has an image that it has not seen. It is the time
    /// to make sets, and images of the view's size.
    pub images_changed: bool,
    pub(crate) needs: Needs,
    pub(crate) outputs: &'a OutputImages,
    pub(crate) scene: &'a Scene,
    pub(crate) resident: &'a ResidentScene,
    pub(crate) vertex_writes: &'a [VertexWrite],
    pub(crate) texture_writes: &'a [(TextureId, Region)],
}

impl<'a> PassFrame<'a, '_> {
    /// The view's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.view.size()
    }

    /// The depth of opaque surfaces, in [`DEPTH_FORMAT`](crate::rhi::DEPTH_FORMAT), to sample or to test against. It is
    /// a copy: what a pass writes to it is seen only by later passes. The first-person layer has depths from 63/64 to
    /// 1.
    pub fn depth(&self) -> Result<&'a Image> {
        self.output(Needs::Depth, self.outputs.depth.as_ref().map(|it| &it.image))
    }

    /// `R16G16B16A16_SFLOAT`, to load or sample: the opaque surface's unit normal in the world, on the side that is
    /// seen, and a W of 1; or zeros. It is interpolated from the vertices, without any normal map.
    pub fn normals(&self) -> Result<&'a Image> {
        self.output(Needs::Surfaces, self.outputs.surfaces.as_ref().map(|it| &it.normals))
    }

    /// `R32_UINT`, to load: the id of the opaque [`Object`](crate::Object) in each pixel, or 0.
    pub fn objects(&self) -> Result<&'a Image> {
        self.output(Needs::Surfaces, self.outputs.surfaces.as_ref().map(|it| &it.objects))
    }

    /// `R16G16_SFLOAT`, to sample or draw to: the [motion vectors](crate::MotionPicture) of a view that has
    /// [`View::motion`]. What a pass draws to it goes to the host, and not to Dapple's own TAA.
    pub fn motion(&self) -> Result<&'a Image> {
        ensure!(self.point != Point::BeforeFrame, "there are no motion vectors before the frame");
        let missing = || Error::Invalid("its view must have View::motion for it to read motion vectors".into());
        self.outputs.motion.as_ref().filter(|_| self.view.motion).ok_or_else(missing)
    }

    /// `R8G8B8A8_UNORM`, to load, store, sample or draw to: the texels of a texture that the pass
    /// [writes](crate::Pass::writes), at that texture's size. Colour is in sRGB, as it was given, so a shader encodes
    /// it.
    pub fn texture(&self, texture: TextureId) -> Result<&'a Image> {
        let is_declared = self.texture_writes.iter().any(|&(written, _)| written == texture);
        let undeclared = || Error::Invalid("its `writes` must name a texture for it to write that".into());
        Ok(&self.resident.textures.canvas(texture).filter(|_| is_declared).ok_or_else(undeclared)?.image)
    }

    /// The vertices of a primitive that the pass [writes](crate::Pass::writes), with every update so far.
    pub fn vertices(&self, model: ModelId, primitive: usize) -> Result<VertexBuffer<'a>> {
        let write = self.vertex_writes.iter().find(|write| (write.model, write.primitive) == (model, primitive));
        let undeclared = || Error::Invalid("its `writes` must name a primitive for it to write its vertices".into());
        Ok(VertexBuffer::of(self.scene, self.resident, write.ok_or_else(undeclared)?.id()))
    }

    /// The ids of an instance's objects in this frame. There are none once it has been removed.
    pub fn objects_of(&self, instance: InstanceId) -> Range<u32> {
        self.scene.object_ids(instance)
    }

    fn output(&self, needs: Needs, image: Option<&'a Image>) -> Result<&'a Image> {
        ensure!(self.point != Point::BeforeFrame, "there are no depths, normals or objects before the frame");
        let undeclared = || Error::Invalid(format!("its `needs` must return Needs::{needs:?} for it to read that"));
        image.filter(|_| self.needs >= needs).ok_or_else(undeclared)
    }
}
