//! A flight as text.

use std::fmt::{self, Display, Formatter};

use super::{Cut, Flight, Spread};
use crate::table::{heading, host_memory, memory, mib, pages, row, write_heading};

impl Display for Flight {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_heading(f, &self.device, &self.settings)?;
        let pace = if self.fps > 0.0 { format!("paced at {} a second", self.fps) } else { "unpaced".into() };
        writeln!(f, "Flight    {} frames, {pace}, at {:.1} m/s", self.frames, self.speed)?;

        heading(f, "Time, ms", &["frame", "CPU"])?;
        let mut both = |name, read: fn(Spread) -> f64| {
            row(f, name, &[self.frame_time, self.cpu_time].map(|spread| format!("{:.3}", read(spread))))
        };
        both("median", |it| it.median_ms)?;
        both("99th percentile", |it| it.p99_ms)?;
        both("  times the median", |it| it.p99_over_median)?;
        both("worst", |it| it.worst_ms)?;
        both("  times the median", |it| it.worst_over_median)?;
        row(f, "load and first frame", &[format!("{:.3}", self.first_frame_ms)])?;

        heading(f, "Cuts", &["MiB missing", "settled in", "pages"])?;
        for &Cut { frame, settled_after, fits, most_missing } in &self.cuts {
            let room = if fits { "fit" } else { "coarser" };
            let outcome = settled_after.map_or("too slow".into(), |frames| format!("{frames} frames"));
            row(f, &format!("at frame {frame}"), &[mib(most_missing), outcome, room.into()])?;
        }

        heading(f, "In flight", &["MiB"])?;
        self.streamed_bytes.iter().try_for_each(|&bytes| row(f, "streamed", &[mib(bytes)]))?;
        row(f, "most held on the device", &[mib(self.most_held)])?;
        self.ledger.budget.iter().try_for_each(|&budget| row(f, "budget", &[mib(budget)]))?;
        pages(f, &self.residency)?;
        memory(f, &self.ledger)?;
        host_memory(f, self.first_frame_host_peak, self.host_peak)
    }
}
