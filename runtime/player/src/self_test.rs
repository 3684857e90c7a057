//! `--self-test`: the renderer's numeric self-test, on one device and then on a new one.

use rgraph_renderer::{FixtureResult, Renderer, RendererConfig, SELF_TEST_TOLERANCE};

use crate::arguments::Arguments;
use crate::failure::Failure;
use crate::output::print;

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let config = RendererConfig {
        validate: arguments.validate,
        pass_times: false,
        ..RendererConfig::new([1, 1])
    };
    let mut failed = 0;
    for round in ["first device", "recreated device"] {
        let mut renderer = Renderer::new(config)?;
        let results = renderer.self_test()?;
        let report = report(&format!("{round}, {}", renderer.device_name()), &results);
        renderer.close()?;
        print(&report)?;
        failed += results.iter().filter(|result| !result.problems.is_empty()).count();
    }
    if failed == 0 { Ok(()) } else { Err(Failure::SelfTest(failed)) }
}

fn report(title: &str, results: &[FixtureResult]) -> String {
    let worst = |error: fn(&FixtureResult) -> f32| results.iter().map(error).fold(0.0, f32::max);
    let passed = results.iter().filter(|result| result.problems.is_empty()).count();
    let summary = format!(
        "{title}: {passed} of {} fixtures passed; velocity within {:.4} px and the resolve within {:.4} px, of {SELF_TEST_TOLERANCE} allowed\n",
        results.len(),
        worst(|result| result.velocity_error),
        worst(|result| result.resolve_error),
    );
    let problems = results.iter().flat_map(|result| {
        result.problems.iter().map(|problem| format!("  {}: {problem}\n", result.name))
    });
    summary + &problems.collect::<String>()
}
