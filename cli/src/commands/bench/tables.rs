//! Runs as text, with a column for each scene. Nine scenes fit in 160 characters.

use std::fmt::{self, Display, Formatter};

use dapple_bench::{Judgement, RasterTime, Rasters, Timings, Verdict, tolerance, write_heading};

use super::{compare::Comparison, suite::Suite, timing::Run};

impl Display for Run {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Scene     {}", self.name())?;
        if self.moved > 0 {
            write!(f, ", with {} objects moved", self.moved)?;
        }
        write!(f, "\n{}", self.report)?;
        self.rasters.iter().try_for_each(|found| rasters(f, &[("this scene".into(), found)]))
    }
}

impl Display for Suite {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Scenes    built in, {}", self.scale)?;
        self.scenes.iter().take(1).try_for_each(|run| write_heading(f, &run.report.device, &run.report.settings))?;
        let mut grid = Grid { f, runs: &self.scenes };
        grid.times()?;
        grid.passes()?;
        grid.memory()?;
        grid.starts()?;
        let found: Vec<_> = self.scenes.iter().filter_map(|run| Some((run.name(), run.rasters.as_ref()?))).collect();
        rasters(f, &found)
    }
}

struct Grid<'a, 'f> {
    f: &'a mut Formatter<'f>,
    runs: &'a [Run],
}

impl Grid<'_, '_> {
    fn times(&mut self) -> fmt::Result {
        self.heading("Time, ms")?;
        self.time("frame", |timings| Some(timings.frame_ms))?;
        self.time("median", |timings| Some(timings.median_ms))?;
        self.time("99th percentile", |timings| Some(timings.p99_ms))?;
        self.time("CPU", |timings| timings.cpu_ms)?;
        self.time("GPU", |timings| timings.gpu_ms)?;
        self.row("noise between rounds", |run| run.report.timings.noise.map(percent))?;
        self.row("rounds x frames", |run| {
            Some(format!("{} x {}", run.report.timings.rounds_ms.len(), run.report.timings.frames))
        })?;
        if self.runs.iter().any(|run| run.moved > 0) {
            self.row("objects moved", |run| Some(run.moved.to_string()))?;
        }
        Ok(())
    }

    fn passes(&mut self) -> fmt::Result {
        let orders = self.runs.iter().map(|run| run.report.timings.passes.iter().map(|pass| pass.name).collect());
        let names = merge_orders(orders);
        if !names.is_empty() {
            self.heading("Passes, ms")?;
        }
        names.into_iter().try_for_each(|name| {
            self.time(name, |timings| timings.passes.iter().find(|pass| pass.name == name).map(|pass| pass.ms))
        })
    }

    fn memory(&mut self) -> fmt::Result {
        let mib = |bytes: u64| Some(format!("{:.1}", bytes as f64 / f64::from(1 << 20)));
        self.heading("Device memory, MiB")?;
        self.row("reserved", |run| mib(run.report.ledger.reserved))?;
        self.row("live", |run| mib(run.report.ledger.live))?;
        if self.runs.iter().any(|run| run.report.residency.resident < run.report.residency.all) {
            self.row("budget", |run| mib(run.report.ledger.budget?))?;
            self.row("all pages", |run| mib(run.report.residency.all))?;
            self.row("resident pages", |run| mib(run.report.residency.resident))?;
            self.row("page coarsening", |run| Some(run.report.statistics.page_coarsening.to_string()))?;
        }
        Ok(())
    }

    fn starts(&mut self) -> fmt::Result {
        self.heading("To the first frame, ms")?;
        self.row("cold", |run| Some(format!("{:.0}", run.built_in.as_ref()?.cold_start_ms)))?;
        self.row("warm", |run| Some(format!("{:.0}", run.built_in.as_ref()?.warm_start_ms)))?;
        writeln!(
            self.f,
            "  Cold is with Dapple's caches empty. The driver may keep compiled shaders in one of its own."
        )
    }

    fn heading(&mut self, title: &str) -> fmt::Result {
        heading(self.f, title, self.runs.iter().map(Run::name))
    }

    fn time(&mut self, name: &str, ms: impl Fn(&Timings) -> Option<f64>) -> fmt::Result {
        self.row(name, |run| ms(&run.report.timings).map(|ms| format!("{ms:.3}")))
    }

    fn row(&mut self, name: &str, cell: impl Fn(&Run) -> Option<String>) -> fmt::Result {
        row(self.f, name, self.runs.iter().map(|run| cell(run).unwrap_or_else(|| "-".into())))
    }
}

/// Every name once. One that earlier lists lack goes after the name that it follows in its own.
fn merge_orders<'a>(lists: impl IntoIterator<Item = Vec<&'a str>>) -> Vec<&'a str> {
    let mut merged = Vec::new();
    for list in lists {
        let mut next = 0;
        for name in list {
            let found = merged.iter().position(|known| *known == name);
            if found.is_none() {
                merged.insert(next, name);
            }
            next = found.unwrap_or(next) + 1;
        }
    }
    merged
}

fn rasters(f: &mut Formatter<'_>, scenes: &[(String, &Rasters)]) -> fmt::Result {
    let Some((_, first)) = scenes.first() else { return Ok(()) };
    heading(f, "--raster, ms (frames)", scenes.iter().map(|(name, _)| name))?;
    for (index, path) in first.paths.iter().enumerate() {
        let times = scenes.iter().filter_map(|(_, rasters)| rasters.paths.get(index));
        row(f, &path.raster, times.map(|time| format!("{:.3} {:>5}", time.frame_ms, format!("({})", time.frames))))?;
    }
    row(f, "fastest", scenes.iter().map(|(_, rasters)| &rasters.fastest))?;

    let beaten: Vec<_> = scenes.iter().filter_map(|(name, rasters)| ahead_of_auto(name, rasters)).collect();
    sentences(f, &beaten, "auto is the fastest, or within noise of it.")?;
    let unlike: Vec<_> =
        scenes.iter().flat_map(|(name, found)| found.paths.iter().filter_map(|p| unlike_auto(name, p))).collect();
    sentences(f, &unlike, "Every path drew the same picture.")
}

fn ahead_of_auto(scene: &str, Rasters { paths, fastest, beats_auto, .. }: &Rasters) -> Option<String> {
    let (auto, others) = paths.split_first()?;
    let ratio = auto.frame_ms / others.iter().find(|path| path.raster == *fastest)?.frame_ms;
    if *beats_auto {
        return Some(format!("On {scene}, --raster {fastest} is the fastest: auto takes {ratio:.2} times as long."));
    }
    let is_close = ratio <= 1.0 + tolerance([None; 2], 0.0);
    (!is_close).then(|| format!("On {scene}, --raster {fastest} was ahead, but the rounds were too noisy to be sure."))
}

fn unlike_auto(scene: &str, RasterTime { raster, differing_pixels, .. }: &RasterTime) -> Option<String> {
    (*differing_pixels > 0)
        .then(|| format!("On {scene}, --raster {raster} and auto differ in {differing_pixels} pixels."))
}

fn sentences(f: &mut Formatter<'_>, lines: &[String], if_none: &str) -> fmt::Result {
    writeln!(f, "  {}", if lines.is_empty() { if_none.into() } else { lines.join("\n  ") })
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "\nCompared with {}", self.earlier)?;
        line(f, "Frame time, ms", ["before", "now", "change", "drift", "tolerance", "verdict"])?;
        for scene in &self.scenes {
            let Judgement { change, drift, tolerance, verdict, .. } = scene.judgement;
            let verdict = match verdict {
                Verdict::Faster => "faster",
                Verdict::WithinNoise => "within noise",
                Verdict::Slower => "SLOWER",
                Verdict::Inconclusive => "CANNOT TELL",
                Verdict::NotComparable => "NOT COMPARABLE",
            };
            let [before, now] = [scene.earlier_ms, scene.frame_ms].map(|ms| format!("{ms:.3}"));
            let change = format!("{:+.1}%", 100.0 * change);
            row(f, &scene.name, [before, now, change, percent(drift), percent(tolerance), verdict.into()])?;
        }
        self.differences().iter().try_for_each(|difference| writeln!(f, "  Not comparable: {difference}."))?;
        self.earlier_driver.iter().try_for_each(|driver| writeln!(f, "  The driver was {driver}."))?;
        self.unmatched.iter().try_for_each(|name| writeln!(f, "  Only one of the two runs timed {name}."))
    }
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn heading(f: &mut Formatter<'_>, title: &str, columns: impl IntoIterator<Item: Display>) -> fmt::Result {
    writeln!(f)?;
    line(f, title, columns)
}

fn row(f: &mut Formatter<'_>, name: &str, cells: impl IntoIterator<Item: Display>) -> fmt::Result {
    line(f, &format!("  {name}"), cells)
}

fn line(f: &mut Formatter<'_>, label: &str, cells: impl IntoIterator<Item: Display>) -> fmt::Result {
    write!(f, "{label:25}")?;
    cells.into_iter().try_for_each(|cell| write!(f, " {cell:>14}"))?;
    writeln!(f)
}

#[cfg(test)]
mod tests {
    use super::merge_orders;

    #[test]
    fn a_pass_that_only_some_scenes_have_keeps_its_place() {
        let merged = merge_orders([vec!["cull", "shade"], vec!["update", "cull", "mark", "bin", "shade"], vec![]]);
        assert_eq!(merged, ["update", "cull", "mark", "bin", "shade"]);
    }
}
