// How a cell's pixels treat their history: where it is, which to refuse, and what it may weigh.

const MAX_FEEDBACK: f32 = 0.98;
// Resampling blurs, so at scale 1 moving history weighs at most this many frames, and this share
// more at scale 0.5, where samples are fewer.
const MOVING_WEIGHT: f32 = 2.8;
const MOVING_WEIGHT_GROWTH: f32 = 0.8;
// The speed, in output pixels a frame, at which a pixel counts as half moving.
const HALF_MOVING_SPEED: f32 = 0.08;
// The same for a silhouette that slides over its background, of which history holds a stale part.
const HALF_SLIDING_SPEED: f32 = 0.6;
// What history may then weigh on the silhouette's own side.
const COVER_WEIGHT: f32 = 0.85;
// The share of history's detail between a pixel's centre and its samples that is taken off them.
// A thin thing's samples are all or nothing, so there it is less by the third factor.
const STILL_RECENTERING: f32 = 0.3;
const MOVING_RECENTERING: f32 = 1.0;
const THIN_RECENTERING: f32 = 0.65;
// How surely a sample that differs from history at its own place shows that the light has changed.
// At rest it is not asked, since fine detail would flicker.
const VIGILANCE: f32 = 11.0;
// In output pixels a frame: a pixel whose speed falls from over the first to under the second
// either has stopped dead or shows another surface.
const FAST_SPEED: f32 = 0.5;
const HALTED_SPEED: f32 = 0.1;
// Likewise: a silhouette slides above the first drift, and a thin thing leaves its pixel above the
// second. Below the parallax, a silhouette has passed.
const SLIDING_DRIFT: f32 = 1.0;
const FLEETING_DRIFT: f32 = 1.15;
const CALM_PARALLAX: f32 = 0.32;

struct Policy {
    // Whether there is history to take.
    usable: bool,
    motion: vec2f,
    // From 0, at rest, to 1.
    moving: f32,
    // The most frames that history may weigh.
    weightLimit: f32,
    recentering: f32,
    vigilance: f32,
    // For `nextHold`.
    anchored: bool,
    holdLimit: u32,
    // A fast thin thing that the last frame missed left only background, which would dim it.
    fleeting: bool,
    // A silhouette that has slid on had dragged the background beside it along.
    calm: bool,
    // Whether nothing moves now.
    resting: bool,
    // What its pixels leave in the depth history.
    marks: u32,
}

fn weightLimit(cell: Cell, surfaces: Surfaces, moving: f32, parallax: f32) -> f32 {
    let still = clamp(settings.feedback, 0.0, MAX_FEEDBACK);
    let sliding = parallax / (parallax + HALF_SLIDING_SPEED);
    let free = MOVING_WEIGHT * (1.0 + MOVING_WEIGHT_GROWTH * (cell.magnification.x - 1.0));
    let weight = mix(free, COVER_WEIGHT * surfaces.cover, sliding);
    let share = surfaces.trust * mix(still, min(still, weight / (weight + 1.0)), max(moving, sliding));
    return share / (1.0 - share);
}

// `past` is the depth history at the cell's place on the screen.
fn policyOf(cell: Cell, surfaces: Surfaces, samples: Samples, past: f32) -> Policy {
    var policy: Policy;
    policy.usable = push.historyValid != 0u && surfaces.trust > 0.0;
    policy.anchored = policy.usable && isAnchored(cell, surfaces, samples, past);
    // Where a thin thing is missed, the motion is the background's.
    policy.motion = select(surfaces.motion, vec2f(0.0), policy.anchored && surfaces.parallax < LEAST_PARALLAX);
    let speed = length(surfaces.motion);
    policy.moving = speed / (speed + HALF_MOVING_SPEED);
    policy.weightLimit = weightLimit(cell, surfaces, policy.moving, select(surfaces.parallax, 0.0, policy.anchored));
    policy.recentering = mix(STILL_RECENTERING, MOVING_RECENTERING, policy.moving) * select(1.0, THIN_RECENTERING, surfaces.thin);
    // At a silhouette the samples differ from history however right it is.
    policy.vigilance = select(VIGILANCE * policy.moving, 0.0, surfaces.stepped);
    let drift = select(surfaces.parallax, length(policy.motion), policy.anchored);
    policy.holdLimit = holdLimit(drift, surfaces.trust);
    policy.fleeting = surfaces.thin && drift > FLEETING_DRIFT;
    policy.calm = surfaces.parallax < CALM_PARALLAX;
    policy.resting = surfaces.topSpeed < HALTED_SPEED;
    policy.marks = select(0u, SLIDING_BIT, drift > SLIDING_DRIFT) | select(0u, FAST_BIT, surfaces.topSpeed > FAST_SPEED);
    return policy;
}

// Whether a texel of the depth history shows what the 3x3 could have shown in the previous frame.
fn accepts(policy: Policy, surfaces: Surfaces, past: f32) -> bool {
    let holding = hasMark(past, HOLD_BITS);
    // Behind a thin thing, history has the farthest depth of a 3x3 that has since shifted.
    let matches = past >= surfaces.expected.x && (holding || past <= surfaces.expected.y);
    return matches && !select(policy.fleeting, policy.calm && !holding, hasMark(past, SLIDING_BIT));
}
