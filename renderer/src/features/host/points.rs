//! Hands the frame to the host's passes at one of its points.

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::chain::Chain;
use crate::{
    FrameCamera, Needs, PassFrame, Point, Result,
    features::{Plan, post::taa},
    frame::{Commands, Frame, Purpose},
    scene::Scene,
};

/// A view's passes, with what they are shown beside the frame.
pub(crate) struct HostPasses<'a> {
    pub chain: Chain<'a>,
    pub device: &'a dapple_rhi::Device,
    pub scene: &'a Scene,
}

impl HostPasses<'_> {
    pub fn record(&mut self, commands: &mut Commands, frame: &Frame, point: Point) -> Result<()> {
        if frame.plan.purpose != Purpose::Picture || !self.chain.has_any_at(point) {
            return Ok(());
        }
        self.chain.record(PassFrame {
            device: self.device,
            encoder: &mut commands.encoder,
            point,
            view: frame.view,
            camera: camera(frame.plan, taa::jitter(frame.view, frame.targets, frame.plan.sample), point),
            sample: frame.plan.sample,
            color: &frame.targets.color,
            picture: &frame.targets.picture,
            images_changed: true,
            needs: Needs::Color,
            outputs: &frame.targets.outputs,
            scene: self.scene,
        })
    }
}

fn camera(Plan { shading, .. }: &Plan, jitter: Vec2, point: Point) -> FrameCamera {
    let camera = if point.is_for_each_sample() { shading.camera } else { taa::without_jitter(shading.camera, jitter) };
    let (position, size) = (Vec3::from(camera.origin), Vec2::from(camera.size.map(|side| side as f32)));
    let turn = Mat3::from_diagonal(Vec3::new(1.0, -1.0, -1.0)) * Mat3::from_cols_array_2d(&shading.view_from_world);
    let from_pixels = Mat4::from_scale((2.0 / size).extend(1.0));
    FrameCamera {
        position,
        view_from_world: Mat4::from_mat3(turn) * Mat4::from_translation(-position),
        clip_from_relative: from_pixels * Mat4::from_cols_array_2d(&camera.clip_from_relative),
        jitter,
        distance_from_depth: shading.distance_from_depth.into(),
    }
}
