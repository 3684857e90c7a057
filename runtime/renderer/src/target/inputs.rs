//! Fills the generated settings, params and imports. The two graphs' types have the same fields
//! and share no trait, so macros stand in for generic functions.

/// Evaluates `$body` with `$settings` bound to the generated settings of the shape's graph.
macro_rules! with_settings {
    ($shape:expr, |$settings:ident| $body:expr) => {
        match $shape.graph {
            GraphChoice::Temporal { scale, accumulate } => {
                let $settings = with_settings!(
                    @ temporal,
                    $shape,
                    scale: scale,
                    accumulate: accumulate,
                    velocity_readback: $shape.velocity_readback.into()
                );
                $body
            }
            GraphChoice::Off { child } => {
                let $settings = with_settings!(@ off, $shape, child: child);
                $body
            }
        }
    };
    (@ $graph:ident, $shape:expr $(, $field:ident: $value:expr)*) => {
        $graph::Settings {
            visibility: match $shape.visibility {
                Visibility::Direct => $graph::Visibility::Direct,
                Visibility::Frustum => $graph::Visibility::Frustum,
                Visibility::Occlusion => $graph::Visibility::Occlusion,
            },
            output: $shape.output,
            shadow_size: [$shape.shadow_size; 2],
            mesh_vertex_count: $shape.mesh_vertices,
            mesh_index_count: $shape.mesh_indices,
            direct_vertex_capacity: $shape.capacities.direct_vertices,
            posed_vertex_capacity: $shape.capacities.posed_vertices,
            instance_capacity: $shape.capacities.instances,
            draw_capacity: $shape.capacities.draws,
            light_capacity: $shape.capacities.lights,
            sprite_capacity: $shape.capacities.sprites,
            quad_capacity: $shape.capacities.quads,
            ui_corner_capacity: $shape.capacities.ui_corners,
            present: $shape.screen.is_some(),
            screen_size: $shape.screen.map_or([1, 1], |screen| screen.extent),
            swapchain_format: $shape.screen.map(|it| raw::format(it.format)).unwrap_or_default(),
            $($field: $value,)*
        }
    };
}

/// Gives a frame the generated params and imports of `$graph`.
macro_rules! set_inputs {
    ($graph:ident, $frame:expr, $contents:expr, $assets:expr, $uploaded:expr,
        { $($field:ident: $value:expr),* }, { $($import:ident: $image:expr)? }) => {{
        let FrameContents { snapshot, view, scene, draws, screen, .. } = $contents;
        let PixelRect { x, y, width, height } = view.current.viewport;
        $frame.set(&$graph::Params {
            scene: Some(Rect { x, y, width, height }),
            slot_count: scene.tracker.slot_count(),
            change_count: $uploaded.changes as u32,
            translucent: draws.blended.len() + $contents.sprite_count() > 0,
            readback: snapshot.readback,
            read_counts: Requests::of(snapshot).counts,
            screen_is_srgb: screen.is_some_and(|it| it.shape().format.is_srgb()).into(),
            $($field: $value,)*
        })?;
        $frame.set(&$graph::Imports {
            glyphs: $assets.painter.glyphs(),
            screen: None,
            mesh_indices: $assets.indices.buffer().import(),
            mesh_vertices: Some($assets.vertices.buffer().import()),
            $($import: $image,)?
        })?;
        if let Some(screen) = screen {
            $frame.present_to(screen)?;
        }
    }};
}
