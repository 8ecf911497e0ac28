//! Plans which primitives the scene needs, builds them in parallel, and stores equal ones once.

use bytemuck::cast_slice;
use foldhash::HashMap;
use rayon::prelude::*;

use super::budget::Budget;
use super::buffers::Source;
use super::materials::{self, MaterialTable};
use super::morphs::Target;
use super::nodes::{self, WantedMesh};
use super::primitive::{self, PrimitiveSpec};
use super::report::Warnings;
use super::skins::Skins;
use super::{ImportOptions, bounded, draco, json};
use crate::limits::BOUNDED_GENERATED_CORNERS;
use crate::surface::frames::TangentFrames;
use crate::{Error, Material, Mesh, MeshPart, Primitive, Profile, Topology, VariantMaterial, distinct};

pub fn read(
    source: &Source<'_>,
    skins: &Skins,
    wanted: &[WantedMesh],
    material_table: &MaterialTable,
    options: &ImportOptions,
    budget: &mut Budget,
    warnings: &mut Warnings,
) -> Result<(Vec<Mesh>, Vec<Primitive>), Error> {
    let mut plan = Plan::default();
    let meshes = wanted.iter().map(|mesh| plan.add(source, mesh, material_table, options.profile, budget, warnings));
    let mut meshes = meshes.collect::<Result<Vec<_>, _>>()?;
    if options.profile.is_bounded() {
        plan.check_generation(source, options.profile)?;
    }

    let (mut primitives, slots) = plan.build(source, skins, options, warnings)?;
    let numbers = distinct::number(primitives.iter().map(content));
    distinct::keep_firsts(&mut primitives, &numbers);
    for mesh in &mut meshes {
        if !mesh.variants.is_empty() {
            let kept: Vec<_> =
                (0..).zip(&mesh.parts).filter(|(_, it)| slots[it.primitive as usize].is_some()).collect();
            let renumbered = |part| kept.binary_search_by_key(&part, |(was, _)| *was).ok();
            mesh.variants.retain_mut(|swap| {
                let Some(part) = renumbered(swap.part) else { return false };
                swap.part = part as u32;
                true
            });
        }
        mesh.parts.retain_mut(|part| {
            let Some(slot) = slots[part.primitive as usize] else { return false };
            part.primitive = numbers[slot];
            true
        });
    }
    Ok((meshes, primitives))
}

/// The distinct primitives to build, each with the JSON path of its first use.
#[derive(Default)]
struct Plan<'a> {
    jobs: Vec<(PrimitiveSpec<'a>, String)>,
    by_spec: HashMap<PrimitiveSpec<'a>, u32>,
}

impl<'a> Plan<'a> {
    /// The parts of the mesh that it returns index the jobs.
    fn add(
        &mut self,
        source: &Source<'a>,
        wanted: &WantedMesh,
        material_table: &MaterialTable,
        profile: Profile,
        budget: &mut Budget,
        warnings: &mut Warnings,
    ) -> Result<Mesh, Error> {
        let document = source.document;
        let json = &document.meshes[wanted.mesh.get()];
        let mut mesh = Mesh { name: json.name.clone().unwrap_or_default(), ..Mesh::default() };
        let target_names = &json.target_names[..json.target_names.len().min(nodes::target_count(json))];
        let names: usize = target_names.iter().map(|name| size_of::<String>() + name.len()).sum();
        let records = mesh.name.len() + names + json.primitives.len() * size_of::<Primitive>();
        budget.charge(records as u64, format_args!("meshes[{}]", wanted.mesh))?;
        mesh.target_names = target_names.to_vec();
        let weights = wanted.rest_weights(document, nodes::target_count(json));
        for (i, json) in json.primitives.iter().enumerate() {
            let place = format!("meshes[{}].primitives[{i}]", wanted.mesh);
            let Some(topology) = primitive::topology(json) else {
                primitive::explain_skipping(json, &place, warnings)?;
                continue;
            };
            let material = material_table.slots[&json.material];
            warn_of_missing_uvs(json, &material_table.materials[material as usize], &place, warnings);
            let mut frames = material_table.frames(json.material);
            for mapping in materials::mappings(json, profile) {
                let part = mesh.parts.len() as u32;
                let material = material_table.slots[&Some(mapping.material)];
                budget.charge((mapping.variants.len() * size_of::<VariantMaterial>()) as u64, &place)?;
                mesh.variants.extend(mapping.variants.iter().map(|it| VariantMaterial {
                    part,
                    variant: it.0,
                    material,
                }));
                if !matches!(frames, TangentFrames::Mapped { .. }) {
                    frames = frames.max(material_table.frames(Some(mapping.material)));
                }
            }
            let morphs = json.targets.iter().zip(&weights);
            let draco_view =
                draco::compression(document, json).filter(|_| !profile.is_bounded()).map(|it| it.buffer_view);
            let spec = PrimitiveSpec {
                draco_view,
                attributes: &json.attributes,
                indices: json.indices,
                // Draco turns strips into lists.
                mode: json.mode.filter(|_| draco_view.is_none()),
                morphs: morphs
                    .map(|(attributes, weight)| Target { attributes, weight_bits: weight.to_bits() })
                    .collect(),
                skin: wanted.skin,
                frames: if topology == Topology::Triangles { frames } else { TangentFrames::Optional },
            };
            let next = self.jobs.len() as u32;
            let primitive = *self.by_spec.entry(spec.clone()).or_insert(next);
            if primitive == next {
                budget.charge(spec.decoded_bytes(source), &place)?;
                self.jobs.push((spec, place));
            }
            mesh.parts.push(MeshPart { primitive, material });
        }
        mesh.variants.sort_by_key(|swap| (swap.part, swap.variant));
        mesh.variants.dedup_by_key(|swap| (swap.part, swap.variant));
        Ok(mesh)
    }

    fn check_generation(&self, source: &Source<'_>, profile: Profile) -> Result<(), Error> {
        let mut corners = 0;
        for (spec, place) in self.jobs.iter().filter(|(spec, _)| spec.generates_tangents()) {
            corners += spec.corners(source);
            if corners > BOUNDED_GENERATED_CORNERS {
                let problem = format!("with it, {corners} corners need tangents, past {BOUNDED_GENERATED_CORNERS}");
                return Err(bounded::GENERATION.broken(profile, place, problem));
            }
        }
        Ok(())
    }

    /// The primitives, and each job's place among them unless it came out empty.
    fn build(
        self,
        source: &Source<'_>,
        skins: &Skins,
        options: &ImportOptions,
        warnings: &mut Warnings,
    ) -> Result<(Vec<Primitive>, Vec<Option<usize>>), Error> {
        let finished = options.listener.stage("meshes", self.jobs.len());
        let results = self
            .jobs
            .par_iter()
            .map(|(spec, place)| {
                let mut warnings = Warnings::default();
                (spec.build(source, skins, options, place, &mut warnings), warnings)
            })
            .inspect(|_| finished());
        let mut primitives = Vec::new();
        let mut slots = Vec::new();
        // Taken in order, so that threads change neither the warnings nor which error is reported.
        for (result, job_warnings) in results.collect::<Vec<_>>() {
            let primitive = result?;
            warnings.merge(job_warnings);
            slots.push(primitive.is_some().then_some(primitives.len()));
            primitives.extend(primitive);
        }
        Ok((primitives, slots))
    }
}

fn warn_of_missing_uvs(json: &json::Primitive, material: &Material, place: &str, warnings: &mut Warnings) {
    let mut names = material.maps().flatten().map(|map| format!("TEXCOORD_{}", map.uv_set));
    if let Some(name) = names.find(|name| !json.attributes.contains_key(name)) {
        warnings.add(place, &format!("its material reads {name}, which it lacks; those UVs are zero"));
    }
}

/// A key that is equal for equal primitives. Clusters are left out, since they follow from the rest.
fn content(primitive: &Primitive) -> (Topology, Vec<&[u8]>) {
    let Primitive { positions, indices, normals, tangents, colors, uv_sets, .. } = primitive;
    let mut lists =
        vec![cast_slice(positions), cast_slice(indices), cast_slice(normals), cast_slice(tangents), cast_slice(colors)];
    lists.extend(uv_sets.iter().map(|set| cast_slice::<_, u8>(set)));
    if let Some(it) = &primitive.deformation {
        let vectors = [&it.positions, &it.normals, &it.target_positions, &it.target_normals, &it.target_tangents];
        lists.extend(vectors.map(|list| cast_slice::<_, u8>(list)));
        lists.extend([cast_slice::<_, u8>(&it.tangents), cast_slice(&it.joints), cast_slice(&it.weights)]);
    }
    lists.extend(primitive.attribute_morphs.iter().flat_map(|it| it.lists()));
    (primitive.topology, lists)
}
