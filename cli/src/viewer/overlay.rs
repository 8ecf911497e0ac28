//! Paints egui's triangles over the finished picture, as a host's pass.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable, cast_slice, pod_collect_to_vec};
use dapple::{
    Pass, PassFrame, PassResult, PassSetup,
    rhi::{
        Access, Attachments, Binding, BindingKind, Blend, Bound, Buffer, Category, Image, ImageDesc, Outputs,
        RasterDesc, RasterPipeline, Sampler, SamplerDesc, Set, SetLayout, Shader, vk,
    },
};
use egui::{ClippedPrimitive, ColorImage, ImageData, TextureId, TexturesDelta, epaint::Primitive};

/// A test compiles the GLSL beside these, and says what to copy when they are stale.
const VERTEX_SPIRV: &[u8] = include_bytes!("overlay.vert.spv");
const FRAGMENT_SPIRV: &[u8] = include_bytes!("overlay.frag.spv");
const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
/// Enough for the usual panel, so that the ledger does not move as its figures do.
const LEAST_MESH_BYTES: u64 = 512 << 10;

/// egui sends each texel once, so whole textures are kept here for a new device.
#[derive(Default)]
pub struct Overlay {
    textures: HashMap<TextureId, Texture>,
    /// To be dropped once this frame has been painted.
    spent: Vec<TextureId>,
    edits: u64,
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
    pub hidden: bool,
}

struct Texture {
    image: ColorImage,
    /// The number of its last edit.
    edit: u64,
}

pub struct Resources {
    pipeline: RasterPipeline,
    layout: SetLayout,
    sampler: Sampler,
    meshes: Buffer,
    textures: HashMap<TextureId, (u64, Image, Set)>,
}

/// The push constants of `overlay.vert`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Push {
    vertices: u64,
    indices: u64,
    clip_per_point: [f32; 2],
}

impl Overlay {
    pub fn show(&mut self, primitives: Vec<ClippedPrimitive>, delta: TexturesDelta, pixels_per_point: f32) {
        (self.primitives, self.pixels_per_point) = (primitives, pixels_per_point);
        for id in std::mem::replace(&mut self.spent, delta.free) {
            self.textures.remove(&id);
        }
        for (id, change) in delta.set {
            let ImageData::Color(patch) = change.image;
            self.edits += 1;
            match (change.pos, self.textures.get_mut(&id)) {
                (Some([x, y]), Some(Texture { image, edit })) => {
                    let rows = image.pixels.chunks_mut(image.size[0]).skip(y);
                    for (row, new) in rows.zip(patch.pixels.chunks(patch.width().max(1))) {
                        row[x..][..new.len()].copy_from_slice(new);
                    }
                    *edit = self.edits;
                }
                _ => drop(self.textures.insert(id, Texture { image: (*patch).clone(), edit: self.edits })),
            }
        }
    }

    fn upload_textures(&self, resources: &mut Resources, frame: &mut PassFrame) -> PassResult {
        resources.textures.retain(|id, (edit, ..)| self.textures.get(id).is_some_and(|texture| texture.edit == *edit));
        for (&id, Texture { image: texels, edit }) in &self.textures {
            if resources.textures.contains_key(&id) {
                continue;
            }
            let (name, bytes) = ("overlay texture", cast_slice(&texels.pixels));
            let (size, usage) = (texels.size.map(|side| side as u32), vk::ImageUsageFlags::SAMPLED);
            let category = Category::Textures;
            let image = frame.device.image(&ImageDesc::new(name, category, FORMAT, size, usage))?;
            let rows = frame.device.buffer(name, Category::Scratch, bytes.len() as u64)?;
            frame.encoder.transfer("overlay", &[Access::Write(&rows)]).upload(&rows, 0, bytes);
            let accesses = [Access::Read(&rows), Access::WriteImage(&image)];
            frame.encoder.transfer("overlay", &accesses).copy_to_image(&rows, &[0], &image);
            let contents = [Bound::Images(&[&image]), Bound::Samplers(&[&resources.sampler])];
            let set = frame.device.set(name, &resources.layout, &contents)?;
            resources.textures.insert(id, (*edit, image, set));
        }
        Ok(())
    }
}

impl Pass for Overlay {
    type Resources = Resources;

    fn name(&self) -> &str {
        "overlay"
    }

    fn build(&mut self, &PassSetup { device, .. }: &PassSetup) -> PassResult<Resources> {
        let [vertex, fragment] = [VERTEX_SPIRV, FRAGMENT_SPIRV].map(pod_collect_to_vec::<u8, u32>);
        let (vertex, fragment) = (Shader::new(&vertex), Shader::new(&fragment));
        let layout = device.set_layout(&[BindingKind::SampledImage, BindingKind::Sampler].map(Binding::new))?;
        let outputs = Outputs::color(FORMAT, Blend::Over);
        Ok(Resources {
            pipeline: device
                .raster_pipeline_into(&RasterDesc::new("overlay", vertex, fragment, &[&layout]), outputs)?,
            sampler: device.sampler(&SamplerDesc::new(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE))?,
            meshes: device.buffer("overlay meshes", Category::Geometry, LEAST_MESH_BYTES)?,
            textures: HashMap::new(),
            layout,
        })
    }

    fn record(&mut self, resources: &mut Resources, frame: &mut PassFrame) -> PassResult {
        let (mut bytes, mut meshes) = (Vec::<u8>::new(), Vec::new());
        for ClippedPrimitive { clip_rect, primitive } in self.primitives.iter().filter(|_| !self.hidden) {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let starts = [cast_slice(&mesh.vertices), cast_slice(&mesh.indices)].map(|list: &[u8]| {
                bytes.extend(list);
                (bytes.len() - list.len()) as u64
            });
            meshes.push((mesh, starts, *clip_rect * self.pixels_per_point));
        }
        if bytes.is_empty() {
            return Ok(());
        }
        self.upload_textures(resources, frame)?;
        if resources.meshes.size() < bytes.len() as u64 {
            let room = bytes.len().next_power_of_two() as u64;
            resources.meshes = frame.device.buffer("overlay meshes", Category::Geometry, room)?;
        }
        let buffer = &resources.meshes;
        frame.encoder.transfer("overlay", &[Access::Write(buffer)]).upload(buffer, 0, &bytes);

        let textures = resources.textures.values().map(|(_, image, _)| Access::Sample(image));
        let accesses: Vec<_> = textures.chain([Access::Read(buffer)]).collect();
        let clip_per_point = frame.size().map(|side| 2.0 * self.pixels_per_point / side as f32);
        let mut pass = frame.encoder.raster_into("overlay", Attachments::color(frame.picture, None), &accesses);
        for (mesh, starts, clip) in meshes {
            let Some((.., set)) = resources.textures.get(&mesh.texture_id) else { continue };
            let [vertices, indices] = starts.map(|start| buffer.address() + start);
            let [left, top, right, bottom] =
                [clip.min.x, clip.min.y, clip.max.x, clip.max.y].map(|it| it.round() as u32);
            pass.bind(&resources.pipeline, &[set]);
            pass.push(&Push { vertices, indices, clip_per_point });
            pass.scissor_at([left, top], [right.saturating_sub(left), bottom.saturating_sub(top)]);
            pass.draw(mesh.indices.len() as u32, 1);
        }
        Ok(())
    }
}
