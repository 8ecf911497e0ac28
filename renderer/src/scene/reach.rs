//! Boxes around the parts that a host deforms, for a few operations a joint.
//!
//! Composing a crowd's joints would take longer than all else that the CPU does for it. But however a limb turns, it
//! stays within its length of where it starts. So a skin lies in a ball about its *hub*, the lowest node above all the
//! joints that its vertices follow, and only the hub is composed. Boxes are rounded outwards to a coarse grid, so that
//! most poses change no object's record. Culling loses little: the device fits a box to each posed cluster.

use std::collections::BTreeMap;

use foldhash::HashMap;
use glam::{Affine3A, Vec3, Vec3A};

use super::{
    animated_bounds::{MotionRange, SLACK, stretch},
    model::Model,
    overrides::{Overrides, Posture, is_given},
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
    /// Each followed joint, with a box around its vertices in all those parts.
    boxes: Vec<(usize, Bounds)>,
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
    pub(super) fn refit(&mut self, clips: Option<&Pose>, overrides: &mut Overrides) -> bool {
        let Some(skeleton) = &self.skeleton else { return false };
        let mut reach = self.reach.take().unwrap_or_else(|| Box::new(Reach::of(self, skeleton)));
        let Reach { skins, unskinned, spans, radii } = &mut *reach;
        let set = clips.map(Pose::clips).unwrap_or_default();
        let spans = spans.entry(set).or_insert_with(|| {
            let ranges = skeleton.nodes.iter().map(|&node| MotionRange::of(&self.artifact, node, set));
            let span =
                |it: MotionRange| Span { length: it.translations.furthest_distance(Vec3::ZERO), stretch: it.stretch };
            ranges.map(span).collect()
        });

        let mut held = std::mem::take(&mut overrides.bounds);
        let mut changes = held.is_empty();
        held.resize(skeleton.parts.len(), Bounds { min: Vec3::ZERO, max: Vec3::ZERO });
        let mut set = |part: usize, bounds: Bounds| changes |= std::mem::replace(&mut held[part], bounds) != bounds;
        let posture = Posture { clips, overrides: Some(overrides) };
        for (index, skin) in skins.iter().enumerate().filter(|(_, skin)| !skin.parts.is_empty()) {
            let morphed = skin.parts.iter().map(|&part| self.morph_reach(&skeleton.parts[part], posture));
            let margin = morphed.fold(0.0, f32::max);
            let first_joint = skeleton.joints_of(index).start;
            let bounds = if overrides.matrix(first_joint).is_some() {
                skin.around_joints(margin, |joint| overrides.matrix(first_joint + joint))
            } else {
                let hub = skin.hub.map(|hub| self.composed::<Affine3A>(hub, posture)).unwrap_or_default();
                let ball = skin.around_hub(&hub, margin, overrides, spans, radii);
                let joints = &self.artifact.skins[index].joints;
                let fixed = |joint: usize| joints[joint].node.is_none().then_some(joints[joint].node_from_mesh);
                ball.into_iter()
                    .chain(skin.has_fixed_joints.then(|| skin.around_joints(margin, fixed)).flatten())
                    .reduce(Bounds::union)
            };
            if let Some(bounds) = bounds.map(snapped) {
                skin.parts.iter().for_each(|&part| set(part, bounds));
            }
        }
        for &part in unskinned.iter() {
            set(part, snapped(self.bounds_in_pose(&skeleton.parts[part], posture, &[])));
        }
        overrides.bounds = held;
        self.reach = Some(reach);
        changes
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
        self.boxes = boxes.into_iter().collect();

        let mut radii = BTreeMap::<u32, f32>::new();
        for &(joint, aabb) in &self.boxes {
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

    /// `margin` is how far morph targets move any vertex.
    fn around_hub(
        &self,
        model_from_hub: &Affine3A,
        margin: f32,
        overrides: &Overrides,
        spans: &[Span],
        radii: &mut Vec<f32>,
    ) -> Option<Bounds> {
        radii.clear();
        radii.extend(self.links.iter().map(|link| link.radius + margin * self.bind_stretch));
        for (index, link) in self.links.iter().enumerate().skip(1).rev() {
            let span = match overrides.skeleton.get(link.node as usize).filter(|it| is_given(it.rotation[0])) {
                Some(given) => Span {
                    length: Vec3::from(given.translation).length(),
                    stretch: Vec3A::from(given.scale).abs().max_element(),
                },
                None => spans[link.node as usize],
            };
            let radius = span.length + span.stretch * radii[index];
            let above = &mut radii[link.parent as usize];
            *above = if radius > *above { radius } else { *above };
        }
        let center = model_from_hub.translation.into();
        Some(Bounds { min: center, max: center }.grown(radii.first()? * stretch(model_from_hub.matrix3)))
    }

    /// Around the joints for which `model_from_mesh` has a matrix.
    fn around_joints(&self, margin: f32, model_from_mesh: impl Fn(usize) -> Option<Affine3A>) -> Option<Bounds> {
        let moved = |&(joint, aabb): &(usize, Bounds)| Some(aabb.grown(margin).transformed(&model_from_mesh(joint)?));
        self.boxes.iter().filter_map(moved).reduce(Bounds::union)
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
