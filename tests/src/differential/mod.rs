//! The differential test: a random graph must give the same bytes under every schedule as in a
//! serial run that shares no memory.

mod generate;
mod pool;
mod tap;

use std::sync::Arc;

use fastrand::Rng;
use rgraph_compiler::{Compiler, Settings};
use rgraph_host::{Gpu, Runner};
use rgraph_plan::{Access, Config, Graph, Lifetime, Requirements, Schedule, Scope, Source, Stages};
use rgraph_runtime::raw::Owned;
use rgraph_runtime::{Device, InstanceSettings, Program, vk};
use tempfile::TempDir;

use crate::gpu::{program, try_submit};
use generate::DIGEST_WORDS;
pub use generate::generate;
pub use tap::{Counts, Fault};

const FLAGS: [&str; 3] = ["red", "green", "blue"];
const SCHEDULES: [Schedule; 3] = [Schedule::Balanced, Schedule::Memory, Schedule::Ordered];
const ALL: Scope =
    Scope::new(Stages::ALL_COMMANDS, Access::MEMORY_READ.union(Access::MEMORY_WRITE));
const FRAMES_IN_FLIGHT: usize = 3;

/// How large graphs are.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Scale {
    /// The passes of a graph, before those that digest its results
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub passes: u32,
    /// The width of the largest images: 128, 256, 512, 1024 or 2048
    #[arg(long, default_value_t = 512, value_parser = side)]
    pub side: u32,
    /// The most rounds of hashing that a slow workgroup spends
    #[arg(long, default_value_t = 4096, value_parser = clap::value_parser!(u32).range(..=50_000))]
    pub delay: u32,
    /// The frames of each run
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u32).range(2..))]
    pub frames: u32,
}

fn side(text: &str) -> Result<u32, &'static str> {
    let allowed = |side: &u32| side.is_power_of_two() && (128..=2048).contains(side);
    text.parse().ok().filter(allowed).ok_or("it is not a power of two from 128 to 2048")
}

/// A random graph.
pub struct Case {
    seed: u64,
    /// Its source, which names `kit.wgsl`.
    pub text: String,
    /// What each digest in `answer` is of.
    digested: Vec<String>,
    /// What outlasts a frame, with its mip count.
    lasting: Vec<(String, u32)>,
}

/// What a run gave.
pub struct Outcome {
    /// Each frame's digests, and then all of each long-lived resource, with what they are.
    bytes: Vec<(String, Vec<u8>)>,
    /// The commands of its last frame.
    pub counts: Counts,
    /// The memory of its transients.
    pub heap_bytes: u64,
}

impl Outcome {
    /// The first thing that differs between two runs of one case.
    pub fn difference(&self, other: &Self) -> Option<&str> {
        let pair = self.bytes.iter().zip(&other.bytes).find(|(ours, theirs)| ours != theirs);
        pair.map(|((what, _), _)| what.as_str())
    }
}

/// One case, ready to run.
pub struct Plans {
    /// What the serial run gave.
    pub reference: Outcome,
    /// Its program under each schedule, the default first.
    pub programs: [Program; 3],
}

/// `ordered`, with everything waiting for everything and every transient alive throughout.
fn serial(ordered: &Graph) -> Graph {
    let mut graph = ordered.clone();
    for variant in &mut graph.variants {
        let last = variant.steps.len() as u32 - 1;
        for lifetime in variant.resources.iter_mut().filter_map(|need| need.lifetime.as_mut()) {
            *lifetime = Lifetime { first: 0, last, release: ALL };
        }
        variant.steps.iter_mut().for_each(|step| step.ordering = Some([ALL, ALL]));
        let barriers = variant.steps.iter_mut().flat_map(|step| &mut step.barriers);
        for barrier in barriers.chain(&mut variant.epilogue) {
            barrier.dst |= ALL;
            if let Source::Scope(scope) = &mut barrier.src {
                *scope |= ALL;
            }
        }
    }
    graph
}

/// Compiles cases. Shaders are compiled once for all of them.
pub struct Compilers {
    compilers: [Compiler; 3],
    folder: TempDir,
}

impl Default for Compilers {
    fn default() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("kit.wgsl"), include_str!("kit.wgsl")).unwrap();
        let compiler = |schedule| Compiler::new(Settings { schedule, ..Settings::default() });
        Self { compilers: SCHEDULES.map(compiler), folder }
    }
}

impl Compilers {
    /// The case under each schedule.
    pub fn compile(&mut self, case: &Case) -> [Arc<Graph>; 3] {
        let path = self.folder.path().join(format!("seed{}.rgraph", case.seed));
        self.compilers.each_mut().map(|compiler| {
            let mut output = compiler.compile_text(&path, &case.text);
            assert!(!output.has_errors(), "{}", output.diagnostics[0].render(false));
            Arc::new(output.graphs.remove(0))
        })
    }

    /// What a device needs for random graphs.
    pub fn requirements(&mut self) -> Requirements {
        let case = generate(0, Scale { passes: 16, side: 128, delay: 0, frames: 2 });
        Requirements::of(&self.compile(&case)[0])
    }
}

/// Runs cases on a device, from the thread that made it.
pub struct Rig {
    device: Device,
    _cache: Owned<vk::PipelineCache>,
    gpu: Gpu,
    frames: u32,
}

impl Rig {
    /// # Safety
    /// It stays on this thread, which makes no other meanwhile, and outlives its [`Plans`].
    pub unsafe fn new(gpu: &Gpu, scale: Scale) -> Self {
        let owner = gpu.device();
        // SAFETY: the cache is dropped after the device, and the caller vouches for the rest.
        unsafe {
            let cache = owner.raw().create_pipeline_cache(&Default::default(), None);
            let cache = Owned::new(owner, cache).unwrap();
            Self {
                device: tap::device(gpu, *cache),
                _cache: cache,
                gpu: gpu.clone(),
                frames: scale.frames,
            }
        }
    }

    /// Makes the programs of a case, and runs it serially, one frame at a time.
    pub fn plans(&self, compilers: &mut Compilers, case: &Case) -> Plans {
        let graphs @ [_, _, ordered] = &compilers.compile(case);
        let serial = program(&self.device, &Arc::new(serial(ordered)));
        Plans {
            reference: self.frames(case, &serial, 1, None),
            programs: graphs.each_ref().map(|graph| program(&self.device, graph)),
        }
    }

    /// Runs with several frames in flight. A fault is in each frame but the first, which also
    /// clears what lasts.
    pub fn run(&self, case: &Case, program: &Program, fault: Option<Fault>) -> Outcome {
        self.frames(case, program, FRAMES_IN_FLIGHT, fault)
    }

    /// For a program whose run differs: each pass before which one full barrier ends that.
    pub fn cures(&self, case: &Case, faulty: &Program, reference: &Outcome) -> Vec<String> {
        let graph = faulty.graph();
        let cures = graph.variants[0].steps.iter().enumerate().filter(|&(at, _)| {
            let mut cured = Graph::clone(graph);
            cured.variants[0].steps[at].ordering = Some([ALL, ALL]);
            let cured = program(&self.device, &Arc::new(cured));
            self.run(case, &cured, None).difference(reference).is_none()
        });
        cures.map(|(_, step)| format!("{}/{}", graph[step.pass].name, step.part)).collect()
    }

    fn frames(
        &self,
        case: &Case,
        program: &Program,
        in_flight: usize,
        fault: Option<Fault>,
    ) -> Outcome {
        let settings = InstanceSettings { frames_in_flight: in_flight, ..Default::default() };
        let mut runner = Runner::new(&self.gpu, program, &Config::new(program.graph()), settings)
            .unwrap_or_else(|error| panic!("seed {}: {error}", case.seed));
        let (mut random, mut ids) = (Rng::with_seed(case.seed), Vec::new());
        let (mut bytes, mut counts) = (Vec::new(), Counts::default());
        let uploads = program.graph().variants[0].resources.iter();
        let uploads =
            uploads.map(|need| &program.graph()[need.resource]).any(|it| it.name == "given");
        for turn in 0..self.frames as usize + in_flight {
            if let Some(&id) = turn.checked_sub(in_flight).and_then(|oldest| ids.get(oldest)) {
                runner.wait(id).unwrap();
                let answer = runner.instance().readback::<u8>(id, "answer").unwrap();
                let digests = case.digested.iter().zip(answer.chunks(4 * DIGEST_WORDS as usize));
                bytes.extend(
                    digests.map(|(what, sums)| (format!("`{what}` in {id}"), sums.to_vec())),
                );
            }
            if turn < self.frames as usize {
                let id;
                (id, counts) = tap::tapped(fault.filter(|_| turn > 0), || {
                    try_submit(&mut runner, |frame| {
                        if uploads {
                            random.fill(frame.upload("given")?);
                        }
                        FLAGS.iter().try_for_each(|flag| frame.set_flag(flag, random.bool()))?;
                        frame.set_param("salt", random.u32(..))
                    })
                });
                ids.push(id.unwrap_or_else(|error| panic!("seed {}: {error}", case.seed)));
                // A frame that isn't committed leaves the histories on their old sides.
                if random.u32(..4) > 0 {
                    runner.instance_mut().commit_all();
                }
            }
        }
        runner.instance_mut().commit_all();
        for (name, mip) in
            case.lasting.iter().flat_map(|(name, mips)| (0..*mips).map(move |mip| (name, mip)))
        {
            bytes.push((
                format!("mip {mip} of `{name}`"),
                runner.read_mip(name.as_str(), mip).unwrap(),
            ));
        }
        Outcome { bytes, counts, heap_bytes: runner.instance().heap_bytes() }
    }
}
