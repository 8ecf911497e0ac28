//! The hierarchy of simplified clusters, judged by the cuts that views take through it.

use std::collections::HashMap;
use std::f32::consts::{PI, TAU};

use dapple_compiler::{Artifact, Contents, Detail, ErrorKind, Material, MeshData, ModelBuilder, Primitive, Profile};
use fastrand::Rng;
use glam::{Affine3A, IVec3, Mat3, Quat, Vec2, Vec3, Vec3Swizzles, Vec4};

fn model(mesh: MeshData) -> Artifact {
    mesh.into_model(Material::default()).unwrap()
}

fn detail(primitive: &Primitive) -> &Detail {
    primitive.detail.as_ref().expect("it has coarser levels")
}

fn direction(rng: &mut Rng) -> Vec3 {
    let z = 2.0 * rng.f32() - 1.0;
    (Vec2::from_angle(TAU * rng.f32()) * (1.0 - z * z).sqrt()).extend(z)
}

fn rotation(rng: &mut Rng) -> Quat {
    Quat::from_rotation_arc(Vec3::Z, direction(rng)) * Quat::from_rotation_z(TAU * rng.f32())
}

/// Spread evenly over the logarithms.
fn between(rng: &mut Rng, least: f32, most: f32) -> f32 {
    least * (most / least).powf(rng.f32())
}

/// The two sides of its UV seam differ by rounding, as do the vertices at its poles.
fn bumpy_sphere(columns: u32) -> MeshData {
    let rows = columns / 2;
    let grid = (0..=rows).flat_map(|row| (0..=columns).map(move |column| [column as f32, row as f32]));
    let uvs: Vec<_> = grid.map(|it| Vec2::from(it) / Vec2::new(columns as f32, rows as f32)).collect();
    let normal = |uv: &Vec2| (Vec2::from_angle(TAU * uv.x) * (PI * uv.y).sin()).extend((PI * uv.y).cos());
    let bumped = |it: Vec3| it * (1.0 + 0.08 * (7.0 * it).map(f32::sin).element_product());
    let positions: Vec<_> = uvs.iter().map(normal).map(bumped).collect();
    let equator = (rows / 2 * (columns + 1)) as usize;
    assert!(positions[equator] != positions[equator + columns as usize]);
    let mut indices = Vec::new();
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let [upper, lower] = [row, row + 1].map(|row| row * (columns + 1) + column);
        indices.extend((row + 1 < rows).then_some([upper, lower, lower + 1]).into_iter().flatten());
        indices.extend((row > 0).then_some([upper, lower + 1, upper + 1]).into_iter().flatten());
    }
    MeshData::new(positions, indices).with_normals(uvs.iter().map(normal)).with_uvs(uvs)
}

fn closed_meshes() -> [(&'static str, MeshData); 3] {
    [
        ("sphere", bumpy_sphere(160)),
        ("torus", MeshData::torus(1.0, 0.3, [160, 64])),
        ("unwelded", bumpy_sphere(128).with_flat_normals()),
    ]
}

/// Square cards that fill a unit ball, and face every way.
fn leaves(count: u32) -> MeshData {
    let rng = &mut Rng::with_seed(1);
    let card = MeshData::plane(Vec2::splat(2.0 / (count as f32).sqrt()), [1, 1]);
    let mut place = || Affine3A::from_rotation_translation(rotation(rng), direction(rng) * rng.f32().cbrt());
    (0..count).map(|_| card.clone().transformed(place())).reduce(MeshData::merged).unwrap()
}

/// Large cards in crossed pairs, several deep.
fn crosses(count: u32) -> MeshData {
    let rng = &mut Rng::with_seed(3);
    let card = MeshData::plane(Vec2::splat(4.0 / (count as f32).sqrt()), [1, 1]);
    let cross = card.clone().merged(card.transformed(Affine3A::from_rotation_x(std::f32::consts::FRAC_PI_2)));
    let mut place = || Affine3A::from_rotation_translation(rotation(rng), direction(rng) * rng.f32().cbrt());
    (0..count).map(|_| cross.clone().transformed(place())).reduce(MeshData::merged).unwrap()
}

/// Bent strips that stand out from a ball.
fn hair(count: u32) -> MeshData {
    let rng = &mut Rng::with_seed(2);
    let mut strip = MeshData::plane([6.0 / count as f32, 0.6], [1, 6]);
    strip.positions.iter_mut().for_each(|it| *it += Vec3::new(0.0, 0.5 * it.z * it.z, 0.7));
    let mut place = || Affine3A::from_quat(rotation(rng));
    (0..count).map(|_| strip.clone().transformed(place())).reduce(MeshData::merged).unwrap()
}

/// As in `shaders/glsl/common/detail.glsl`.
struct Tolerance {
    w: Vec4,
    least_w: f32,
    error_per_w: f32,
}

impl Tolerance {
    fn even(error: f32) -> Self {
        Self { w: Vec4::ZERO, least_w: 1.0, error_per_w: error }
    }

    /// A camera that looks at an object from within it or from afar. The object is stretched, and may be mirrored.
    fn random(rng: &mut Rng) -> Self {
        let scale = Vec3::from([0; 3].map(|_| between(rng, 0.4, 2.5) * if rng.bool() { 1.0 } else { -1.0 }));
        let matrix = Mat3::from_quat(rotation(rng)) * Mat3::from_diagonal(scale);
        let eye = direction(rng) * between(rng, 0.5, 12.0);
        let forward = (direction(rng) * 0.4 - eye).normalize();
        let w = (matrix.transpose() * forward).extend(-eye.dot(forward));
        Self { w, least_w: 0.01, error_per_w: between(rng, 0.002, 0.2) / scale.abs().max_element() }
    }

    fn allowed(&self, [x, y, z, radius]: [f32; 4]) -> f32 {
        let w = self.w.dot(Vec4::new(x, y, z, 1.0)) - self.w.truncate().length() * radius;
        w.max(self.least_w) * self.error_per_w
    }

    /// Every cluster is asked, so that the index's ranges can be checked against the answer.
    fn cut(&self, primitive: &Primitive) -> Vec<usize> {
        let cuts = detail(primitive).index.cuts.iter().enumerate();
        let chosen = cuts.filter(|(_, it)| {
            it.error <= self.allowed(it.sphere) && it.replacement_error > self.allowed(it.replacement_sphere)
        });
        chosen.map(|(cluster, _)| cluster).collect()
    }
}

fn triangles(primitive: &Primitive, cut: &[usize]) -> Vec<[u32; 3]> {
    let clusters: Vec<_> = primitive.every_cluster().collect();
    let vertices = [&primitive.cluster_vertices[..], &detail(primitive).cluster_vertices].concat();
    let slots = [&primitive.cluster_triangles[..], &detail(primitive).cluster_triangles].concat();
    let mut triangles = Vec::new();
    for cluster in cut.iter().map(|&it| clusters[it]) {
        let vertex = |slot: u8| vertices[cluster.first_vertex as usize + usize::from(slot)];
        let own = &slots[cluster.first_triangle as usize..][..cluster.triangle_count as usize];
        triangles.extend(own.iter().map(|&[a, b, c, _]| [a, b, c].map(vertex)));
    }
    triangles
}

fn corners(primitive: &Primitive, triangle: [u32; 3]) -> [Vec3; 3] {
    triangle.map(|vertex| primitive.drawn_position(vertex).into())
}

/// For each vertex, the first that only rounding parts it from.
fn welded(primitive: &Primitive) -> Vec<u32> {
    let mut cells: HashMap<IVec3, Vec<(u32, Vec3)>> = HashMap::new();
    let weld = |vertex: u32| {
        let position = Vec3::from(primitive.drawn_position(vertex));
        let cell = |offset: Vec3| ((position + offset) * 1e3).round().as_ivec3();
        let near = (0..8).map(|i| cell((IVec3::new(i & 1, i >> 1 & 1, i >> 2).as_vec3() - 0.5) * 4e-6));
        let first = near.filter_map(|it| cells.get(&it)).flatten().find(|it| it.1.distance(position) < 2e-6);
        first.map(|it| it.0).unwrap_or_else(|| {
            cells.entry(cell(Vec3::ZERO)).or_default().push((vertex, position));
            vertex
        })
    };
    (0..primitive.drawn_vertex_count() as u32).map(weld).collect()
}

/// The directed edges that are not matched by their reverses.
fn cracks(triangles: &[[u32; 3]], welded: &[u32]) -> u32 {
    let mut balances = HashMap::new();
    for [a, b, c] in triangles.iter().map(|it| it.map(|vertex| welded[vertex as usize])) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balances.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    balances.into_values().map(i32::unsigned_abs).sum()
}

fn volume(primitive: &Primitive, triangles: &[[u32; 3]]) -> f32 {
    triangles.iter().map(|&it| corners(primitive, it)).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// Replaces a group of which the cut has only a part, the rest being finer still.
fn swapped_wrongly(primitive: &Primitive, cut: &[usize]) -> Option<Vec<usize>> {
    let Detail { replaced_in, made_from, .. } = detail(primitive);
    let is_partial = |&group: &u32| (0..replaced_in.len()).any(|it| replaced_in[it] == group && !cut.contains(&it));
    let group = cut.iter().map(|&it| replaced_in[it]).filter(|&group| group != u32::MAX).find(is_partial)?;
    let coarser = (primitive.clusters.len()..).zip(made_from).filter(|it| *it.1 == group).map(|it| it.0);
    Some(cut.iter().copied().filter(|&it| replaced_in[it] != group).chain(coarser).collect())
}

#[test]
fn no_cut_of_a_closed_mesh_has_a_crack() {
    for (name, mesh) in closed_meshes() {
        let primitive = &model(mesh).primitives[0];
        let (welded, whole) = (welded(primitive), volume(primitive, primitive.indices.as_chunks().0));
        let mut controls = 0;
        for seed in 0..100 {
            let cut = Tolerance::random(&mut Rng::with_seed(seed)).cut(primitive);
            let drawn = triangles(primitive, &cut);
            assert!(!drawn.is_empty(), "{name}, seed {seed}");
            assert_eq!(cracks(&drawn, &welded), 0, "{name}, seed {seed}");
            // A surface that is drawn twice has no crack either.
            let share = volume(primitive, &drawn) / whole;
            assert!(drawn.len() < 1000 || (share - 1.0).abs() < 0.1, "{name}, seed {seed}: {share} of its volume");
            if let Some(wrong) = swapped_wrongly(primitive, &cut) {
                assert!(cracks(&triangles(primitive, &wrong), &welded) > 0, "{name}, seed {seed}: the control");
                controls += 1;
            }
        }
        assert!(controls >= 20, "{name}: only {controls} cuts mix levels within a group");
    }
}

/// A unit square of hills. They are even in X, so a tile's mirror image continues it.
fn tile(corner: Vec2, period: f32) -> MeshData {
    let mut mesh = MeshData::plane(Vec2::ONE, [48, 48]);
    for position in &mut mesh.positions {
        let at = (position.xz() + corner + 0.5) * TAU / period;
        position.y = 0.04 * (at.x.cos() + 0.3 * (5.0 * at.x).cos()) * (at.y.sin() + 0.4 * (3.0 * at.y).cos());
    }
    mesh
}

/// The length of the open edges of tiles that are each cut at another error, seen from above.
fn open_length(tiles: &[(&Primitive, Affine3A)], rng: &mut Rng) -> f32 {
    let mut balances = HashMap::new();
    for (primitive, place) in tiles {
        for triangle in triangles(primitive, &Tolerance::even(between(rng, 1e-3, 0.1)).cut(primitive)) {
            let on_grid = |it: Vec3| (place.transform_point3(it).xz() * 48.0).round().as_ivec2().to_array();
            let [a, b, c] = corners(primitive, triangle).map(on_grid);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let way = from.cmp(&to) as i32 * place.matrix3.determinant().signum() as i32;
                *balances.entry([from.min(to), from.max(to)]).or_insert(0) += way;
            }
        }
    }
    let open = balances.into_iter().filter(|it| it.1 != 0).map(|it| it.0.map(glam::IVec2::from));
    open.map(|[from, to]| (to - from).as_vec2().length() / 48.0).sum()
}

#[test]
fn tiles_that_join_have_no_gap_between_any_of_their_cuts() {
    let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
    let at = |corner: Vec2| Affine3A::from_translation(Vec3::new(corner.x + 0.5, 0.0, corner.y + 0.5));
    let mirror = Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    type Layout = Vec<(MeshData, Vec<Affine3A>)>;
    let layouts: [(&str, Layout); 5] = [
        ("in place", corners.map(|it| (tile(it, 1.7).transformed(at(it)), vec![Affine3A::IDENTITY])).into()),
        ("moved", corners.map(|it| (tile(it, 1.7), vec![at(it)])).into()),
        ("unwelded", corners.map(|it| (tile(it, 1.7).with_flat_normals(), vec![at(it)])).into()),
        ("copies", vec![(tile(Vec2::ZERO, 1.0), corners.map(at).into())]),
        ("mirrored", [Vec2::ZERO, Vec2::Y].map(|it| (tile(it, 1.7), vec![at(it), mirror * at(it)])).into()),
    ];
    // Far enough for the two sides of a seam to differ by rounding.
    let far = Affine3A::from_rotation_translation(Quat::from_rotation_y(0.4), Vec3::new(300.7, 20.1, -90.3));
    for (name, layout) in layouts {
        let add = |builder: ModelBuilder, (mesh, places): &(MeshData, Vec<Affine3A>)| {
            builder.mesh_at(mesh.clone(), Material::default(), places.iter().map(|&it| far * it))
        };
        let together = layout.iter().fold(ModelBuilder::new(), add).build().unwrap().primitives.clone();
        let apart: Vec<_> = layout.iter().map(|it| model(it.0.clone()).primitives[0].clone()).collect();
        assert!(together.iter().all(|it| !it.detail_summary().is_stuck()), "{name}");
        let gaps = |primitives: &[Primitive], seed| {
            let placed = primitives.iter().zip(&layout).flat_map(|(it, own)| own.1.iter().map(move |&at| (it, at)));
            open_length(&placed.collect::<Vec<_>>(), &mut Rng::with_seed(seed)) - 8.0
        };
        // A lost corner shortens the rim.
        (0..20).for_each(|seed| assert!(gaps(&together, seed) < 1e-3, "{name}, seed {seed}"));
        assert!((0..20).filter(|&seed| gaps(&apart, seed) > 1.0).count() > 10, "{name}: the control");
    }
}

#[test]
fn a_vast_grid_of_copies_keeps_the_borders_that_a_small_one_does_in_any_order() {
    let build = |cells: &[(u32, u32)]| {
        let places = cells.iter().map(|&(x, z)| Affine3A::from_translation(Vec3::new(x as f32, 0.0, z as f32)));
        let artifact = ModelBuilder::new().mesh_at(tile(Vec2::ZERO, 1.0), Material::default(), places).build();
        artifact.unwrap().primitives[0].clone()
    };
    let grid = |width: u32, depth: u32| Vec::from_iter((0..width * depth).map(|it| (it % width, it / width)));
    let (small, mut vast) = (build(&grid(2, 2)), grid(1000, 300));
    assert!(build(&grid(2, 1)) != small, "one row has fewer borders");
    assert!(build(&vast) == small, "row by row");
    Rng::with_seed(1).shuffle(&mut vast);
    assert!(build(&vast) == small, "shuffled");
}

#[test]
fn meshes_that_overlap_or_lie_apart_are_simplified_as_they_are_alone() {
    for mesh in [tile(Vec2::ZERO, 1.0), leaves(500), hair(100), bumpy_sphere(32)] {
        let alone = model(mesh.clone());
        let places = [0.0, 0.0, 0.31, 1.01].map(|x| Affine3A::from_translation(Vec3::X * x));
        for count in [1, 5000] {
            let heap = std::iter::repeat_n(places, count).flatten();
            let copied = ModelBuilder::new().mesh_at(mesh.clone(), Material::default(), heap).build().unwrap();
            assert!(copied.primitives[0] == alone.primitives[0]);
        }
    }
}

#[test]
fn copies_of_any_size_build_or_are_refused() {
    for scale in [0.0, 1e-40, -1e-20, 1e17, f32::MAX, f32::INFINITY, f32::NAN] {
        let at = |x: f32| Affine3A::from_scale(Vec3::splat(scale)) * Affine3A::from_translation(Vec3::X * x);
        let built = ModelBuilder::new().mesh_at(tile(Vec2::ZERO, 1.0), Material::default(), [at(0.0), at(1.0)]).build();
        assert_eq!(built.is_ok(), scale.is_finite(), "{scale}");
    }
}

#[test]
fn every_cut_lies_in_the_range_for_its_least_error() {
    for (name, mesh) in closed_meshes().into_iter().chain([("leaves", leaves(4000))]) {
        let primitive = &model(mesh).primitives[0];
        let Detail { index, groups, .. } = detail(primitive);
        let rng = &mut Rng::with_seed(3);
        let views = (0..1000).map(|_| Tolerance::random(rng));
        let at_changes = groups.iter().flat_map(|it| [it.error.next_down(), it.error]);
        for (i, tolerance) in views.chain(at_changes.chain([1e-30, 1e30]).map(Tolerance::even)).enumerate() {
            let slack = if tolerance.w == Vec4::ZERO { 1.0 } else { 0.999 };
            let range = index.range(tolerance.allowed(index.sphere) * slack);
            let cut = tolerance.cut(primitive);
            assert!(cut.iter().all(|&it| range.contains(&(it as u32))), "{name}, view {i}: {cut:?} and {range:?}");
        }
        assert_eq!(index.range(1e30).len(), 1, "{name}");
    }
}

#[test]
fn split_and_unwelded_meshes_get_down_to_one_cluster() {
    let mut patchwork = bumpy_sphere(64).with_flat_normals();
    let rng = &mut Rng::with_seed(4);
    patchwork.uvs.iter_mut().for_each(|uv| *uv = Vec2::new(rng.f32(), rng.f32()));
    let others = [("patchwork", patchwork), ("cylinder", MeshData::cylinder(1.0, 2.0, 500))];
    for (name, mesh) in closed_meshes().into_iter().chain(others) {
        let own = mesh.indices.len() as u64 / 3;
        let summary = model(mesh).primitives[0].detail_summary();
        assert!(summary.coarsest_clusters == 1 && summary.triangles < own * 5 / 2, "{name} of {own}: {summary:?}");
    }
}

#[test]
fn the_bytes_are_the_same_on_any_number_of_threads() {
    // The last is large enough to be clustered in chunks, and validated on many threads.
    for mesh in [bumpy_sphere(128), leaves(4000), hair(800), bumpy_sphere(400)] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| model(mesh.clone()))
        });
        assert!(detail(&one.primitives[0]).groups.len() > 8 && one.to_bytes() == three.to_bytes());
    }
}

#[test]
fn a_mesh_that_is_clustered_in_chunks_has_full_clusters_and_no_cracks() {
    let artifact = model(bumpy_sphere(400));
    let primitive = &artifact.primitives[0];
    assert!(primitive.clusters.len() * 127 < primitive.indices.len() / 3 && !primitive.detail_summary().is_stuck());
    let welded = welded(primitive);
    for seed in 0..10 {
        let cut = Tolerance::random(&mut Rng::with_seed(seed)).cut(primitive);
        assert_eq!(cracks(&triangles(primitive, &cut), &welded), 0, "seed {seed}");
    }
    // Of many faults, threads must still name the first.
    let mut contents = Contents::clone(&artifact);
    contents.primitives[0].clusters[600..].iter_mut().for_each(|it| it.half_extent = [0.0; 3]);
    assert_eq!(Artifact::new(contents).unwrap_err().place(), "contents.primitives[0].clusters[600]");
}

#[test]
fn tiny_vast_flat_and_distant_meshes_always_build() {
    let meshes = [bumpy_sphere(24), leaves(200), hair(40)];
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let mut mesh = rng.choice(&meshes).unwrap().clone();
        let size = rng.choice([1e-40, 1e-30, 1e-20, 1e-10, 1.0, 1e10, 1e17]).unwrap();
        let scale = Vec3::from([0; 3].map(|_| size * rng.choice([1.0, 1.0, 1.0, 1e-6, 0.0]).unwrap()));
        let offset = direction(rng) * (size * rng.choice([0.0, 1e3, 1e6]).unwrap()).min(5e17);
        mesh.positions.iter_mut().for_each(|it| *it = *it * scale + offset);
        mesh.into_model(Material::default()).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

/// How many of a grid of parallel rays hit a triangle.
fn cover(primitive: &Primitive, triangles: &[[u32; 3]], view: Quat) -> f32 {
    const SIDE: usize = 384;
    let mut is_hit = vec![false; SIDE * SIDE];
    for &triangle in triangles {
        let [a, b, c] = corners(primitive, triangle).map(|it| ((view * it).xy() / 4.0 + 0.5) * SIDE as f32);
        let [min, max] = [a.min(b).min(c).ceil(), a.max(b).max(c).floor()].map(|it| it.as_usizevec2());
        for (x, y) in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| (x, y))) {
            let ray = Vec2::new(x as f32, y as f32);
            let sides = Vec3::from([(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(ray - from)));
            is_hit[y * SIDE + x] |= sides.min_element() > 0.0 || sides.max_element() < 0.0;
        }
    }
    is_hit.into_iter().filter(|&it| it).count() as f32
}

#[test]
fn leaves_and_hair_keep_their_cover() {
    for (name, mesh) in [("leaves", leaves(16_000)), ("hair", hair(3000))] {
        let primitive = &model(mesh).primitives[0];
        let own = primitive.indices.as_chunks().0;
        let rng = &mut Rng::with_seed(5);
        let views = [0; 8].map(|_| rotation(rng));
        let wanted = views.map(|view| cover(primitive, own, view));
        let errors = (0..).map(|step| 1e-3 * 1.1f32.powi(step));
        let cuts = errors.take(100).map(|error| triangles(primitive, &Tolerance::even(error).cut(primitive)));
        for fewer in [2, 4, 8, 16, 32, 64, 128, 256] {
            let drawn = cuts.clone().find(|it| it.len() <= own.len() / fewer).unwrap();
            let shares: Vec<_> =
                views.iter().zip(wanted).map(|(&it, all)| cover(primitive, &drawn, it) / all).collect();
            // The last few dozen pieces cannot look alike from every side.
            let most = if fewer <= 32 { 0.05 } else { 0.12 };
            let mean = shares.iter().sum::<f32>() / shares.len() as f32;
            let is_kept = (mean - 1.0).abs() < 0.04 && shares.iter().all(|share| (share - 1.0).abs() < most);
            assert!(is_kept, "{name}, with 1 in {fewer} of its triangles: {shares:?}");
        }
        let halved = cover(primitive, &own[..own.len() / 2], views[0]) / wanted[0];
        assert!(halved < 0.8, "{name} is too dense to show a loss: {halved}");
    }
}

#[test]
fn a_dense_crown_does_not_swell_and_its_crosses_stay_whole() {
    let primitive = &model(crosses(4000)).primitives[0];
    let rng = &mut Rng::with_seed(5);
    let views = [0; 8].map(|_| rotation(rng));
    let covered = |triangles: &[[u32; 3]]| views.iter().map(|&view| cover(primitive, triangles, view)).sum::<f32>();
    let mut cuts = (0..100).map(|step| triangles(primitive, &Tolerance::even(1e-3 * 1.1f32.powi(step)).cut(primitive)));
    let drawn = cuts.find(|it| it.len() <= 500).unwrap();
    let share = covered(&drawn) / covered(primitive.indices.as_chunks().0);
    assert!((share - 1.0).abs() < 0.03, "{share}");
    // A cross has eight vertices, and a coarser one is grown from those.
    let source =
        |vertex: u32| vertex.checked_sub(32_000).map_or(vertex, |it| detail(primitive).grown_from[it as usize]);
    let cards: std::collections::BTreeSet<_> = drawn.iter().map(|it| source(it[0]) / 4).collect();
    let crossed = cards.iter().filter(|&&card| cards.contains(&(card ^ 1))).count();
    assert!(crossed > cards.len() * 3 / 4, "{crossed} of {}", cards.len());
}

#[test]
fn a_treetop_keeps_more_of_its_leaves_whichever_way_its_node_turns_it() {
    for turn in [Quat::IDENTITY, Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2)] {
        let place = Affine3A::from_quat(turn);
        let model = ModelBuilder::new().mesh_at(leaves(8000), Material::default(), [place]).build().unwrap();
        let primitive = &model.primitives[0];
        let drawn = triangles(primitive, &Tolerance::even(0.08).cut(primitive));
        let [top, bottom] = [1.0, -1.0].map(|way| {
            let is_in_cap = |it: &&[u32; 3]| way * place.transform_point3(corners(primitive, **it)[0]).y > 0.7;
            drawn.iter().filter(is_in_cap).count()
        });
        assert!(bottom > 0 && top > 3 * bottom, "{top} and {bottom}");
    }
}

/// A group that another replaces a cluster of, that other, and the cluster.
fn link(detail: &Detail) -> (usize, usize, usize) {
    let own = detail.replaced_in.len() - detail.made_from.len();
    let cluster = (own..).find(|&it| detail.replaced_in[it] != u32::MAX).unwrap();
    (detail.made_from[cluster - own] as usize, detail.replaced_in[cluster] as usize, cluster)
}

#[test]
fn a_broken_hierarchy_is_refused_by_place() {
    let sound = Contents::clone(&model(leaves(400)));
    let (earlier, later, cluster) = link(detail(&sound.primitives[0]));
    let linked = &*format!("replaced_in[{cluster}]");
    type Edit<'a> = &'a dyn Fn(&mut Detail);
    let cases: &[(&str, Edit)] = &[
        ("cluster_vertices[1]", &|it| it.cluster_vertices[1] = 1600 + it.grown_from.len() as u32),
        ("grown_from[2]", &|it| it.grown_from[2] = 1600),
        ("grown_positions.len()", &|it| it.grown_positions.truncate(1)),
        ("grown_positions[1]", &|it| it.grown_positions[1][0] = f32::NAN),
        ("grown_positions[1]", &|it| it.grown_positions[1][0] = 2.0),
        ("grown_normals.len()", &|it| it.grown_normals.clear()),
        ("grown_normals[0]", &|it| it.grown_normals[0] = [0.0; 3]),
        ("grown_bind_positions.len()", &|it| it.grown_bind_positions.push([0.0; 3])),
        ("clusters.len()", &|it| it.clusters.clear()),
        ("clusters", &|it| it.cluster_triangles.push([0; 4])),
        ("clusters[1]", &|it| it.clusters[1].first_vertex += 1),
        ("clusters[1]", &|it| it.clusters[1].first_triangle = u32::MAX),
        ("clusters[0]", &|it| it.cluster_triangles[0][1] = 255),
        ("clusters[0]", &|it| it.clusters[0].half_extent[0] *= 0.99),
        ("clusters[0].vertex_count", &|it| it.clusters[0].vertex_count = u32::MAX),
        ("clusters[0].triangle_count", &|it| it.clusters[0].triangle_count = 0),
        ("replaced_in.len()", &|it| it.replaced_in.push(0)),
        ("replaced_in[0]", &|it| it.replaced_in[0] = it.groups.len() as u32),
        ("replaced_in", &|it| it.replaced_in.fill(u32::MAX)),
        ("made_from.len()", &|it| it.made_from.push(0)),
        ("made_from[0]", &|it| it.made_from[0] = u32::MAX),
        ("made_from", &|it| it.groups.push(it.groups[0])),
        ("groups[0]", &|it| it.groups[0].error = 0.0),
        ("groups[0]", &|it| it.groups[0].error = f32::NAN),
        ("groups[0]", &|it| it.groups[0].radius = -1.0),
        ("groups[0]", &|it| it.groups[0].center[1] = f32::INFINITY),
        ("groups[0]", &|it| it.groups[0].normal_variance = 1.5),
        ("groups[0]", &|it| it.groups[0].widening = 0.5),
        (linked, &|it| it.groups[later].error = it.groups[earlier].error),
        (linked, &|it| it.groups[later].radius = it.groups[earlier].radius * 0.999),
        (linked, &|it| it.groups[later].center[0] += 0.1),
    ];
    Artifact::new(sound.clone()).unwrap();
    for (i, (place, edit)) in cases.iter().enumerate() {
        let mut contents = sound.clone();
        edit(contents.primitives[0].detail.as_mut().unwrap());
        let error = Artifact::new(contents).err().unwrap_or_else(|| panic!("case {i}, {place}, was accepted"));
        let is_named = error.place().ends_with(&format!("primitives[0].detail.{place}"));
        assert!(error.kind() == ErrorKind::Invalid && is_named, "case {i}, {place}: {error}");
    }
}

#[test]
fn a_bounded_artifact_may_have_no_coarser_levels() {
    let mut contents = Contents::clone(&model(bumpy_sphere(16)));
    contents.profile = Profile::GlbSurface1;
    let error = Artifact::new(contents.clone()).unwrap_err();
    assert!(error.place() == "contents.primitives" && error.to_string().contains("no coarser levels"), "{error}");
    contents.primitives[0].detail = None;
    Artifact::new(contents).unwrap();
}
