//! Generated types, and the build that makes them.

use rgraph_compiler::{Build, BuildError};
use rgraph_host::Runner;
use rgraph_runtime::{self as rt, Configure, HostPass, vk};
use rgraph_tests::gpu::*;

use rgraph_bindings_tests::{mod_, records, records_2 as first};

#[derive(Default)]
struct Log(Vec<String>);

impl first::Passes for Log {
    fn move_(&mut self, pass: &mut HostPass<'_>) -> rt::Result<()> {
        self.0.push(format!("{} {:?}", pass.name(), pass.active_extent(first::PAINTED)?));
        Ok(())
    }

    fn call_step(&mut self, pass: &mut HostPass<'_>, index: u32) -> rt::Result<()> {
        self.0.push(format!("{} {index} {}", pass.name(), pass.buffer(first::CRATE)?.size));
        Ok(())
    }

    fn move_2(&mut self, pass: &mut HostPass<'_>) -> rt::Result<()> {
        self.0.push(pass.name().to_owned());
        Ok(())
    }
}

#[test]
fn awkward_names_drive_a_frame() {
    let graph = first::graph().unwrap();
    with_gpu(&graph, |gpu| {
        let settings = first::Settings::new([6, 3]);
        assert_eq!((settings.settings, settings.loop_), (first::Settings2::Self2, true));
        let mut runner =
            Runner::new(gpu, &program(gpu.device(), &graph), &settings, Default::default())
                .unwrap();
        let (buffers, mut log) = ([4; 2].map(|size| gpu.buffer(size).unwrap()), Log::default());
        let record = records::Option {
            type_: [1.0, 2.0, 3.0],
            self_: 4,
            foo_bar_2: 5,
            ..Default::default()
        };

        let mut frame = runner.begin().unwrap();
        frame.set(&first::Params { mut_: true, gr_e: Some([5, 2]), ..Default::default() }).unwrap();
        frame
            .set(&first::Imports {
                crate_: buffers[0].import(),
                sometimes: Some(buffers[1].import()),
            })
            .unwrap();
        frame.upload(first::BUNDLE_2).unwrap()[1] = record;
        frame
            .push(first::NUMBER_PUSH, &first::NumberPush { extra: 100, ..Default::default() })
            .unwrap();
        // SAFETY: the buffers are alive, and the callbacks record nothing.
        let id = unsafe { frame.submit(&mut first::passes(&mut log)) }.unwrap();

        // A third is exact, though the field that holds it is a float.
        assert_eq!(words(&runner.read(first::YIELD).unwrap()), [108, 109]);
        assert_eq!(
            runner.instance().readback(id, first::BUNDLE_3).unwrap(),
            [Default::default(), record]
        );
        log.0.sort();
        assert_eq!(log.0, ["Call[0].Step 0 4", "Call[1].Step 1 4", "Move [5, 2, 1]", "move"]);
    });
}

#[test]
fn graphs_share_their_records() {
    let _: [rt::Name<'_, rt::kind::Upload<records::Option>>; 2] = [first::BUNDLE_2, mod_::OTHERS];
    assert_eq!(
        (size_of::<records::Self_>(), std::mem::offset_of!(records::Self_, inner)),
        (128, 80)
    );
    let settings = mod_::Settings::new(vk::Format::B8G8R8A8_SRGB);
    assert_eq!(settings.swapchain(), Some(vk::Format::B8G8R8A8_SRGB));
    assert!(matches!(settings.config(&first::graph().unwrap()), Err(rt::Error::Config(_))));
}

#[test]
fn a_bundle_is_read_once() {
    let [once, again, other] = [first::graph, first::graph, mod_::graph].map(|it| it().unwrap());
    assert!(std::sync::Arc::ptr_eq(&once, &again) && once.name != other.name);
}

#[test]
fn a_failed_build_names_its_inputs_and_keeps_the_last_output() {
    let folder = tempfile::tempdir().unwrap();
    let [graph, used, source] =
        ["a.rgraph", "used.rgraph", "rgraph.rs"].map(|name| folder.path().join(name));
    std::fs::write(
        &graph,
        "use \"used.rgraph\"\ngraph A { export buffer b: u32[N]\n transfer T { fill b 0 } }",
    )
    .unwrap();
    std::fs::write(&used, "const N = 1").unwrap();
    let build = Build::new().file(&graph);
    assert_eq!(build.write_to(folder.path()).outcome.unwrap(), [""; 0]);
    let before = std::fs::read(&source).unwrap();

    std::fs::write(&used, "const M = 1").unwrap();
    let built = build.write_to(folder.path());
    assert!(
        matches!(built.outcome, Err(BuildError::Diagnostics(text)) if text.contains("unknown_name"))
    );
    assert_eq!(built.dependencies, [graph, used]);
    assert_eq!(std::fs::read(&source).unwrap(), before);
}
