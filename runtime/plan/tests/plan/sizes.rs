//! Configurations and sizes.

use rgraph_plan::*;

use crate::kit::*;

/// A kit with the host extent `output`, the params `scale` and `count`, and the option `mode`.
/// Also gives `ceil(output * scale)` and `count`.
fn scaled() -> (Kit, Extent, ExprId) {
    let mut kit = Kit::new();
    let param = |name: &str, ty, max: Option<u32>, default: u32| Param {
        name: name.to_owned(),
        doc: String::new(),
        ty,
        min: max.map(|_| Number::from(0.5)),
        max: max.map(Number::from),
        max_included: true,
        default: default.into(),
        sizes_resources: true,
    };
    kit.graph.params =
        vec![param("scale", ParamType::Ratio, Some(2), 1), param("count", ParamType::U32, None, 4)];
    kit.graph.host_extents = vec![input("output"), input("unused")];
    let values = vec!["off".to_owned(), "on".to_owned()];
    kit.graph.options =
        vec![GraphOption { name: "mode".into(), doc: String::new(), values, default: 0 }];
    kit.variant().options = vec![0];
    let [scale, count] = [0, 1].map(|id| kit.expr(Expr::Variable(Variable::Param(ParamId(id)))));
    let [width, height] = [0, 1].map(|axis| {
        let side = kit.expr(Expr::Variable(Variable::HostExtent(HostExtentId(0), axis)));
        let product = kit.expr(Expr::Binary(BinaryOp::Mul, side, scale));
        kit.expr(Expr::Unary(UnaryOp::Ceil, product))
    });
    let extent = [width, height, kit.number(1)];
    (kit, extent, count)
}

fn resolve(graph: &Graph, output: [u32; 2], values: &[(&str, &str)]) -> Result<Sizes, String> {
    graph.validate().unwrap();
    let mut config = Config::new(graph);
    config.set_named_extent(graph, "output", output).map_err(|error| error.to_string())?;
    for (name, value) in values {
        config.set(graph, name, value).map_err(|error| error.to_string())?;
    }
    graph.resolve(&config).map_err(|error| error.to_string())
}

#[test]
fn bad_settings_name_their_cause() {
    let graph = scaled().0.finish();
    let error = |name, value| resolve(&graph, [8, 8], &[(name, value)]).unwrap_err();
    assert_eq!(error("scael", "1"), "there is no option or param `scael`: did you mean `scale`?");
    assert!(error("zzz", "1").ends_with("choose from `count`, `mode`, `scale`"));
    assert_eq!(error("mode", "2"), "option `mode` cannot be `2`: it is one of `off`, `on`");
    assert_eq!(error("scale", "0.49"), "param `scale` cannot be 0.49: it takes a ratio in 0.5..=2");
    assert_eq!(error("count", "1.5"), "param `count` cannot be 1.5: it takes a u32");
    assert!(error("scale", "nan").contains("cannot be"));
    assert!(error("scale", "half").contains("is not a number"));
    for size in [[0, 8], [8, 65_536]] {
        assert!(resolve(&graph, size, &[]).unwrap_err().ends_with("each side is 1 to 65535"));
    }
    assert_eq!(parse_extent("1920x1080"), Ok([1920, 1080]));
    assert!(["1920", "1x2x3", "-1x2", ""].iter().all(|text| parse_extent(text).is_err()));
    let foreign = Config::new(&Graph::default());
    assert_eq!(graph.resolve(&foreign), Err(ConfigError::OtherGraph.into()));
}

#[test]
fn sizes_are_exact_and_checked() {
    let (mut kit, extent, _) = scaled();
    let mips = kit.number(3);
    let x = kit.image_of(Ownership::Export { to: State::General }, "R32_UINT", extent, mips, 2);
    let graph = kit.finish();
    let sizes = resolve(&graph, [450, 100], &[("scale", "0.54")]).unwrap();
    assert_eq!(sizes.get(x.resource), Some(Size::Image { extent: [243, 54, 1], mips: 3 }));
    let texels: u64 = 243 * 54 + 121 * 27 + 60 * 13;
    assert_eq!(sizes.estimate(&graph, x.resource), (texels * 8).next_multiple_of(65_536));

    let missing = graph.resolve(&Config::new(&graph));
    assert_eq!(missing, Err(SizeError::MissingExtent("output".to_owned())));
    assert_eq!(
        resolve(&graph, [3, 2], &[]).unwrap_err(),
        "image `r0` has 3 mip levels, but at 3x2 it can have 2 at most"
    );
    assert!(resolve(&graph, [40_000, 8], &[("scale", "2")]).unwrap_err().contains("80000x16"));
}

#[test]
fn cubes_are_square_and_sizes_do_not_overflow() {
    let (mut kit, extent, _) = scaled();
    let owner = Ownership::Export { to: State::General };
    kit.image_of(owner, "R32_UINT", extent, extent[2], 6);
    kit.image_of(owner, "R32G32B32A32_UINT", extent, extent[2], 2048);
    let graph = kit.finish();
    assert!(resolve(&graph, [8, 8], &[]).is_ok());
    assert!(resolve(&graph, [8, 9], &[]).unwrap_err().contains("must be square"));
    assert_eq!(resolve(&graph, [65_535; 2], &[]).unwrap_err(), "`r1` would take more than 16 TiB");
}

#[test]
fn the_variant_follows_options_and_mip_counts() {
    let (mut kit, extent, count) = scaled();
    let mips = kit.expr(Expr::Unary(UnaryOp::MipCount, extent[0]));
    kit.buffer_of(Ownership::Upload, count);
    let mut graph = kit.finish();
    let plain = graph.variants[0].clone();
    let on =
        |count| Variant { options: vec![1], mip_counts: vec![(mips, count)], ..Variant::default() };
    graph.variants = [plain].into_iter().chain((1..=4).map(on)).collect();
    assert_eq!(resolve(&graph, [7, 1], &[("mode", "on")]).unwrap().variant, VariantId(3));
    assert!(resolve(&graph, [16, 1], &[("mode", "on")]).unwrap_err().contains("no plan"));
    // A bad value matters only to a variant that reads it.
    assert!(resolve(&graph, [8, 8], &[("mode", "on"), ("count", "0")]).is_ok());
    assert!(resolve(&graph, [8, 8], &[("count", "0")]).unwrap_err().contains("elements of `r0`"));
    assert_eq!(graph.resolve(&Config::new(&graph)).unwrap().variant, VariantId(0));
}

#[test]
fn ranges_and_copies_stay_inside_their_buffers() {
    let (mut kit, extent, count) = scaled();
    let buffer = kit.buffer_of(Ownership::Upload, count);
    let image =
        kit.image_of(Ownership::Export { to: State::General }, "R8_UINT", extent, extent[2], 1);
    kit.read(bytes(buffer, 0, 12), READ);
    kit.pass(&[(buffer, COPY_FROM, Effect::Read), (image, COPY_TO, Effect::Overwrite)]);
    kit.last_pass().uses[1].view.layout = Layout::TransferDst;
    kit.last_pass().work = Work::Transfer(vec![Transfer::Copy { from: buffer, to: image }]);
    let graph = kit.finish();
    assert!(resolve(&graph, [4, 4], &[]).is_ok());
    assert_eq!(
        resolve(&graph, [4, 5], &[]).unwrap_err(),
        "pass `P1` needs 20 bytes of `r0`, but has 16"
    );
    assert_eq!(
        resolve(&graph, [1, 1], &[("count", "2")]).unwrap_err(),
        "pass `P0` uses bytes 0..12 of `r0`, which has 8"
    );
}

#[test]
fn owned_bytes_count_histories_twice_and_imports_not_at_all() {
    let mut kit = Kit::new();
    let rest = Boundary { layout: Layout::General, scope: READ };
    let transient = kit.buffer(Ownership::Transient);
    kit.buffer(Ownership::History { group: GroupId(0), rest });
    kit.buffer(Ownership::Persistent { rest });
    kit.buffer(Ownership::Import { from: State::General, to: State::General });
    let graph = kit.write(transient, WRITE).finish();
    let sizes = graph.resolve(&Config::new(&graph)).unwrap();
    assert_eq!(sizes.owned_bytes(&graph, &sizes.place(&graph).unwrap()), 4 * ESTIMATE_ALIGNMENT);
}
