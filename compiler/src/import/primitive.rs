//! Builds one primitive: triangles, attributes, rest pose, tangent frames, clusters.

use dapple_shaders::limits::{CLUSTER_TRIANGLES, PRIMITIVE_CLUSTERS, UV_SETS};

use super::accessor::Accessor;
use super::buffers::Source;
use super::json::{self, Attributes, Shape, Uint};
use super::morphs::{self, Target};
use super::report::{Warnings, malformed};
use super::skins::{self, Skins};
use super::vertices::{self, VertexReader};
use super::{ImportOptions, bounded, pose};
use crate::limits::COORDINATE;
use crate::surface::frames::{self, TangentFrames};
use crate::surface::welding;
use crate::{Error, ErrorKind, Primitive, Topology};

const POINTS: u32 = 0;
const LINES: u32 = 1;
const LINE_LOOP: u32 = 2;
const LINE_STRIP: u32 = 3;
const LIST: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

fn topology_of(mode: u32) -> Option<Topology> {
    match mode {
        POINTS => Some(Topology::Points),
        LINES..=LINE_STRIP => Some(Topology::Lines),
        LIST..=FAN => Some(Topology::Triangles),
        _ => None,
    }
}

/// `None` if it draws nothing.
pub fn topology(json: &json::Primitive) -> Option<Topology> {
    topology_of(json.mode.map_or(LIST, |mode| mode.0)).filter(|_| json.attributes.contains_key("POSITION"))
}

/// Warns of a primitive that draws nothing, or refuses it.
pub fn explain_skipping(json: &json::Primitive, at: &str, warnings: &mut Warnings) -> Result<(), Error> {
    if let Some(mode) = json.mode.filter(|mode| topology_of(mode.0).is_none()) {
        return Err(malformed(format_args!("{at}.mode"), format_args!("{mode} is not a mode from 0 to 6")));
    }
    warnings.add(at, "the primitive has no POSITION, and is left out");
    Ok(())
}

/// How many points, lines or triangles this many indices make.
fn element_count(mode: u32, indices: u64) -> u64 {
    match mode {
        POINTS | LINE_LOOP => indices,
        LINES => indices / 2,
        LINE_STRIP => indices.saturating_sub(1),
        LIST => indices / 3,
        _ => indices.saturating_sub(2),
    }
}

/// Everything that decides what a primitive comes out as. Its attributes include `POSITION`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PrimitiveSpec<'a> {
    pub attributes: &'a Attributes,
    pub indices: Option<Uint>,
    /// The buffer view of its Draco data. Primitives with different data may share accessors.
    pub draco_view: Option<Uint>,
    pub mode: Option<Uint>,
    pub morphs: Vec<Target<'a>>,
    pub skin: Option<Uint>,
    pub frames: TangentFrames,
}

impl PrimitiveSpec<'_> {
    /// The stored vertices and the indices, from counts alone. Bad indices count as nothing; `build` refuses them.
    fn counts(&self, source: &Source<'_>) -> (u64, u64) {
        let count = |index: Uint| {
            let stated = source.document.accessors.get(index.get()).map_or(0, |json| json.count.get());
            source.unpacked(self.draco_view, index).map_or(stated, |unpacked| unpacked.count) as u64
        };
        let stored = count(self.attributes["POSITION"]);
        (stored, self.indices.map_or(stored, count))
    }

    fn mode(&self) -> u32 {
        self.mode.map_or(LIST, |mode| mode.0)
    }

    /// Three for each triangle, degenerate or not.
    pub fn corners(&self, source: &Source<'_>) -> u64 {
        let (_, indices) = self.counts(source);
        3 * element_count(self.mode(), indices)
    }

    /// Whether MikkTSpace runs even if every authored tangent is sound.
    pub fn generates_tangents(&self) -> bool {
        let authored = ["NORMAL", "TANGENT"].iter().all(|&name| self.attributes.contains_key(name));
        matches!(self.frames, TangentFrames::Mapped { .. }) && !authored
    }

    /// About how much `build` decodes.
    pub fn decoded_bytes(&self, source: &Source<'_>) -> u64 {
        let (stored, indices) = self.counts(source);
        let corners = self.corners(source);
        let vertices = if matches!(self.frames, TangentFrames::Mapped { .. }) { corners } else { stored.min(indices) };
        let is_morphed = |name: &str| morphs::is_morphed(&self.morphs, name);
        let gets_flat_normals = self.generates_tangents() && !self.attributes.contains_key("NORMAL");
        let offsets = 1 + usize::from(is_morphed("NORMAL") || gets_flat_normals) + usize::from(is_morphed("TANGENT"));
        let sets = (0..UV_SETS as usize).rfind(|set| self.attributes.contains_key(&format!("TEXCOORD_{set}")));
        let sets = sets.map(|last| last + 1).filter(|&sets| morphs::are_uvs_morphed(&self.morphs, sets)).unwrap_or(0);
        let target_bytes = 12 * offsets + 16 * usize::from(is_morphed("COLOR_0")) + 8 * sets;
        // A corner is stored as an index and again in a cluster; no attribute is wider than four floats.
        let vertex_bytes = 16 * self.attributes.len() + target_bytes * self.morphs.len();
        (corners * 8).saturating_add(vertices.saturating_mul(vertex_bytes as u64))
    }

    /// `None` if there is no triangle to draw.
    pub fn build(
        &self,
        source: &Source<'_>,
        skins: &Skins,
        options: &ImportOptions,
        at: &str,
        warnings: &mut Warnings,
    ) -> Result<Option<Primitive>, Error> {
        let place = format!("{at}.attributes.POSITION");
        let stored =
            Accessor::open_in(source, self.draco_view, self.attributes["POSITION"], &[Shape::Vec3], &place)?.count;
        let mut indices = self.triangles(source, stored, at, warnings)?;
        if indices.is_empty() {
            warnings.add(at, "the primitive has nothing to draw, and is left out");
            return Ok(None);
        }
        let used = vertices::compact(&mut indices);
        let reader = VertexReader {
            source,
            draco_view: self.draco_view,
            attributes: self.attributes,
            at: format!("{at}.attributes"),
            stored,
            used: &used,
        };
        let profile = options.profile;
        if profile.is_bounded() {
            // Strips and fans repeat indices on purpose.
            let listed = if self.mode() == LIST { self.corners(source) as usize } else { indices.len() };
            bounded::geometry(&reader, &indices, (listed - indices.len()) / 3, at, profile)?;
        }
        let topology = topology_of(self.mode()).unwrap_or_default();
        let mut primitive = Primitive { indices, topology, ..attributes(&reader, warnings)? };

        let joints = self.skin.map_or(&[][..], |skin| &skins.at_rest[&skin]);
        morphs::read_shapes(&mut primitive, &reader, &self.morphs, at, warnings)?;
        morphs::read_attributes(&mut primitive, &reader, &self.morphs, at, warnings)?;
        if !joints.is_empty() {
            skins::read_influences(&mut primitive, &reader, joints, warnings)?;
        }
        check_posed(&primitive, at)?;

        let warn = &mut |name: &str, repair: &str| warnings.add(format_args!("{at}.attributes.{name}"), repair);
        let unwelded = frames::complete(&mut primitive, self.frames, profile, warn);
        if unwelded || self.indices.is_none() {
            welding::weld(&mut primitive);
        }
        if primitive.deformation.is_some() {
            pose::bake(&mut primitive, &self.morphs, joints);
            check_posed(&primitive, at)?;
            frames::renormalise(&mut primitive);
        }
        primitive.build_clusters(options.clusteriser)?;
        if primitive.clusters.len() > PRIMITIVE_CLUSTERS as usize {
            return Err(too_large(at, primitive.clusters.len(), "clusters", PRIMITIVE_CLUSTERS as usize));
        }
        Ok(Some(primitive))
    }

    /// A triangle list, without the triangles that repeat an index, as those that join strips do.
    fn triangles(
        &self,
        source: &Source<'_>,
        stored: usize,
        at: &str,
        warnings: &mut Warnings,
    ) -> Result<Vec<u32>, Error> {
        let place = format!("{at}.indices");
        let mode = self.mode();
        let accessor = self
            .indices
            .map(|index| Accessor::open_in(source, self.draco_view, index, &[Shape::Scalar], &place))
            .transpose()?;
        let length = accessor.as_ref().map_or(stored, |accessor| accessor.count);
        let count = element_count(mode, length as u64) as usize;
        let most = PRIMITIVE_CLUSTERS as usize * CLUSTER_TRIANGLES as usize;
        if count > most {
            return Err(too_large(at, count, "triangles", most));
        }
        let list = accessor.map_or_else(|| Ok((0..stored as u32).collect()), |accessor| accessor.indices())?;
        if let Some(i) = list.iter().position(|&index| index as usize >= stored) {
            return Err(malformed(place, format_args!("element {i} is {}, but there are {stored} vertices", list[i])));
        }
        if mode == LIST && !length.is_multiple_of(3) {
            warnings.add(at, "the last triangle is incomplete, and is left out");
        }
        let triangles = (0..count).map(|i| match mode {
            POINTS => [list[i]; 3],
            LINES => [list[2 * i], list[2 * i + 1], list[2 * i + 1]],
            LINE_LOOP | LINE_STRIP => [list[i], list[(i + 1) % length], list[(i + 1) % length]],
            STRIP => [list[i], list[i + 1 + i % 2], list[i + 2 - i % 2]],
            FAN => [list[i + 1], list[i + 2], list[0]],
            _ => [list[3 * i], list[3 * i + 1], list[3 * i + 2]],
        });
        Ok(triangles
            .filter(|[a, b, c]| mode == POINTS || a != b && (mode < LIST || b != c && c != a))
            .flatten()
            .collect())
    }
}

fn attributes(reader: &VertexReader<'_>, warnings: &mut Warnings) -> Result<Primitive, Error> {
    let positions = reader.read("POSITION", &[Shape::Vec3], 0.0)?;
    let normals = reader.read_directions("NORMAL", &[Shape::Vec3], 0.0, warnings)?;
    let tangents = match normals.is_empty() {
        true => Vec::new(),
        false => reader.read_directions("TANGENT", &[Shape::Vec4, Shape::Vec3], 1.0, warnings)?,
    };
    let mut colors = reader.read_fractions("COLOR_0", &[Shape::Vec4, Shape::Vec3], 1.0)?;
    // One warning for the primitive, however many vertices earn it.
    let least = colors.as_flattened().iter().copied().fold(0.0, f32::min);
    let greatest = colors.as_flattened().iter().copied().fold(0.0, f32::max);
    warnings.clamp_color([if least < 0.0 { least } else { greatest }], format_args!("{}.COLOR_0", reader.at));
    colors.as_flattened_mut().iter_mut().for_each(|channel| *channel = channel.clamp(0.0, 1.0));
    let mut uv_sets = Vec::new();
    for set in 0..UV_SETS as usize {
        let uvs = reader.read(&format!("TEXCOORD_{set}"), &[Shape::Vec2], 0.0)?;
        if !uvs.is_empty() {
            uv_sets.resize_with(set, || vec![[0.0; 2]; positions.len()]);
            uv_sets.push(uvs);
        }
    }
    if reader.attributes.contains_key(&format!("TEXCOORD_{UV_SETS}")) {
        warnings.add(&reader.at, &format!("UV sets past the first {UV_SETS} are left out"));
    }
    Ok(Primitive { positions, normals, tangents, colors, uv_sets, ..Primitive::default() })
}

/// Finite inputs can still add up to too much.
fn check_posed(primitive: &Primitive, at: &str) -> Result<(), Error> {
    if let Some(position) = primitive.positions.iter().find(|position| !position.iter().all(|x| x.abs() <= COORDINATE))
    {
        let problem = format!("a vertex at {position:?} is past the limit of ±{COORDINATE:e}");
        return Err(Error::new(ErrorKind::TooLarge, at, problem, "remove the vertex, or scale the mesh down"));
    }
    Ok(())
}

fn too_large(at: &str, count: usize, what: &str, most: usize) -> Error {
    let problem = format!("{count} {what} are past the limit of {most} for one primitive");
    Error::new(ErrorKind::TooLarge, at, problem, "split the mesh")
}
