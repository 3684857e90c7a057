//! Bundles, validation and fingerprints.

use ciborium::Value;
use rgraph_plan::*;

use crate::kit::*;

fn sample() -> Graph {
    let mut kit = Kit::new();
    let image = kit.image(Ownership::Transient, "R32_UINT");
    let buffer = kit.buffer(Ownership::Readback);
    kit.take(image, WRITE).write(image, WRITE).live(image, [0, 0], WRITE).write(buffer, COPY_TO);
    let value = kit.number(7);
    kit.last_pass().work = Work::Transfer(vec![Transfer::Fill { buffer, value }]);
    kit.variant().steps[1].ordering = Some([WRITE, COPY_TO]);
    kit.barrier(buffer, COPY_TO, Scope::new(Stages::HOST, Access::HOST_READ));
    let set = |name: &str, kind| {
        let bindings = vec![LayoutBinding { binding: 0, kind, count: Some(1), element: None }];
        SetLayout { name: name.to_owned(), host: false, stages: Vec::new(), bindings }
    };
    kit.graph.set_layouts = vec![set("A", DescriptorKind::Image), set("B", DescriptorKind::Buffer)];
    let (name, sets) = ("L".to_owned(), vec![SetLayoutId(0)]);
    kit.graph.layouts = vec![PipelineLayout { name, sets, push_size: 16, push_stages: Vec::new() }];
    kit.finish()
}

fn edit_payload(edit: impl FnOnce(&mut Vec<(Value, Value)>)) -> Result<Graph, BundleError> {
    let bundle = sample().to_bundle();
    let mut value: Value = ciborium::from_reader(&bundle[BUNDLE_HEADER_BYTES..]).unwrap();
    edit(value.as_map_mut().unwrap());
    let mut payload = Vec::new();
    ciborium::into_writer(&value, &mut payload).unwrap();
    Graph::from_bundle(&seal_bundle(&payload))
}

#[test]
fn a_bundle_gives_back_its_graph() {
    let bundle = sample().to_bundle();
    let graph = Graph::from_bundle(&bundle).unwrap();
    assert_eq!((&graph, graph.to_bundle()), (&sample(), bundle));
    assert_eq!(graph.verify_all(), Ok(()));
}

#[test]
fn every_cut_and_every_changed_byte_is_noticed() {
    let bundle = sample().to_bundle();
    for length in 1..bundle.len() {
        let error = Graph::from_bundle(&bundle[..length]).unwrap_err();
        assert!(matches!(error, BundleError::Truncated { .. }), "{length}: {error}");
    }
    for index in 0..bundle.len() {
        let mut changed = bundle.clone();
        changed[index] ^= 2;
        match (index, Graph::from_bundle(&changed).unwrap_err()) {
            (0..8, BundleError::Foreign) | (8..12, BundleError::Version(_)) => {}
            (12.., BundleError::Altered) => {}
            (_, other) => panic!("{index}: {other}"),
        }
    }
    assert_eq!(Graph::from_bundle(&[&bundle[..], b"\n"].concat()), Err(BundleError::Altered));
    assert_eq!(Graph::from_bundle(b""), Err(BundleError::Foreign));
    assert_eq!(Graph::from_bundle(b"graph G {}"), Err(BundleError::Foreign));
}

#[test]
fn unknown_fields_are_passed_over_and_missing_ones_are_not() {
    let grown = edit_payload(|fields| {
        let extra = ("queues".into(), Value::Array(vec![1.into(), Value::Null]));
        fields[1].1.as_map_mut().unwrap().push(extra.clone());
        fields.push(extra);
    });
    assert_eq!(grown, Ok(sample()));
    assert!(matches!(edit_payload(|fields| drop(fields.pop())), Err(BundleError::Malformed(_))));
    let forged = edit_payload(|fields| fields[0].1.as_map_mut().unwrap()[0].1 = 1.into());
    assert!(forged.unwrap_err().to_string().contains("fingerprints"));
    let deep = [&b"\xa1\x61x"[..], &[0x81; 100_000]].concat();
    assert!(Graph::from_bundle(&seal_bundle(&deep)).unwrap_err().to_string().contains("nests"));
}

#[test]
fn validation_refuses_each_planted_fault() {
    type Plant = fn(&mut Graph);
    let faults: &[(Plant, &str)] = &[
        (|g| g.exprs[0] = Expr::Unary(UnaryOp::Not, ExprId(0)), "a later expression"),
        (|g| g.exprs[0] = Expr::Variable(Variable::Flag(FlagId(0))), "no such variable"),
        (|g| g.exprs[0] = Expr::Variable(Variable::Frame), "changes from frame to frame"),
        (|g| g.resources[0].ownership = Ownership::Upload, "only buffers"),
        (|g| g.layouts[0].sets.push(SetLayoutId(2)), "no such set"),
        (|g| g.passes[0].condition = Some(ExprId(99)), "no such expression"),
        (|g| g.passes[0].uses[0].part = 1, "no operation"),
        (|g| g.passes[0].uses[0].view.slice.side = Side::Previous, "previous side"),
        (|g| g.passes[0].uses[0].view.slice.resource = ResourceId(1), "no part of its resource"),
        (|g| g.passes[0].uses[0].scope.stages = Stages::from_bits_retain(1 << 60), "unknown stage"),
        (|g| g.passes[1].uses.clear(), "no use declares"),
        (|g| g.passes[1].uses[0].scope = COPY_FROM, "no use declares"),
        (
            |g| g.passes[1].uses[0].view.slice.region = Region::Bytes(Interval::new(0, 252)),
            "no use",
        ),
        (|g| g.variants[0].options.push(0), "not the graph's"),
        (|g| g.variants[0].resources.truncate(1), "doesn't list"),
        (|g| g.variants[0].resources[0].lifetime = None, "transients have lifetimes"),
        (|g| g.variants[0].steps[1].pass = PassId(2), "no such pass"),
        (|g| g.variants[0].steps[1].part = 1, "out of order"),
        (|g| g.variants[0].epilogue[0].src = Source::Memory, "only a transient"),
        (|g| g.variants[0].epilogue[0].reason.after = Some(2), "no step"),
        (|g| g.variants.clear(), "no variant"),
    ];
    for (plant, expected) in faults {
        let mut graph = sample();
        plant(&mut graph);
        let error = graph.validate().expect_err(expected).to_string();
        assert!(error.contains(expected), "{error}");
    }
    let mut graph = sample();
    graph.variants[0].steps[0].pass = PassId(9);
    assert!(matches!(Graph::from_bundle(&graph.to_bundle()), Err(BundleError::Invalid(_))));
}

#[test]
fn fingerprints_follow_content_and_not_position() {
    let after = |change: fn(&mut Graph)| {
        let (before, mut graph) = (sample(), sample());
        change(&mut graph);
        let layout = LayoutId(0);
        [
            graph.layout_fingerprint(layout) != before.layout_fingerprint(layout),
            graph.interface_fingerprint() != before.interface_fingerprint(),
        ]
    };
    let moved = after(|graph| {
        graph.set_layouts.reverse();
        graph.layouts[0].sets[0] = SetLayoutId(1);
        graph.passes.reverse();
        graph.passes[0].name = "Private".to_owned();
        graph.resources[1].doc = "A comment.".to_owned();
    });
    assert_eq!(moved, [false, false]);
    assert_eq!(after(|graph| graph.layouts[0].push_size = 32), [true, false]);
    assert_eq!(after(|graph| graph.layouts[0].sets[0] = SetLayoutId(1)), [true, false]);
    assert_eq!(after(|graph| graph.set_layouts[1].host = true), [false, true]);
    assert_eq!(after(|graph| graph.passes[0].name = "Host".to_owned()), [false, true]);
    assert_eq!(after(|graph| graph.resources[1].name = "shot".to_owned()), [false, true]);
    assert_eq!(after(|graph| graph.flags.push(input("flag"))), [false, true]);
}
