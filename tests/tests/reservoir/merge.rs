//! The shaders' merge against the CPU's.

use rgraph_runtime::bytemuck;
use rgraph_tests::gpu;

use crate::lab::{Edit, compile};
use crate::oracle::Reservoir;
use crate::stage::with_lab;

const CASES: usize = 512;
const STREAM: usize = 8;
const LIMIT: f64 = 20.0;

const GRAPH: &str = "
use \"producers.rgraph\"
graph Merge {
    upload buffer candidates: vec4[512 * 8]
    upload buffer fields: ReservoirField[9]
    export buffer results: vec4[512]
    compute Merge { shader \"merge.wgsl\"; read candidates, fields; write results; dispatch count 512 }
}";

/// Merges each case's stream of candidates, capping the count as temporal reuse does.
const SHADER: &str = "
#include \"shaders/reservoir/update/sample.wgsl\"
@group(0) @binding(2) var<storage> candidates: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> results: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var merged: FieldReservoirSample;
    for (var index = 0u; index < 8u; index++) {
        let given = candidates[8u * id.x + index];
        var other: FieldReservoirSample;
        other.metadata.field = index + 1u;
        other.colorTravel.color = vec3f(given.x - LEAST_TARGET);
        other.stats = scaled(Stats(selectedTarget(other) / given.y, 1.0, vec3f(0.0)), given.z);
        merged = merge(merged, other, given.w);
        merged.stats = scaled(merged.stats, min(20.0 / merged.stats.candidateCount, 1.0));
    }
    let stats = merged.stats;
    results[id.x] = vec4f(f32(merged.metadata.field), stats.weightSum, stats.candidateCount, contributionWeight(merged));
}";

/// The number of cases in which the two differ.
fn disagreements(edits: &[Edit]) -> usize {
    let mut rng = fastrand::Rng::with_seed(5);
    // A luminance, a pdf, a count and a chance.
    let mut candidate =
        || [(8.0 * rng.f32() - 4.0).exp2(), 0.1 + rng.f32(), rng.u8(1..9).into(), rng.f32()];
    let candidates = Vec::from_iter((0..CASES * STREAM).map(|_| candidate()));
    let graph = compile("merge.rgraph", edits, &[("merge.rgraph", GRAPH), ("merge.wgsl", SHADER)]);
    let graph = graph.unwrap_or_else(|error| panic!("{error}"));
    let mut results = Vec::new();
    with_lab(|lab| {
        let mut runner = gpu::runner(&lab.gpu, &graph, [1, 1]);
        gpu::frame(&mut runner, |frame| {
            frame.upload::<[f32; 4]>("candidates")?.copy_from_slice(&candidates);
            for (field, id) in frame
                .upload::<rgraph_graphs::records::ReservoirField>("fields")?
                .iter_mut()
                .zip(0u8..)
            {
                field.target_scale = id.into();
            }
            Ok(())
        });
        results = gpu::read(&mut runner, "results");
    });

    let differs = |(stream, found): &(&[[f32; 4]], &[[f32; 4]])| {
        let reservoirs = stream.iter().zip(1u8..).map(|(&[light, pdf, count, chance], id)| {
            (Reservoir::of(id, f64::from(id) * f64::from(light), pdf.into(), count as u32), chance)
        });
        let merged = reservoirs.reduce(|(own, _), (other, chance)| {
            (own.merge(other, chance.into()).capped(LIMIT), 0.0)
        });
        let it = merged.unwrap().0;
        let wanted =
            [it.sample.into(), it.weight_sum, it.candidate_count, it.contribution_weight()];
        !wanted
            .iter()
            .zip(found[0])
            .all(|(wanted, found)| (f64::from(found) / wanted - 1.0).abs() < 1e-4)
    };
    candidates.chunks(STREAM).zip(bytemuck::cast_slice(&results).chunks(1)).filter(differs).count()
}

#[test]
fn the_merge_agrees_with_the_oracle() {
    assert_eq!(disagreements(&[]), 0);
    let own_share =
        ("chance * weightSum < other.stats.weightSum", "chance * weightSum < own.stats.weightSum");
    let uncounted = ("stats.candidateCount * factor", "stats.candidateCount");
    for fault in [own_share, uncounted] {
        assert!(disagreements(&[fault]) > CASES / 2, "{fault:?}");
    }
}
