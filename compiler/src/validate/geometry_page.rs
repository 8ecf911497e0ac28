//! The rules of one page of geometry. It is checked each time that it is read, so a sound one costs no text, and no
//! memory for each cluster.

use std::fmt::Display;

use dapple_shaders::shared::PAGE_PACKED;
use glam::Vec3;

use super::{finite, finite_and_not_negative, unit};
use crate::cluster::{aabb, corners, longest_edge};
use crate::geometry_pages::{Attribute, PageCluster, PageReader};
use crate::limits::COORDINATE;
use crate::{Error, PagedPrimitive};

/// `paged` is valid, and has its index.
pub(crate) fn geometry_page(paged: &PagedPrimitive, index: u32, bytes: &[u8], at: &dyn Display) -> Result<(), Error> {
    let clusters = paged.members.of(index as usize);
    require!(!clusters.is_empty(), ("{at}"), index, "be one of the primitive's {} pages", paged.pages.len());
    page(paged, index as usize, clusters, bytes, at)
}

pub(super) fn page(
    paged: &PagedPrimitive,
    index: usize,
    clusters: &[u32],
    bytes: &[u8],
    at: &dyn Display,
) -> Result<(), Error> {
    let graph = paged.graph();
    let mut reader = PageReader::new(paged, clusters.len(), bytes);
    let (mut values, mut triangles) = (Vec::new(), Vec::new());
    for (rank, &number) in clusters.iter().enumerate() {
        let at = &ClusterPlace { page: at, rank };
        let cluster = reader.next_cluster().map_err(|flaw| flaw.at(at))?;
        let record = cluster.record;
        let smoothing = graph.smoothing(number as usize);
        require!(record.smoothing == smoothing, ("{at}.smoothing"), record.smoothing, "be its group's, {smoothing}");
        let own_box = corners([record.center, record.half_extent]);
        for page in [index].into_iter().chain(graph.source(number as usize)) {
            let around = corners(paged.boxes[page]);
            require!(is_within(own_box, around), ("{at}"), own_box, "have a box within page {page}'s, {around:?}");
        }
        attributes(paged, &cluster, &mut values, at)?;

        values.clear();
        cluster.append_values(Attribute::Position, &mut values);
        let positions: &[[f32; 3]] = values.as_chunks().0;
        let found = aabb(positions.iter().map(|&it| it.into()));
        require!(
            values.iter().fold(true, |all, it| all & (it.abs() <= COORDINATE))
                && is_within(found, own_box)
                && is_within(found, (paged.bounds[0].into(), paged.bounds[1].into())),
            ("{at}"),
            found,
            "have finite positions within its box, {own_box:?}, and within the primitive's"
        );

        triangles.clear();
        cluster.append_triangles(&mut triangles);
        for &[a, b, c, zero] in &triangles {
            let count = positions.len();
            let is_sound = usize::from(a.max(b).max(c)) < count && zero == 0;
            require!(is_sound, ("{at}"), [a, b, c, zero], "have triangles of three corners below {count} and a zero");
        }
        let (stated, longest) = (record.longest_edge, longest_edge(positions, &triangles));
        require!((stated - longest).abs() <= longest * 1e-4, ("{at}.longest_edge"), stated, "be {longest}");
    }
    reader.finish().map_err(|flaw| flaw.at(at))
}

fn attributes(
    paged: &PagedPrimitive,
    cluster: &PageCluster,
    values: &mut Vec<f32>,
    at: &dyn Display,
) -> Result<(), Error> {
    for attribute in cluster.format.attributes() {
        if paged.flags & PAGE_PACKED != 0 {
            // Every code in range stands for a sound value.
            let most = attribute.most_codes();
            require!(cluster.has_codes_in_range(attribute), ("{at}"), attribute, "have codes of at most {most:?}");
            continue;
        }
        let (rule, holds): (_, fn(&[f32]) -> bool) = match attribute {
            Attribute::Position => continue,
            Attribute::Normal => ("unit vectors", |all| all.as_chunks::<3>().0.iter().all(|it| unit(it))),
            Attribute::Tangent => ("unit vectors with a W of 1 or -1", |all| {
                all.as_chunks::<4>().0.iter().all(|it| unit(&it[..3]) && it[3].abs() == 1.0)
            }),
            Attribute::Color => ("values that are finite and not negative", finite_and_not_negative),
            Attribute::Uv(_) => ("finite values", finite),
        };
        values.clear();
        cluster.append_values(attribute, values);
        require!(holds(values), ("{at}"), attribute, "have {rule}");
    }
    Ok(())
}

/// Of two boxes' least and greatest corners.
pub(super) fn is_within(inner: (Vec3, Vec3), outer: (Vec3, Vec3)) -> bool {
    inner.0.cmpge(outer.0).all() && inner.1.cmple(outer.1).all()
}

struct ClusterPlace<'a> {
    page: &'a dyn Display,
    rank: usize,
}

impl Display for ClusterPlace<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.clusters[{}]", self.page, self.rank)
    }
}
