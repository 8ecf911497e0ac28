//! Welds a primitive's vertices.

use std::hash::{Hash, Hasher};

use super::unwelding::select;
use crate::{Deformation, Primitive, distinct};

/// Merges the vertices whose every attribute matches.
pub fn weld(primitive: &mut Primitive) {
    let numbers = distinct::number((0..primitive.positions.len()).map(|index| Vertex { primitive, index }));
    let mut firsts = (0..numbers.len() as u32).collect();
    distinct::keep_firsts(&mut firsts, &numbers);
    select(primitive, &firsts);
    primitive.indices.iter_mut().for_each(|index| *index = numbers[*index as usize]);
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
