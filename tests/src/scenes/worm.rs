//! A worm with a skin of eight joints and five morph targets, and what the CPU makes of it in any pose.

use std::f32::consts::TAU;

use dapple::{Pose, Transform};
use dapple_fixtures::{Deformation, Geometry, Glb, Interpolation, Keys, Material, Node, NodeId, Rotation};
use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3, Vec4};

pub const LINEAR: usize = 0;
pub const CUBIC: usize = 1;
pub const STEP: usize = 2;
pub const COLOR: [f32; 3] = [0.9, 0.5, 0.3];
/// Every channel has these keys.
const TIMES: [f32; 3] = [0.0, 0.5, 2.0];
pub const JOINTS: usize = 8;
const TARGETS: usize = 5;
const JOINT_LENGTH: f32 = 0.15;
/// What its skeleton hangs from: a matrix that no parts could give.
const ROOT: [f32; 12] = [1.0, 0.0, 0.0, 0.2, 1.0, 0.0, 0.0, 0.0, 0.9, 0.0, 0.1, 0.0];

/// A moment of a clip, and its share of a blend.
pub type Moment = (usize, f32, f32);

#[derive(Clone, Copy)]
enum Track {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Weight(usize),
}

impl Track {
    fn rest(self) -> Vec4 {
        match self {
            Self::Translation(joint) => Vec4::Y * if joint == 0 { 0.0 } else { JOINT_LENGTH },
            Self::Rotation(_) => Vec4::W,
            Self::Scale(_) => Vec4::ONE,
            Self::Weight(_) => Vec4::ZERO,
        }
    }

    /// The step clip leaves the skeleton's upper half and the morph targets at rest.
    fn is_in(self, clip: usize) -> bool {
        match self {
            Self::Translation(joint) => joint == 0,
            Self::Rotation(joint) => clip != STEP || joint < JOINTS / 2,
            Self::Scale(joint) => joint == 5 && clip != STEP,
            Self::Weight(_) => clip != STEP,
        }
    }

    /// A key's in-tangent, value and out-tangent.
    fn key(self, clip: usize, key: usize) -> [Vec4; 3] {
        let wave = |index: usize, phase: f32| ((index + 3 * clip + 5 * key) as f32 * 1.3 + phase).sin();
        let waves = |index, size: f32| Vec4::new(wave(index, 0.0), wave(index, 2.0), wave(index, 4.0), 0.0) * size;
        let value = match self {
            Self::Translation(joint) => waves(joint, 0.15),
            // Either sign is the same turn, and a straight channel must take the shorter way.
            Self::Rotation(joint) => {
                let sign = if clip == LINEAR && key == 1 { -1.0 } else { 1.0 };
                Vec4::from(Quat::from_scaled_axis(waves(joint, 0.45).truncate())) * sign
            }
            Self::Scale(joint) => waves(joint, 0.4) + 1.1,
            Self::Weight(target) => Vec4::splat(0.3 + 0.7 * wave(target, 1.0)),
        };
        [waves(11, 0.3), value, waves(17, 0.3)]
    }

    fn mix(self, from: Vec4, to: Vec4, share: f32) -> Vec4 {
        let Self::Rotation(_) = self else { return from.lerp(to, share) };
        let to = to * from.dot(to).signum();
        let angle = from.dot(to).min(1.0).acos().max(1e-4);
        (from * ((1.0 - share) * angle).sin() + to * (share * angle).sin()).normalize()
    }

    /// Appendix C of the glTF 2.0 specification.
    fn sample(self, clip: usize, time: f32) -> Vec4 {
        let key = usize::from(time >= TIMES[1]);
        let (span, [_, from, leaving], [arriving, to, _]) =
            (TIMES[key + 1] - TIMES[key], self.key(clip, key), self.key(clip, key + 1));
        let t = ((time - TIMES[key]) / span).clamp(0.0, 1.0);
        let value = match clip {
            _ if !self.is_in(clip) => self.rest(),
            STEP => {
                if t < 1.0 {
                    from
                } else {
                    to
                }
            }
            LINEAR => self.mix(from, to, t),
            _ => {
                let (t2, t3) = (t * t, t * t * t);
                from * (2.0 * t3 - 3.0 * t2 + 1.0)
                    + leaving * span * (t3 - 2.0 * t2 + t)
                    + to * (3.0 * t2 - 2.0 * t3)
                    + arriving * span * (t3 - t2)
            }
        };
        if let Self::Rotation(_) = self { value.normalize() } else { value }
    }

    fn blended(self, moments: &[Moment]) -> Vec4 {
        moments
            .iter()
            .fold(self.rest(), |so_far, &(clip, time, share)| self.mix(so_far, self.sample(clip, time), share))
    }

    /// As the file holds them.
    fn stored(self, clip: usize) -> Vec<Vec4> {
        let parts = if clip == CUBIC { 0..3 } else { 1..2 };
        (0..TIMES.len()).flat_map(|key| parts.clone().map(move |part| self.key(clip, key)[part])).collect()
    }
}

/// The first moment's share must be 1.
pub fn pose(moments: &[Moment]) -> Pose {
    let blend = |pose: Pose, &(clip, time, share): &Moment| pose.blended_with(clip, time, share);
    moments[1..].iter().fold(Pose::new(moments[0].0, moments[0].1), blend)
}

fn body() -> (Geometry, Deformation) {
    let profile: Vec<_> = (0..=20).map(|ring| [if ring % 20 == 0 { 0.0 } else { 0.13 }, ring as f32 * 0.06]).collect();
    let (geometry, mut deformation) = (Geometry::lathe(&profile, 14), Deformation::default());
    let influences = |position: &Vec3| {
        let pulls: [f32; JOINTS] =
            std::array::from_fn(|joint| 1.0 / (0.05 + (position.y - joint as f32 * JOINT_LENGTH).powi(2)));
        std::array::from_fn(|joint| (joint as u16, pulls[joint] / pulls.iter().sum::<f32>()))
    };
    deformation.influences = geometry.positions.iter().map(influences).collect();
    let target = |index: usize| {
        let swell = |position: &Vec3| (position.y * TAU * 0.4 * (index + 1) as f32).sin();
        let offsets = geometry.positions.iter().map(|it| it.with_y(0.0) * 0.25 * swell(it) + Vec3::Y * 0.02 * it.y);
        (offsets.collect(), geometry.positions.iter().map(|it| Vec3::Y * 0.2 * swell(it)).collect())
    };
    deformation.targets = (0..TARGETS).map(target).collect();
    (geometry, deformation)
}

fn paint() -> Material {
    Material::color(COLOR).metallic(0.0)
}

/// A bead on the last joint, which is no part of the skin and must keep up with it.
fn bead() -> Geometry {
    Geometry::cuboid(Vec3::splat(0.12)).translated([0.2, 0.2, 0.0])
}

fn inverse_bind(joint: usize) -> Affine3A {
    Affine3A::from_translation(Vec3::NEG_Y * JOINT_LENGTH * joint as f32)
}

pub fn glb() -> Glb {
    let mut glb = Glb::new();
    add(&mut glb, None);
    glb
}

/// Adds a worm to a scene. Its clips are called by their numbers.
pub fn add(glb: &mut Glb, under: Option<NodeId>) {
    let (geometry, deformation) = body();
    let hung = |node: Node| under.into_iter().fold(node, Node::under);
    let material = glb.material(&paint());
    let (mesh, bead) = (glb.deformed_mesh(&geometry, material, &deformation), glb.mesh(&[(&bead(), material)]));
    let mut parent = glb.node(hung(Node::group().matrix(Affine3A::from_cols_array(&ROOT).into())));
    let joints: [_; JOINTS] = std::array::from_fn(|joint| {
        parent = glb.node(Node::group().at(Track::Translation(joint).rest().truncate()).under(parent));
        (parent, Mat4::from(inverse_bind(joint)))
    });
    glb.node(Node::mesh(bead).under(parent));
    // A skinned mesh ignores its own node's place.
    let body = glb.node(hung(Node::mesh(mesh).at([5.0; 3])));
    glb.skin(body, &joints);

    for (clip, interpolation) in
        [Interpolation::Linear, Interpolation::CubicSpline, Interpolation::Step].into_iter().enumerate()
    {
        let mut animate = |node, track: Track, keys| {
            if track.is_in(clip) {
                glb.animate(&clip.to_string(), node, interpolation, &TIMES, keys);
            }
        };
        let vectors = |track: Track| track.stored(clip).into_iter().map(Vec4::truncate).collect();
        for (joint, &(node, _)) in joints.iter().enumerate() {
            let (place, turn, size) = (Track::Translation(joint), Track::Rotation(joint), Track::Scale(joint));
            animate(node, place, Keys::Translation(vectors(place)));
            animate(node, turn, Keys::Rotation(turn.stored(clip).into_iter().map(|it| Rotation(it.into())).collect()));
            animate(node, size, Keys::Scale(vectors(size)));
        }
        let weights: [_; TARGETS] = std::array::from_fn(|target| Track::Weight(target).stored(clip));
        let by_key = (0..weights[0].len()).flat_map(|key| weights.iter().map(move |of_target| of_target[key].x));
        animate(body, Track::Weight(0), Keys::Weights(by_key.collect()));
    }
}

/// Every number of one pose.
#[derive(Clone, Copy)]
pub struct Stance {
    pub root: Affine3A,
    pub joints: [Transform; JOINTS],
    pub weights: [f32; TARGETS],
    /// On the last joint.
    pub bead: Affine3A,
}

impl Stance {
    /// No moments are the rest pose.
    pub fn of(moments: &[Moment]) -> Self {
        let joint = |joint| {
            let [place, turn, size] =
                [Track::Translation, Track::Rotation, Track::Scale].map(|track| track(joint).blended(moments));
            Transform { translation: place.truncate(), rotation: Quat::from_vec4(turn), scale: size.truncate() }
        };
        Self {
            root: Affine3A::from_cols_array(&ROOT),
            joints: std::array::from_fn(joint),
            weights: std::array::from_fn(|target| Track::Weight(target).blended(moments).x),
            bead: Affine3A::IDENTITY,
        }
    }

    pub fn model_from_joints(&self) -> [Affine3A; JOINTS] {
        let mut model_from_joint = self.root;
        self.joints.map(|Transform { translation, rotation, scale }| {
            model_from_joint *= Affine3A::from_scale_rotation_translation(scale, rotation, translation);
            model_from_joint
        })
    }

    /// The last joint, in the model's space.
    pub fn tip(&self) -> Affine3A {
        self.model_from_joints()[JOINTS - 1]
    }

    pub fn skinning_matrices(&self) -> [Affine3A; JOINTS] {
        let joints = self.model_from_joints();
        std::array::from_fn(|joint| joints[joint] * inverse_bind(joint))
    }

    /// The skin alone, as plain geometry.
    pub fn body(&self) -> Geometry {
        let matrices = self.skinning_matrices().map(Mat4::from);
        let (mut geometry, deformation) = body();
        for (vertex, influences) in deformation.influences.iter().enumerate() {
            for ((positions, normals), weight) in deformation.targets.iter().zip(self.weights) {
                geometry.positions[vertex] += positions[vertex] * weight;
                geometry.normals[vertex] += normals[vertex] * weight;
            }
            let matrix = influences.iter().map(|&(joint, weight)| matrices[usize::from(joint)] * weight).sum();
            place_vertex(&mut geometry, vertex, matrix);
        }
        geometry
    }

    pub fn frozen_glb(&self) -> Glb {
        super::model(&self.frozen(Vec3::ZERO), &paint())
    }

    fn frozen(&self, shift: Vec3) -> Geometry {
        let (mut geometry, mut bead) = (self.body().translated(shift), bead().translated(shift));
        (0..bead.positions.len()).for_each(|vertex| place_vertex(&mut bead, vertex, (self.tip() * self.bead).into()));
        geometry.append(&bead);
        geometry
    }
}

fn place_vertex(geometry: &mut Geometry, vertex: usize, matrix: Mat4) {
    geometry.positions[vertex] = (matrix * geometry.positions[vertex].extend(1.0)).truncate();
    geometry.normals[vertex] = (Mat3A::from_mat4(matrix).inverse().transpose() * geometry.normals[vertex]).normalize();
}

/// The worm and its bead in a pose, as plain geometry. No moments are the rest pose. `shift` then moves each of the
/// two in its own space.
pub fn frozen(moments: &[Moment], shift: Vec3) -> Geometry {
    Stance::of(moments).frozen(shift)
}

pub fn frozen_glb(moments: &[Moment], shift: Vec3) -> Glb {
    super::model(&frozen(moments, shift), &paint())
}
