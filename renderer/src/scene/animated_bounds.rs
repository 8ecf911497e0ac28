//! Boxes around deformed parts, found without their vertices: in one pose, or in every pose that some clips can give.
//!
//! A skinned vertex is a mean of the places where its joints would each take it. So a part lies within the union, over
//! its joints, of the box of each joint's vertices as that joint moves it.

use dapple_compiler::{Deformation, NodeTransform, Primitive, Property};
use glam::{Affine3A, Mat3A, Vec3, Vec4};

use super::{far_skins::FarSkin, model::Model, nodes::channels_of, overrides::Posture, skeleton::DeformedPart};
use crate::{Artifact, Bounds, types::ClipSet};

/// As a share of a box's reach: more than the device's rounding, and than weights may miss 1 by.
pub(super) const SLACK: f32 = 1e-4;

/// The boxes of one primitive, in its own space.
#[derive(Default)]
pub(super) struct JointBounds {
    /// Each joint with the box of the vertices that it moves. Without a skin there is one box, around them all.
    pub of_joints: Vec<(u32, Bounds)>,
    /// The box of each morph target's offsets.
    of_targets: Vec<Bounds>,
}

impl JointBounds {
    /// Empty without a deformation.
    pub fn of(primitive: &Primitive) -> Self {
        let Some(deformation) = &primitive.deformation else { return Self::default() };
        let positions = &deformation.positions;
        let influences = deformation.influences();
        let around = |points: &[[f32; 3]]| points.iter().copied().map(point).reduce(Bounds::union);
        let mut of_joints =
            std::collections::BTreeMap::from_iter(around(positions).filter(|_| influences == 0).map(|all| (0, all)));
        for (index, (&joint, _)) in
            deformation.joints.iter().zip(&deformation.weights).enumerate().filter(|(_, it)| *it.1 > 0.0)
        {
            let vertex = point(positions[index / influences]);
            of_joints.entry(joint).and_modify(|aabb: &mut Bounds| *aabb = aabb.union(vertex)).or_insert(vertex);
        }
        let of_targets = deformation.target_positions.chunks(positions.len().max(1)).filter_map(around).collect();
        let mut bounds = Self { of_joints: of_joints.into_iter().collect(), of_targets };
        if let Some(detail) = &primitive.detail {
            bounds.include_at(deformation, detail.grown_from.iter().copied().zip(&detail.grown_bind_positions));
        }
        bounds
    }

    /// Grows the boxes around some vertices that have moved. Returns whether any has grown.
    pub fn include(&mut self, deformation: &Deformation, vertices: impl Iterator<Item = u32>) -> bool {
        self.include_at(deformation, vertices.map(|vertex| (vertex, &deformation.positions[vertex as usize])))
    }

    /// The same for points that each follow the joints of a vertex.
    fn include_at<'a>(&mut self, deformation: &Deformation, points: impl Iterator<Item = (u32, &'a [f32; 3])>) -> bool {
        let influences = deformation.influences();
        let mut has_grown = false;
        for (vertex, &position) in points.map(|(vertex, position)| (vertex as usize, position)) {
            let own = (vertex * influences..(vertex + 1) * influences).filter(|&it| deformation.weights[it] > 0.0);
            for joint in own.map(|it| deformation.joints[it]).chain((influences == 0).then_some(0)) {
                let Ok(index) = self.of_joints.binary_search_by_key(&joint, |it| it.0) else { continue };
                let aabb = &mut self.of_joints[index].1;
                let grown = aabb.union(point(position));
                has_grown |= std::mem::replace(aabb, grown) != grown;
            }
        }
        has_grown
    }

    /// A joint that moves some vertex, as an index into the skin.
    pub fn a_followed_joint(&self) -> usize {
        self.of_joints.last().map_or(0, |&(joint, _)| joint as usize)
    }
}

impl Model {
    /// A tight box around a part in one pose. `far_skins` are the model's in that pose.
    pub(super) fn bounds_in_pose(&self, part: &DeformedPart, posture: Posture, far_skins: &[FarSkin]) -> Bounds {
        let weights: Vec<_> = self.weights(part.node as usize, posture).into_iter().map(|it| (it, it)).collect();
        self.deformed_bounds(part, &weights, |skin, index, aabb| {
            if let Some(far) = far_skins.get(skin) {
                return aabb.transformed(&far.joints[index]);
            }
            let joint = &self.artifact.skins[skin].joints[index];
            aabb.transformed(&self.given_matrix(skin, index, posture).unwrap_or_else(|| {
                let model_from_node = joint.node.map(|node| self.composed::<Affine3A>(node as usize, posture));
                model_from_node.unwrap_or_default() * joint.node_from_mesh
            }))
        })
    }

    /// The skinning matrix that the host has given one of a skin's joints.
    pub(super) fn given_matrix(&self, skin: usize, joint: usize, posture: Posture) -> Option<Affine3A> {
        posture.overrides?.matrix(self.skeleton.as_ref()?.joints_of(skin).start + joint)
    }

    /// The furthest that a part's morph targets move any vertex, in one pose.
    pub(super) fn morph_reach(&self, part: &DeformedPart, posture: Posture) -> f32 {
        let targets = &self.joint_bounds[part.primitive as usize].of_targets;
        if targets.is_empty() {
            return 0.0;
        }
        let weights = self.weights(part.node as usize, posture);
        targets.iter().zip(weights).map(|(offsets, weight)| offsets.furthest_distance(Vec3::ZERO) * weight.abs()).sum()
    }

    /// `None` for a part that has only morph targets.
    pub(super) fn skin_of(&self, part: &DeformedPart) -> Option<usize> {
        let deformation = self.artifact.primitives[part.primitive as usize].deformation.as_ref()?;
        self.artifact.nodes[part.node as usize].skin.filter(|_| !deformation.joints.is_empty()).map(|it| it as usize)
    }

    /// A box for each deformed part. They hold at every time and for every blend, so posing an instance changes no
    /// bounds.
    pub(super) fn bounds_in_clips(&self, clips: ClipSet) -> Vec<Bounds> {
        let Some(skeleton) = &self.skeleton else { return Vec::new() };
        let ranges: Vec<_> = skeleton.nodes.iter().map(|&node| MotionRange::of(&self.artifact, node, clips)).collect();
        let swept = |skin: usize, index: usize, aabb: Bounds| {
            let joint = &self.artifact.skins[skin].joints[index];
            let lineage = std::iter::successors(joint.node, |&node| self.artifact.nodes[node as usize].parent);
            let ranges = lineage.filter_map(|node| Some(&ranges[skeleton.node_index(node)? as usize]));
            let (core, radius) = ranges.fold((aabb.transformed(&joint.node_from_mesh), 0.0), |it, node| node.sweep(it));
            core.grown(radius)
        };
        let of_part = |part| self.deformed_bounds(part, &weight_ranges(&self.artifact, part, clips), swept);
        skeleton.parts.iter().map(of_part).collect()
    }

    /// `weights` are each target's least and greatest. `moved` takes a skin, one of its joints, and that joint's box.
    fn deformed_bounds(
        &self,
        part: &DeformedPart,
        weights: &[(f32, f32)],
        moved: impl Fn(usize, usize, Bounds) -> Bounds,
    ) -> Bounds {
        let primitive = part.primitive as usize;
        let joint_bounds = &self.joint_bounds[part.primitive as usize];
        let scaled = |(offsets, &(least, most)): (&Bounds, &(f32, f32))| {
            let by = |weight: f32| point(offsets.min * weight).union(point(offsets.max * weight));
            by(least).union(by(most))
        };
        let morph = joint_bounds.of_targets.iter().zip(weights).map(scaled).fold(point(Vec3::ZERO), minkowski_sum);
        let skin = self.skin_of(part);
        let place = |&(joint, aabb): &(u32, Bounds)| match skin {
            Some(skin) => moved(skin, joint as usize, minkowski_sum(aabb, morph)),
            None => minkowski_sum(aabb, morph),
        };
        let bounds =
            joint_bounds.of_joints.iter().map(place).reduce(Bounds::union).unwrap_or(self.primitive_bounds[primitive]);
        bounds.grown(SLACK * bounds.furthest_distance(Vec3::ZERO))
    }
}

/// All that some clips can do to one node.
pub(super) struct MotionRange {
    pub translations: Bounds,
    /// Its rotation and scale, unless they change.
    fixed: Option<Mat3A>,
    /// The most that it lengthens anything.
    pub stretch: f32,
}

impl MotionRange {
    pub fn of(artifact: &Artifact, node: u32, clips: ClipSet) -> Self {
        let transform = artifact.nodes[node as usize].transform;
        let Affine3A { matrix3: matrix, translation } = transform.parent_from_node();
        let mut range = Self { translations: point(translation), fixed: Some(matrix), stretch: stretch(matrix) };
        let channels = clips.iter().flat_map(|clip| channels_of(&artifact.animations[clip].channels, node as usize));
        for channel in channels.filter(|_| matches!(transform, NodeTransform::Parts { .. })) {
            let (low, high) = channel.range();
            match channel.property {
                Property::Translation => {
                    range.translations = range.translations.union(Bounds { min: low.truncate(), max: high.truncate() })
                }
                Property::Rotation => range.fixed = None,
                Property::Scale => {
                    range.fixed = None;
                    range.stretch = range.stretch.max(high.max(-low).max_element());
                }
                _ => {}
            }
        }
        range
    }

    /// Takes a box with a margin around it to the parent's space. A turning box becomes a ball, and stays one, since a
    /// box around each ball in a chain would grow with every link.
    fn sweep(&self, (core, radius): (Bounds, f32)) -> (Bounds, f32) {
        match self.fixed {
            Some(matrix3) => {
                let turned = core.transformed(&Affine3A { matrix3, ..Affine3A::IDENTITY });
                (minkowski_sum(turned, self.translations), radius * self.stretch)
            }
            None => (self.translations, (core.furthest_distance(Vec3::ZERO) + radius) * self.stretch),
        }
    }
}

/// The most that a matrix lengthens anything. The largest sum of a row bounds the largest eigenvalue, and is exact for
/// a rotation and a scale.
pub(super) fn stretch(matrix: Mat3A) -> f32 {
    ((matrix.transpose() * matrix).abs() * glam::Vec3A::ONE).max_element().sqrt()
}

fn weight_ranges(artifact: &Artifact, part: &DeformedPart, clips: ClipSet) -> Vec<(f32, f32)> {
    let mut ranges: Vec<_> = artifact.nodes[part.node as usize].weights.iter().map(|&it| (it, it)).collect();
    for channel in clips.iter().flat_map(|clip| channels_of(&artifact.animations[clip].channels, part.node as usize)) {
        if let Property::Weights { first } = channel.property {
            let [low, high] = <[Vec4; 2]>::from(channel.range()).map(|it| it.to_array());
            for (range, (low, high)) in ranges.iter_mut().skip(first as usize).zip(low.into_iter().zip(high)) {
                *range = (range.0.min(low), range.1.max(high));
            }
        }
    }
    ranges
}

fn point(at: impl Into<Vec3>) -> Bounds {
    let at = at.into();
    Bounds { min: at, max: at }
}

/// The box of every point of `a` added to every point of `b`.
fn minkowski_sum(a: Bounds, b: Bounds) -> Bounds {
    Bounds { min: a.min + b.min, max: a.max + b.max }
}
