//! The spectrum of a tune that is never heard.

/// The frequency bins of one column.
const BINS: usize = 161;
/// The melody's pitches, as places along a column.
const MELODY: [f32; 8] = [0.30, 0.38, 0.34, 0.45, 0.41, 0.33, 0.48, 0.36];
const COLUMNS_PER_NOTE: u64 = 7;
const COLUMNS_PER_BEAT: u64 = 14;
/// After this many columns, all of it repeats.
const PERIOD: u64 = 56 * 60;

fn peak(at: f32, center: f32, width: f32) -> f32 {
    (-((at - center) / width).powi(2)).exp()
}

/// The levels of one column, from 0 to 1, bass first.
pub fn column(number: u64) -> [f32; BINS] {
    let number = number % PERIOD;
    let time = number as f32;
    let note = (number / COLUMNS_PER_NOTE) as usize;
    let beat =
        ((number % COLUMNS_PER_BEAT) as f32 / COLUMNS_PER_BEAT as f32 * std::f32::consts::PI).sin();
    std::array::from_fn(|bin| {
        let at = bin as f32 / (BINS - 1) as f32;
        let mut level = (0.25 + 0.55 * beat) * peak(at, 0.17 + 0.015 * (0.21 * time).sin(), 0.05);
        // A note rings on under the next one.
        for earlier in 0..2 {
            let pitch = MELODY[(note + MELODY.len() - earlier) % MELODY.len()];
            let age = (number % COLUMNS_PER_NOTE + earlier as u64 * COLUMNS_PER_NOTE) as f32;
            for (overtone, strength, width) in
                [(0.0, 0.75, 0.032), (0.22, 0.5, 0.025), (0.36, 0.3, 0.02)]
            {
                level += strength * peak(age, 6.0, 3.4) * peak(at, pitch + overtone, width);
            }
        }
        let swell = 0.5 + 0.5 * (17.0 * at + 0.31 * time).sin() * (7.0 * at - 0.17 * time).sin();
        let hiss = (131.0 * at + 1.7 * time).sin() * (53.0 * at - 0.9 * time).sin();
        level += 0.16 * swell + (0.012 + 0.04 * level) * (1.0 + hiss);
        (level * (1.0 - (2.0 * at - 1.0).powi(8))).clamp(0.0, 1.0)
    })
}
