//! The knight who walks: a clip, IK for his feet, and a sword that glows.

use std::fmt;

use dapple::{
    Attachment, CustomMaterial, InstanceId, Light, Material, MaterialShader, MeshData, ModelBuilder, ModelId, Pose,
    Renderer,
    glam::{Affine3A, Quat, Vec3},
};
use dapple_examples::Result;

use crate::{
    game::{PATH_RADIUS, on_circle},
    ground::Ground,
    ik::Leg,
};

pub const SWORD_TIP: Vec3 = Vec3::new(0.0, 0.95, 0.0);
const ANKLE_HEIGHT: f32 = 0.08;

pub struct Hero {
    pub instance: InstanceId,
    pub sword: InstanceId,
    pub sword_model: ModelId,
    pub legs: [Leg; 2],
    /// Where each ankle should be.
    pub targets: [Vec3; 2],
    /// The ground under each.
    pub footholds: [Vec3; 2],
    pub position: Vec3,
    pub forward: Vec3,
    walk: usize,
    /// The furthest that an ankle has been from its target.
    worst_miss: f32,
}

impl Hero {
    pub fn new(renderer: &mut Renderer, knight: ModelId) -> Result<Self> {
        let artifact = renderer.model(knight)?.clone();
        let node = |name: String| artifact.node_named(&name).ok_or(format!("the knight has no {name}"));
        let [left, right] = ["left", "right"].map(|side| -> Result<Leg> {
            let [thigh, shin, foot] = ["thigh", "shin", "foot"].map(|bone| node(format!("{side} {bone}")));
            Ok(Leg([thigh?, shin?, foot?]))
        });
        let instance = renderer.add_instance(knight, Affine3A::IDENTITY)?;
        renderer.set_tint(instance, [1.0, 0.62, 0.05])?;

        let sword_model = add_sword(renderer)?;
        let sword = renderer.add_instance(sword_model, Affine3A::IDENTITY)?;
        let grip = Affine3A::from_rotation_translation(Quat::from_rotation_x(1.5), Vec3::new(0.02, -0.08, 0.0));
        renderer
            .set_attachment(sword, Some(Attachment::new(instance, node("right hand".into())?).with_offset(grip)))?;

        // Only his blade has runes, which light what is near.
        let blade = renderer.model(sword_model)?.node_named("blade").ok_or("the sword has no blade")?;
        let shader = MaterialShader::compile("runes.glsl", include_str!("runes.glsl"))?;
        let runes = renderer.add_custom_material(CustomMaterial::new(shader))?;
        renderer.set_part_material(sword, blade, 0, Some(runes))?;
        let glow = Light::point(Vec3::ZERO, 0.8).with_color(Vec3::new(0.3, 0.7, 1.0)).with_range(3.0);
        let glow = renderer.add_light(glow.with_shadows(None))?;
        let at_tip = Attachment::new(sword, blade).with_offset(Affine3A::from_translation(SWORD_TIP));
        renderer.set_light_attachment(glow, Some(at_tip))?;
        Ok(Self {
            instance,
            sword,
            sword_model,
            legs: [left?, right?],
            targets: Default::default(),
            footholds: Default::default(),
            position: Vec3::ZERO,
            forward: Vec3::Z,
            walk: artifact.animation_named("walk").ok_or("the knight cannot walk")?,
            worst_miss: 0.0,
        })
    }

    /// The clip is made for level ground, so each ankle is raised by the ground that is under it.
    pub fn walk(&mut self, renderer: &mut Renderer, ground: &Ground, angle: f32, seconds: f32) -> Result {
        let (turn, spot) = (Quat::from_rotation_y(-angle), on_circle(PATH_RADIUS, angle));
        renderer.clear_overrides(self.instance)?;
        renderer.set_pose(self.instance, Some(Pose::new(self.walk, seconds).looping()))?;
        renderer.set_transform(self.instance, Affine3A::from_rotation_translation(turn, spot))?;
        let [left, right] = self.legs.map(|leg| leg.points(renderer, self.instance));
        let ankles = [left?[2], right?[2]];
        // In mid stride, the clip has both feet off the ground.
        let hover = ankles[0].y.min(ankles[1].y) - ANKLE_HEIGHT;
        self.footholds = ankles.map(|ankle| ground.below(ankle));
        self.targets = [0, 1].map(|foot| ankles[foot] + Vec3::Y * (self.footholds[foot].y - hover));

        // A leg can bend but not stretch, so the body sinks to the lower foot.
        self.position = spot.with_y(self.footholds[0].y.min(self.footholds[1].y) - hover);
        self.forward = turn * Vec3::Z;
        renderer.set_transform(self.instance, Affine3A::from_rotation_translation(turn, self.position))?;
        for (leg, target) in self.legs.into_iter().zip(self.targets) {
            let tilt = Quat::from_rotation_arc(Vec3::Y, ground.normal(target));
            leg.reach(renderer, self.instance, target, self.forward, tilt)?;
            self.worst_miss = self.worst_miss.max(leg.points(renderer, self.instance)?[2].distance(target));
        }
        Ok(())
    }
}

impl fmt::Display for Hero {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (step, miss) = ((self.footholds[0].y - self.footholds[1].y).abs() * 1e3, self.worst_miss * 1e3);
        write!(f, "{step:.0} mm between the ground under his feet\n{miss:.2} mm at most from an ankle to its target")
    }
}

/// It points along Y, from its grip.
fn add_sword(renderer: &mut Renderer) -> Result<ModelId> {
    let blade = MeshData::cone(0.04, 0.85, 4).with_flat_normals();
    let blade = blade.transformed(Affine3A::from_scale(Vec3::new(1.0, 1.0, 0.3))).translated([0.0, 0.525, 0.0]);
    let guard = MeshData::cuboid([0.22, 0.025, 0.035]).translated([0.0, 0.09, 0.0]);
    let hilt = guard.merged(MeshData::capsule(0.018, 0.16, 8));
    let builder = ModelBuilder::new().mesh(blade, Material::metal([0.85; 3], 0.3)).named("blade");
    Ok(renderer.add_named_model("sword", builder.mesh(hilt, Material::metal([0.9, 0.65, 0.25], 0.4)).build()?)?)
}
