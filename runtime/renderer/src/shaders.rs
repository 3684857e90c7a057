//! The two graphs' programs: those that were compiled in, or reloaded ones.

use std::sync::Arc;

use rgraph_graphs::{off, temporal};
use rgraph_host::{Gpu, GpuSettings, ScreenShape};
use rgraph_plan::{Feature, Graph, Missing, Requirements};
use rgraph_runtime::{Program, ProgramSettings};

use crate::shape::{GraphChoice, Shape};
use crate::target::Target;
use crate::{Error, Visibility};

const HZB: &str = off::HZB.as_str();
const SCREEN: &str = off::SCREEN.as_str();

/// What the device lacks for the parts that a frame can do without, at any size.
pub(crate) struct Lacks {
    pub temporal: Vec<Missing>,
    pub hzb: Vec<Missing>,
}

impl Lacks {
    pub fn of(gpu: &Gpu) -> Result<Self, Error> {
        let (off, temporal) = (off::graph()?, temporal::graph()?);
        Ok(Self {
            temporal: Requirements::without(&temporal, &[HZB, SCREEN]).missing(gpu.capabilities()),
            hzb: Requirements::without(&off, &[SCREEN]).missing(gpu.capabilities()),
        })
    }
}

/// What it takes to run the Off graph without an HZB. A window adds its own needs.
pub(crate) fn device_settings(validate: bool) -> Result<GpuSettings, Error> {
    let (off, temporal) = (off::graph()?, temporal::graph()?);
    let mut required = Requirements::without(&off, &[HZB, SCREEN]);
    required.need(Feature::MultiDrawIndirect);
    required.need(Feature::DrawIndirectFirstInstance);
    let mut optional = Requirements::without(&temporal, &[SCREEN]);
    optional.need(Feature::SamplerAnisotropy);
    Ok(GpuSettings { required, optional, validate })
}

#[derive(Clone)]
pub(crate) struct Shaders {
    off: Program,
    /// Made when a temporal mode first runs.
    temporal: Option<Program>,
    /// The number of reloads.
    pub generation: u64,
}

impl Shaders {
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self { off: embedded(gpu, off::graph()?)?, temporal: None, generation: 0 })
    }

    /// The program of the graph that `shape` runs.
    pub fn program(&mut self, gpu: &Gpu, shape: Shape) -> Result<&Program, Error> {
        Ok(match &mut self.temporal {
            _ if !shape.graph.is_temporal() => &self.off,
            Some(program) => program,
            none => none.insert(embedded(gpu, temporal::graph()?)?),
        })
    }

    /// These shaders, with those of the bundles in their place. Every pipeline that the device
    /// can run has been built, so none can fail later.
    ///
    /// # Safety
    /// As for [`Renderer::reload_shaders`](crate::Renderer::reload_shaders).
    pub unsafe fn reloaded(
        &self,
        gpu: &Gpu,
        lacks: &Lacks,
        screen: Option<ScreenShape>,
        bundles: &[&[u8]],
    ) -> Result<Self, Error> {
        // The other variants of each have no pipeline that these lack.
        let taa = GraphChoice::Temporal { scale: 1.0, accumulate: true };
        let known = [(off::graph()?, GraphChoice::Off { child: false }), (temporal::graph()?, taa)];
        let mut graphs = Vec::new();
        for bundle in bundles {
            let graph = rgraph_runtime::load(bundle)?;
            let interface = graph.interface_fingerprint();
            let (known, choice) =
                (known.iter().find(|(it, _)| it.interface_fingerprint() == interface))
                    .ok_or_else(|| Error::ForeignBundle(graph.name.clone()))?;
            known.check_fit(&graph, &[HZB])?;
            graphs.push((graph, *choice));
        }

        let mut shaders = Self { generation: self.generation + 1, ..self.clone() };
        for (graph, choice) in graphs {
            if choice == taa && !lacks.temporal.is_empty() {
                continue;
            }
            // SAFETY: the caller vouches for the graph, and no set layout is given.
            let program = unsafe { Program::new(gpu.device(), graph, ProgramSettings::default()) }?;
            let with_hzb = lacks.hzb.is_empty().then_some(Visibility::Occlusion);
            for visibility in [Visibility::Direct, Visibility::Frustum].into_iter().chain(with_hzb)
            {
                Target::new(gpu, &program, Shape::smallest(choice, visibility, screen))?;
            }
            if choice == taa {
                shaders.temporal = Some(program);
            } else {
                shaders.off = program;
            }
        }
        Ok(shaders)
    }
}

fn embedded(gpu: &Gpu, graph: Arc<Graph>) -> Result<Program, Error> {
    // SAFETY: the callers' graphs were compiled into this binary, and no set layout is given.
    Ok(unsafe { Program::new(gpu.device(), graph, ProgramSettings::default()) }?)
}
