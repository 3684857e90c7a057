//! `rgc run`.

mod execute;
mod files;
mod host_sets;
mod picture;
mod settings;
mod texel;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use rgraph_host::{Gpu, GpuSettings};
use rgraph_plan::{
    Draft, Feature, Field, Graph, Ownership, Requirements, ResourceKind, State, VariantId,
};
use rgraph_runtime as rt;

use crate::failure::{Failure, Outcome};
use crate::input::{Selection, assignment};
use crate::output;
use execute::Job;
use files::{Direction, Named};
use settings::FrameSettings;

/// Runs a graph with no window, and writes its results to files
///
/// A file is .png, .exr or .bin (tightly packed, little-endian), and holds mip 0. Imports that
/// get no file hold zeros, and host-recorded passes draw nothing. Here --set also takes a flag
/// (NAME=true), the active size of a dynamic extent (NAME=WxH) and a rect (NAME=X,Y,W,H).
#[derive(Args)]
pub struct Run {
    /// The .rgraph file, or a bundle
    file: PathBuf,
    /// How many frames to run and commit. The last one is written
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    frames: u64,
    /// Fills an import, an upload or a persistent resource
    #[arg(long = "input", value_name = "NAME=FILE", value_parser = assignment)]
    inputs: Vec<(String, String)>,
    /// Writes an export, an import, a readback, a history or a persistent resource
    #[arg(long = "output", value_name = "NAME=FILE", value_parser = assignment)]
    outputs: Vec<(String, String)>,
    /// Times each pass on the GPU, and writes one line of JSON a frame, for `rgc plan --profile`
    #[arg(long, value_name = "F")]
    profile: Option<PathBuf>,
    /// Turns on the validation layer, and fails on any warning or error
    #[arg(long)]
    validate: bool,
    #[command(flatten)]
    selection: Selection,
}

impl Run {
    pub fn run(mut self) -> Outcome {
        let mut compiler = self.selection.compiler();
        let graph = Arc::new(self.selection.load_mapped(&mut compiler, &self.file, false)?.0);
        let settings = FrameSettings::take(&graph, &mut self.selection.values)?;
        let mut config = self.selection.config(&graph)?;
        let named = |files: &[(String, String)], direction| {
            files
                .iter()
                .map(|(name, path)| Named::new(&graph, direction, name, path))
                .collect::<Outcome<Vec<_>>>()
        };
        let (outputs, given) =
            (named(&self.outputs, Direction::Output)?, named(&self.inputs, Direction::Input)?);
        self.check_outputs(compiler.dependencies())?;
        given.iter().try_for_each(|input| input.suggest_extent(&graph, &mut config))?;
        let sizes = graph.resolve(&config)?;
        settings.check(&graph, &sizes)?;
        let contents =
            outputs.iter().map(|it| it.contents(&graph, &sizes)).collect::<Outcome<Vec<_>>>()?;
        let mut inputs = HashMap::new();
        for input in given {
            if inputs
                .insert(input.name.clone(), input.load(&input.contents(&graph, &sizes)?)?)
                .is_some()
            {
                return Err(Failure::Usage(format!(
                    "`{}` has more than one `--input`",
                    input.name
                )));
            }
        }
        let required = requirements(&graph, sizes.variant)?;
        note_unfilled_pushes(&graph, sizes.variant);

        // A shader under test may read or write past the end of a buffer.
        let mut optional = Requirements::default();
        optional.need(Feature::RobustBufferAccess);
        let gpu = Gpu::new(&GpuSettings { required, optional, validate: self.validate })?;
        let job =
            Job { graph, config, variant: sizes.variant, settings, frames: self.frames, inputs };
        let mut profile = self.profile.as_ref().map(|path| Draft::new(path, [])).transpose()?;
        let names = outputs.iter().map(|output| output.name.as_str());
        let results = job.run(&gpu, names, profile.as_mut());
        gpu.close()?;
        let filled = outputs.iter().zip(&contents).zip(results?);
        let drafts = filled.map(|((output, contents), bytes)| output.draft(contents, bytes));
        Ok(Draft::commit(drafts.collect::<Outcome<Vec<_>>>()?.into_iter().chain(profile))?)
    }

    /// An `--output` may replace an `--input`, so that runs can carry a state on.
    fn check_outputs(&self, mut sources: Vec<PathBuf>) -> Outcome {
        let outputs = self.outputs.iter().map(|(_, file)| ("--output", Path::new(file)));
        let profile = self.profile.as_deref().map(|path| ("--profile", path));
        sources.push(self.file.clone());
        output::check_all(outputs.chain(profile), &sources)?;
        let inputs: Vec<_> = self.inputs.iter().map(|(_, file)| file.into()).collect();
        output::check_all(profile, &inputs)
    }
}

/// An engine fills what `push { … }` leaves out. Here nothing does, which is easy to overlook.
fn note_unfilled_pushes(graph: &Graph, variant: VariantId) {
    /// Passes to name at most.
    const SHOWN: usize = 8;
    let passes = graph[variant]
        .steps
        .iter()
        .map(|step| &graph[step.pass])
        .filter(|pass| !pass.is_host_recorded());
    let notes = passes
        .flat_map(|pass| pass.pipelines().iter().map(move |pipeline| (pass, pipeline)))
        .filter_map(|(pass, pipeline)| {
            let is_filled = |field: &&Field| {
                pipeline.push.iter().any(|value| {
                    (field.offset..field.offset + field.ty.size()).contains(&value.offset)
                })
            };
            let fields = pipeline.push_record.as_ref()?.fields.iter();
            let names: Vec<_> = fields
                .filter(|field| !is_filled(field) && !field.name.is_empty())
                .map(|field| format!("`{}`", field.name))
                .collect();
            (!names.is_empty()).then(|| {
                format!(
                    "note: `{}` pushes no value for {}, so it gets zeros",
                    pass.name,
                    names.join(", ")
                )
            })
        });
    notes.take(SHOWN).for_each(crate::terminal::note);
}

/// Whether the runtime would run a shader that takes zeros for pointers.
fn follows_addresses(graph: &Graph, pass: &rgraph_plan::Pass) -> bool {
    const PHYSICAL_STORAGE_BUFFER_ADDRESSES: u32 = 5347;
    let draws = matches!(&pass.work, rgraph_plan::Work::Raster(it) if !it.draws.is_empty());
    let mut modules = pass.pipelines().iter().flat_map(|it| &graph[it.pipeline].modules);
    (draws || !pass.is_host_recorded())
        && modules.any(|&id| graph[id].capabilities.contains(&PHYSICAL_STORAGE_BUFFER_ADDRESSES))
}

/// What the device needs for the variant, and for the imports that are made for it.
fn requirements(graph: &Graph, variant: VariantId) -> Outcome<Requirements> {
    let mut required =
        Requirements::of_variant(graph, variant).with_swapchain(files::swapchain_format());
    for need in &graph[variant].resources {
        if let Ownership::Import { from: State::Present, .. } = graph[need.resource].ownership {
            required.extensions.insert("VK_KHR_swapchain");
        }
    }
    let mut passes = graph[variant].steps.iter().map(|step| &graph[step.pass]);
    if let Some(pass) = passes.find(|pass| follows_addresses(graph, pass)) {
        return Err(Failure::Input(format!(
            "a shader of `{}` follows device addresses, and only a host can give it those",
            pass.name
        )));
    }
    let pipelines = graph[variant].steps.iter().flat_map(|step| graph[step.pass].pipelines());
    let mut bound = pipelines
        .flat_map(|it| &it.descriptors)
        .filter_map(|it| Some(&graph[it.view?.slice.resource]));
    match bound.find(|resource| resource.kind == ResourceKind::AccelerationStructure) {
        Some(traced) => Err(Failure::Input(format!(
            "a shader traces `{}`, and only a host can build an acceleration structure",
            traced.name
        ))),
        None => Ok(required),
    }
}

impl From<rt::Error> for Failure {
    fn from(error: rt::Error) -> Self {
        match error {
            rt::Error::Unsupported(_) => Self::Device(error.to_string()),
            rt::Error::Config(_) | rt::Error::ActiveExtent { .. } | rt::Error::Rect { .. } => {
                Self::Usage(error.to_string())
            }
            _ => Self::Input(error.to_string()),
        }
    }
}

impl From<rgraph_host::Error> for Failure {
    fn from(error: rgraph_host::Error) -> Self {
        match error {
            rgraph_host::Error::Runtime(error) => error.into(),
            _ if error.is_no_device() => Self::Device(error.to_string()),
            _ => Self::Input(error.to_string()),
        }
    }
}
