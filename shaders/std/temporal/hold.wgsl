// Things so thin that the samples sometimes miss them. In such a frame only the background is seen,
// so history has to remember that they are there.

// The frames for which a thin thing is believed in, beyond its longest absence so far.
const SPARE_PATIENCE: u32 = 2u;
// The same before it has ever been absent.
const FIRST_PATIENCE: u32 = 4u;
// The output pixels that it may stray meanwhile from where history keeps it.
const MAX_HOLD_DRIFT: f32 = 1.0;
// A background with less contrast looks the same wherever it has moved.
const PLAIN_CONTRAST: f32 = 0.04;
// With less parallax, in output pixels a frame, the background is a good enough guide.
const LEAST_PARALLAX: f32 = 0.1;
// Something that is this share nearer than the background was may have covered the thin thing.
const COVERING_DEPTH: f32 = 0.1;

// Whether a silhouette slides over a background that looks as it did, as the sky does. What
// history drags along of it then does no harm.
fn slidesOverPlain(surfaces: Surfaces, samples: Samples, footprint: Footprint) -> bool {
    if surfaces.thin && strayTones(samples) < PLAIN_CONTRAST {
        return true;
    }
    let position = (vec2f(surfaces.beside) + 0.5 - settings.jitter) * footprint.magnification;
    return distance(toWorking(pastTap(position - surfaces.motion).rgb), colorAt(surfaces.beside)) < PLAIN_CONTRAST;
}

// Whether the silhouette at this pixel, or the thin thing that was missed there, is best followed
// by its place on the screen. So it is when the camera circles it before the sky.
fn isAnchored(position: vec2f, surfaces: Surfaces, samples: Samples, footprint: Footprint) -> bool {
    if surfaces.parallax >= LEAST_PARALLAX {
        return length(surfaces.motion) < 0.5 * surfaces.parallax && slidesOverPlain(surfaces, samples, footprint);
    }
    if samples.greatest.x - samples.least.x > PLAIN_CONTRAST {
        return false;
    }
    let past = pastSurfaceAt(position);
    let covered = surfaces.nearest < past.depth * (1.0 - COVERING_DEPTH);
    return past.hold.anchored && past.hold.missed < past.hold.patience && !covered;
}

// A thin thing is believed in for about as long as the samples have been known to miss it, so one
// that they hit often goes soon after it is taken away.
fn nextHold(past: Hold, surfaces: Surfaces, anchored: bool, drift: f32) -> Hold {
    let limit = u32(min(MAX_HOLD_DRIFT / max(drift, STILL_SPEED), f32(MAX_HOLD)) * surfaces.trust);
    if surfaces.thin {
        let patience = max(max(past.patience, FIRST_PATIENCE), past.missed + SPARE_PATIENCE);
        return Hold(0u, min(patience, limit), anchored);
    }
    if past.patience == 0u || past.missed == MAX_HOLD || past.anchored != anchored {
        return Hold();
    }
    return Hold(past.missed + 1u, min(past.patience, limit), anchored);
}
