//! `--move`: objects of a model get channels in its clip, so that posing it moves them in every frame.
//! `--edits` also moves the same objects as instances.

use std::collections::HashSet;

use dapple::{
    Artifact, InstanceId, MeshData, ModelBuilder, Renderer,
    compiler::{Animation, Contents, Mesh, NodeTransform},
    glam::{Affine3A, Vec3},
};
use dapple_fixtures::{Glb, Interpolation, Keys, Light, Node};

use crate::{
    console,
    failure::{Failure, Result},
    stage::{Model, find_animation},
};

/// How far an object goes, as a share of its size.
const REACH: f32 = 0.1;

/// Makes up to `count` objects sway in the clip that will play, or in a new one if there is none. Gives how many.
pub fn set_moving(model: &mut Model, clip: Option<&str>, count: usize) -> Result<usize> {
    let sway = unit_sway()?;
    let mut contents = Contents::clone(&*model.artifact.whole()?);
    if contents.animations.is_empty() {
        contents.animations.push(Animation::default());
    }
    // The stage refuses a clip that is not there, and names those that are.
    let Some(clip) = find_animation(&contents.animations, clip.unwrap_or("0")) else { return Ok(0) };
    let objects = scattered(still_objects(&contents, &contents.animations[clip]), count);
    if let Some(remedy) = refusal(&contents, &objects) {
        return Err(Failure::NotInModel { models: model.name.clone(), wanted: "object to move".into(), remedy });
    }
    if objects.len() < count {
        console::warn(format_args!("{}: only {} of its objects can be moved", model.name, objects.len()));
    }

    let clip = &mut contents.animations[clip];
    if clip.duration == 0.0 {
        clip.duration = sway.duration;
    }
    for object in &objects {
        for mut channel in sway.channels.iter().cloned() {
            channel.node = object.node;
            channel.times.iter_mut().for_each(|time| *time = *time / sway.duration * clip.duration);
            for value in &mut channel.values {
                *value = (object.place + Vec3::from_slice(value) * REACH * object.size).extend(0.0).into();
            }
            clip.channels.push(channel);
        }
    }
    clip.channels.sort_by_key(|channel| channel.node);
    let refused = |error: dapple::compiler::Error| Failure::Placing { model: model.name.clone(), source: error.into() };
    model.artifact = Artifact::new(contents).map_err(refused)?;
    Ok(objects.len())
}

/// Adds an instance for each object of a built-in scene, whose nodes have no parents. Gives two lists, which move up
/// to `count` of them as far as they would sway, and back again.
pub fn as_instances(
    renderer: &mut Renderer,
    scene: &Contents,
    count: usize,
) -> Result<[Vec<(InstanceId, Affine3A)>; 2]> {
    let models = scene.meshes.iter().map(|mesh| renderer.add_model(mesh_as_model(mesh, scene)?));
    let models = models.collect::<dapple::Result<Vec<_>>>()?;
    let objects = || still_objects(scene, &Animation::default());
    let moving: HashSet<_> = scattered(objects(), count).iter().map(|object| object.node).collect();
    let (mut there, mut back) = (Vec::new(), Vec::new());
    for object in objects() {
        let place = scene.nodes[object.node as usize].transform.parent_from_node();
        let instance = renderer.add_instance(models[object.mesh as usize], place)?;
        if moving.contains(&object.node) {
            there.push((instance, Affine3A::from_translation(Vec3::X * REACH * object.size) * place));
            back.push((instance, place));
        }
    }
    Ok([there, back])
}

/// With what the built-in scenes' meshes have: normals, one set of UVs and a base colour map.
fn mesh_as_model(mesh: &Mesh, scene: &Contents) -> dapple::Result<Artifact> {
    let mut builder = ModelBuilder::new();
    for part in &mesh.parts {
        let primitive = &scene.primitives[part.primitive as usize];
        let data = MeshData::new(primitive.positions.clone(), primitive.indices.clone())
            .with_normals(primitive.normals.clone())
            .with_uvs(primitive.uv_sets.first().cloned().unwrap_or_default());
        let mut material = scene.materials[part.material as usize].clone();
        if let Some(map) = &mut material.base_color_map {
            let image = &scene.images[map.image as usize];
            map.image = builder.add_image(image.width, image.height, image.rgba.clone());
        }
        builder = builder.mesh(data, material);
    }
    Ok(builder.build()?)
}

fn refusal(contents: &Contents, objects: &[Object]) -> Option<String> {
    if contents.profile.logical_byte_limit().is_some() {
        return Some(format!("a model of {} is static, so leave out --move", contents.profile));
    }
    let needed = "--move needs a mesh node with no children, copies, matrix or animation of its own";
    objects.is_empty().then(|| needed.into())
}

/// A clip that goes one unit along X and back. Only the importer can make a channel.
fn unit_sway() -> Result<Animation> {
    let mut glb = Glb::new();
    let node = glb.node(Node::light(Light::sun(1.0)));
    let keys = Keys::Translation(vec![Vec3::ZERO, Vec3::X, Vec3::ZERO]);
    glb.animate("sway", node, Interpolation::Linear, &[0.0, 1.0, 2.0], keys);
    let artifact = dapple::import_bytes("sway", &glb.finish(), &Default::default())?;
    Ok(artifact.animations.first().cloned().unwrap_or_default())
}

/// Its place and size are in its parent's space.
struct Object {
    node: u32,
    mesh: u32,
    place: Vec3,
    size: f32,
}

/// Nodes that show one thing and carry nothing, so that each counts as exactly one object.
fn still_objects(contents: &Contents, clip: &Animation) -> Vec<Object> {
    let mut busy = contents.hidden_nodes();
    let parents = contents.nodes.iter().filter_map(|node| node.parent);
    parents.chain(clip.channels.iter().map(|channel| channel.node)).for_each(|node| busy[node as usize] = true);
    let extents: Vec<_> = contents.meshes.iter().map(|mesh| extent(mesh, contents)).collect();
    let nodes = (0..).zip(&contents.nodes).filter(|(index, node)| !busy[*index as usize] && node.copies.is_empty());
    let objects = nodes.filter_map(|(index, node)| {
        let NodeTransform::Parts { translation, scale, .. } = node.transform else { return None };
        let mesh = node.mesh?;
        Some(Object { node: index, mesh, place: translation, size: (extents[mesh as usize]? * scale).length() })
    });
    objects.collect()
}

fn extent(mesh: &Mesh, contents: &Contents) -> Option<Vec3> {
    let boxes = mesh.parts.iter().map(|part| contents.primitives[part.primitive as usize].bounds());
    boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map(|(min, max)| max - min)
}

/// Neighbours in a file would share uploads and bounds, and so cost less. Fibonacci hashing spreads the choice.
fn scattered(mut objects: Vec<Object>, count: usize) -> Vec<Object> {
    objects.sort_by_key(|object| object.node.wrapping_add(1).wrapping_mul(0x9e37_79b9));
    objects.truncate(count);
    objects
}

#[cfg(test)]
mod tests {
    use dapple_fixtures::{Benchmark, Size};

    use super::*;

    #[test]
    fn as_many_as_asked_move_and_they_are_spread_over_the_scene() {
        let glb = Benchmark::Yard.glb(Size::Small, 1);
        let artifact = dapple::import_bytes("yard", &glb, &Default::default()).unwrap();
        let mut model = Model { name: "yard".into(), artifact };
        assert_eq!(set_moving(&mut model, None, 9).unwrap(), 9);

        let Contents { nodes, animations, .. } = &*model.artifact;
        let channels = animations[0].channels.iter().filter(|channel| nodes[channel.node as usize].mesh.is_some());
        let moved: Vec<_> = channels.filter(|channel| channel.values[0] != channel.values[1]).map(|c| c.node).collect();
        assert_eq!(moved.len(), 9);
        assert!(moved.windows(2).all(|pair| (2..=8).contains(&(pair[1] - pair[0]))), "{moved:?}");
    }
}
