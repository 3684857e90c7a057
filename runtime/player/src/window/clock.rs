//! Which of the scene's frames a window shows.

use rgraph_player::scenes::seconds;

/// Keeps the scene's pace on a faster display, and skips no frame on a slower one.
#[derive(Default)]
pub struct Clock {
    pub frame: u32,
    pub paused: bool,
    /// The frames that are due, which is never many.
    due: f32,
}

impl Clock {
    /// Goes on after a shown frame that took this many seconds.
    pub fn advance(&mut self, elapsed: f32) {
        if !self.paused {
            self.due += elapsed / seconds(1);
            // From half a frame on, so that a display of the scene's own rate never repeats one.
            if self.due >= 0.5 {
                self.frame += 1;
                self.due = (self.due - 1.0).min(0.25);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_has_sixty_frames_or_as_many_as_were_shown() {
        for (rate, frames) in [(144, 60), (75, 60), (60, 60), (24, 24)] {
            let mut clock = Clock::default();
            let wobble = [0.9, 1.1].into_iter().cycle().take(rate);
            wobble.for_each(|share| clock.advance(share / rate as f32));
            assert_eq!(clock.frame, frames, "at {rate} Hz");
        }
    }
}
