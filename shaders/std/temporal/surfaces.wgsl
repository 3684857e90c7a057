// This frame's depth and motion around one output pixel.

@group(0) @binding(2) var sceneDepth: texture_2d<f32>;
@group(0) @binding(3) var sceneVelocity: texture_2d<f32>;

// Slower motion, in output pixels a frame, is rounding: the pixel maps to itself.
const STILL_SPEED: f32 = 0.004;
// A step in depth is a silhouette if it is this many times the next one.
const SILHOUETTE_STEP: f32 = 2.0;
// A smaller share of depth between the nearest and the farthest sample is no silhouette.
const LEAST_DEPTH_STEP: f32 = 0.005;

struct Surfaces {
    // Linear depths: of the pixel's own sample, and the range of the 3x3.
    depth: f32,
    nearest: f32,
    farthest: f32,
    // The nearest surface's motion, in output pixels, without jitter.
    motion: vec2f,
    // The greatest speed of the nearest sample, the farthest and the pixel's own.
    topSpeed: f32,
    // How fast it slides over the farthest one, in output pixels a frame.
    parallax: f32,
    // A texel of that background, clear of the silhouette.
    beside: vec2i,
    // The nearest surface's linear depth in the previous frame.
    previousDepth: f32,
    // From 0, where history is of no use, to 1.
    trust: f32,
    // From 0 to 1, where the pixel's look is its own and not that of the surface which moves.
    reactivity: f32,
    // Whether the nearest surface is at most one sample wide.
    thin: bool,
}

fn depthAt(texel: vec2i) -> f32 {
    let device = textureLoad(sceneDepth, internalTexel(texel), 0).r;
    let fraction = settings.linearDepth.xz * device + settings.linearDepth.yw;
    let depth = fraction.x / fraction.y;
    let usable = allFinite(vec4f(depth)) && depth > 0.0;
    return select(MAX_LINEAR_DEPTH, min(depth, MAX_LINEAR_DEPTH), usable);
}

// The velocity with its xy in output pixels and without jitter; zero if it is not finite.
fn velocityAt(texel: vec2i) -> vec4f {
    let velocity = textureLoad(sceneVelocity, internalTexel(texel), 0);
    let motion = (velocity.xy - settings.jitterVelocity) * vec2f(settings.outputRect.zw);
    return select(vec4f(0.0), vec4f(motion, velocity.z, saturate(velocity.w)), allFinite(velocity));
}

// Whether no two samples side by side, of the eight around `texel`, are nearer than `depth`.
// That holds on a wire, and not at the corner of something large.
fn isThin(texel: vec2i, depth: f32) -> bool {
    var around = 0u;
    var step = vec2i(1, 0);
    for (var index = 0u; index < 8u; index++) {
        around |= u32(depthAt(texel + step) < depth) << index;
        step = sign(vec2i(step.x - step.y, step.x + step.y));
    }
    return (around & ((around << 1u) | (around >> 7u))) == 0u;
}

fn gatherSurfaces(center: vec2i) -> Surfaces {
    var surfaces: Surfaces;
    surfaces.depth = depthAt(center);
    surfaces.nearest = surfaces.depth;
    surfaces.farthest = surfaces.depth;
    var front = center;
    var back = center;
    for (var index = 0; index < 9; index++) {
        let texel = center + neighbor(index);
        let depth = depthAt(texel);
        front = select(front, texel, depth < surfaces.nearest);
        surfaces.nearest = min(surfaces.nearest, depth);
        back = select(back, texel, depth > surfaces.farthest);
        surfaces.farthest = max(surfaces.farthest, depth);
    }

    let velocity = velocityAt(front);
    let own = velocityAt(center);
    // On one sloping surface the nearest sample is always on the same side, and its motion would
    // push history further astray in every frame. The reciprocal of a plane's depth is linear.
    let stepToFront = 1.0 / surfaces.nearest - 1.0 / surfaces.depth;
    let stepBehind = 1.0 / surfaces.depth - 1.0 / depthAt(2 * center - front);
    let motion = select(velocity.xy, own.xy, stepToFront < SILHOUETTE_STEP * stepBehind);
    surfaces.motion = select(motion, vec2f(0.0), length(motion) < STILL_SPEED);
    surfaces.topSpeed = max(length(velocity.xy), length(own.xy));
    surfaces.previousDepth = velocity.z;
    surfaces.trust = min(velocity.w, own.w);
    surfaces.reactivity = select(0.0, 1.0 - own.w, own.z > 0.0);

    if surfaces.farthest > surfaces.nearest * (1.0 + LEAST_DEPTH_STEP) {
        surfaces.thin = isThin(front, 2.0 / (1.0 / surfaces.nearest + 1.0 / surfaces.farthest));
        surfaces.beside = back + sign(back - front);
        let behind = velocityAt(back).xy;
        // At an object's foot, both the nearest and the farthest sample may be the floor's.
        surfaces.parallax = max(distance(velocity.xy, behind), distance(velocity.xy, own.xy));
        surfaces.topSpeed = max(surfaces.topSpeed, length(behind));
    }
    return surfaces;
}
