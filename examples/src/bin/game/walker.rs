//! The character, who goes round in a circle and fades between its first two clips.

use dapple::{InstanceId, Pose, Renderer, glam::Affine3A};

use crate::{Result, on_circle};

pub struct Walker(InstanceId);

impl Walker {
    pub fn load(renderer: &mut Renderer, path: &str) -> Result<Self> {
        let artifact = dapple::import(path, &Default::default())?;
        if artifact.animations.len() < 2 {
            return Err(format!("{path}: the character needs two clips, and has {}", artifact.animations.len()).into());
        }
        let model = renderer.add_named_model(path, artifact)?;
        Ok(Self(renderer.add_instance(model, Affine3A::IDENTITY)?))
    }

    pub fn walk(&self, renderer: &mut Renderer, seconds: f32) -> Result {
        let angle = 0.8 * seconds;
        let place = Affine3A::from_translation(on_circle(1.0, angle, 0.0)) * Affine3A::from_rotation_y(-angle);
        renderer.set_transform(self.0, place)?;
        let fade = 0.5 - 0.5 * seconds.cos();
        Ok(renderer.set_pose(self.0, Some(Pose::new(0, seconds).blended_with(1, seconds, fade).looping()))?)
    }
}
