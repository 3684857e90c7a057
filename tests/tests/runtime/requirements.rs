//! What graphs need, before there is a device.

use rgraph_plan::{
    Capabilities, Feature, FormatFeatures, Limit, Missing, Requirements, Stages, Usage,
};
use rgraph_tests::gpu::*;

use crate::{assert_refused, format, graph};

const VARIED: &str = r#"
    option fancy: bool = false
    import image sky: R8G8B8A8_UNORM @ 4x4 cube from sampled to sampled
    export image picture: R16G16B16A16_SFLOAT @ output
    export buffer result: u32[128]
    sampler point: linear clamp
    transfer Blank { fill result 0 }
    compute Around { shader "kit.wgsl" entry around; sample sky as faces; sampler point; write result[64..128] partial as sink; dispatch count 6 }
    raster Draw {
        color picture clear(0, 0, 0, 0)
        pipeline {
            vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry fraction
            if fancy { polygon line; blend alpha }
        }
        draw fullscreen
    }
"#;

#[test]
fn a_variant_needs_only_what_it_uses() {
    let graph = graph(VARIED);
    let of = |fancy| {
        Requirements::of_variant(
            &graph,
            graph.resolve(&config(&graph, [1, 1], &[("fancy", fancy)])).unwrap().variant,
        )
    };
    let (mut plain, fancy) = (of("false"), of("true"));
    assert_eq!(
        fancy.features.difference(&plain.features).collect::<Vec<_>>(),
        [&Feature::FillModeNonSolid]
    );
    let half = format("R16G16B16A16_SFLOAT");
    assert_eq!(fancy.formats[&half] - plain.formats[&half], FormatFeatures::COLOR_ATTACHMENT_BLEND);
    assert_eq!(
        plain.formats[&format("R8G8B8A8_UNORM")],
        FormatFeatures::SAMPLED_IMAGE | FormatFeatures::SAMPLED_IMAGE_FILTER_LINEAR
    );
    assert_eq!(
        (plain.limits[&Limit::PushConstantsSize], plain.limits[&Limit::StorageOffsetAlignment]),
        (8, 256)
    );
    assert_eq!(
        (plain.imports["sky"].usage, plain.imports["sky"].first_stages),
        (Usage::SAMPLED, Stages::COMPUTE_SHADER)
    );
    plain.merge(&fancy);
    assert_eq!(plain, Requirements::of(&graph));
}

#[test]
fn the_check_names_what_is_missing() {
    let graph = graph(VARIED);
    let needs = Requirements::of(&graph);
    assert_eq!(
        needs.missing(&Capabilities { version: (1, 2), ..Default::default() }),
        [Missing::Version(1, 2)]
    );
    with_gpu(&graph, |gpu| {
        let mut device = gpu.capabilities().clone();
        assert_eq!(needs.missing(&device), []);
        assert!(
            !device.features.contains(&Feature::GeometryShader),
            "only what is needed is enabled"
        );
        device.features.remove(&Feature::FillModeNonSolid);
        device.limits.extend([(Limit::PushConstantsSize, 4), (Limit::StorageOffsetAlignment, 512)]);
        *device.formats.get_mut(&format("R8G8B8A8_UNORM")).unwrap() -=
            FormatFeatures::SAMPLED_IMAGE_FILTER_LINEAR;
        assert_eq!(
            needs.missing(&device).iter().map(Missing::to_string).collect::<Vec<_>>(),
            [
                "the feature fillModeNonSolid",
                "SAMPLED_IMAGE_FILTER_LINEAR for the format R8G8B8A8_UNORM",
                "maxPushConstantsSize of at least 8 (it has 4)",
                "minStorageBufferOffsetAlignment of at most 256 (it has 512)",
            ]
        );
    });
}

#[test]
fn a_variant_that_needs_a_disabled_feature_is_refused() {
    let graph = graph(VARIED);
    let plain = graph.resolve(&config(&graph, [1, 1], &[])).unwrap().variant;
    with_device(Requirements::of_variant(&graph, plain), Requirements::default(), |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        assert_refused(
            runner.instance_mut().configure(&config(&graph, [1, 1], &[("fancy", "true")])),
            "lacks the feature fillModeNonSolid (not supported, or not enabled",
        );
        assert_eq!(runner.instance().variant(), plain);
    });
}

/// The features beyond the two that every plan needs, and the optional ones.
fn features(shader: &str, body: &str) -> [Vec<Feature>; 2] {
    let text = format!("graph Test {{\nextent output\n{body}\n}}");
    let files = [("own.wgsl", shader), ("draw.wgsl", include_str!("draw.wgsl"))];
    let graph = compile(&text, &files, Default::default());
    // The layer holds each pipeline against just these features.
    let mut needs = Requirements::of(&graph);
    let optional = std::mem::take(&mut needs.optional_features);
    with_device(needs.clone(), Requirements::default(), |gpu| drop(runner(gpu, &graph, [1, 1])));
    needs
        .features
        .retain(|it| ![Feature::DynamicRendering, Feature::Synchronization2].contains(it));
    [needs.features, optional].map(Vec::from_iter)
}

#[test]
fn a_shader_needs_only_what_its_code_uses() {
    let painted = |declaration: &str, access: &str| {
        let shader = format!(
            "@group(0) @binding(0) {declaration};
            @fragment fn main() -> @location(0) vec4u {{ return vec4u(given[1]); }}"
        );
        let body = format!(
            r#"upload buffer given: u32[4]
            export image result: R32_UINT @ output
            raster Paint {{
                color result discard; {access} given
                pipeline {{ vertex "draw.wgsl" entry cover; fragment "own.wgsl" }}
                draw fullscreen
            }}"#
        );
        features(&shader, &body)
    };
    assert_eq!(painted("var<storage> given: array<u32>", "read"), [[], []]);
    assert_eq!(
        painted("var<storage, read_write> given: array<u32>", "read"),
        [vec![Feature::FragmentStoresAndAtomics], vec![]]
    );
}

#[test]
fn only_several_indirect_draws_need_multi_draw() {
    let drawn = |words: u32| {
        let body = format!(
            r#"upload buffer commands: u32[{words}]
            export image result: R32_UINT @ output
            raster Paint {{
                color result discard
                pipeline {{ vertex "draw.wgsl" entry cover; fragment "draw.wgsl" entry whole }}
                draw indirect commands
            }}"#
        );
        features("", &body)
    };
    assert_eq!(drawn(4), [vec![], vec![Feature::DrawIndirectFirstInstance]]);
    assert_eq!(drawn(8), [[Feature::MultiDrawIndirect], [Feature::DrawIndirectFirstInstance]]);
    let dispatched = r#"upload buffer groups: u32[3]
        compute Work { shader "own.wgsl"; dispatch indirect groups; keep }"#;
    assert_eq!(features("@compute @workgroup_size(1) fn main() {}", dispatched), [[], []]);
}

#[test]
fn a_fallback_variant_needs_no_stage_of_the_others() {
    let graph = graph(
        "option modern: bool = false
        history buffer seen: u32[1]
        persistent buffer scratch: u32[1]
        export image result: R32_UINT @ output
        transfer Note { fill seen 1; fill scratch 0 }
        if modern {
            import acceleration_structure world
            compute Build { build world; read seen; write scratch }
            raster Draw { color result discard; read previous(seen) in mesh }
        } else {
            transfer Blank { clear result (4, 0, 0, 0) }
        }",
    );
    assert!(Requirements::of(&graph).features.contains(&Feature::MeshShader));
    let plain = graph.resolve(&config(&graph, [1, 1], &[])).unwrap().variant;
    let needs = Requirements::of_variant(&graph, plain);
    assert_eq!(needs.features, [Feature::DynamicRendering, Feature::Synchronization2].into());
    with_device(needs, Requirements::default(), |gpu| {
        let mut runner = runner(gpu, &graph, [1, 1]);
        for _ in 0..2 {
            frame(&mut runner, crate::nothing);
        }
        assert_eq!(read(&mut runner, "result"), [4]);
    });
}

#[test]
fn a_format_needs_filtering_only_if_a_linear_sampler_meets_it() {
    let wgsl = "@group(0) @binding(0) var a: texture_2d<f32>;
        @group(0) @binding(1) var b: texture_2d<f32>;
        @group(0) @binding(2) var c: texture_2d<f32>;
        @group(0) @binding(3) var soft: sampler;
        @group(0) @binding(4) var hard: sampler;
        @group(0) @binding(5) var<storage, read_write> result: array<f32>;
        fn tap(s: sampler, t: texture_2d<f32>) -> f32 { return textureSampleLevel(t, s, vec2f(), 0).x; }
        fn softly(t: texture_2d<f32>) -> f32 { return tap(soft, t); }
        @compute @workgroup_size(1) fn main() {
            result[0] = softly(a) + tap(hard, b) + textureLoad(c, vec2u(), 0).x;
        }";
    let glsl = "#version 460
        layout(binding = 0) uniform texture2D a;
        layout(binding = 1) uniform texture2D b;
        layout(binding = 2) uniform texture2D c;
        layout(binding = 3) uniform sampler soft;
        layout(binding = 4) uniform sampler hard;
        layout(binding = 5) writeonly buffer Out { float at[]; } result;
        float tap(sampler s, texture2D t) { return textureLod(sampler2D(t, s), vec2(0), 0).x; }
        float softly(texture2D t) { return tap(soft, t); }
        void main() { result.at[0] = softly(a) + tap(hard, b) + tap(hard, c); }";
    for (file, shader) in [("own.wgsl", wgsl), ("own.comp", glsl)] {
        let text = format!(
            r#"graph Test {{
                import image a: R32_SFLOAT @ 1x1; import image b: R32G32_SFLOAT @ 1x1; import image c: D32_SFLOAT @ 1x1
                export buffer result: f32[1]
                sampler soft: linear clamp; sampler hard: nearest clamp
                compute Tap {{ shader "{file}"; sample a, b, c; sampler soft; sampler hard; write result; dispatch count 1 }}
            }}"#
        );
        let needs = Requirements::of(&compile(&text, &[(file, shader)], Default::default()));
        let filtered = ["R32_SFLOAT", "R32G32_SFLOAT", "D32_SFLOAT"].map(|it| {
            needs.formats[&format(it)].contains(FormatFeatures::SAMPLED_IMAGE_FILTER_LINEAR)
        });
        assert_eq!(filtered, [true, false, false], "{file}");
    }
}

#[test]
fn a_spirv_extension_needs_its_device_extension() {
    let extended = |extension: &str, main: &str| {
        let shader = format!(
            "#version 460\n#extension {extension} : require
            layout(binding = 0) buffer Out {{ uint at[]; }} result;\nvoid main() {main}"
        );
        let text = r#"graph Test {
            persistent buffer result: u32[3]
            compute Work { shader "own.comp"; modify result; dispatch count 1 }
        }"#;
        let graph = compile(text, &[("own.comp", &shader)], Default::default());
        let needs = Requirements::of(&graph);
        // It runs under the layer if the device has all that, and is refused if not.
        with_device(Requirements::default(), needs.clone(), |gpu| {
            let (program, config) = (program(gpu.device(), &graph), config(&graph, [1, 1], &[]));
            let made = rgraph_host::Runner::new(gpu, &program, &config, Default::default());
            match needs.missing(gpu.capabilities()).first() {
                Some(missing) => assert_refused(made, &missing.to_string()),
                None => _ = frame(&mut made.unwrap(), crate::nothing),
            }
        });
        needs
    };
    let plain = extended(
        "GL_AMD_shader_trinary_minmax",
        "{ result.at[0] = mid3(result.at[1], result.at[2], 5u); }",
    );
    assert_eq!(plain.extensions, ["VK_AMD_shader_trinary_minmax"].into());
    let featured = extended(
        "GL_EXT_subgroup_uniform_control_flow",
        "[[subgroup_uniform_control_flow]] { result.at[0] += 1; }",
    );
    assert!(featured.features.contains(&Feature::ShaderSubgroupUniformControlFlow));
    let foreign = extended("GL_NV_shader_sm_builtins", "{ result.at[0] += gl_SMIDNV; }");
    assert_eq!(foreign.engine_extensions, ["VK_NV_shader_sm_builtins"].into());
}

#[test]
fn resolving_depth_without_its_stencil_needs_the_devices_leave() {
    let needs = |resolved: &str| {
        let graph = graph(&format!(
            "image fine: D32_SFLOAT_S8_UINT @ output samples 4
            image coarse: D32_SFLOAT_S8_UINT @ output
            raster Draw {{ depth fine clear(1, 0) resolve {resolved}; keep }}"
        ));
        Requirements::of(&graph).limits.contains_key(&Limit::IndependentResolveNone)
    };
    assert_eq!(["coarse", "coarse.depth"].map(needs), [false, true]);
}
