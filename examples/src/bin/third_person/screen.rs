//! Split screen: the hero from behind, a second player's own eyes, and a minimap over both.

use std::task::Poll;

use dapple::{
    Camera, Composition, Environment, Error, FirstPerson, Fog, Hit, InstanceId, ModelId, Projection, Renderer, Request,
    View, ViewId,
    glam::{Affine3A, Quat, Vec3},
};
use dapple_examples::Result;

use crate::{
    game::{DEBUG, HELD, MAP, WORLD},
    ground::Ground,
    hero::Hero,
};

const HAZE: Vec3 = Vec3::new(0.62, 0.7, 0.8);
/// Between the two players' pictures, in pixels.
const GAP: u32 = 4;

pub struct Screen {
    pub composition: Composition,
    behind: ViewId,
    eyes: ViewId,
    map: ViewId,
    held: InstanceId,
    pick: Option<Request<Option<Hit>>>,
}

impl Screen {
    pub fn new(renderer: &mut Renderer, sword: ModelId) -> Result<Self> {
        let above = Camera::look_at(Vec3::new(0.0, 30.0, 0.01), Vec3::ZERO, Camera::DEFAULT_FOV);
        let mut map = View::new(1, 1, above.with_projection(Projection::Orthographic { half_height: 14.0 }));
        (map.layers, map.shadows, map.ambient) = (WORLD | MAP, false, Vec3::splat(0.5));

        let sky = Environment::from_fn(64, |towards| HAZE.lerp(Vec3::new(0.12, 0.28, 0.7), towards.y.max(0.0).sqrt()));
        let mut behind = View::new(1, 1, above).with_environment(sky.with_visible(true));
        (behind.taa, behind.shadow_distance) = (true, Some(30.0));
        behind.fog = Some(Fog::new(0.008).with_color(HAZE));
        let mut eyes = behind.clone().with_outputs(true).with_first_person(FirstPerson::new(HELD, 0.9));
        (behind.layers, eyes.layers) = (WORLD | DEBUG, WORLD);

        let held = renderer.add_instance(sword, Affine3A::IDENTITY)?;
        renderer.set_layers(held, HELD)?;
        renderer.set_casts_shadows(held, false)?;
        let [behind, eyes, map] = [behind, eyes, map].map(|view| renderer.add_view(view));
        Ok(Self { composition: Composition::new(1, 1), behind, eyes, map, held, pick: None })
    }

    pub fn draw(&mut self, renderer: &mut Renderer, size: [u32; 2], hero: &Hero, ground: &Ground) -> Result {
        let [width, height] = size.map(|side| side.max(8 * GAP));
        let (half, map) = ((width - GAP) / 2, width.min(height) / 4);
        self.composition = Composition::new(width, height)
            .with_view(self.behind, [0, 0], [half, height])
            .with_view(self.eyes, [width - half, 0], [half, height])
            .with_view(self.map, [(width - map) / 2, GAP], [map; 2]);
        for viewport in &self.composition.viewports {
            let view = renderer.view_mut(viewport.view)?;
            [view.width, view.height] = viewport.size;
        }

        // Cameras keep level while the hero bobs.
        let (middle, right) = (hero.position.with_y(0.7), hero.forward.cross(Vec3::Y));
        let shoulder = middle - 2.7 * hero.forward + 1.7 * right + 1.2 * Vec3::Y;
        renderer.view_mut(self.behind)?.camera = Camera::look_at(shoulder, middle + 0.3 * hero.forward, 0.95);
        let eye = ground.below(middle + 3.4 * hero.forward + 2.0 * right) + 1.6 * Vec3::Y;
        let target = middle + 0.2 * Vec3::Y;
        renderer.view_mut(self.eyes)?.camera = Camera::look_at(eye, target, 0.85);
        let facing = Quat::from_rotation_y((eye - target).x.atan2((eye - target).z));
        let raised = Affine3A::from_rotation_translation(Quat::from_rotation_x(-0.8), Vec3::new(-0.33, -0.52, -0.9));
        renderer.set_transform(self.held, Affine3A::from_rotation_translation(facing, eye) * raised)?;

        Ok(renderer.render_frame(&[self.behind, self.eyes, self.map], &[])?)
    }

    /// What was in the middle of the second player's view, if the answer has come. It never waits for the device.
    pub fn aimed_at(&mut self, renderer: &mut Renderer) -> Result<Option<InstanceId>> {
        let hit = match self.pick.as_mut().map(|request| renderer.poll(request)) {
            Some(Ok(Poll::Pending)) => return Ok(None),
            Some(Ok(Poll::Ready(hit))) => hit,
            None | Some(Err(Error::RequestLost)) => None,
            Some(Err(error)) => return Err(error.into()),
        };
        let view = renderer.view(self.eyes)?;
        self.pick = Some(renderer.request_pick(self.eyes, [view.width / 2, view.height / 2])?);
        Ok(hit.and_then(|hit| hit.object).map(|object| object.instance))
    }
}
