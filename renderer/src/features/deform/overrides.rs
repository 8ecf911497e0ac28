//! Sends up, with a frame, what the CPU has for the instances that it poses: the host's overrides, and the joints of
//! far models.

use std::borrow::Cow;

use bytemuck::cast_slice;
use dapple_rhi::Category;
use dapple_shaders::{
    Ref,
    shared::{Bone, Given, GivenMatrix},
};

use crate::{
    Result,
    features::Prepare,
    gpu::Links,
    scene::{Model, Posture},
};

/// Rotations, bones, weights and matrices. Each is a multiple of 16 bytes, so that end to end they stay aligned, and go
/// up as one copy.
type Lists<'a> = [Cow<'a, [u8]>; 4];

/// Gives the address of each instance's record, or zero for one that has none.
pub(super) fn upload<'a>(
    cx: &mut Prepare<'a, '_>,
    links: &mut Links,
    postures: impl ExactSizeIterator<Item = (&'a Model, Posture<'a>)>,
) -> Result<Vec<Ref<Given>>> {
    let mut addresses = vec![Ref::default(); postures.len()];
    let given = postures.enumerate().filter_map(|(index, (model, posture))| Some((index, lists_of(model, posture)?)));
    let given: Vec<_> = given.collect();
    let bytes = given.iter().flat_map(|(_, lists)| lists).map(|list| list.len() as u64).sum();
    let buffer = cx.scratch("overrides", Category::WorkLists, bytes)?;
    let record_buffer =
        cx.scratch("overridden poses", Category::WorkLists, (given.len() * size_of::<Given>()) as u64)?;
    let base: u64 = links.address(&buffer);
    let first_record: Ref<Given> = links.address(&record_buffer);

    let mut regions = Vec::with_capacity(2 * given.len());
    let mut records = Vec::with_capacity(given.len());
    let mut end = 0;
    for (index, lists) in given {
        let bone_count = (lists[1].len() / size_of::<Bone>()) as u32;
        let [rotations, bones, weights, matrices] = lists.map(|list| {
            if list.is_empty() {
                return 0;
            }
            let offset = end;
            end += list.len() as u64;
            regions.push((offset, list));
            base + offset
        });
        addresses[index] = first_record.at(records.len());
        records.push(Given {
            rotations: rotations.into(),
            bones: bones.into(),
            weights: weights.into(),
            matrices: matrices.into(),
            bone_count,
            padding: 0,
        });
    }
    cx.uploads.write_regions(&buffer, regions);
    cx.uploads.write(&record_buffer, &records);
    Ok(addresses)
}

fn lists_of<'a>(model: &Model, posture: Posture<'a>) -> Option<Lists<'a>> {
    let lists = posture.overrides.map(|it| {
        [cast_slice(&it.rotations), cast_slice(&it.bones), cast_slice(&it.weights), cast_slice(&it.matrices)]
    });
    if !model.has_far_skins() {
        return lists.map(|lists| lists.map(Cow::Borrowed));
    }
    let [_, _, weights, _] = lists.unwrap_or_default();
    let joints = model.far_skins(posture).into_iter().flat_map(|skin| skin.joints);
    let matrices: Vec<_> = joints.map(|joint| GivenMatrix { model_from_mesh: joint.to_cols_array_2d() }).collect();
    Some([Cow::default(), Cow::default(), weights.into(), cast_slice(&matrices).to_vec().into()])
}
