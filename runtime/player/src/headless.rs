//! A run with no window.

use crate::arguments::Arguments;
use crate::bundles::Bundles;
use crate::failure::Failure;
use crate::output::Outputs;
use crate::progress::{Progress, tell};
use crate::stage::{Opener, Played, Request};

const DEFAULT_FRAMES: u32 = 32;

pub fn play(
    arguments: &Arguments,
    open: Opener,
    bundles: Bundles,
    outputs: &mut Outputs,
) -> Result<Played, Failure> {
    let (mut stage, _) = open(None)?;
    bundles.give_to(&mut *stage)?;
    if let Some(cause) = bundles.unused_by(&*stage) {
        tell(format_args!("warning: {cause}"));
    }
    let frames = arguments.frames.unwrap_or(DEFAULT_FRAMES);
    let mut progress = Progress::new(frames);
    for frame in 0..frames {
        let picture = frame + 1 == frames && arguments.out.is_some();
        let counts = arguments.profile.is_some();
        outputs.add(stage.render(Request { frame, picture, counts, window: None })?)?;
        progress.advance_to(frame + 1);
    }
    outputs.add(stage.finish()?)?;
    Ok((stage, frames))
}
