//! Primitives that Draco compressed. Their accessors get the decoded bytes, and are then read as any others.

use std::panic::{AssertUnwindSafe, catch_unwind};

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};
use foldhash::HashSet;
use rayon::prelude::*;

use super::accessor::Component;
use super::budget::Budget;
use super::buffers::{Source, Unpacked};
use super::json::{self, Document, Draco, Uint};
use super::nodes::WantedMesh;
use super::report::{COPY_AGAIN, malformed};
use crate::{Error, ErrorKind};

const EXTENSION: &str = "extensions.KHR_draco_mesh_compression";

/// `None` also where the file has an uncompressed copy, which loses nothing.
pub fn compression<'a>(document: &Document, primitive: &'a json::Primitive) -> Option<&'a Draco> {
    let positions = document.accessors.get(primitive.attributes.get("POSITION")?.get())?;
    primitive.extensions.as_ref()?.draco.as_ref().filter(|_| positions.buffer_view.is_none())
}

struct Job<'a> {
    primitive: &'a json::Primitive,
    draco: &'a Draco,
    at: String,
    limits: DecodeLimits,
}

pub fn unpack(source: &mut Source<'_>, wanted: &[WantedMesh], budget: &mut Budget) -> Result<(), Error> {
    let document = source.document;
    let mut seen = HashSet::default();
    let mut jobs = Vec::new();
    let count = |index: &Uint| document.accessors.get(index.get()).map_or(0, |json| u64::from(json.count.0));
    for mesh in wanted.iter().map(|wanted| wanted.mesh) {
        for (i, primitive) in document.meshes[mesh.get()].primitives.iter().enumerate() {
            let Some(draco) = compression(document, primitive) else { continue };
            if seen.insert((draco.buffer_view, &primitive.attributes, primitive.indices)) {
                let at = format!("meshes[{mesh}].primitives[{i}].{EXTENSION}");
                // Encoders split and merge vertices, and not all of them correct the accessors' counts.
                let stated = count(&primitive.attributes["POSITION"]);
                let corners = primitive.indices.as_ref().map_or(stated, count);
                let bytes = stated.max(corners) * (4 + 16 * (1 + draco.attributes.len() as u64));
                budget.charge(bytes, &at)?;
                let mut limits = DecodeLimits::default();
                limits.max_points = stated.max(corners);
                limits.max_faces = corners;
                limits.max_decoded_bytes = bytes.max(1 << 20);
                jobs.push(Job { primitive, draco, at, limits });
            }
        }
    }
    // Collected whole, so that the first error in the file is reported and not the first in time.
    let results: Vec<_> = jobs.par_iter().map(|job| job.decode(source)).collect();
    for (job, accessors) in jobs.iter().zip(results) {
        source.unpacked.extend(accessors?.into_iter().map(|(accessor, it)| ((job.draco.buffer_view, accessor), it)));
    }
    source.buffer_bytes += source.unpacked.values().map(|it| it.bytes.len()).sum::<usize>();
    Ok(())
}

impl Job<'_> {
    fn decode(&self, source: &Source<'_>) -> Result<Vec<(Uint, Unpacked)>, Error> {
        let (bytes, _) = source.view(self.draco.buffer_view, format_args!("{}.bufferView", self.at))?;
        let mut buffer = DecoderBuffer::new(bytes).with_limits(self.limits);
        let mut mesh = Mesh::new();
        // A fault in the decoder, on a damaged file, must not take the caller down.
        let decoded = catch_unwind(AssertUnwindSafe(|| MeshDecoder::new().decode(&mut buffer, &mut mesh)));
        decoded.map_err(|_| self.damaged("the decoder failed"))?.map_err(|error| self.damaged(&error.to_string()))?;

        let corners = mesh.faces().iter().flatten().map(|point| point.0);
        let mut accessors = Vec::new();
        let points: Vec<u32> = match self.primitive.indices {
            Some(indices) => {
                let bytes = corners.flat_map(u32::to_le_bytes).collect();
                accessors.push((
                    indices,
                    Unpacked { bytes, count: 3 * mesh.num_faces(), component: Component::U32, components: 1 },
                ));
                (0..mesh.num_points() as u32).collect()
            }
            None => corners.collect(),
        };
        for (name, id) in &self.draco.attributes {
            let Some(&accessor) = self.primitive.attributes.get(name) else { continue };
            let missing = || {
                malformed(format_args!("{}.attributes.{name}", self.at), format_args!("the data has no attribute {id}"))
            };
            let values = gather(mesh.attribute_by_unique_id(id.0).ok_or_else(missing)?, &points);
            accessors.push((accessor, values.ok_or_else(|| self.damaged(&format!("{name} cannot be read")))?));
        }
        Ok(accessors)
    }

    fn damaged(&self, reason: &str) -> Error {
        let problem = format!("the Draco data is damaged or cut short ({reason})");
        Error::new(ErrorKind::Malformed, &self.at, problem, COPY_AGAIN)
    }
}

fn gather(attribute: &PointAttribute, points: &[u32]) -> Option<Unpacked> {
    let component = match attribute.data_type() {
        DataType::Int8 => Component::I8,
        DataType::Uint8 => Component::U8,
        DataType::Int16 => Component::I16,
        DataType::Uint16 => Component::U16,
        DataType::Uint32 => Component::U32,
        DataType::Float32 => Component::F32,
        _ => return None,
    };
    let components = Some(usize::from(attribute.num_components())).filter(|count| (1..=4).contains(count))?;
    let stride = usize::try_from(attribute.byte_stride()).ok()?;
    let mut bytes = Vec::new();
    for &point in points {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
        bytes.extend(attribute.buffer().data().get(start..)?.get(..component.size() * components)?);
    }
    Some(Unpacked { bytes, count: points.len(), component, components })
}
