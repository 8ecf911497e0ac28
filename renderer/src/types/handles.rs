//! The handles by which a caller names what a renderer holds.

slotmap::new_key_type! {
    /// Names a model of a renderer.
    pub struct ModelId;
    /// Names a material of a renderer.
    pub struct MaterialId;
    /// Names one placement of a model.
    pub struct InstanceId;
    /// Names a light of a renderer.
    pub struct LightId;
    /// Names a texture: an image, or the picture of a view.
    pub struct TextureId;
    /// Names a window of a renderer.
    pub struct WindowId;
}
