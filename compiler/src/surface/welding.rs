//! Splits and welds a primitive's vertices.

use std::hash::{Hash, Hasher};

use crate::{Deformation, Primitive, distinct};

/// Gives every corner a vertex of its own.
pub fn unweld(primitive: &mut Primitive) {
    let corners = (0..primitive.indices.len() as u32).collect();
    let vertices = std::mem::replace(&mut primitive.indices, corners);
    select(primitive, &vertices);
}

/// Merges the vertices whose every attribute matches.
pub fn weld(primitive: &mut Primitive) {
    let numbers = distinct::number((0..primitive.positions.len()).map(|index| Vertex { primitive, index }));
    let mut firsts = (0..numbers.len() as u32).collect();
    distinct::keep_firsts(&mut firsts, &numbers);
    select(primitive, &firsts);
    primitive.indices.iter_mut().for_each(|index| *index = numbers[*index as usize]);
}

fn select(primitive: &mut Primitive, vertices: &[u32]) {
    fn pick<T: Copy>(list: &mut Vec<T>, vertices: &[u32]) {
        if !list.is_empty() {
            *list = vertices.iter().map(|&vertex| list[vertex as usize]).collect();
        }
    }
    /// From each run of `count`, such as a morph target's.
    fn pick_in_runs<T: Copy>(list: &mut Vec<T>, count: usize, vertices: &[u32]) {
        *list = list.chunks(count).flat_map(|run| vertices.iter().map(|&it| run[it as usize])).collect();
    }
    let count = primitive.positions.len();
    pick(&mut primitive.positions, vertices);
    pick(&mut primitive.normals, vertices);
    pick(&mut primitive.tangents, vertices);
    pick(&mut primitive.colors, vertices);
    primitive.uv_sets.iter_mut().for_each(|set| pick(set, vertices));
    if let Some(it) = &mut primitive.deformation {
        let influences = it.joints.len() / count;
        let each_influence =
            vertices.iter().flat_map(|&vertex| vertex * influences as u32..(vertex + 1) * influences as u32);
        let each_influence: Vec<_> = each_influence.collect();
        pick(&mut it.joints, &each_influence);
        pick(&mut it.weights, &each_influence);
        for list in [&mut it.target_positions, &mut it.target_normals, &mut it.target_tangents] {
            pick_in_runs(list, count, vertices);
        }
    }
    if let Some(it) = &mut primitive.attribute_morphs {
        [&mut it.colors, &mut it.target_colors].into_iter().for_each(|list| pick_in_runs(list, count, vertices));
        [&mut it.uvs, &mut it.target_uvs].into_iter().for_each(|list| pick_in_runs(list, count, vertices));
    }
}

struct Vertex<'a> {
    primitive: &'a Primitive,
    index: usize,
}

impl Vertex<'_> {
    fn bits(&self) -> impl Iterator<Item = u32> {
        fn of<const N: usize>(list: &[[f32; N]], index: usize) -> &[f32] {
            list.get(index).map_or(&[], |value| value)
        }
        let Primitive { positions, normals, tangents, colors, uv_sets, .. } = self.primitive;
        let i = self.index;
        let fixed = [of(positions, i), of(normals, i), of(tangents, i), of(colors, i)];
        let count = positions.len();
        let deformation = self.primitive.deformation.iter();
        let own = move |it: &Deformation| i * (it.joints.len() / count)..(i + 1) * (it.joints.len() / count);
        let joints = deformation.clone().flat_map(move |it| &it.joints[own(it)]);
        let weights = deformation.clone().map(move |it| &it.weights[own(it)]);
        let targets = deformation.flat_map(|it| [&it.target_positions, &it.target_normals, &it.target_tangents]);
        let offsets = targets.flat_map(move |list| list.chunks(count)).map(move |target| of(target, i));
        let morphs = self.primitive.attribute_morphs.iter().flat_map(move |it| {
            let colors = it.colors.chunks(count).chain(it.target_colors.chunks(count)).map(move |run| of(run, i));
            colors.chain(it.uvs.chunks(count).chain(it.target_uvs.chunks(count)).map(move |run| of(run, i)))
        });
        let uvs = uv_sets.iter().map(move |set| of(set, i));
        let floats = fixed.into_iter().chain(uvs).chain(weights).chain(offsets).chain(morphs);
        // Adding zero turns a negative zero into the positive one that it equals.
        floats.flatten().map(|x| (x + 0.0).to_bits()).chain(joints.copied())
    }
}

impl Hash for Vertex<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().for_each(|bits| state.write_u32(bits));
    }
}

impl PartialEq for Vertex<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bits().eq(other.bits())
    }
}

impl Eq for Vertex<'_> {}
