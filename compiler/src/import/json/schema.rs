//! The objects of the glTF 2.0 schema and of the extensions that are read, under their names there.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::extensions::{MaterialExtensions, PrimitiveExtensions, TextureExtensions, Variants};
use super::keywords::{AlphaMode, CameraType, Interpolation, LightType, Shape};
use super::values::{Double, Number, Uint, long_list, number_or_none, short_list};

/// Accessors by attribute name.
pub type Attributes = BTreeMap<String, Uint>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    pub asset: Asset,
    #[serde(default, deserialize_with = "short_list")]
    pub extensions_used: Vec<String>,
    #[serde(default, deserialize_with = "short_list")]
    pub extensions_required: Vec<String>,
    pub scene: Option<Uint>,
    #[serde(default, deserialize_with = "short_list")]
    pub scenes: Vec<Scene>,
    #[serde(default, deserialize_with = "long_list")]
    pub nodes: Vec<Node>,
    #[serde(default, deserialize_with = "long_list")]
    pub meshes: Vec<Mesh>,
    #[serde(default, deserialize_with = "long_list")]
    pub accessors: Vec<Accessor>,
    #[serde(default, deserialize_with = "long_list")]
    pub buffer_views: Vec<BufferView>,
    #[serde(default, deserialize_with = "short_list")]
    pub buffers: Vec<Buffer>,
    #[serde(default, deserialize_with = "short_list")]
    pub materials: Vec<Material>,
    #[serde(default, deserialize_with = "short_list")]
    pub textures: Vec<Texture>,
    #[serde(default, deserialize_with = "short_list")]
    pub images: Vec<Image>,
    #[serde(default, deserialize_with = "short_list")]
    pub samplers: Vec<Sampler>,
    #[serde(default, deserialize_with = "short_list")]
    pub cameras: Vec<Camera>,
    #[serde(default, deserialize_with = "short_list")]
    pub skins: Vec<Skin>,
    #[serde(default, deserialize_with = "short_list")]
    pub animations: Vec<Animation>,
    #[serde(default)]
    pub extensions: DocumentExtensions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Asset {
    pub version: String,
    pub min_version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DocumentExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub lights: Lights,
    #[serde(rename = "KHR_materials_variants")]
    pub variants: Variants,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Lights {
    #[serde(deserialize_with = "short_list")]
    pub lights: Vec<Light>,
}

#[derive(Deserialize)]
pub struct Light {
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: LightType,
    pub color: Option<[Number; 3]>,
    pub intensity: Option<Number>,
    pub range: Option<Number>,
    #[serde(default)]
    pub spot: Spot,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spot {
    pub inner_cone_angle: Option<Number>,
    pub outer_cone_angle: Option<Number>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<Uint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub children: Vec<Uint>,
    pub matrix: Option<Box<[Double; 16]>>,
    pub translation: Option<[Double; 3]>,
    pub rotation: Option<[Double; 4]>,
    pub scale: Option<[Double; 3]>,
    pub mesh: Option<Uint>,
    pub skin: Option<Uint>,
    pub camera: Option<Uint>,
    pub weights: Vec<Number>,
    pub extensions: Option<Box<NodeExtensions>>,
}

#[derive(Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub light: Option<NodeLight>,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
}

#[derive(Deserialize)]
pub struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Deserialize)]
pub struct NodeLight {
    pub light: Uint,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: Attributes,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub name: Option<String>,
    pub primitives: Vec<Primitive>,
    pub weights: Vec<Number>,
    #[serde(rename = "extras", deserialize_with = "super::extras::target_names")]
    pub target_names: Vec<String>,
}

#[derive(Deserialize)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Uint>,
    pub material: Option<Uint>,
    pub mode: Option<Uint>,
    #[serde(default)]
    pub targets: Vec<Attributes>,
    pub extensions: Option<Box<PrimitiveExtensions>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Uint>,
    #[serde(default)]
    pub byte_offset: Uint,
    pub component_type: Uint,
    #[serde(default)]
    pub normalized: bool,
    pub count: Uint,
    #[serde(rename = "type")]
    pub shape: Shape,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Uint,
    pub indices: SparseIndices,
    pub values: SparseValues,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseIndices {
    pub buffer_view: Uint,
    #[serde(default)]
    pub byte_offset: Uint,
    pub component_type: Uint,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseValues {
    pub buffer_view: Uint,
    #[serde(default)]
    pub byte_offset: Uint,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Uint,
    #[serde(default)]
    pub byte_offset: Uint,
    pub byte_length: Uint,
    pub byte_stride: Option<Uint>,
    #[cfg(feature = "meshopt")]
    #[serde(default)]
    pub extensions: super::ViewExtensions,
}

#[derive(Deserialize)]
pub struct Buffer {
    pub uri: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Material {
    pub name: Option<String>,
    pub pbr_metallic_roughness: MetallicRoughness,
    pub normal_texture: Option<TextureInfo>,
    pub occlusion_texture: Option<TextureInfo>,
    pub emissive_texture: Option<TextureInfo>,
    pub emissive_factor: Option<[Number; 3]>,
    pub alpha_mode: Option<AlphaMode>,
    pub alpha_cutoff: Option<Number>,
    pub double_sided: bool,
    pub extensions: MaterialExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MetallicRoughness {
    pub base_color_factor: Option<[Number; 4]>,
    pub base_color_texture: Option<TextureInfo>,
    pub metallic_factor: Option<Number>,
    pub roughness_factor: Option<Number>,
    pub metallic_roughness_texture: Option<TextureInfo>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextureInfo {
    pub index: Uint,
    #[serde(default)]
    pub tex_coord: Uint,
    pub scale: Option<Number>,
    pub strength: Option<Number>,
    #[serde(default)]
    pub extensions: TextureInfoExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TextureInfoExtensions {
    #[serde(rename = "KHR_texture_transform")]
    pub transform: TextureTransform,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TextureTransform {
    pub offset: Option<[Number; 2]>,
    pub rotation: Option<Number>,
    pub scale: Option<[Number; 2]>,
    pub tex_coord: Option<Uint>,
}

#[derive(Deserialize)]
pub struct Texture {
    pub source: Option<Uint>,
    pub sampler: Option<Uint>,
    #[serde(default)]
    pub extensions: TextureExtensions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub name: Option<String>,
    pub uri: Option<String>,
    pub mime_type: Option<String>,
    pub buffer_view: Option<Uint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sampler {
    pub mag_filter: Option<Uint>,
    pub min_filter: Option<Uint>,
    pub wrap_s: Option<Uint>,
    pub wrap_t: Option<Uint>,
}

#[derive(Deserialize)]
pub struct Camera {
    #[serde(rename = "type")]
    pub kind: CameraType,
    pub perspective: Option<Perspective>,
    pub orthographic: Option<Orthographic>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Perspective {
    #[serde(default, deserialize_with = "number_or_none")]
    pub aspect_ratio: Option<Number>,
    pub yfov: Number,
    pub znear: Number,
    pub zfar: Option<Number>,
}

#[derive(Deserialize)]
pub struct Orthographic {
    #[serde(default, deserialize_with = "number_or_none")]
    pub xmag: Option<Number>,
    pub ymag: Number,
    pub znear: Number,
    pub zfar: Number,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skin {
    pub joints: Vec<Uint>,
    pub inverse_bind_matrices: Option<Uint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: Vec<AnimationSampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: Uint,
    pub target: Target,
}

#[derive(Deserialize)]
pub struct Target {
    pub node: Option<Uint>,
    pub path: String,
    #[serde(default)]
    pub extensions: TargetExtensions,
}

#[derive(Default, Deserialize)]
pub struct TargetExtensions {
    #[serde(rename = "KHR_animation_pointer")]
    pub pointer: Option<AnimationPointer>,
}

#[derive(Deserialize)]
pub struct AnimationPointer {
    pub pointer: Option<String>,
}

#[derive(Deserialize)]
pub struct AnimationSampler {
    pub input: Uint,
    pub output: Uint,
    pub interpolation: Option<Interpolation>,
}
