//! Where the renderer's world is, in the files' coordinates.
//!
//! The world is of single precision, so a far model is drawn from an origin near the camera. For any other, the two
//! coincide and nothing here moves it.

use dapple::{
    InstanceId, Renderer,
    glam::{DAffine3, DVec3, Vec3},
};

use super::Model;

/// How far apart the origins of a travelling camera are: in units, or in radii of a scene that is smaller than one.
const STRIDE: f64 = 1024.0;
/// A place that is read in single precision is good to seven digits, and then from there to seven more.
const READINGS: usize = 2;

#[derive(Default)]
pub struct Origin {
    /// Each with its place in the files' coordinates. Empty unless a model is far.
    instances: Vec<(InstanceId, DVec3)>,
    /// Where it is unless the camera travels.
    pub home: DVec3,
    stride: f64,
}

impl Origin {
    /// Moves it to a point that `offset` finds. That is given the origin so far, and gives the point in that world.
    pub fn settle(
        renderer: &mut Renderer,
        models: &[Model],
        instances: &[InstanceId],
        mut offset: impl FnMut(&mut Renderer, DVec3) -> dapple::Result<Vec3>,
    ) -> dapple::Result<Self> {
        if !models.iter().any(|model| model.artifact.is_far()) {
            return Ok(Self::default());
        }
        let mut origin = Self { instances: instances.iter().map(|&it| (it, DVec3::ZERO)).collect(), ..Self::default() };
        origin.move_to(renderer, origin.home)?;
        for _ in 0..READINGS {
            origin.home += offset(renderer, origin.home)?.as_dvec3();
            origin.move_to(renderer, origin.home)?;
        }
        let radius = renderer.bounds().map(|bounds| bounds.radius()).filter(|&radius| radius > 0.0);
        Ok(Self { stride: STRIDE * f64::from(radius.unwrap_or(1.0).min(1.0)), ..origin })
    }

    pub fn is_moved(&self) -> bool {
        !self.instances.is_empty()
    }

    /// Puts a further instance at a place in the files' coordinates.
    pub fn adopt(&mut self, renderer: &mut Renderer, instance: InstanceId, place: DVec3) -> dapple::Result<()> {
        if self.is_moved() {
            self.instances.push((instance, place));
        }
        renderer.set_precise_transform(instance, DAffine3::from_translation(place - self.home))
    }

    /// Moves it by whole strides to stay near a camera, and gives where it then is. No earlier frame has a say in that.
    pub fn follow(
        &self,
        renderer: &mut Renderer,
        camera: impl Fn(&Renderer) -> dapple::Result<Vec3>,
    ) -> dapple::Result<DVec3> {
        let mut origin = self.home;
        if self.is_moved() {
            self.move_to(renderer, origin)?;
            for _ in 0..READINGS {
                let strides = (camera(renderer)?.as_dvec3() / self.stride).round();
                if strides != DVec3::ZERO {
                    origin += strides * self.stride;
                    self.move_to(renderer, origin)?;
                }
            }
        }
        Ok(origin)
    }

    fn move_to(&self, renderer: &mut Renderer, origin: DVec3) -> dapple::Result<()> {
        let from_origin = |place: DVec3| DAffine3::from_translation(place - origin);
        self.instances
            .iter()
            .try_for_each(|&(instance, place)| renderer.set_precise_transform(instance, from_origin(place)))
    }
}
