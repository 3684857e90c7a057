//! Settings that not every device can run, as the plan holds them.

use rgraph_plan::*;

use crate::kit::{graph, wrapped};

#[test]
fn pipeline_and_sampler_settings_reach_the_plan() {
    let body = "export image color: R8G8B8A8_UNORM @ output
        image depth: D32_SFLOAT_S8_UINT @ output
        upload buffer corners: vec2[4]
        sampler slanted: linear repeat mips nearest anisotropy 8 bias -1 reduce max
        raster Draw {
            color color clear(0, 0, 0, 1)
            depth depth clear(1, 0)
            vertices corners
            pipeline wire {
                vertex \"more.wgsl\" entry placed; fragment \"more.wgsl\" entry quarter
                input vec2 per instance
                topology triangle_strip restart
                polygon line
                depth clamp
                depth bias(1, 2, 0.5)
                stencil back less ref 3 depth_fail invert read_mask 0x0f
                blend color(src_alpha, one, reverse_subtract)
                alpha_to_coverage
            }
            draw host
        }";
    let graph = graph(&wrapped(body), Schedule::Balanced);
    let sampler = &graph.samplers[0];
    assert_eq!(
        (sampler.mip_filter, sampler.anisotropy, sampler.lod_bias, sampler.reduction),
        (Filter::Nearest, 8, Number::from(-1), Reduction::Max)
    );
    assert_eq!(graph.passes[0].pipelines()[0].name, "wire");
    let state = graph.pipelines[0].graphics.as_ref().unwrap();
    assert!(state.vertex_inputs[0].per_instance && state.primitive_restart);
    assert!(state.depth_clamp && state.alpha_to_coverage);
    assert_eq!((state.topology, state.polygon), (Topology::TriangleStrip, PolygonMode::Line));
    assert_eq!(state.depth_bias.unwrap().slope, Number::from(2));
    let [front, back] = state.stencil.unwrap();
    assert_eq!((front.compare, back.compare), (CompareOp::Always, CompareOp::Less));
    assert_eq!((back.reference, back.depth_fail, back.compare_mask), (3, StencilOp::Invert, 0x0f));
    assert_eq!(state.targets[0].blend.unwrap()[1].op, BlendOp::ReverseSubtract);
}

#[test]
fn a_doc_comment_goes_with_the_next_item() {
    let body =
        "/// Two\n/// lines.\nexport buffer out: u32\n// Not this.\ncompute Write { write out }";
    let graph = graph(&wrapped(body), Schedule::Balanced);
    assert_eq!((&*graph.resources[0].doc, &*graph.passes[0].doc), ("Two\nlines.", ""));
}
