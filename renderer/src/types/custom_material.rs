//! Custom materials, and the values that they are given.

use glam::{IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};

use crate::{Material, MaterialShader, ModelId, ParameterKind, Result, error::ensure};

/// A [`MaterialShader`], and what it is drawn with. `docs/materials.md` describes the GLSL.
///
/// ```
/// # use dapple::{glam::{Affine3A, Vec3}, *};
/// # let mut renderer = Renderer::new(&Options::default())?;
/// # let ball = renderer.add_model(MeshData::sphere(1.0, 16).into_model(Material::matte([0.8; 3]))?)?;
/// # #[cfg(feature = "glsl")] {
/// let glsl = "
///     struct Parameters { vec3 glow; };
///     void surface(Fragment fragment, inout Surface surface) { surface.emissive = parameters.glow; }";
/// let glowing = renderer.add_custom_material(CustomMaterial::new(MaterialShader::compile("glow.glsl", glsl)?))?;
/// renderer.set_parameter(glowing, "glow", Vec3::new(4.0, 1.0, 0.0))?;
/// assert!(renderer.set_parameter(glowing, "glow", 1.0).is_err());
///
/// let instance = renderer.add_instance(ball, Affine3A::IDENTITY)?;
/// renderer.set_material(instance, Some(glowing))?;
/// # }
/// # Ok::<(), dapple::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CustomMaterial {
    pub(crate) shader: MaterialShader,
    pub(crate) base: Material,
    pub(crate) images_of: Option<ModelId>,
    pub(crate) displacement: f32,
    pub(crate) writes_depth: bool,
}

impl CustomMaterial {
    /// How many textures one can be given.
    pub const TEXTURE_SLOTS: usize = dapple_shaders::limits::TEXTURE_SLOTS as usize;

    /// Over a white, matte base, with every parameter zero.
    pub fn new(shader: MaterialShader) -> Self {
        Self { shader, base: Material::matte(Vec3::ONE), images_of: None, displacement: 0.0, writes_depth: false }
    }

    /// Its shader.
    pub fn shader(&self) -> &MaterialShader {
        &self.shader
    }

    /// The material that gives the shader its `Surface`, and its sides and mask. Any maps name images of `images_of`.
    pub fn with_base(self, base: Material, images_of: Option<ModelId>) -> Self {
        Self { base, images_of, ..self }
    }

    /// The furthest that `displace` moves a vertex along any axis of its mesh. Bounds grow by this, and larger moves
    /// are cut down to it.
    pub fn with_displacement(self, displacement: f32) -> Self {
        Self { displacement, ..self }
    }

    /// Whether, in the transparent phase, it hides every transparent surface behind it, its own included.
    pub fn with_depth_writes(self, writes_depth: bool) -> Self {
        Self { writes_depth, ..self }
    }
}

/// A parameter's value. Numbers, and glam's vectors and matrices, convert to one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    kind: ParameterKind,
    words: [u32; 16],
}

impl Value {
    fn new(kind: ParameterKind, given: &[u32]) -> Self {
        Self { kind, words: std::array::from_fn(|index| given.get(index).copied().unwrap_or(0)) }
    }

    /// Its bytes, if it suits this parameter.
    pub(crate) fn bytes_for(&self, name: &str, kind: ParameterKind) -> Result<&[u8]> {
        ensure!(kind == self.kind, "the type of {name} is {kind}, and that of the value is {}", self.kind);
        Ok(&bytemuck::cast_slice(&self.words)[..kind.bytes()])
    }
}

macro_rules! values {
    ($($type:ty => $kind:ident $shape:tt),* $(,)?) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::new(ParameterKind::$kind $shape, bytemuck::cast_slice(&[value]))
            }
        }
    )*};
}

values! {
    f32 => Float(1), Vec2 => Float(2), Vec3 => Float(3), Vec4 => Float(4),
    [f32; 2] => Float(2), [f32; 3] => Float(3), [f32; 4] => Float(4),
    i32 => Int(1), IVec2 => Int(2), IVec3 => Int(3), IVec4 => Int(4),
    u32 => Uint(1), UVec2 => Uint(2), UVec3 => Uint(3), UVec4 => Uint(4),
    Mat2 => Matrix(2, 2), Mat3 => Matrix(3, 3), Mat4 => Matrix(4, 4), [[f32; 3]; 4] => Matrix(4, 3),
}

/// So that a literal such as `0.5` is a `float`.
impl From<f64> for Value {
    fn from(value: f64) -> Self {
        (value as f32).into()
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        u32::from(value).into()
    }
}
