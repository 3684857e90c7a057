// Things so thin that the samples sometimes miss them. In such a frame only the background is seen,
// so history has to remember that they are there.

// The frames for which a thin thing is believed in beyond its longest absence so far, when history
// is new. They fall to none at the weight below, when it has seen all that the jitter does.
const FIRST_PATIENCE: f32 = 6.0;
const PATIENT_WEIGHT: f32 = 33.0;
// The output pixels that it may stray meanwhile from where history keeps it.
const MAX_HOLD_DRIFT: f32 = 0.8;
// A background with less contrast looks the same wherever it has moved.
const PLAIN_CONTRAST: f32 = 0.08;
// With less parallax, in output pixels a frame, the background is a good enough guide.
const LEAST_PARALLAX: f32 = 0.2;
// Something that is this share nearer than the background was may have covered the thin thing.
const COVERING_DEPTH: f32 = 0.1;

// Whether a silhouette slides over a background that looks as it did, as the sky does. What
// history drags along of it then does no harm.
fn slidesOverPlain(cell: Cell, surfaces: Surfaces, samples: Samples) -> bool {
    if surfaces.thin && strayTones(samples) < PLAIN_CONTRAST {
        return true;
    }
    let position = cell.sample + (surfaces.beside - middleOf(cell.grid)) * push.sceneSize * cell.magnification;
    let past = roughPastAt(position - surfaces.motion);
    return distance(past, checkedColorAt(surfaces.beside)) < PLAIN_CONTRAST;
}

// Whether the silhouette in this cell, or the thin thing that was missed there, is best followed
// by its place on the screen. So it is when the camera circles it before the sky. `past` is the
// depth history at that place.
fn isAnchored(cell: Cell, surfaces: Surfaces, samples: Samples, past: f32) -> bool {
    if surfaces.parallax >= LEAST_PARALLAX {
        return length(surfaces.motion) < 0.5 * surfaces.parallax && surfaces.crossing < 0.5 * surfaces.parallax && slidesOverPlain(cell, surfaces, samples);
    }
    if !hasMark(past, ANCHORED_BIT) || samples.greatest.x - samples.least.x > PLAIN_CONTRAST {
        return false;
    }
    let hold = holdOf(past);
    let covered = surfaces.nearest < past * (1.0 - COVERING_DEPTH);
    return belief(Hold(hold.missed + 1u, hold.span, hold.limit, true), 0.0) > 0.0 && !covered;
}

// `drift` is how fast a thin thing would stray from its history while it is missed.
fn holdLimit(drift: f32, trust: f32) -> u32 {
    return u32(min(MAX_HOLD_DRIFT / max(drift, STILL_SPEED), f32(NO_LIMIT)) * trust);
}

fn nextHold(surface: f32, surfaces: Surfaces, limit: u32, anchored: bool) -> Hold {
    let past = holdOf(surface);
    if surfaces.thin && limit > 0u {
        return Hold(0u, min(max(past.span, past.missed + 1u), MAX_HOLD), limit, anchored);
    }
    // A ridge is thin too, but what lay behind it is no background.
    let ridge = surface < surfaces.farthest * (1.0 - COVERING_DEPTH);
    if past.span == 0u || past.missed == MAX_HOLD || past.anchored != anchored || limit == 0u || ridge {
        return Hold();
    }
    return Hold(past.missed + 1u, past.span, min(past.limit, limit), anchored);
}

// From 0 to 1, that a thin thing is there though the samples have missed it. It lasts about as long
// as they have been known to, so one that they hit often goes soon after it is taken away.
fn belief(hold: Hold, weight: f32) -> f32 {
    let patience = FIRST_PATIENCE * saturate(1.0 - weight / PATIENT_WEIGHT);
    let kept = hold.missed > 0u && (hold.missed <= hold.limit || hold.limit == NO_LIMIT);
    return select(0.0, saturate(f32(hold.span) + patience - f32(hold.missed)), kept);
}
