//! What a Radiance file's header says has been done to its light.

use std::io::{self, BufRead};

use glam::DVec3;

/// The product of the `EXPOSURE` and `COLORCORR` lines, each of which has multiplied the texels. Reads the header.
///
/// The decoder has these too, but also counts indented lines, which are the history of the files that this one was
/// made from. A factor that is not positive cannot be undone, and is taken as left unset.
pub(super) fn applied_gain(file: impl BufRead) -> io::Result<DVec3> {
    let mut gain = DVec3::ONE;
    for line in file.split(b'\n') {
        let line = line?;
        if line.is_empty() {
            break;
        }
        let line = String::from_utf8_lossy(&line);
        let Some((name, values)) = line.split_once('=') else { continue };
        let factor = |word: &str| word.parse().ok().filter(|it: &f64| *it > 0.0 && it.is_finite());
        match (name, &values.split_whitespace().map_while(factor).take(3).collect::<Vec<_>>()[..]) {
            ("EXPOSURE", &[factor, ..]) => gain *= factor,
            ("COLORCORR", &[red, green, blue]) => gain *= DVec3::new(red, green, blue),
            _ => {}
        }
    }
    Ok(gain)
}
