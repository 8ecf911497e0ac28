//! The moment that each benchmark frame shows.

const FRAMES_PER_SECOND: f64 = 60.0;

/// The time of a frame, in a clip of `duration` seconds that loops. Frames are 1/60 s apart, and frame 0 is at `start`.
///
/// It counts in frames and divides last, so every lap of a clip of whole frames has exactly the same times.
pub fn looping_time(frame: i64, start: f64, duration: f32) -> f32 {
    let lap = f64::from(duration) * FRAMES_PER_SECOND;
    // A tenth of a second is not exactly six frames in single precision.
    let lap = if (lap - lap.round()).abs() <= lap * f64::from(f32::EPSILON) { lap.round() } else { lap };
    if lap <= 0.0 {
        return 0.0;
    }
    ((frame as f64 + start * FRAMES_PER_SECOND).rem_euclid(lap) / FRAMES_PER_SECOND) as f32
}

#[cfg(test)]
mod tests {
    use super::looping_time;

    #[test]
    fn every_lap_has_the_same_times() {
        for (duration, lap) in [(2.0, 120), (0.1, 6)] {
            for frame in -1..1000_i64 {
                let expected = (frame.rem_euclid(lap) as f64 / 60.0) as f32;
                assert_eq!(looping_time(frame, 0.0, duration).to_bits(), expected.to_bits(), "frame {frame}");
            }
        }
    }

    #[test]
    fn a_start_shifts_the_loop_and_an_instant_stays_still() {
        assert_eq!([looping_time(0, 1.5, 2.0), looping_time(60, 1.5, 2.0), looping_time(7, 1.5, 0.0)], [1.5, 0.5, 0.0]);
    }
}
