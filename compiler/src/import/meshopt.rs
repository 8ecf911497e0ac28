//! Buffer views that meshoptimizer compressed, under either name of its extension.

use bytemuck::{Pod, cast_slice, cast_slice_mut, pod_collect_to_vec};

use super::json::{MeshoptFilter, MeshoptMode, MeshoptView};

/// More than the codecs can pack into a byte.
const BEST_RATIO: u64 = 2048;

/// How many bytes it decodes to, if its fields make sense.
pub fn decoded_bytes(view: &MeshoptView) -> Result<u64, String> {
    let stride = view.byte_stride.0;
    let count = view.count.0;
    let mode = view.mode;
    let filter = view.filter;
    let is_sound = match (mode, filter) {
        (MeshoptMode::Attributes, MeshoptFilter::Octahedral | MeshoptFilter::Color) => matches!(stride, 4 | 8),
        (MeshoptMode::Attributes, MeshoptFilter::Quaternion) => stride == 8,
        (MeshoptMode::Attributes, _) => (4..=256).contains(&stride) && stride.is_multiple_of(4),
        (MeshoptMode::Triangles, MeshoptFilter::None) => matches!(stride, 2 | 4) && count.is_multiple_of(3),
        (MeshoptMode::Indices, MeshoptFilter::None) => matches!(stride, 2 | 4),
        _ => false,
    };
    let bytes = u64::from(stride) * u64::from(count);
    if !is_sound {
        return Err(format!(
            "{count} elements of {stride} bytes do not suit the mode {mode:?} and the filter {filter:?}"
        ));
    }
    if bytes > BEST_RATIO * u64::from(view.byte_length.0) {
        return Err(format!("{} bytes cannot hold {count} elements of {stride} bytes", view.byte_length));
    }
    Ok(bytes)
}

/// `view` must have passed [`decoded_bytes`]. `None` if the bytes are damaged.
pub fn decode(view: &MeshoptView, encoded: &[u8]) -> Option<Vec<u8>> {
    fn bytes<T: Pod>(decoded: meshopt::Result<Vec<T>>) -> Option<Vec<u8>> {
        decoded.ok().map(|items| pod_collect_to_vec(&items))
    }
    let count = view.count.get();
    match (view.mode, view.byte_stride.0) {
        (MeshoptMode::Triangles, 2) => bytes(meshopt::decode_index_buffer::<u16>(encoded, count)),
        (MeshoptMode::Triangles, _) => bytes(meshopt::decode_index_buffer::<u32>(encoded, count)),
        (MeshoptMode::Indices, 2) => bytes(meshopt::decode_index_sequence::<u16>(encoded, count)),
        (MeshoptMode::Indices, _) => bytes(meshopt::decode_index_sequence::<u32>(encoded, count)),
        (MeshoptMode::Attributes, stride) => {
            let mut words = attributes(encoded, count, stride / 4)?;
            match (view.filter, stride) {
                (MeshoptFilter::None, _) => {}
                (MeshoptFilter::Octahedral, 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
                (MeshoptFilter::Octahedral, _) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
                (MeshoptFilter::Quaternion, _) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
                (MeshoptFilter::Exponential, _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
                (MeshoptFilter::Color, 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(&mut words)),
                (MeshoptFilter::Color, _) => meshopt::decode_filter_color::<u16>(cast_slice_mut(&mut words)),
            }
            Some(cast_slice(&words).to_vec())
        }
    }
}

/// The crate's safe decoder takes the stride as a type, so there is one for each.
fn attributes(encoded: &[u8], count: usize, words: u32) -> Option<Vec<u32>> {
    #[derive(Clone)]
    #[repr(transparent)]
    struct Element<const WORDS: usize>([u32; WORDS]);

    impl<const WORDS: usize> Default for Element<WORDS> {
        fn default() -> Self {
            Self([0; WORDS])
        }
    }

    macro_rules! for_strides {
        ($($words:literal)+) => {
            match words {
                $($words => Some(meshopt::decode_vertex_buffer::<Element<$words>>(encoded, count).ok()?.iter().flat_map(|it| it.0).collect()),)+
                _ => None,
            }
        };
    }
    for_strides!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    )
}
