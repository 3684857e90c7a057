//! A short seeded run of the bundle fuzz target.

use ciborium::Value;
use fastrand::Rng;
use rgraph_plan::{BUNDLE_HEADER_BYTES, Graph, Schedule, seal_bundle};
use rgraph_tests::fuzz;

use crate::{random_graph, seeds, shipped_graph};

const NUMBERS: [u64; 12] = [0, 0, 1, 1, 2, 3, 16, 255, 65_536, 0xffff_ffff, u64::MAX - 1, u64::MAX];
const TEXTS: [&str; 10] = [
    "0",
    "-1",
    "0.5",
    "1e300",
    "NaN",
    "4294967296",
    "swapchain",
    "D16_UNORM_S8_UINT",
    "Previous",
    "Undefined",
];

/// Changes one value and keeps the CBOR well formed, which changed bytes seldom do.
fn mutate(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Map(fields) if !fields.is_empty() => {
            let tries: Vec<_> = (0..3).map(|_| rng.usize(..fields.len())).collect();
            let nested = |&index: &usize| {
                let field = &fields[index].1;
                field.is_map() || field.as_array().is_some_and(|items| !items.is_empty())
            };
            let index = tries.iter().copied().take(rng.usize(..4)).find(nested).unwrap_or(tries[0]);
            mutate(&mut fields[index].1, rng);
        }
        Value::Array(items) if !items.is_empty() => {
            let (a, b) = (rng.usize(..items.len()), rng.usize(..items.len()));
            match rng.u8(..16) {
                0 => drop(items.remove(a)),
                1 => items.insert(a, items[b].clone()),
                2 => items[a] = items[b].clone(),
                _ => mutate(&mut items[a], rng),
            }
        }
        Value::Bool(truth) => *truth ^= true,
        Value::Text(text) => *text = rng.choice(TEXTS).unwrap().to_owned(),
        _ => *value = rng.choice(NUMBERS).unwrap().into(),
    }
}

/// Gives the number of mutants that got past the reader.
fn fuzz_graph(mut graph: Graph, rng: &mut Rng, rounds: u32) -> usize {
    graph.variants.truncate(2);
    graph.modules.iter_mut().for_each(|module| module.spirv.truncate(20));
    let bundle = graph.to_bundle();
    let original: Value = ciborium::from_reader(&bundle[BUNDLE_HEADER_BYTES..]).unwrap();
    let mutant = |_| {
        let (mut value, mut payload) = (original.clone(), Vec::new());
        mutate(&mut value.as_map_mut().unwrap()[1].1, rng);
        ciborium::into_writer(&value, &mut payload).unwrap();
        let mut bytes = seal_bundle(&payload);
        if rng.u8(..8) == 0 {
            let index = rng.usize(..bytes.len());
            bytes[index] = rng.u8(..);
        }
        fuzz::bundle::run(&bytes);
        Graph::from_bundle(&bytes).is_ok()
    };
    (0..rounds).map(mutant).filter(|&accepted| accepted).count()
}

#[test]
fn damaged_bundles_of_random_graphs_never_panic() {
    let run =
        |seed| fuzz_graph(random_graph(seed, Schedule::Balanced).0, &mut Rng::with_seed(seed), 30);
    assert!(seeds(15).map(run).sum::<usize>() > 30);
}

#[test]
fn damaged_bundles_with_shaders_never_panic() {
    let graph = shipped_graph("off.rgraph");
    let run = |seed| fuzz_graph(graph.clone(), &mut Rng::with_seed(seed), 10);
    assert!(seeds(6).map(run).sum::<usize>() > 0);
}
