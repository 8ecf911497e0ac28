//! `KHR_animation_pointer`: what a channel points at, and that target's place and value in the artifact.

mod parse;
mod rest;
pub mod weights;

use std::collections::BTreeMap;

use foldhash::HashMap;

pub use self::parse::Pointer;
use self::parse::{Unplayed, Workflow};
use super::json::{self, Document, Shape, Uint};
use super::materials::MaterialTable;
use super::report::{Warnings, lookup, quoted};
use super::tree::Tree;
use crate::{
    Animation, Error, Interpolation, Lens, LensProperty, LightProperty, MaterialProperty, PointerChannel,
    PunctualLight, Target, TransformPart,
};

/// What a channel animates, with the JSON path that says so. `None`, with a warning, if that is not played.
pub fn of_channel(target: &json::Target, at: &str, warnings: &mut Warnings) -> Option<(Pointer, String)> {
    if target.path != "pointer" {
        // A channel without a node belongs to another extension, which has its own warning.
        let pointer = parse::of_node(target.node?, &target.path);
        if pointer.is_none() {
            warnings.add(format_args!("{at}.target.path"), &format!("{} is not animated", quoted(&target.path)));
        }
        return pointer.map(|pointer| (pointer, format!("{at}.target.node")));
    }
    let place = format!("{at}.target.extensions.KHR_animation_pointer.pointer");
    let message = match text(target).map(|text| (text, parse::parse(text))) {
        Some((_, Ok(pointer))) => return Some((pointer, place)),
        Some((text, Err(Unplayed::Malformed))) => format!("{} is not a JSON pointer, and is not played", quoted(text)),
        Some((text, Err(Unplayed::Unsupported))) => format!("{} is not animated", quoted(&template(text))),
        None => "the channel lacks its pointer, and is not played".to_owned(),
    };
    warnings.add(place, &message);
    None
}

fn text(target: &json::Target) -> Option<&str> {
    target.extensions.pointer.as_ref().filter(|_| target.path == "pointer")?.pointer.as_deref()
}

/// With `{}` for each index, so that all the items of a list share one warning.
fn template(pointer: &str) -> String {
    let step = |step| if str::parse::<u32>(step).is_ok() { "{}" } else { step };
    pointer.split('/').map(step).collect::<Vec<_>>().join("/")
}

/// The file's materials that some clip changes, each with whether its anisotropy does.
pub fn animated_materials(document: &Document) -> HashMap<Uint, bool> {
    let mut materials = HashMap::default();
    for channel in document.animations.iter().flat_map(|clip| &clip.channels) {
        if let Some(Ok(Pointer::Material(material, _, property))) = text(&channel.target).map(parse::parse) {
            *materials.entry(material).or_default() |= property == MaterialProperty::Anisotropy;
        }
    }
    materials
}

/// Follows the materials to their places after equal ones were merged. Animated ones keep their order.
pub fn renumber_materials(clips: &mut [Animation], numbers: &[u32]) {
    for channel in clips.iter_mut().flat_map(|clip| &mut clip.pointers) {
        if let Target::Material { material, .. } = &mut channel.target {
            *material = numbers[*material as usize];
        }
    }
}

/// What pointers can lead to.
pub struct Targets<'a> {
    pub document: &'a Document,
    pub tree: &'a Tree,
    pub materials: &'a MaterialTable,
    pub lights: &'a [PunctualLight],
    pub cameras: &'a [Lens],
}

/// Where a pointer leads.
pub enum Found {
    Target {
        target: Target,
        rest: [f32; 4],
        shape: Shape,
    },
    /// The chosen scene does not draw it.
    Unused,
    /// Its item has no such property, as a point light has no cone.
    Undefined,
}

impl Targets<'_> {
    /// For any pointer but those to a node's transform and weights.
    pub fn find(&self, pointer: Pointer, place: &str) -> Result<Found, Error> {
        let (target, rest) = match pointer {
            Pointer::Visibility(index) => {
                let Some(node) = *lookup(&self.tree.slots, "nodes", index, place)? else { return Ok(Found::Unused) };
                let shown = f32::from(u8::from(!super::nodes::is_hidden(&self.document.nodes[index.get()])));
                (Target::Visibility { node }, Some(([shown, 0.0, 0.0, 0.0], 1)))
            }
            Pointer::Material(index, workflow, property) => {
                let json = lookup(&self.document.materials, "materials", index, place)?;
                let Some(&material) = self.materials.slots.get(&Some(index)) else { return Ok(Found::Unused) };
                match (workflow, json.extensions.specular_glossiness.is_some()) {
                    (Workflow::MetallicRoughness, true) => return Ok(Found::Unused),
                    (Workflow::SpecularGlossiness, false) => return Ok(Found::Undefined),
                    _ => {}
                }
                let rest = rest::of_material(json, &self.materials.materials[material as usize], property);
                (Target::Material { material, property }, rest)
            }
            Pointer::Light(index, property) => {
                let light = lookup(self.lights, "lights", index, place)?;
                (Target::Light { light: index.0, property }, rest::of_light(light, property))
            }
            Pointer::Lens(index, kind, property) => {
                let lens = lookup(self.cameras, "cameras", index, place)?;
                let rest = rest::of_lens(lens, property).filter(|_| self.document.cameras[index.get()].kind == kind);
                (Target::Lens { camera: index.0, property }, rest)
            }
            Pointer::Transform(..) | Pointer::Weights(_) | Pointer::Weight(..) => return Ok(Found::Undefined),
        };
        Ok(rest.map_or(Found::Undefined, |(rest, numbers)| Found::Target {
            target,
            rest,
            shape: [Shape::Scalar, Shape::Vec2, Shape::Vec3, Shape::Vec4][numbers - 1],
        }))
    }

    /// Gives the values that are combined with an animated one a channel that holds them at rest, unless they have one.
    pub fn add_companions(
        &self,
        pointer: Pointer,
        time: f32,
        channels: &mut BTreeMap<Target, PointerChannel>,
    ) -> Result<(), Error> {
        for companion in companions(pointer) {
            if let Found::Target { target, rest, .. } = self.find(companion, "")? {
                channels.entry(target).or_insert_with(|| PointerChannel {
                    target,
                    rest,
                    interpolation: Interpolation::Step,
                    times: vec![time],
                    values: vec![rest],
                });
            }
        }
        Ok(())
    }
}

/// The values that make one setting together with this one, itself included.
fn companions(pointer: Pointer) -> Vec<Pointer> {
    use {LensProperty::*, LightProperty::*, MaterialProperty::*, TransformPart::*};
    match pointer {
        Pointer::Material(index, workflow, EmissiveFactor | EmissiveStrength) => {
            [EmissiveFactor, EmissiveStrength].map(|it| Pointer::Material(index, workflow, it)).into()
        }
        Pointer::Material(index, workflow, MapTransform { map, .. }) => {
            [Offset, Rotation, Scale].map(|part| Pointer::Material(index, workflow, MapTransform { map, part })).into()
        }
        Pointer::Light(index, InnerAngle | OuterAngle) => {
            [InnerAngle, OuterAngle].map(|it| Pointer::Light(index, it)).into()
        }
        Pointer::Lens(index, kind, HalfWidth | HalfHeight) => {
            [HalfWidth, HalfHeight].map(|it| Pointer::Lens(index, kind, it)).into()
        }
        _ => Vec::new(),
    }
}
