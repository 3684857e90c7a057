//! Random valid graphs compile and verify, and the same graphs with a fault are refused.

use rgraph_plan::{Graph, Schedule};

use crate::generate::Generator;
use crate::{compile, oracle, random_graph, seeds};

#[test]
fn valid_graphs_compile_and_verify_under_each_schedule() {
    for seed in seeds(200) {
        for schedule in [Schedule::Balanced, Schedule::Memory, Schedule::Ordered] {
            let (graph, what) = random_graph(seed, schedule);
            graph.verify_all().unwrap_or_else(|error| panic!("{what}{error}"));
        }
    }
}

#[test]
fn any_variant_may_follow_any_other() {
    for seed in seeds(60) {
        let (graph, what) = random_graph(seed, Schedule::Balanced);
        for (first, second) in graph.variants.iter().zip(graph.variants.iter().rev()) {
            for need in &first.resources {
                let sound = oracle::is_sound(&graph, [first, second], need.resource);
                assert!(sound, "{what}{}", graph[need.resource].name);
            }
        }
    }
}

#[test]
fn compiling_twice_gives_the_same_bundle() {
    for seed in seeds(20) {
        let (graph, what) = random_graph(seed, Schedule::Balanced);
        let bundle = graph.to_bundle();
        assert!(bundle == random_graph(seed, Schedule::Balanced).0.to_bundle(), "{what}");
        assert!(Graph::from_bundle(&bundle).as_ref() == Ok(&graph), "{what}");
    }
}

/// Each code, with statements that earn it in any graph.
const FAULTS: &[(&str, &str)] = &[
    (
        "read_before_write",
        "compute A { write x.mip(0); when shot }; compute B { sample x.mip(0); keep }",
    ),
    ("read_before_write", "if fancy { compute A { write b } }; compute B { read b; keep }"),
    ("read_before_write", "compute A { write b[0..64] }; compute B { modify b; keep }"),
    ("read_before_write", "export buffer unwritten: u32[4]"),
    ("not_history", "compute A { sample previous(x); keep }"),
    ("history_unwritten", "history buffer h: u32[4]; compute A { read previous(h); keep }"),
    ("cycle", "compute A { write b; after B }; compute B { read b; keep }"),
    ("order", "compute A { write b; keep }; compute B { write x.mip(0); keep }; assert A before B"),
    ("contract", "assert extent(x) == half"),
    (
        "feedback",
        "compute A { write x.mip(0) }; raster B { color x.mip(0) load; sample x.mip(0); keep }",
    ),
    (
        "feedback",
        "compute A { write b }; compute B { read b[0..128] as c; write b[64..256]; keep }",
    ),
    (
        "extent_mismatch",
        "image y: R32_UINT @ half; raster A { color x.mip(0) discard; color y discard; keep }",
    ),
    ("format_use", "raster A { depth x.mip(0) clear(1); keep }"),
    ("range", "compute A { write x.mip(2); keep }"),
    (
        "owner",
        "buffer o: u32[4] owner A; compute A { write o; keep }; compute B { modify o; keep }",
    ),
    ("read_only", "upload buffer u: u32[4]; compute A { write u; keep }"),
    ("duplicate_name", "buffer r0: u32[4]"),
    ("unknown_name", "compute A { sample nowhere; keep }"),
    ("syntax", "buffer c u32[4]"),
];

#[test]
fn a_planted_fault_gets_its_code_and_no_other() {
    for seed in seeds(8 * FAULTS.len() as u64) {
        let mut generator = Generator::new(seed);
        let unwritten =
            if generator.rng.u8(..3) == 0 { generator.read_of_unwritten() } else { None };
        let (code, statements) = match unwritten {
            Some(read) => ("read_before_write", format!("compute A {{ {read}; keep }}")),
            None => {
                let (code, statements) = FAULTS[seed as usize % FAULTS.len()];
                (
                    code,
                    format!("image x: R32_UINT @ output mips 2; buffer b: u32[256]\n{statements}"),
                )
            }
        };
        generator.add(&statements);
        let text = generator.finish();
        let output = compile(&text, Schedule::Balanced);
        let errors = output.diagnostics.iter().filter(|it| !it.code.is_warning());
        let codes: Vec<_> = errors.map(|it| it.code.name()).collect();
        assert_eq!(codes, [code], "seed {seed}:\n{text}");
        assert!(output.graphs.is_empty());
    }
}
