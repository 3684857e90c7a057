// A reservoir in 40 bytes. Layers 0 and 1 of a row say which surface each of a cell's two
// reservoirs holds, 2 and 3 have their sums, and 4 has the rest of both. A neighbour is judged by
// one texel, and resampled from another.

#include "../common/packing.wgsl"
#include "../common/tiles.wgsl"
#include "sample.wgsl"

const SUMS_LAYER = 2u;
const REST_LAYER = 4u;
// Counts are kept in these steps, in 16 bits.
const COUNT_STEP = 1.0 / 64.0;

// A cell's two reservoirs.
struct Pair { surfaces: FieldReservoirSample, tubes: FieldReservoirSample }

// Sums are stored as means, so that rounding the count changes no colour.
struct Means { color: vec3f, weight: f32, coverage: f32, count: f32, age: f32 }

// Its product with `lightOf` is the mean target, but for the field's scale.
const TARGET_OF_LIGHT = vec4f(LUMINANCE, LEAST_TARGET);

fn lightOf(means: Means) -> vec4f {
    return vec4f(means.color, means.coverage);
}

// A float in 24 bits, and a share in the other 8.
fn withLowByte(value: f32, share: f32) -> u32 {
    return ((bitcast<u32>(value) + 128u) & ~255u) | packUnit(share, 8u);
}

fn packIdentity(sample: FieldReservoirSample) -> vec4u {
    let flags = sample.guide.rejection | sample.domain.shift << 4u | u32(sample.motion.isExplicit) << 6u
        | u32(sample.motion.isSound) << 7u | u32(sample.guide.isHidden) << 8u | u32(sample.guide.isRecovered) << 9u;
    let travel = sample.colorTravel.travel;
    let growth = min(sample.motion.previousTravel / max(travel, 1e-20) - 1.0, MAX_MOTION);
    return vec4u(
        sample.metadata.field | flags << FIELD_BITS,
        withLowByte(travel, sample.domain.coordinates.x),
        pack2x16float(sample.motion.offset),
        packNormal(sample.metadata.normal, 8u) | pack2x16float(vec2f(0.0, growth)),
    );
}

fn packSums(sample: FieldReservoirSample) -> vec4u {
    let stats = sample.stats;
    // A surface that tubes have always hidden gives its neighbours its one hidden colour.
    var color = sample.colorTravel.color;
    var weight = 0.0;
    if stats.candidateCount > 0.0 {
        color = stats.colorSum / stats.candidateCount;
        weight = stats.weightSum / stats.candidateCount;
    }
    let light = packColor(color, 16u);
    let count = min(u32(stats.candidateCount / COUNT_STEP + 0.5), 0xffffu);
    return vec4u(
        withLowByte(weight, sqrt(sample.control.support.a)),
        light.r | light.g << 16u,
        light.b | light.w << 16u | min(u32(sample.guide.age + 0.5), 255u) << 24u,
        count | packUnit(sample.control.coverage, 16u) << 16u,
    );
}

// Tubes keep their support's colour in the place of the selected one, which its point gives again.
fn packRest(sample: FieldReservoirSample, layer: u32) -> vec2u {
    let light = packColor(select(sample.colorTravel.color, sample.control.support.rgb, layer == TUBES), 8u);
    return vec2u(
        light.r | light.g << 8u | light.b << 16u | light.w << 24u,
        packUnit(sample.domain.subpixel.x, 7u) | packUnit(sample.domain.subpixel.y, 7u) << 7u
            | packUnit(sample.domain.coordinates.y, 6u) << 14u | packUnit(sample.control.overlap, 4u) << 20u
            | packUnit(sample.control.detail, 4u) << 24u | packUnit(sample.guide.confidence, 4u) << 28u,
    );
}

// Fills in only what says which surface it is, and how that moves.
fn loadIdentity(image: texture_2d_array<u32>, cell: vec2i, layer: u32) -> FieldReservoirSample {
    let words = textureLoad(image, cell, layer, 0);
    let flags = words.x >> FIELD_BITS;
    let travel = bitcast<f32>(words.y & ~255u);
    var sample: FieldReservoirSample;
    sample.colorTravel.travel = travel;
    sample.metadata = Metadata(extractBits(words.x, 0u, FIELD_BITS), unpackNormal(words.w, 8u));
    sample.guide = Guide(0.0, 0.0, flags & 15u, hasBit(flags, 8u), hasBit(flags, 9u));
    let previousTravel = travel * (1.0 + unpack2x16float(words.w).y);
    sample.motion = Motion(unpack2x16float(words.z), previousTravel, hasBit(flags, 6u), hasBit(flags, 7u));
    sample.domain = Domain(vec2f(0.5), vec2f(unpackUnit(words.y, 0u, 8u), 0.0), extractBits(flags, 4u, 2u));
    return sample;
}

fn loadMeans(image: texture_2d_array<u32>, cell: vec2i, layer: u32) -> Means {
    let words = textureLoad(image, cell, SUMS_LAYER + layer, 0);
    let light = vec4u(words.y & 0xffffu, words.y >> 16u, words.z & 0xffffu, extractBits(words.z, 16u, 8u));
    let count = f32(words.w & 0xffffu) * COUNT_STEP;
    return Means(unpackColor(light, 16u), bitcast<f32>(words.x & ~255u), unpackUnit(words.w, 16u, 16u), count, f32(words.z >> 24u));
}

fn statsOf(means: Means) -> Stats {
    return scaled(Stats(means.weight, 1.0, means.color), means.count);
}

fn restColor(word: u32) -> vec3f {
    return unpackColor((vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u), 8u);
}

fn loadSupport(image: texture_2d_array<u32>, cell: vec2i) -> vec4f {
    let root = unpackUnit(textureLoad(image, cell, SUMS_LAYER + TUBES, 0).x, 0u, 8u);
    return vec4f(restColor(textureLoad(image, cell, REST_LAYER, 0).z), root * root);
}

fn loadSample(image: texture_2d_array<u32>, cell: vec2i, layer: u32) -> FieldReservoirSample {
    var sample = loadIdentity(image, cell, layer);
    if sample.metadata.field == NO_FIELD {
        return sample;
    }
    let means = loadMeans(image, cell, layer);
    let both = textureLoad(image, cell, REST_LAYER, 0);
    let rest = select(both.xy, both.zw, layer == TUBES);
    sample.colorTravel.color = select(means.color, restColor(rest.x), means.count > 0.0);
    sample.control = Control(means.coverage, vec4f(0.0), unpackUnit(rest.y, 20u, 4u), unpackUnit(rest.y, 24u, 4u));
    sample.guide.confidence = unpackUnit(rest.y, 28u, 4u);
    sample.guide.age = means.age;
    sample.domain.subpixel = vec2f(unpackUnit(rest.y, 0u, 7u), unpackUnit(rest.y, 7u, 7u));
    sample.domain.coordinates.y = unpackUnit(rest.y, 14u, 6u);
    sample.stats = statsOf(means);
    if layer == TUBES {
        sample.control.support = loadSupport(image, cell);
        sample.colorTravel.color = shade(pointOf(sample), rayThrough(vec2f(cell) + sample.domain.subpixel));
    }
    return sample;
}

fn loadPair(image: texture_2d_array<u32>, cell: vec2i) -> Pair {
    return Pair(loadSample(image, cell, SURFACES), loadSample(image, cell, TUBES));
}
