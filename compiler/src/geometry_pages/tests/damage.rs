//! Damage is refused, or else is harmless to a shader.

use super::shader::Kind;
use super::*;
use crate::cluster::corners;
use crate::validate::geometry_page;

fn damaged(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    // Half of it goes to the records and what follows them.
    let reach = if rng.bool() { bytes.len().min(512) } else { bytes.len() };
    let place = rng.usize(..reach);
    match rng.u8(..10) {
        0 => bytes.truncate(place),
        1 => bytes.resize(bytes.len() + 32 * rng.usize(..2) - 16, 0),
        2..5 => bytes[place] ^= 1 << rng.u8(..8),
        5 => bytes[place] = rng.u8(..),
        6 => bytes[place] = bytes[place].wrapping_add(1),
        _ => {
            let words = [0, 1, 129, 257, 22 << 24, 0xff_ffff, u32::MAX, f32::INFINITY.to_bits(), (-1f32).to_bits()];
            bytes[place / 4 * 4..][..4].copy_from_slice(&rng.choice(words).unwrap().to_le_bytes());
        }
    }
    bytes
}

fn assert_is_harmless(paged: &PagedPrimitive, index: usize, page: &[u8]) {
    let (least, greatest) = corners(paged.boxes[index]);
    for Drawn { record, attributes, .. } in shader::draw(paged, page, paged.members.of(index).len()) {
        let (min, max) = corners([record.center, record.half_extent]);
        assert!(min.cmpge(least).all() && max.cmple(greatest).all() && record.longest_edge.is_finite());
        for (values, kind) in attributes.iter().zip(shader::kinds(paged)) {
            for value in values {
                let vector = || Vec3::from_slice(value);
                let is_sound = match kind {
                    Kind::Position => vector().cmpge(min).all() && vector().cmple(max).all(),
                    Kind::Normal => (vector().length() - 1.0).abs() < 1e-3,
                    Kind::Tangent => (vector().length() - 1.0).abs() < 1e-3 && value[3].abs() == 1.0,
                    Kind::Color => value.iter().all(|&it| it >= 0.0),
                    Kind::Uv => true,
                };
                assert!(is_sound && value.iter().all(|it| it.is_finite()), "{value:?}");
            }
        }
    }
}

#[test]
fn a_damaged_page_is_refused_or_harmless() {
    let rng = &mut Rng::with_seed(4);
    for (which, is_compact) in [(0, false), (0, true), (2, false), (2, true)] {
        let paged = split(&PRIMITIVES[which].1, is_compact).unwrap().paged;
        let (pages, mut passed) = (pages(&paged), 0);
        for _ in 0..3000 {
            // The coarsest pages are the shortest, so more of their damage is to the layout.
            let index = if rng.bool() { rng.usize(..pages.len()) } else { pages.len() - rng.usize(1..4) };
            let page = damaged(pages[index], rng);
            match geometry_page(&paged, index as u32, &page, &"page") {
                Ok(()) => {
                    assert_is_harmless(&paged, index, &page);
                    passed += 1;
                }
                Err(error) => assert!(error.place().starts_with("page"), "{error}"),
            }
        }
        assert!((30..2000).contains(&passed), "{passed}");
        assert!(geometry_page(&paged, pages.len() as u32, pages[0], &"page").is_err());
    }
}

#[test]
fn damaged_pages_and_residues_join_into_a_valid_primitive_or_none() {
    let rng = &mut Rng::with_seed(5);
    for is_compact in [false, true] {
        let Split { paged, residue } = split(&PRIMITIVES[0].1, is_compact).unwrap();
        let mut outcomes = [0; 2];
        for _ in 0..400 {
            let (mut pages, mut residue) = (pages(&paged), residue.clone());
            let index = rng.usize(..pages.len());
            let page = damaged(pages[index], rng);
            match rng.u8(..4) {
                _ if is_compact => pages[index] = &page,
                0 => pages[index] = &page,
                1 => residue = damaged(&residue, rng),
                _ => residue = damaged_field(&residue, rng),
            }
            let joined = join(&paged, &pages, &residue);
            outcomes[usize::from(joined.is_ok())] += 1;
            joined.into_iter().for_each(|it| drop(artifact(it).unwrap()));
        }
        assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
        assert!(join(&paged, &pages(&paged)[1..], &residue).is_err());
    }
}

/// Its encoding stays sound, so that the damage gets past the reader.
fn damaged_field(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut it = crate::geometry_pages::Residue::from_bytes(bytes).unwrap();
    let mut firsts = it.firsts.as_flattened().to_vec();
    let mut unused: Vec<u32> = bytemuck::cast_vec(it.unused);
    let lists = [&mut it.grown_from, &mut it.own_vertices, &mut it.coarser_vertices, &mut firsts, &mut unused];
    let list = rng.choice(lists).unwrap();
    let place = rng.usize(..list.len());
    match rng.u8(..5) {
        0 => list.truncate(place),
        1 => list.extend([0, 0]),
        2 => list[place] = u32::MAX - rng.u32(..200),
        _ => list[place] = rng.u32(..2000),
    }
    (it.firsts, it.unused) = (firsts.as_chunks().0.to_vec(), bytemuck::cast_vec(unused));
    it.to_bytes()
}

#[test]
fn each_rule_of_the_resident_part_is_held() {
    fn length(it: &mut PagedPrimitive, length: u32) {
        it.pages[0] = Page::Stored { offset: 0, length, hash: [0; 32] };
    }
    let all = split(&PRIMITIVES[1].1, true).unwrap().paged;
    let sound = stored(&all);
    artifact(in_place(sound.clone())).unwrap();
    let last = sound.groups.len();
    type Change<'a> = &'a dyn Fn(&mut PagedPrimitive);
    let changes: [(&str, Change); 23] = [
        ("flags", &|it| it.flags |= 16),
        ("flags", &|it| it.flags = dapple_shaders::shared::PAGE_TANGENTS),
        ("uv_set_count", &|it| it.uv_set_count = 9),
        ("grid", &|it| it.flags ^= dapple_shaders::shared::PAGE_PACKED),
        ("grid", &|it| it.grid.position_step *= 1.5),
        ("grid", &|it| it.grid.uv_origin[1] = f32::NAN),
        ("grid", &|it| it.grid.color_step = -1.0),
        ("made_from", &|it| it.made_from = it.replaced_in.clone()),
        ("made_from", &|it| it.made_from[3] = last as u32),
        ("replaced_in", &|it| it.groups[last - 1].error = it.groups[0].error),
        ("pages.len", &|it| it.pages.truncate(last)),
        ("boxes.len", &|it| it.boxes.truncate(last)),
        ("triangle_count", &|it| it.triangle_count = u32::MAX),
        ("vertex_count", &|it| it.vertex_count = 0),
        ("bounds", &|it| it.bounds[1][0] = f32::INFINITY),
        ("clusters[0]", &|it| it.bounds[1] = it.bounds[0]),
        ("boxes[0]", &|it| it.boxes[0][1][2] = -1.0),
        ("boxes", &|it| it.boxes[0][0][0] += 10.0),
        ("spanning_positions", &|it| it.spanning_positions[2][0] = f32::NAN),
        ("pages[0].length", &|it| length(it, 1 << 30)),
        ("pages[0].length", &|it| length(it, it.pages[0].length() as u32 + 4)),
        ("pages", &|it| it.pages[last] = Page::Stored { offset: 0, length: 256, hash: [0; 32] }),
        ("pages", &|it| it.pages[0] = all.pages[0].clone()),
    ];
    for (index, (place, change)) in changes.into_iter().enumerate() {
        let mut paged = sound.clone();
        change(&mut paged);
        let error = artifact(in_place(paged)).expect_err(&format!("change {index}"));
        assert!(error.place().contains(&format!(".{place}")), "change {index}: {error}");
    }
    let error = artifact(Primitive { indices: vec![0; 3], ..in_place(sound) }).unwrap_err();
    assert!(error.place().ends_with("indices"), "{error}");
}
