//! Boxes around the parts that a host deforms, for a few operations a joint.
//!
//! Composing a crowd's joints would take longer than all else that the CPU does for it. But however a limb turns, it
//! stays within its length of where it starts. So a skin lies in a ball about its *hub*, the lowest node above all the
//! joints that its vertices follow, and only the hub is composed. Boxes are rounded outwards to a coarse grid, so that
//! most poses change no object's record. Culling loses little: the device fits a box to each posed cluster.

use std::collections::BTreeMap;

use dapple_shaders::shared::Bone;
use foldhash::HashMap;
use glam::{Affine3A, Vec3, Vec3A};

use super::{
    animated_bounds::{MotionRange, SLACK, stretch},
    model::Model,
    overrides::{Overrides, Posture, Reposing},
    skeleton::Skeleton,
};
use crate::{Bounds, Pose, types::ClipSet};

/// Steps of the grid in a box's longest side, at the least.
const GRID_STEPS: f32 = 8.0;

/// What a model needs for this, worked out when a host first poses it.
pub(super) struct Reach {
    skins: Vec<SkinReach>,
    /// The skeleton's parts that have only morph targets.
    unskinned: Vec<usize>,
    /// For each set of clips, the most that they do to each of the skeleton's nodes.
    spans: HashMap<ClipSet, Vec<Span>>,
    /// For each link of one skin, while its ball is found.
    radii: Vec<f32>,
}

#[derive(Default)]
struct SkinReach {
    /// The skeleton's parts that follow it.
    parts: Vec<usize>,
    /// Each followed joint, with the centre and the half extent of its vertices in all those parts.
    boxes: Vec<(usize, Vec3A, Vec3A)>,
    /// `None` if its joints have no one root, and the ball is about the model's origin.
    hub: Option<usize>,
    /// The hub, and then the nodes that lead from it to followed joints, parents first.
    links: Vec<Link>,
    /// The most that an inverse bind matrix lengthens a morph target's offsets.
    bind_stretch: f32,
    /// Whether it follows a joint that is outside the scene.
    has_fixed_joints: bool,
}

#[derive(Clone, Copy)]
struct Link {
    /// Among the skeleton's nodes.
    node: u32,
    /// Among the links.
    parent: u32,
    /// How far its own vertices are from it; minus infinity if it has none.
    radius: f32,
}

#[derive(Clone, Copy)]
struct Span {
    /// From its parent.
    length: f32,
    stretch: f32,
}

impl Model {
    /// Sets the bounds in `overrides` to hold this pose. Returns whether they have changed.
    pub(super) fn refit(&mut self, clips: Option<&Pose>, overrides: &mut Overrides, done: Reposing) -> bool {
        let Some(skeleton) = &self.skeleton else { return false };
        let mut reach = self.reach.take().unwrap_or_else(|| Box::new(Reach::of(self, skeleton)));
        let Reach { skins, unskinned, spans, radii } = &mut *reach;
        let mut held = std::mem::take(&mut overrides.bounds);
        let mut changes = held.is_empty();
        held.resize(skeleton.parts.len(), Bounds { min: Vec3::ZERO, max: Vec3::ZERO });
        let mut set = |part: usize, bounds: Bounds| changes |= std::mem::replace(&mut held[part], bounds) != bounds;
        let mut known = std::mem::take(&mut overrides.radii);
        known.resize(skins.len(), None);
        let posture = Posture { clips, overrides: Some(overrides) };
        for (index, skin) in skins.iter().enumerate().filter(|(_, skin)| !skin.parts.is_empty()) {
            let margin =
                || skin.parts.iter().map(|&it| self.morph_reach(&skeleton.parts[it], posture)).fold(0.0, f32::max);
            let first_joint = skeleton.joints_of(index).start;
            let bounds = if overrides.matrix(first_joint).is_some() {
                known[index] = None;
                skin.around_joints(margin(), |joint| overrides.matrix(first_joint + joint))
            } else {
                // Turning its limbs, or moving its hub, leaves it as it was.
                let first_limb = skin.links.get(1).map_or(skeleton.nodes.len(), |link| link.node as usize);
                let radius = known[index].filter(|_| done.resized_end <= first_limb).or_else(|| {
                    let set = clips.map(Pose::clips).unwrap_or_default();
                    let spans = spans.entry(set).or_insert_with(|| Span::of_clips(self, skeleton, set));
                    skin.radius(margin(), overrides, &self.rest_bones, spans, radii)
                });
                known[index] = radius;
                let hub = skin.hub.map(|hub| self.composed::<Affine3A>(hub, posture)).unwrap_or_default();
                let center = Bounds { min: hub.translation.into(), max: hub.translation.into() };
                let ball = radius.map(|radius| center.grown(radius * stretch(hub.matrix3)));
                let joints = &self.artifact.skins[index].joints;
                let fixed = |joint: usize| joints[joint].node.is_none().then_some(joints[joint].node_from_mesh);
                let of_fixed = skin.has_fixed_joints.then(|| skin.around_joints(margin(), fixed)).flatten();
                ball.into_iter().chain(of_fixed).reduce(Bounds::union)
            };
            if let Some(bounds) = bounds.map(snapped) {
                skin.parts.iter().for_each(|&part| set(part, bounds));
            }
        }
        for &part in unskinned.iter() {
            set(part, snapped(self.bounds_in_pose(&skeleton.parts[part], posture, &[])));
        }
        overrides.bounds = held;
        overrides.radii = known;
        self.reach = Some(reach);
        changes
    }
}

impl Span {
    fn of_clips(model: &Model, skeleton: &Skeleton, clips: ClipSet) -> Vec<Self> {
        let ranges = skeleton.nodes.iter().map(|&node| MotionRange::of(&model.artifact, node, clips));
        ranges.map(|it| Self { length: it.translations.furthest_distance(Vec3::ZERO), stretch: it.stretch }).collect()
    }
}

impl Reach {
    fn of(model: &Model, skeleton: &Skeleton) -> Self {
        let mut skins: Vec<_> = model.artifact.skins.iter().map(|_| SkinReach::default()).collect();
        let mut unskinned = Vec::new();
        for (index, part) in skeleton.parts.iter().enumerate() {
            model.skin_of(part).map_or(&mut unskinned, |skin| &mut skins[skin].parts).push(index);
        }
        skins.iter_mut().enumerate().for_each(|(index, skin)| skin.measure(model, skeleton, index));
        Self { skins, unskinned, spans: HashMap::default(), radii: Vec::new() }
    }
}

impl SkinReach {
    fn measure(&mut self, model: &Model, skeleton: &Skeleton, skin: usize) {
        let mut boxes = BTreeMap::<usize, Bounds>::new();
        for &part in &self.parts {
            for &(joint, aabb) in &model.joint_bounds[skeleton.parts[part].primitive as usize].of_joints {
                boxes.entry(joint as usize).and_modify(|all| *all = all.union(aabb)).or_insert(aabb);
            }
        }
        // With room for the rounding of a matrix that brings far vertices near.
        let roomy = |aabb: &Bounds| aabb.half_extent() + aabb.center().abs() * (4.0 * f32::EPSILON);
        self.boxes = boxes.iter().map(|(&joint, aabb)| (joint, aabb.center().into(), roomy(aabb).into())).collect();

        let mut radii = BTreeMap::<u32, f32>::new();
        for (joint, aabb) in boxes {
            let joint = &model.artifact.skins[skin].joints[joint];
            self.bind_stretch = self.bind_stretch.max(stretch(joint.node_from_mesh.matrix3));
            self.has_fixed_joints |= joint.node.is_none();
            let radius = aabb.transformed(&joint.node_from_mesh).furthest_distance(Vec3::ZERO);
            if let Some(node) = joint.node {
                radii.entry(node).and_modify(|held| *held = held.max(radius)).or_insert(radius);
            }
        }
        let (Some(&first), Some(&last)) = (radii.keys().next(), radii.keys().next_back()) else { return };
        let parent = |node: u32| model.artifact.nodes[node as usize].parent;
        // Nodes are depth first, so one that is above the first and the last is above them all.
        let hub = std::iter::successors(Some(last), |&node| parent(node)).find(|&node| node <= first);
        self.hub = hub.map(|hub| hub as usize);
        let hub_radius = hub.and_then(|hub| radii.remove(&hub)).unwrap_or(f32::NEG_INFINITY);
        for mut node in radii.keys().copied().collect::<Vec<_>>() {
            while let Some(above) = parent(node).filter(|&above| Some(above) != hub && !radii.contains_key(&above)) {
                radii.insert(above, f32::NEG_INFINITY);
                node = above;
            }
        }
        let nodes: Vec<_> = radii.keys().copied().collect();
        let link = |(node, radius)| Link {
            node: skeleton.node_index(node).unwrap_or_default(),
            parent: parent(node).and_then(|above| nodes.binary_search(&above).ok()).map_or(0, |index| index as u32 + 1),
            radius,
        };
        self.links = vec![Link { node: 0, parent: 0, radius: hub_radius }];
        self.links.extend(radii.into_iter().map(link));
    }

    /// In the hub's own space. `margin` is how far morph targets move any vertex.
    fn radius(
        &self,
        margin: f32,
        overrides: &Overrides,
        rest: &[Bone],
        spans: &[Span],
        radii: &mut Vec<f32>,
    ) -> Option<f32> {
        radii.clear();
        radii.extend(self.links.iter().map(|link| link.radius + margin * self.bind_stretch));
        for (index, link) in self.links.iter().enumerate().skip(1).rev() {
            let span = match overrides.in_skeleton(link.node as usize, rest) {
                Some(given) => {
                    Span { length: given.translation.length(), stretch: Vec3A::from(given.scale).abs().max_element() }
                }
                None => spans[link.node as usize],
            };
            let radius = span.length + span.stretch * radii[index];
            let above = &mut radii[link.parent as usize];
            *above = if radius > *above { radius } else { *above };
        }
        radii.first().copied()
    }

    /// Around the joints for which `model_from_mesh` has a matrix.
    fn around_joints(&self, margin: f32, model_from_mesh: impl Fn(usize) -> Option<Affine3A>) -> Option<Bounds> {
        let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for &(joint, center, half_extent) in &self.boxes {
            let Some(matrix) = model_from_mesh(joint) else { continue };
            let (center, half_extent) =
                (matrix.transform_point3a(center), matrix.matrix3.abs() * (half_extent + margin));
            min = min.min(center - half_extent);
            max = max.max(center + half_extent);
        }
        min.cmple(max).all().then(|| Bounds { min: min.into(), max: max.into() })
    }
}

/// The grid depends on the box alone, so a pose has the same bounds whichever came before it.
fn snapped(bounds: Bounds) -> Bounds {
    const EXPONENT: u32 = 0x7f80_0000;
    let bounds = bounds.grown(SLACK * bounds.furthest_distance(Vec3::ZERO) + f32::MIN_POSITIVE * GRID_STEPS);
    let step = f32::from_bits((bounds.max - bounds.min).max_element().to_bits() & EXPONENT) / GRID_STEPS;
    let [min, max] = [bounds.min, bounds.max].map(|corner| Vec3A::from(corner) / step);
    Bounds { min: (min.floor() * step).into(), max: (max.ceil() * step).into() }
}
