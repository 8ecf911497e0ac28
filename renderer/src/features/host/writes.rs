//! What a pass writes of the scene.

use crate::{
    Bounds, ModelId, Result, TextureId,
    scene::{Scene, VertexWrite},
    types::Region,
};

/// What of the scene a pass is about to write. See [`Pass::writes`](crate::Pass::writes).
///
/// ```
/// # #[cfg(feature = "glsl")] {
/// # use dapple::{glam::{Affine3A, Vec3}, rhi::*, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// # let ball = renderer.add_model(MeshData::sphere(1.0, 16).into_model(Material::unlit([1.0; 3]))?)?;
/// # renderer.add_instance(ball, Affine3A::IDENTITY)?;
/// # let view = renderer.add_view(View::new(16, 16, Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO, 0.8)));
/// const GREEN: &str = "#version 460
///     layout(local_size_x = 8, local_size_y = 8) in;
///     layout(binding = 0, rgba8) uniform writeonly image2D texels;
///     void main() { imageStore(texels, ivec2(gl_GlobalInvocationID), vec4(0.0, 1.0, 0.0, 1.0)); }";
///
/// struct Paint(TextureId);
///
/// impl Pass for Paint {
///     type Resources = (SetLayout, ComputePipeline);
///
///     fn name(&self) -> &str {
///         "paint"
///     }
///
///     fn writes(&self) -> Writes {
///         Writes::new().with_texture(self.0)
///     }
///
///     fn build(&mut self, setup: &PassSetup) -> PassResult<Self::Resources> {
///         let layout = setup.device.set_layout(&[Binding::new(BindingKind::StorageImage)])?;
///         let spirv = compile_glsl("green.comp", GREEN)?;
///         let pipeline = setup.device.compute_pipeline(&ComputeDesc::new("paint", Shader::new(&spirv), &[&layout]))?;
///         Ok((layout, pipeline))
///     }
///
///     fn record(&mut self, (layout, pipeline): &mut Self::Resources, frame: &mut PassFrame) -> PassResult {
///         let texels = frame.texture(self.0)?;
///         let set = frame.device.set("paint", layout, &[Bound::Images(&[texels])])?;
///         let mut pass = frame.encoder.compute("paint", &[Access::WriteImage(texels)]);
///         pass.bind(pipeline, &[&set]);
///         pass.dispatch([8, 8, 1]);
///         Ok(())
///     }
/// }
///
/// let skin = renderer.add_texture(Texture::color(64, 64, vec![255; 64 * 64 * 4])?)?;
/// renderer.set_map(renderer.model_material(ball, 0)?, Map::BaseColor, Some(skin))?;
/// renderer.add_pass(view, Point::BeforeFrame, Paint(skin))?;
/// renderer.render(view)?;
/// let [red, green, ..] = renderer.read_picture(view)?.pixels[8 * 16 + 8];
/// assert!(red < green / 2);
/// # }
/// # Ok::<(), dapple::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Writes {
    textures: Vec<TextureWrite>,
    pub(super) vertices: Vec<VertexWrite>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct TextureWrite {
    texture: TextureId,
    origin: [u32; 2],
    /// `None` for all of it.
    size: Option<[u32; 2]>,
}

impl Writes {
    /// Nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// All of a texture with 8 bits a channel, through [`PassFrame::texture`](crate::PassFrame::texture).
    pub fn with_texture(mut self, texture: TextureId) -> Self {
        self.textures.push(TextureWrite { texture, origin: [0; 2], size: None });
        self
    }

    /// The same, for `size` texels from `origin`. Materials see nothing that is written outside the regions given.
    pub fn with_texture_region(mut self, texture: TextureId, origin: [u32; 2], size: [u32; 2]) -> Self {
        self.textures.push(TextureWrite { texture, origin, size: Some(size) });
        self
    }

    /// The vertices of a primitive without a skin or morph targets, through
    /// [`PassFrame::vertices`](crate::PassFrame::vertices). `bounds` are in its own space, and hold all of its
    /// positions afterwards. Positions are clamped to the box around both those and the CPU's copy.
    pub fn with_vertices(mut self, model: ModelId, primitive: usize, bounds: Bounds) -> Self {
        self.vertices.push(VertexWrite { model, primitive, bounds, changed: None });
        self
    }

    /// The same, with a promise that each triangle that changes is within `changed`, both before and after. Shadow maps
    /// that do not see that box are kept.
    pub fn with_vertices_within(mut self, model: ModelId, primitive: usize, bounds: Bounds, changed: Bounds) -> Self {
        self.vertices.push(VertexWrite { model, primitive, bounds, changed: Some(changed) });
        self
    }

    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Each texture with a region, once that has been checked.
    pub(super) fn texture_regions(&self, scene: &Scene) -> Result<Vec<(TextureId, Region)>> {
        let check = |&TextureWrite { texture, origin, size }| {
            let texels = scene.texels(texture)?;
            Ok((texture, texels.check_region(origin, size.unwrap_or(texels.size()), 8)?))
        };
        self.textures.iter().map(check).collect()
    }
}
