//! Parses `.cube` files: Adobe's, with a domain, and Resolve's, with input ranges and perhaps curves before the cube.

use super::{
    Lut,
    lut::{LARGEST_NUMBER, Table},
};
use crate::glam::Vec3;

const LONGEST_CURVE: u32 = 65_536;
const CURVES: usize = 0;
const CUBE: usize = 1;

/// What a file has said so far.
#[derive(Default)]
struct Reader {
    sizes: [Option<u32>; 2],
    /// Each table's own input range.
    ranges: [Option<[Vec3; 2]>; 2],
    /// `DOMAIN_MIN` and `DOMAIN_MAX`, which are for the first table.
    domain: [Option<Vec3>; 2],
    /// The last line that set either.
    domain_line: usize,
    entries: Vec<Vec3>,
}

/// An error is a line, from 1, and what is wrong with it.
pub(super) fn parse(bytes: &[u8]) -> Result<Lut, (usize, String)> {
    // A byte-order mark overrides UTF-8. Bytes that fit no encoding do no harm in titles and comments.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut reader = Reader::default();
    let mut last = 1;
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let words: Vec<_> = line.split('#').next().unwrap_or_default().split_whitespace().take(5).collect();
        if let Some((first, rest)) = words.split_first() {
            last = number;
            let is_keyword = first.starts_with(|c: char| c.is_ascii_alphabetic()) && reader.entries.is_empty();
            let read = match is_keyword && first.parse::<f32>().is_err() {
                true => reader.keyword(&first.to_ascii_uppercase(), rest, number),
                false => reader.entry(&words),
            };
            read.map_err(|problem| (number, problem))?;
        }
    }
    reader.finish(last)
}

fn numbers<const COUNT: usize>(words: &[&str]) -> Result<[f32; COUNT], String> {
    let words: [&str; COUNT] = words.try_into().map_err(|_| format!("expected {COUNT} numbers"))?;
    let mut numbers = [0.0; COUNT];
    for (number, word) in numbers.iter_mut().zip(words) {
        let parsed = word.parse().ok().filter(|number: &f32| number.abs() <= LARGEST_NUMBER);
        *number = parsed
            .ok_or_else(|| format!("expected a number, and found \"{:.20}\"", word.escape_debug().to_string()))?;
    }
    Ok(numbers)
}

fn is_ordered([low, high]: [Vec3; 2]) -> bool {
    (high - low).min_element() >= f32::MIN_POSITIVE
}

impl Reader {
    fn keyword(&mut self, keyword: &str, rest: &[&str], line: usize) -> Result<(), String> {
        let table = if keyword.contains("1D") { CURVES } else { CUBE };
        match keyword {
            "LUT_1D_SIZE" | "LUT_3D_SIZE" => {
                let most = [LONGEST_CURVE, Lut::MAX_SIZE][table];
                let size = rest.first().filter(|_| rest.len() == 1).and_then(|word| word.parse().ok());
                let size = size.filter(|size| (2..=most).contains(size));
                let size = size.ok_or_else(|| format!("{keyword} must be a whole number from 2 to {most}"))?;
                if self.sizes[table].replace(size).is_some_and(|earlier| earlier != size) {
                    return Err(format!("{keyword} has been given already"));
                }
            }
            "LUT_1D_INPUT_RANGE" | "LUT_3D_INPUT_RANGE" => {
                let range = Some(numbers(rest)?.map(Vec3::splat)).filter(|&range| is_ordered(range));
                self.ranges[table] = Some(range.ok_or("a range must end above its start")?);
            }
            "DOMAIN_MIN" | "DOMAIN_MAX" => {
                self.domain[usize::from(keyword == "DOMAIN_MAX")] = Some(numbers(rest)?.into());
                self.domain_line = line;
            }
            // The title, and whatever exporters add.
            _ => {}
        }
        Ok(())
    }

    fn counts(&self) -> [usize; 2] {
        [self.sizes[CURVES].unwrap_or(0) as usize, self.sizes[CUBE].unwrap_or(0).pow(3) as usize]
    }

    fn entry(&mut self, words: &[&str]) -> Result<(), String> {
        match self.counts().iter().sum() {
            0 => Err("expected LUT_3D_SIZE or LUT_1D_SIZE before any entry".into()),
            wanted if self.entries.len() == wanted => Err(format!("the table has had all of its {wanted} entries")),
            _ => numbers(words).map(|entry| self.entries.push(entry.into())),
        }
    }

    fn finish(mut self, last_line: usize) -> Result<Lut, (usize, String)> {
        let ([of_curves, of_cube], given) = (self.counts(), self.entries.len());
        match of_curves + of_cube {
            0 => return Err((last_line, "the file ends with no LUT_3D_SIZE or LUT_1D_SIZE".into())),
            wanted if given < wanted => {
                return Err((last_line, format!("the file ends after {given} of {wanted} entries")));
            }
            _ => {}
        }
        let domain = [self.domain[0].unwrap_or(Vec3::ZERO), self.domain[1].unwrap_or(Vec3::ONE)];
        if !is_ordered(domain) {
            return Err((self.domain_line, "DOMAIN_MAX must be above DOMAIN_MIN in every channel".into()));
        }
        self.ranges[if of_curves > 0 { CURVES } else { CUBE }].get_or_insert(domain);
        let table = |index: usize, entries| {
            let domain = self.ranges[index].unwrap_or([Vec3::ZERO, Vec3::ONE]);
            self.sizes[index].map(|size| Table { size, domain, entries })
        };
        let cube = self.entries.split_off(of_curves);
        self.entries.shrink_to_fit();
        Ok(Lut::of(table(CURVES, self.entries), table(CUBE, cube)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const IDENTITY: &str = "LUT_3D_SIZE 2\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n";

    #[test]
    fn exporters_variants_are_the_same_table() {
        let identity = Lut::from_fn(2, |color| color).unwrap();
        let headed = |head: &[u8]| [head, IDENTITY.as_bytes()].concat();
        let marked = format!("\u{feff}{IDENTITY}").replace('\n', "\r\n");
        for text in [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            headed(b"\xef\xbb\xbf"),
            headed(b"#Created by: \xe9\xff\nTITLE \"a #1 look of many words\"\n\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1.0 1.0 1.0\n"),
            headed(b"LUT_3D_INPUT_RANGE 0.0 1.0\nLUT_IN_VIDEO_RANGE\n"),
            IDENTITY.replace('\n', "\r\n").into(),
            IDENTITY.replace('\n', "\r").into(),
            IDENTITY.replace(' ', " \t").replace('\n', " # note\n\n ").to_lowercase().into(),
            IDENTITY.replace("0 0 ", "-0 .0 ").replace('1', "+1.0E+00").trim_end().into(),
        ] {
            assert_eq!(parse(&text).as_ref(), Ok(&identity), "{}", String::from_utf8_lossy(&text));
        }
    }

    #[test]
    fn curves_come_before_the_cube_and_take_the_domain() {
        let text = IDENTITY.replace("SIZE 2\n", "SIZE 2\nLUT_1D_SIZE 3\nDOMAIN_MAX 2 4 8\n0 0 0\n.7 .7 .7\n1 1 1\n");
        let lut = parse(text.as_bytes()).unwrap();
        let [curves, cube] = lut.tables().map(Option::unwrap);
        assert_eq!(
            (curves.entries[1].x, curves.domain[1].z, cube.entries[1], cube.domain[1].z),
            (0.7, 8.0, Vec3::X, 1.0)
        );
    }

    #[test]
    fn a_mistake_names_its_line() {
        for (text, line, words) in [
            (String::new(), 1, "no LUT_3D_SIZE"),
            ("# a\n0 0 0".into(), 2, "before any entry"),
            (IDENTITY.replace("SIZE 2", "SIZE 257"), 1, "from 2 to 256"),
            (format!("LUT_3D_SIZE 3\n{IDENTITY}"), 2, "already"),
            (IDENTITY.replace("0 0 0", "nan 0 0"), 2, "\"nan\""),
            (IDENTITY.replace("1 1 0", "1 0,5 0").replace('\n', "\r\n"), 5, "\"0,5\""),
            (IDENTITY.replace("1 1 0", "1 1"), 5, "3 numbers"),
            (IDENTITY.replace("1 1 1\n", ""), 8, "7 of 8"),
            (format!("{IDENTITY}1 1 1"), 10, "all of its 8"),
            (format!("\nDOMAIN_MIN 0 1 0\n{IDENTITY}"), 2, "above DOMAIN_MIN"),
            (format!("LUT_3D_INPUT_RANGE 1 1\n{IDENTITY}"), 1, "above its start"),
        ] {
            let (found, problem) = parse(text.as_bytes()).unwrap_err();
            assert!(found == line && problem.contains(words), "{text:?}: {found}: {problem}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(512))]

        #[test]
        fn a_written_cube_comes_back(entries in prop::collection::vec([-9f32..9.0, -1e-6f32..1e-6, -1e9f32..1e9], 27)) {
            let rows: String = entries.iter().map(|[r, g, b]| format!("{r} {g:e} {b}\n")).collect();
            let expected = Lut::new(3, entries.into_iter().map(Vec3::from).collect()).unwrap();
            prop_assert_eq!(parse(format!("LUT_3D_SIZE 3\n{rows}").as_bytes()), Ok(expected));
        }

        /// The shader trusts what is accepted.
        #[test]
        fn a_damaged_file_is_whole_or_refused(edits in prop::collection::vec((0..90usize, 0..3usize, "[0-9e.#\r\n é-]{0,3}"), 1..4)) {
            let mut bytes = format!("DOMAIN_MAX 1 2 3\n{IDENTITY}").into_bytes();
            for (start, length, text) in edits {
                bytes.splice(start.min(bytes.len())..(start + length).min(bytes.len()), text.into_bytes());
            }
            match parse(&bytes) {
                Ok(lut) => for (table, axes) in lut.tables().into_iter().zip([1, 3]) {
                    prop_assert!(table.is_none_or(|it| it.size >= 2 && it.entries.len() == it.size.pow(axes) as usize));
                    prop_assert!(table.is_none_or(|it| is_ordered(it.domain) && it.entries.iter().all(|it| it.is_finite())));
                },
                Err((line, _)) => prop_assert!((1..=bytes.split(|byte| b"\r\n".contains(byte)).count()).contains(&line)),
            }
        }
    }
}
