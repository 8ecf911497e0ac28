//! Pages are judged by what a shader would read from them.

mod damage;
mod packed;
mod plain;
mod shader;

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec2, Vec3};

use super::{Packing, Split, join, split_as};
use crate::{Artifact, Clusteriser, Contents, Material, MeshData, Page, PagedPrimitive, Primitive};
use shader::Drawn;

/// A scan-like ball. The two sides of its UV seam differ by rounding.
fn boulder(rings: u32) -> MeshData {
    let rng = &mut Rng::with_seed(1);
    let waves: Vec<_> = (0..20).map(|i| (direction(rng), 2.0 * (rings as f32 / 4.0).powf(i as f32 / 19.0))).collect();
    let mut mesh = MeshData::plane(Vec2::ONE, [2 * rings, rings]);
    for (position, uv) in mesh.positions.iter_mut().zip(&mesh.uvs) {
        let latitude = 0.999 * PI * (uv.y - 0.5);
        let at = (Vec2::from_angle(1.0 + TAU * uv.x) * latitude.cos()).extend(latitude.sin());
        let height: f32 = waves.iter().map(|&(way, frequency)| (at.dot(way) * frequency).sin() / frequency).sum();
        *position = at * (1.0 + 0.1 * height);
    }
    mesh.with_smooth_normals()
}

fn leaves(count: u32) -> MeshData {
    let rng = &mut Rng::with_seed(2);
    let card = MeshData::plane(Vec2::splat(2.0 / (count as f32).sqrt()), [1, 1]);
    let mut place = || {
        let rotation = Quat::from_rotation_arc(Vec3::Y, direction(rng));
        Affine3A::from_rotation_translation(rotation, direction(rng) * rng.f32().cbrt())
    };
    (0..count).map(|_| card.clone().transformed(place())).reduce(MeshData::merged).unwrap()
}

fn direction(rng: &mut Rng) -> Vec3 {
    let z = 2.0 * rng.f32() - 1.0;
    (Vec2::from_angle(TAU * rng.f32()) * (1.0 - z * z).sqrt()).extend(z)
}

fn whole(mesh: MeshData) -> Primitive {
    mesh.into_model(Material::default()).unwrap().primitives[0].clone()
}

fn artifact(primitive: Primitive) -> Result<Artifact, crate::Error> {
    let mut contents = Contents::clone(&MeshData::cuboid(Vec3::ONE).into_model(Material::default()).unwrap());
    contents.primitives[0] = primitive;
    crate::validate::contents(&contents).map(|()| Artifact::of_valid(contents, None))
}

/// It is clustered and simplified again after the change.
fn changed(mesh: MeshData, change: impl FnOnce(&mut Primitive)) -> Primitive {
    let mut contents = Contents::clone(&mesh.into_model(Material::default()).unwrap());
    change(&mut contents.primitives[0]);
    contents.primitives[0].build_clusters(Clusteriser::default()).unwrap();
    crate::detail::build(&mut contents, || ());
    Artifact::new(contents).unwrap().primitives[0].clone()
}

fn with_every_attribute(it: &mut Primitive) {
    let rng = &mut Rng::with_seed(3);
    // One vertex that nothing uses, and a copy of another.
    for position in [[0.1, 0.2, 0.3], it.positions[5]] {
        it.positions.push(position);
        it.normals.push([0.0, -1.0, 0.0]);
        it.uv_sets[0].push([0.5, 0.25]);
    }
    it.split_from = vec![5];
    let tangent = |&normal: &[f32; 3]| Vec3::from(normal).any_orthonormal_vector().extend(normal[0].signum()).into();
    it.tangents = it.normals.iter().map(tangent).collect();
    it.colors = it.positions.iter().map(|it| [it[0].abs().min(1.0), 0.5, 0.01 * rng.f32(), 1.0]).collect();
    it.uv_sets.push(it.positions.iter().map(|it| [3.0 * it[0], -7.0 + it[1]]).collect());
    it.uv_sets.push(vec![[0.3, 0.3]; it.positions.len()]);
}

static PRIMITIVES: LazyLock<[(&str, Primitive); 6]> = LazyLock::new(|| {
    let bare = |it: &mut Primitive| (it.normals, it.uv_sets) = (Vec::new(), Vec::new());
    [
        ("every attribute", changed(boulder(20), with_every_attribute)),
        ("boulder", whole(boulder(64))),
        ("positions alone", changed(boulder(32), bare)),
        ("leaves", whole(leaves(3000))),
        ("unwelded", whole(boulder(32).with_flat_normals())),
        ("far away", whole(boulder(32).translated([5000.0, -300.0, 0.1]))),
    ]
});

fn split(primitive: &Primitive, is_compact: bool) -> Option<Split> {
    split_as(primitive, if is_compact { Packing::Alone } else { Packing::Plain })
}

fn pages(paged: &PagedPrimitive) -> Vec<&[u8]> {
    paged.pages.iter().map(|page| page.resident().unwrap()).collect()
}

fn in_place(paged: PagedPrimitive) -> Primitive {
    Primitive { paged: Some(Box::new(paged)), ..Primitive::default() }
}

/// With only the pages that must be resident.
fn stored(paged: &PagedPrimitive) -> PagedPrimitive {
    let page = |(page, stays): (&Page, bool)| match stays {
        true => page.clone(),
        false => Page::Stored { offset: 0, length: page.length() as u32, hash: [0; 32] },
    };
    PagedPrimitive { pages: paged.pages.iter().zip(paged.stays_resident()).map(page).collect(), ..paged.clone() }
}

/// Every cluster by its number.
fn drawn(paged: &PagedPrimitive) -> Vec<Drawn> {
    let draw = |(index, page): (u32, &[u8])| {
        shader::draw(paged, page, paged.homes().filter(|&home| home == index).count()).into_iter()
    };
    let mut pages: Vec<_> = (0..).zip(pages(paged)).map(draw).collect();
    paged.homes().map(|home| pages[home as usize].next().unwrap()).collect()
}

/// The same of a whole primitive.
fn drawn_whole(primitive: &Primitive) -> Vec<Drawn> {
    let detail = primitive.detail.as_ref().unwrap();
    let vertices = [&primitive.cluster_vertices[..], &detail.cluster_vertices].concat();
    let triangles = [&primitive.cluster_triangles[..], &detail.cluster_triangles].concat();
    fn list<const N: usize>(own: &[[f32; N]], grown: impl Iterator<Item = [f32; N]>) -> Vec<Vec<f32>> {
        let grown = grown.take(if own.is_empty() { 0 } else { usize::MAX });
        own.iter().copied().chain(grown).map(Vec::from).collect()
    }
    let sources = || detail.grown_from.iter().map(|&it| it as usize);
    let mut lists = vec![
        list(&primitive.positions, detail.grown_positions.iter().copied()),
        list(&primitive.normals, detail.grown_normals.iter().copied()),
        list(&primitive.tangents, sources().map(|it| primitive.tangents[it])),
        list(&primitive.colors, sources().map(|it| primitive.colors[it])),
    ];
    lists.extend(primitive.uv_sets.iter().map(|set| list(set, sources().map(|it| set[it]))));
    lists.retain(|list| !list.is_empty());
    let draw = |&record: &crate::Cluster| {
        let vertices = &vertices[record.first_vertex as usize..][..record.vertex_count as usize];
        let triangles = &triangles[record.first_triangle as usize..][..record.triangle_count as usize];
        let gather = |list: &Vec<Vec<f32>>| vertices.iter().map(|&it| list[it as usize].clone()).collect();
        let triangles = triangles.iter().map(|&[a, b, c, _]| [a, b, c]).collect();
        Drawn { record, triangles, attributes: lists.iter().map(gather).collect() }
    };
    primitive.every_cluster().map(draw).collect()
}

fn assert_draw_alike(found: &[Drawn], wanted: &[Drawn], name: &str) {
    assert_eq!(found.len(), wanted.len(), "{name}");
    for (found, wanted) in found.iter().zip(wanted) {
        let placeless = |it: &Drawn| crate::Cluster { first_vertex: 0, first_triangle: 0, ..it.record };
        assert_eq!(placeless(found), placeless(wanted), "{name}");
        assert!(found.triangles == wanted.triangles && found.attributes == wanted.attributes, "{name}");
    }
}
