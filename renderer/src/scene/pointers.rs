//! Plays what a pose's clips do to visibility, materials, lights and lenses: `KHR_animation_pointer`.
//!
//! All of it is one instance's own. A material that is animated is drawn from a private copy for as long as the pose
//! has a clip that changes it, and only the values that differ from the last pose's are passed on.

use dapple_compiler::{Animation, Lens, LightKind, LightProperty, PointerChannel, PunctualLight, Target};
use glam::Vec4;

use super::{Scene, placing::Edit};
use crate::{InstanceId, Light, MaterialId, Pose};

/// In order of target, so that those of one item lie together.
type Values = [(Target, Vec4)];

/// What an instance's pose has set.
#[derive(Default)]
pub(super) struct Played {
    values: Vec<(Target, Vec4)>,
    /// Those of the pose before, whose memory the next one uses.
    spare: Vec<(Target, Vec4)>,
    /// In order of the model's index for the material.
    copies: Vec<(u32, MaterialId)>,
}

impl Played {
    /// A node's own visibility, if a clip decides it. In a blend, the clips with most of the pose between them do.
    pub fn shows(&self, node: usize) -> Option<bool> {
        of_item(&self.values, Item::Node(node as u32)).first().map(|&(_, value)| is_shown(value))
    }

    pub fn copy_of(&self, material: u32) -> Option<MaterialId> {
        self.copies.binary_search_by_key(&material, |it| it.0).ok().map(|index| self.copies[index].1)
    }

    pub fn copies(&self) -> impl Iterator<Item = MaterialId> {
        self.copies.iter().map(|it| it.1)
    }

    pub fn lens(&self, camera: u32, mut lens: Lens) -> Lens {
        lens.animate(of_item(&self.values, Item::Lens(camera)).iter().filter_map(|&(target, value)| match target {
            Target::Lens { property, .. } => Some((property, value)),
            _ => None,
        }));
        lens
    }
}

impl Scene {
    /// Follows a change of an instance's pose.
    pub(super) fn play_pointers(&mut self, id: InstanceId) {
        let pose = self.instances[id].pose.as_deref().copied();
        self.play(id, pose.as_ref());
    }

    /// Puts back all that its pose has set. It must come before its model has other contents.
    pub(super) fn stop_pointers(&mut self, id: InstanceId) {
        self.play(id, None);
    }

    /// Gives the copies of a material their animated values again, after they were overwritten by its own.
    pub(super) fn animate_copies_of(&mut self, original: MaterialId) {
        let copies = self.materials[original].copies.iter();
        let users: Vec<_> =
            copies.flat_map(|&copy| self.materials[copy].users.iter().map(move |&it| (copy, it))).collect();
        for (copy, user) in users {
            let Some(played) = self.instances[user].played() else { continue };
            let material = played.copies.iter().find(|it| it.1 == copy).map(|it| Item::Material(it.0));
            let values = material.map(|material| of_item(&played.values, material).to_vec());
            self.animate_copy(copy, &values.unwrap_or_default());
        }
    }

    fn play(&mut self, id: InstanceId, pose: Option<&Pose>) {
        let instance = &mut self.instances[id];
        let clips = &self.models[instance.model].artifact.animations;
        let points = pose.is_some_and(|pose| pose.moments().any(|it| !clips[it.animation].pointers.is_empty()));
        if !points && instance.played().is_none_or(|it| it.values.is_empty()) {
            return;
        }
        let played = &mut instance.parts.get_or_insert_default().played;
        let mut now = std::mem::take(&mut played.spare);
        now.clear();
        now.extend(pose.into_iter().flat_map(|pose| blend(clips, pose)));
        let before = std::mem::replace(&mut played.values, now);

        self.play_visibility(id, &before);
        self.play_materials(id, &before);
        self.play_lights(id, &before);
        self.played_mut(id).spare = before;
    }

    fn play_visibility(&mut self, id: InstanceId, before: &Values) {
        let now = &self.played_mut(id).values;
        let mut changed: Vec<_> = flipped(before, now).chain(flipped(now, before)).collect();
        // Ancestors come first, so nothing is shown only to be hidden again.
        changed.sort_unstable();
        changed.dedup();
        changed.into_iter().for_each(|node| self.show_or_hide(id, node as usize));
    }

    fn play_materials(&mut self, id: InstanceId, before: &Values) {
        let played = self.played_mut(id);
        let now = std::mem::take(&mut played.values);
        let has_other_materials = !materials_of(&now).eq(played.copies.iter().map(|it| it.0));
        let earlier_copies = if has_other_materials { std::mem::take(&mut played.copies) } else { Vec::new() };
        let model = self.instances[id].model;

        for (index, material) in materials_of(&now).enumerate() {
            let original = self.models[model].materials[material as usize];
            if has_other_materials {
                let kept = earlier_copies.binary_search_by_key(&material, |it| it.0).map(|it| earlier_copies[it].1);
                let copy = kept.unwrap_or_else(|_| self.copy_material(original, id));
                self.played_mut(id).copies.push((material, copy));
            }
            let copy = self.played_mut(id).copies[index].1;
            let [was, is] = [before, &now].map(|values| of_item(values, Item::Material(material)));
            if was.iter().any(|was| is.binary_search_by_key(&was.0, |it| it.0).is_err()) {
                self.materials[copy].material = self.materials[original].material.clone();
            }
            if was != is {
                self.animate_copy(copy, is);
            }
        }
        self.played_mut(id).values = now;

        if has_other_materials {
            self.instances[id].place(Edit::Style, &self.models[model], &mut self.objects, &mut self.lights);
            for (material, copy) in earlier_copies {
                if self.played_mut(id).copy_of(material).is_none() {
                    self.forget_material(copy);
                }
            }
        }
    }

    fn animate_copy(&mut self, copy: MaterialId, values: &Values) {
        self.tune_material_copy(copy, |material| {
            material.animate(values.iter().filter_map(|&(target, value)| match target {
                Target::Material { property, .. } => Some((property, value)),
                _ => None,
            }));
        });
    }

    fn play_lights(&mut self, id: InstanceId, before: &Values) {
        let instance = &self.instances[id];
        let model = &self.models[instance.model];
        let now = instance.played().map_or(&[][..], |it| &it.values);
        for (&node, &handle) in model.light_nodes.iter().zip(&instance.lights) {
            let Some((index, placed)) = model.artifact.nodes[node].light.zip(self.lights.get_mut(handle)) else {
                continue;
            };
            let [was, is] = [before, now].map(|values| of_item(values, Item::Light(index)));
            if was != is {
                let mut animated = model.artifact.lights[index as usize].unnamed();
                animated.animate(light_values(is));
                // What only the last pose set goes back to rest. The rest of a light is the host's to edit.
                for (property, _) in light_values(was).chain(light_values(is)) {
                    copy_property(&animated, property, &mut placed.light);
                }
            }
        }
    }

    fn played_mut(&mut self, id: InstanceId) -> &mut Played {
        &mut self.instances[id].parts.get_or_insert_default().played
    }
}

/// The value of every target that any of a pose's clips has, in order. In a clip that lacks it, it is at rest.
fn blend<'a>(clips: &'a [Animation], pose: &Pose) -> impl Iterator<Item = (Target, Vec4)> + use<'a> {
    let mut moments = pose.moments();
    let mut layers: [_; Pose::MAX_CLIPS] =
        std::array::from_fn(|_| moments.next().map(|moment| (moment, &clips[moment.animation].pointers[..])));
    std::iter::from_fn(move || {
        let firsts = layers.iter().flatten().filter_map(|&(_, channels)| channels.first());
        let &PointerChannel { target, rest, .. } = firsts.min_by_key(|channel| channel.target)?;
        let mut blended = Vec4::from(rest).as_dvec4();
        for (moment, channels) in layers.iter_mut().flatten() {
            let own = channels.first().filter(|channel| channel.target == target);
            *channels = &channels[usize::from(own.is_some())..];
            let value = own.map_or(rest.into(), |channel| channel.sample(moment.time));
            // This form gives each end exactly, even beside the huge number that stands for an endless distance.
            let share = f64::from(moment.share);
            blended = blended * (1.0 - share) + value.as_dvec4() * share;
        }
        Some((target, blended.as_vec4()))
    })
}

/// What a target is a property of. They sort as targets do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Node(u32),
    Material(u32),
    Light(u32),
    Lens(u32),
    Other,
}

impl Item {
    fn of(target: Target) -> Self {
        match target {
            Target::Visibility { node } => Self::Node(node),
            Target::Material { material, .. } => Self::Material(material),
            Target::Light { light, .. } => Self::Light(light),
            Target::Lens { camera, .. } => Self::Lens(camera),
            _ => Self::Other,
        }
    }
}

fn of_item(values: &Values, item: Item) -> &Values {
    let from_first = &values[values.partition_point(|it| Item::of(it.0) < item)..];
    &from_first[..from_first.iter().take_while(|it| Item::of(it.0) == item).count()]
}

fn is_shown(visibility: Vec4) -> bool {
    visibility.x >= 0.5
}

/// The nodes of `values` whose visibility `others` lack, or have the other way.
fn flipped(values: &Values, others: &Values) -> impl Iterator<Item = u32> {
    let nodes = values.iter().map_while(|&(target, value)| match target {
        Target::Visibility { node } => Some((node, is_shown(value))),
        _ => None,
    });
    let in_others = |node| of_item(others, Item::Node(node)).first().map(|it| is_shown(it.1));
    nodes.filter(move |&(node, shown)| in_others(node) != Some(shown)).map(|(node, _)| node)
}

/// Each once, in order.
fn materials_of(values: &Values) -> impl Iterator<Item = u32> {
    values.chunk_by(|a, b| Item::of(a.0) == Item::of(b.0)).filter_map(|of_item| match of_item[0].0 {
        Target::Material { material, .. } => Some(material),
        _ => None,
    })
}

fn light_values(values: &Values) -> impl Iterator<Item = (LightProperty, Vec4)> {
    values.iter().filter_map(|&(target, value)| match target {
        Target::Light { property, .. } => Some((property, value)),
        _ => None,
    })
}

fn copy_property(from: &PunctualLight, property: LightProperty, to: &mut Light) {
    match (property, to.kind) {
        (LightProperty::Color, _) => to.color = from.color.into(),
        (LightProperty::Intensity, _) => to.intensity = from.intensity,
        (LightProperty::Range, _) => to.range = from.range,
        (LightProperty::InnerAngle | LightProperty::OuterAngle, LightKind::Spot { .. }) => to.kind = from.kind,
        _ => {}
    }
}
