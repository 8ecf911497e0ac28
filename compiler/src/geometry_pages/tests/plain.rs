//! Plain pages lose nothing.

use super::*;
use crate::cluster::corners;

#[test]
fn plain_pages_draw_as_the_whole_does_and_join_into_it() {
    for (name, primitive) in &*PRIMITIVES {
        let Split { paged, residue } = split(primitive, false).unwrap();
        assert_draw_alike(&drawn(&paged), &drawn_whole(primitive), name);
        assert!(join(&paged, &pages(&paged), &residue).unwrap() == *primitive, "{name}");
    }
    assert!(!PRIMITIVES[3].1.detail.as_ref().unwrap().grown_from.is_empty());
}

#[test]
fn a_paged_primitive_answers_as_the_whole_does() {
    for (name, primitive) in &*PRIMITIVES {
        let paged = stored(&split(primitive, false).unwrap().paged);
        let unindexed = PagedPrimitive { index: Default::default(), levels: Vec::new(), ..paged };
        let [whole, paged] = [primitive.clone(), in_place(unindexed)].map(|it| artifact(it).unwrap());
        let facts = |artifact: &Artifact| {
            let it = &artifact.primitives[0];
            let (min, max) = it.bounds();
            let counts = [it.vertex_count(), it.triangle_count(), it.cluster_count()];
            let is_hollow = it.is_hollow((min + max) / 2.0, (max - min) / 2.0);
            (artifact.logical_size(), min, max, counts, it.detail_summary(), is_hollow)
        };
        assert_eq!(facts(&paged), facts(&whole), "{name}");

        let (paged, wanted) = (paged.primitives[0].paged.as_ref().unwrap(), &primitive.detail.as_ref().unwrap().index);
        let found = &paged.index;
        let rest = |it: &crate::DetailIndex| (it.ranges.clone(), it.first_step, it.sphere, it.chain, it.is_thinned);
        assert_eq!((rest(found), found.runs.len(), found.cuts.len()), (rest(wanted), wanted.runs.len(), 0), "{name}");
        for (found, wanted) in found.runs.iter().zip(&wanted.runs) {
            assert_eq!(
                (found.error, found.replacement_error, found.sphere),
                (wanted.error, wanted.replacement_error, wanted.sphere)
            );
        }
        let levels = paged.made_from.iter().map(|&group| paged.levels[group as usize]);
        assert!(levels.eq(wanted.cuts[paged.own_clusters()..].iter().map(|cut| cut.level)), "{name}");
    }
}

#[test]
fn a_page_s_box_holds_all_that_is_under_it_and_what_replaces_it() {
    for ((name, primitive), is_compact) in PRIMITIVES.iter().flat_map(|it| [(it, false), (it, true)]) {
        let paged = split(primitive, is_compact).unwrap().paged;
        let holds = |page: u32, inner: [[f32; 3]; 2]| {
            let (outer, inner) = (corners(paged.boxes[page as usize]), corners(inner));
            outer.0.cmple(inner.0).all() && outer.1.cmpge(inner.1).all()
        };
        for (number, (home, Drawn { record, .. })) in paged.homes().zip(drawn(&paged)).enumerate() {
            assert!(holds(home, [record.center, record.half_extent]), "{name}");
            if let Some(&finer) = number.checked_sub(paged.own_clusters()).map(|it| &paged.made_from[it]) {
                assert!(holds(finer, [record.center, record.half_extent]), "{name}");
                assert!(holds(home, paged.boxes[finer as usize]), "{name}");
            }
        }
    }
}

#[test]
fn only_what_has_something_to_leave_out_is_paged() {
    let (cube, small) = (whole(MeshData::cuboid(Vec3::ONE)), whole(MeshData::sphere(1.0, 8)));
    assert!(cube.detail.is_none() && split(&cube, true).is_none());
    assert!(small.detail.is_some() && split(&small, false).is_none());
    assert!(!split(&small, true).unwrap().paged.stays_resident().contains(&false));
    let stays = split(&PRIMITIVES[1].1, false).unwrap().paged.stays_resident();
    assert!(stays[stays.len() - 1] && 2 * stays.iter().filter(|&&it| it).count() < stays.len());
}

#[test]
fn four_positions_tell_a_ramp_from_one_with_a_bump() {
    for bump in [0.0, 0.05] {
        let mut mesh = MeshData::plane(Vec2::ONE, [40, 40]);
        mesh.positions[700].y = bump;
        let ramp = whole(mesh.transformed(Affine3A::from_rotation_x(0.5)));
        let paged = in_place(split(&ramp, false).unwrap().paged);
        let [a, b, c, d] = <[[f32; 3]; 4]>::try_from(paged.spanning_positions()).unwrap().map(Vec3::from);
        assert!(((d - a).dot((b - a).cross(c - a).normalize()).abs() - bump).abs() < 1e-5);
    }
}
