//! Two-bone inverse kinematics, on top of whatever the clips do.

use dapple::{
    InstanceId, Renderer, Transform,
    glam::{Quat, Vec3},
};
use dapple_examples::Result;

/// The nodes of a thigh, a shin and a foot.
#[derive(Clone, Copy)]
pub struct Leg(pub [usize; 3]);

impl Leg {
    /// Where its hip, knee and ankle are.
    pub fn points(self, renderer: &Renderer, character: InstanceId) -> Result<[Vec3; 3]> {
        let [hip, knee, ankle] = self.0.map(|node| renderer.world_from_node(character, node));
        Ok([hip?, knee?, ankle?].map(|joint| joint.translation.into()))
    }

    /// Puts the ankle as near to `target` as it reaches, with the knee towards `forward`. The foot keeps the way that
    /// it points in the world, turned by `tilt`.
    pub fn reach(
        self,
        renderer: &mut Renderer,
        character: InstanceId,
        target: Vec3,
        forward: Vec3,
        tilt: Quat,
    ) -> Result {
        let [hip, knee, ankle] = self.points(renderer, character)?;
        let (thigh, shin) = (hip.distance(knee), knee.distance(ankle));
        let (towards, distance) = (target - hip).normalize_and_length();
        let distance = distance.clamp(0.01, thigh + shin);
        // By the law of cosines.
        let along = (thigh * thigh - shin * shin + distance * distance) / (2.0 * distance);
        let aside = (thigh * thigh - along * along).max(0.0).sqrt();
        let new_knee = hip + towards * along + forward.reject_from(towards).normalize() * aside;

        let arc = |from: Vec3, to: Vec3| Quat::from_rotation_arc(from.normalize(), to.normalize());
        let turns = [arc(knee - hip, new_knee - hip), arc(ankle - knee, target - new_knee), tilt];
        let mut transforms = [(0, Transform::IDENTITY); 3];
        let mut turned_above = Quat::IDENTITY;
        for ((node, turn), given) in self.0.into_iter().zip(turns).zip(&mut transforms) {
            let local = renderer.node_transform(character, node)?;
            let in_world = Transform::from(renderer.world_from_node(character, node)?).rotation;
            let rotation = local.rotation * in_world.inverse() * turned_above.inverse() * turn * in_world;
            *given = (node, Transform { rotation, ..local });
            turned_above = turn;
        }
        Ok(renderer.set_node_transforms(character, &transforms)?)
    }
}
