// A texel of the depth history: a linear depth, with marks in bits too low to matter to it.

// The most frames that either count of a `Hold` can reach.
const MAX_HOLD: u32 = 0xfu;
const HOLD_SHIFT: u32 = 4u;
const ANCHORED_BIT: u32 = 0x100u;
const SLIDING_BIT: u32 = 0x200u;
const ACCEPTED_BIT: u32 = 0x400u;
const FAST_BIT: u32 = 0x800u;
const MARK_BITS: u32 = 0xfffu;

// What a pixel knows of a thing so thin that the samples sometimes miss it.
struct Hold {
    // The frames since they last hit it.
    missed: u32,
    // The most such frames after which it is still believed in; 0 if there is no such thing.
    patience: u32,
    // Whether it keeps its place on the screen, rather than its place on the background.
    anchored: bool,
}

struct PastSurface {
    // Of the pixel's nearest sample, or of what lies behind the thin thing that it holds.
    depth: f32,
    hold: Hold,
    // Whether a silhouette was sliding fast over its background there.
    sliding: bool,
    // Whether its colour took anything from history.
    accepted: bool,
    // Whether anything there was moving fast.
    fast: bool,
}

fn packSurface(surface: PastSurface) -> f32 {
    let marks = surface.hold.missed | (surface.hold.patience << HOLD_SHIFT)
        | select(0u, ANCHORED_BIT, surface.hold.anchored)
        | select(0u, SLIDING_BIT, surface.sliding) | select(0u, ACCEPTED_BIT, surface.accepted)
        | select(0u, FAST_BIT, surface.fast);
    return bitcast<f32>((bitcast<u32>(surface.depth) & ~MARK_BITS) | marks);
}

fn unpackSurface(texel: f32) -> PastSurface {
    let bits = bitcast<u32>(texel);
    let hold = Hold(bits & MAX_HOLD, (bits >> HOLD_SHIFT) & MAX_HOLD, (bits & ANCHORED_BIT) != 0u);
    return PastSurface(texel, hold, (bits & SLIDING_BIT) != 0u, (bits & ACCEPTED_BIT) != 0u, (bits & FAST_BIT) != 0u);
}
