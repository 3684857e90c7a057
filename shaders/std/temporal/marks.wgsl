// A texel of the depth history: a linear depth, with marks in bits too low to matter to it.

// The most frames that the first two counts of a `Hold` can reach.
const MAX_HOLD: u32 = 0xfu;
// The `limit` that stands for none.
const NO_LIMIT: u32 = 0x7u;
const SPAN_SHIFT: u32 = 4u;
const LIMIT_SHIFT: u32 = 8u;
const ANCHORED_BIT: u32 = 0x800u;
const HOLD_BITS: u32 = 0xfffu;
// A silhouette was sliding fast over its background there.
const SLIDING_BIT: u32 = 0x1000u;
// The pixel's colour took something from history.
const ACCEPTED_BIT: u32 = 0x2000u;
// Something there was moving fast.
const FAST_BIT: u32 = 0x4000u;
const MARK_BITS: u32 = 0x7fffu;

// What a pixel knows of a thing so thin that the samples sometimes miss it.
struct Hold {
    // The frames since they last hit it.
    missed: u32,
    // The most frames that have passed from one hit to the next; 0 if there is no such thing.
    span: u32,
    // The most frames for which its motion lets history keep it.
    limit: u32,
    // Whether it keeps its place on the screen, rather than its place on the background.
    anchored: bool,
}

fn packHold(hold: Hold) -> u32 {
    return hold.missed | (hold.span << SPAN_SHIFT) | (hold.limit << LIMIT_SHIFT) | select(0u, ANCHORED_BIT, hold.anchored);
}

fn holdOf(texel: f32) -> Hold {
    let bits = bitcast<u32>(texel);
    return Hold(bits & MAX_HOLD, (bits >> SPAN_SHIFT) & MAX_HOLD, (bits >> LIMIT_SHIFT) & NO_LIMIT, (bits & ANCHORED_BIT) != 0u);
}

fn hasMark(texel: f32, marks: u32) -> bool {
    return (bitcast<u32>(texel) & marks) != 0u;
}

// `depth` is that of the pixel's nearest sample, or of what lies behind the thin thing that it holds.
fn withMarks(depth: f32, marks: u32) -> f32 {
    return bitcast<f32>((bitcast<u32>(depth) & ~MARK_BITS) | marks);
}
