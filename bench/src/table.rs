//! A report as text.

use std::fmt::{self, Display, Formatter};

use crate::{Device, Memory, Pages, Report, Settings, Timings, Work};

/// Writes the lines that open a report's table.
pub fn write_heading(f: &mut Formatter<'_>, device: &Device, drawn_with: &Settings) -> fmt::Result {
    writeln!(f, "Device    {}, {}", device.name, device.driver)?;
    if device.kind == "software" {
        writeln!(f, "          This is a software device: the times say nothing of any GPU.")?;
    }
    if let Some(paths) = device.paths {
        writeln!(f, "Paths     {paths}")?;
    }
    settings(f, drawn_with)
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_heading(f, &self.device, &self.settings)?;
        times(f, &self.timings)?;
        passes(f, &self.timings)?;
        work(f, &self.statistics)?;
        pages(f, &self.residency)?;
        memory(f, &self.ledger)?;
        host_memory(f, self.timings.first_frame_host_peak, self.host_peak)
    }
}

fn settings(f: &mut Formatter<'_>, settings: &Settings) -> fmt::Result {
    let Settings { width, height, samples, lod, raster, .. } = settings;
    write!(f, "Settings  {width}x{height}, aa {samples}, lod {lod}, raster {raster}")?;
    let departures = [
        (settings.taa, "TAA"),
        (settings.debug.is_some(), "a debug view"),
        (!settings.shadows, "no shadows"),
        (!settings.cull, "no culling"),
        (!settings.shadow_cache, "no shadow cache"),
        (settings.streaming == "live", "live streaming"),
        (settings.baseline, "baseline"),
        (settings.validate, "slowed by validation"),
    ];
    departures.iter().filter(|(holds, _)| *holds).try_for_each(|(_, text)| write!(f, ", {text}"))?;
    writeln!(f)
}

fn times(f: &mut Formatter<'_>, timings: &Timings) -> fmt::Result {
    heading(f, &format!("Time, over {} frames", timings.frames), &["ms"])?;
    let rows = [
        ("frame", Some(timings.frame_ms)),
        ("noise between rounds", timings.noise.map(|noise| noise * timings.frame_ms)),
        ("median", Some(timings.median_ms)),
        ("99th percentile", Some(timings.p99_ms)),
        ("CPU", timings.cpu_ms),
        ("GPU", timings.gpu_ms),
        ("load and first frame", Some(timings.first_frame_ms)),
    ];
    rows.iter().try_for_each(|(name, ms)| row(f, name, &[ms.map_or("not measured".into(), |ms| format!("{ms:.3}"))]))
}

fn passes(f: &mut Formatter<'_>, timings: &Timings) -> fmt::Result {
    let Some(total) = timings.gpu_ms.filter(|&total| total > 0.0) else { return Ok(()) };
    heading(f, "Passes", &["ms", "share"])?;
    (timings.passes.iter()).try_for_each(|pass| {
        row(f, pass.name, &[format!("{:.3}", pass.ms), format!("{:.0}%", 100.0 * pass.ms / total)])
    })
}

fn work(f: &mut Formatter<'_>, work: &Work) -> fmt::Result {
    heading(f, "Triangles, last frame", &["compute", "fixed"])?;
    row(f, "camera", &[work.camera_triangles.compute, work.camera_triangles.fixed])?;
    row(f, "shadows", &[work.shadow_triangles.compute, work.shadow_triangles.fixed])?;
    heading(f, "Work, last frame", &["count"])?;
    row(f, "shadow views drawn", &[work.shadow_views_drawn])?;
    row(f, "  only in part", &[work.shadow_views_in_part])?;
    row(f, "shadow views kept", &[work.shadow_views_kept])?;
    row(f, "shadow pages", &[work.shadow_pages])?;
    row(f, "  drawn", &[work.shadow_pages_drawn])?;
    row(f, "  room for", &[work.shadow_page_capacity])?;
    row(f, "shadow coarsening", &[work.shadow_coarsening])?;
    row(f, "detail coarsening", &[work.detail_coarsening])?;
    row(f, "page coarsening", &[work.page_coarsening])?;
    row(f, "further batches", &[work.further_batches])?;
    row(f, "spilled clusters", &[work.spilled_clusters])?;
    row(f, "unindexed clusters", &[work.unindexed_clusters])?;
    row(f, "transparent fragments", &[work.transparent_fragments])?;
    row(f, "texture tables", &[work.texture_tables])
}

pub(crate) fn pages(f: &mut Formatter<'_>, pages: &Pages) -> fmt::Result {
    let Pages { all, resident, room, needed, missing, .. } = *pages;
    if all == 0 {
        return Ok(());
    }
    heading(f, "Pages, last frame", &["MiB"])?;
    let rows = [("all", all), ("room for", room), ("resident", resident), ("needed", needed), ("missing", missing)];
    rows.into_iter().try_for_each(|(name, bytes)| row(f, name, &[mib(bytes)]))
}

pub(crate) fn host_memory(f: &mut Formatter<'_>, at_first: Option<u64>, at_last: Option<u64>) -> fmt::Result {
    let Some((at_first, at_last)) = at_first.zip(at_last) else { return Ok(()) };
    heading(f, "Host memory, peak", &["MiB"])?;
    row(f, "to the first frame", &[mib(at_first)])?;
    row(f, "to the last", &[mib(at_last)])
}

pub(crate) fn mib(bytes: u64) -> String {
    format!("{:.1}", bytes as f64 / f64::from(1 << 20))
}

pub(crate) fn memory(f: &mut Formatter<'_>, memory: &Memory) -> fmt::Result {
    heading(f, "Device memory", &["MiB", "peak"])?;
    for (category, &bytes) in memory.by_category.iter().filter(|(_, bytes)| **bytes > 0) {
        row(f, &category.replace('_', " "), &[mib(bytes)])?;
    }
    row(f, "live", &[mib(memory.live), mib(memory.peak_live)])?;
    row(f, "reserved", &[mib(memory.reserved), mib(memory.peak_reserved)])?;
    memory.budget.iter().try_for_each(|&budget| row(f, "budget", &[mib(budget)]))?;
    heading(f, "Of which, by model", &["MiB"])?;
    memory.by_asset.iter().try_for_each(|asset| row(f, &asset.name, &[mib(asset.bytes)]))
}

pub(crate) fn heading(f: &mut Formatter<'_>, title: &str, columns: &[&str]) -> fmt::Result {
    writeln!(f)?;
    line(f, title, columns)
}

pub(crate) fn row(f: &mut Formatter<'_>, name: &str, cells: &[impl Display]) -> fmt::Result {
    line(f, &format!("  {name}"), cells)
}

fn line(f: &mut Formatter<'_>, label: &str, cells: &[impl Display]) -> fmt::Result {
    write!(f, "{label:30}")?;
    cells.iter().try_for_each(|cell| write!(f, "{cell:>13}"))?;
    writeln!(f)
}
