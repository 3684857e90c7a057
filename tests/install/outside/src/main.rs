//! Runs the embedded graph, and prints the first byte of its result.

use rgraph_host as host;
use rgraph_runtime as rt;

rgraph_runtime::include_graphs!();

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let required = frame::requirements()?;
    let gpu =
        host::Gpu::new(&host::GpuSettings { required, validate: true, ..Default::default() })?;
    // SAFETY: the graph comes from the compiler.
    let program = unsafe { rt::Program::new(gpu.device(), frame::graph()?, Default::default()) }?;
    let settings = frame::Settings::new([4, 4]);
    let mut runner = host::Runner::new(&gpu, &program, &settings, Default::default())?;
    // SAFETY: the graph has no import and no host pass.
    unsafe { runner.begin()?.submit(&mut rt::NoHostPasses) }?;
    println!("{}", runner.read("result")?[0]);
    Ok(gpu.check_validation()?)
}
