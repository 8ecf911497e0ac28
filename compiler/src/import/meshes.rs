//! Plans which primitives the scene needs, builds them in parallel, and stores equal ones once.

use bytemuck::cast_slice;
use foldhash::HashMap;
use rayon::prelude::*;

use super::budget::Budget;
use super::buffers::Source;
use super::frames::Frames;
use super::materials::Palette;
use super::nodes::WantedMesh;
use super::pose::{self, Skins};
use super::primitive::{self, Recipe};
use super::report::Warnings;
use super::tree::Tree;
use super::{ImportOptions, bounded, distinct, json};
use crate::limits::BOUNDED_GENERATED_CORNERS;
use crate::{Error, Material, Mesh, MeshPart, Primitive, Profile};

pub fn read(
    source: &Source<'_>,
    tree: &Tree,
    wanted: &[WantedMesh],
    palette: &Palette,
    options: &ImportOptions,
    budget: &mut Budget,
    warnings: &mut Warnings,
) -> Result<(Vec<Mesh>, Vec<Primitive>), Error> {
    let skins = pose::skins(source, tree, wanted, budget)?;
    let mut plan = Plan::default();
    let meshes = wanted.iter().map(|mesh| plan.add(source.document, mesh, palette, budget, warnings));
    let mut meshes = meshes.collect::<Result<Vec<_>, _>>()?;
    if options.profile.is_bounded() {
        plan.check_generation(source.document, options.profile)?;
    }

    let (mut primitives, slots) = plan.build(source, &skins, options, warnings)?;
    let numbers = distinct::number(primitives.iter().map(content));
    distinct::keep_firsts(&mut primitives, &numbers);
    for mesh in &mut meshes {
        mesh.parts
            .retain_mut(|part| slots[part.primitive as usize].map(|slot| part.primitive = numbers[slot]).is_some());
    }
    Ok((meshes, primitives))
}

/// Distinct recipes, each with the JSON path of its first use.
#[derive(Default)]
struct Plan<'a> {
    jobs: Vec<(Recipe<'a>, String)>,
    by_recipe: HashMap<Recipe<'a>, u32>,
}

impl<'a> Plan<'a> {
    /// The parts of the mesh that it returns index the jobs.
    fn add(
        &mut self,
        document: &'a json::Document,
        wanted: &WantedMesh,
        palette: &Palette,
        budget: &mut Budget,
        warnings: &mut Warnings,
    ) -> Result<Mesh, Error> {
        let json = &document.meshes[wanted.mesh.get()];
        let mut mesh = Mesh { name: json.name.clone().unwrap_or_default(), parts: Vec::new() };
        let records = mesh.name.len() + json.primitives.len() * size_of::<Primitive>();
        budget.charge(records as u64, format_args!("meshes[{}]", wanted.mesh))?;
        let weight = |target: usize| match wanted.weights.is_empty() {
            true => json.weights.get(target).map(|weight| weight.0.to_bits()),
            false => wanted.weights.get(target).copied(),
        };
        for (i, json) in json.primitives.iter().enumerate() {
            let place = format!("meshes[{}].primitives[{i}]", wanted.mesh);
            if !primitive::draws_triangles(json) {
                primitive::explain_skipping(json, &place, warnings)?;
                continue;
            }
            let material = palette.slots[&json.material];
            warn_of_missing_uvs(json, &palette.materials[material as usize], &place, warnings);
            let morphs = json.targets.iter().enumerate().filter_map(|(i, target)| Some((i, target, weight(i)?)));
            let recipe = Recipe {
                attributes: &json.attributes,
                indices: json.indices,
                mode: json.mode,
                morphs: morphs.filter(|&(.., weight)| f32::from_bits(weight) != 0.0).collect(),
                skin: wanted.skin,
                frames: Frames::for_material(&palette.materials[material as usize]),
            };
            let next = self.jobs.len() as u32;
            let primitive = *self.by_recipe.entry(recipe.clone()).or_insert(next);
            if primitive == next {
                budget.charge(recipe.decoded_bytes(document), &place)?;
                self.jobs.push((recipe, place));
            }
            mesh.parts.push(MeshPart { primitive, material });
        }
        Ok(mesh)
    }

    fn check_generation(&self, document: &json::Document, profile: Profile) -> Result<(), Error> {
        let mut corners = 0;
        for (recipe, place) in self.jobs.iter().filter(|(recipe, _)| recipe.generates_tangents()) {
            corners += recipe.corners(document);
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
            .map(|(recipe, place)| {
                let mut warnings = Warnings::default();
                (recipe.build(source, skins, options, place, &mut warnings), warnings)
            })
            .inspect(|_| finished());
        let (mut primitives, mut slots) = (Vec::new(), Vec::new());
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

/// Clusters follow from the rest.
fn content(primitive: &Primitive) -> Vec<&[u8]> {
    let Primitive { positions, indices, normals, tangents, colors, uv_sets, .. } = primitive;
    let mut lists =
        vec![cast_slice(positions), cast_slice(indices), cast_slice(normals), cast_slice(tangents), cast_slice(colors)];
    lists.extend(uv_sets.iter().map(|set| cast_slice::<_, u8>(set)));
    lists
}
