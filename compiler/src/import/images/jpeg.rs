//! Finds JPEG files that are cut short. The decoder would fill in the rest of the picture and report nothing.

const START: [u8; 2] = [0xff, 0xd8];
const END: u8 = 0xd9;

/// False for other formats. Segments are stepped over, since a thumbnail inside one has an end marker of its own.
pub fn is_cut_short(file: &[u8]) -> bool {
    let Some(mut rest) = file.strip_prefix(&START) else { return false };
    loop {
        rest = match rest {
            [0xff, END, ..] => return false,
            // The other codes are a stuffed 0xff, padding, or markers without a length.
            [0xff, 0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, after @ ..] => after,
            [] => return true,
        };
    }
}
