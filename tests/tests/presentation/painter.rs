//! `UiPainter` in a graph that is not the renderer's.

use glam::{Mat4, Vec2};
use rgraph_renderer::{PixelRect, Ui, UiFrame, UiPainter};
use rgraph_runtime::HostPass;
use rgraph_tests::gpu::{runner, with_gpu};

use crate::edited::compile_edited;

const GRAPH: &str = "graph Plain {
    extent output
    use UiInputs
    export image color: R8G8B8A8_UNORM @ output
    transfer Blank { clear color (0, 0, 0, 1) }
    use UiPass
}
section UiPass {";

#[test]
fn it_refuses_a_ui_that_the_pass_has_no_room_for() {
    let edit = ("../ui.rgraph", "section UiPass {", GRAPH);
    let graph = compile_edited("ui.rgraph", &[edit]).graphs.remove(0);
    let graph = std::sync::Arc::new(graph);
    with_gpu(&graph, |gpu| {
        let (mut runner, painter) = (runner(gpu, &graph, [8, 8]), UiPainter::new(gpu).unwrap());
        let mut paint = |fills: usize, output: [u32; 2]| {
            let (mut ui, rect) = (Ui::default(), PixelRect::covering(output));
            (0..fills).for_each(|_| ui.fill(Vec2::splat(-4.0), Vec2::splat(16.0), 0.0, u32::MAX));
            let (ui, mut frame) =
                (UiFrame::new(&ui, Mat4::IDENTITY, rect, output), runner.begin().unwrap());
            assert_eq!(ui.upload(&mut frame).is_ok(), fills == 1);
            frame.import_image("glyphs", painter.glyphs()).unwrap();
            // SAFETY: the graph uses `ui.rgraph`.
            let mut record =
                |pass: &mut HostPass<'_>| unsafe { painter.record(pass, &ui) }.map(drop);
            // SAFETY: the import is the painter's, and only the painter records.
            unsafe { frame.submit(&mut record) }.map_err(|error| error.to_string())
        };
        assert!(paint(2, [8, 8]).unwrap_err().contains("more quads"));
        assert!(paint(1, [9, 8]).unwrap_err().contains("larger output than 8x8"));
        paint(1, [8, 8]).unwrap();
        assert!(runner.read("color").unwrap().iter().all(|&byte| byte == 255));
    });
}
