//! GLSL, HLSL and Slang, through their own compilers.

mod messages;
mod outline;
mod sources;
mod tools;

use std::path::Path;
use std::sync::Arc;

use rgraph_plan::ShaderStage;

use crate::cache::Defines;
use crate::language::External;
use crate::spirv::{self, Binary};
use crate::{FileName, Files, Location, Request, ShaderError, SourceFile, entry, text};
pub use outline::Outline;
pub use sources::Sources;
pub use tools::Tools;
use tools::{Finished, Job};

/// GLSL has no other entry point.
const GLSL_ENTRY: &str = "main";

/// The functions that look like entry points, without compiling the file.
pub fn entries(
    files: &mut Files,
    file: &FileName,
    language: External,
) -> Result<Vec<(String, Option<ShaderStage>)>, ShaderError> {
    let sources = Sources::scan(files, file)?;
    Ok(candidates(&Outline::of(&sources), language))
}

fn candidates(outline: &Outline, language: External) -> Vec<(String, Option<ShaderStage>)> {
    if let External::Glsl(stage) = language {
        return vec![(GLSL_ENTRY.into(), stage)];
    }
    let mut seen = std::collections::HashSet::new();
    (outline.functions.iter().filter(|function| function.stage.is_some() || function.has_semantics))
        .map(|function| (function.name.clone(), function.stage))
        .filter(|candidate| seen.insert(candidate.clone()))
        .collect()
}

/// Compiles the entry point of `request`. `read` gets the source files, if no define that they
/// don't mention can matter.
pub fn compile(
    tools: &Tools,
    files: &mut Files,
    request: &Request,
    language: External,
    defines: &Defines,
    read: &mut Option<Vec<Arc<SourceFile>>>,
) -> Result<(spirv::Program, Outline), ShaderError> {
    let file = &request.file;
    let mut sources = Sources::scan(files, file)?;
    let outline = Outline::of(&sources);
    let entries: Vec<_> = (candidates(&outline, language).into_iter())
        .map(|(name, stage)| (name, stage.unwrap_or(request.stage)))
        .collect();
    let wrong_entry = entry::find(&entries, request, |name| outline.named(name)).err();
    // The outline may miss an entry point of HLSL or Slang, so their compilers get to look for it.
    let is_hopeless = matches!(language, External::Glsl(_))
        || !text::is_identifier(&request.entry)
        || entries.iter().any(|(name, _)| *name == request.entry);
    if let Some(error) = wrong_entry.clone().filter(|_| is_hopeless) {
        return Err(error);
    }

    let no_room = |error| {
        let help = "make sure that the temporary folder exists and has room";
        ShaderError::new(format!("cannot write the compiler's temporary files: {error}"), help)
    };
    let folder = tempfile::Builder::new().prefix("rgc").tempdir().map_err(no_room)?;
    sources.mirror_if_needed(folder.path()).map_err(no_room)?;
    let (source, include) = sources.arguments(files.include());
    let Request { entry, stage, .. } = request;
    let job =
        Job { language, source, entry, stage: *stage, defines, include, folder: folder.path() };
    let finished = tools.run(file, &job)?;
    // glslang only warns of a missing HLSL entry point, and writes an empty one.
    let has_entry = !finished.log.contains("Entry point not found");
    let result = if finished.status.success() && has_entry {
        // DXC writes no depfile while it compiles, so the scan has to do for it.
        if let Ok(rule) = std::fs::read_to_string(job.depfile()) {
            let paths = messages::prerequisites(&rule);
            sources.complete &= paths.is_some();
            for path in paths.unwrap_or_default() {
                sources.resolve(files, &path);
            }
        }
        load(file, &job, finished.tool).map(|binary| (spirv::Program::new(binary), outline))
    } else {
        let blames_entry = !has_entry || finished.log.contains("entry point");
        Err((wrong_entry.filter(|_| blames_entry))
            .unwrap_or_else(|| failure(files, &mut sources, file, &finished)))
    };
    *read = sources.complete.then(|| sources.list.into_iter().map(|source| source.file).collect());
    result
}

fn load(file: &FileName, job: &Job, tool: &str) -> Result<Binary, ShaderError> {
    let bytes = Files::default().bytes(&FileName::Disk(job.output())).map_err(|error| {
        let message = format!("cannot read what {tool} made of `{}`: {error}", file.short());
        ShaderError::new(message, format!("check that this {tool} can write SPIR-V"))
    })?;
    Binary::from_bytes(&bytes).map_err(|fault| fault.of(file))
}

fn failure(
    files: &mut Files,
    sources: &mut Sources,
    file: &FileName,
    run: &Finished,
) -> ShaderError {
    let messages = messages::errors(&run.log);
    let mut labels: Vec<(Location, String)> = Vec::new();
    let mut last_line = None;
    for message in &messages {
        // Further errors on a line mostly follow from the first.
        if let Some(position) = &message.position
            && last_line.replace((position.path, position.line))
                != Some((position.path, position.line))
            && let Some(file) = sources.resolve(files, Path::new(position.path))
        {
            let range = messages::range(&file.text, position, message.text);
            labels.push((Location { file, range }, message.text.to_owned()));
        }
    }
    let last_words = run.log.lines().rfind(|line| !line.trim().is_empty());
    let (file, cause) = match (labels.first(), messages.first()) {
        (Some((at, text)), _) => (&at.file.name, text.clone()),
        (None, Some(message)) => (file, message.text.to_owned()),
        (None, None) => (file, format!("{} ({})", last_words.unwrap_or("no message"), run.status)),
    };
    let message = format!("`{}` does not compile: {cause}", file.short());
    let help = match file.path().extension().is_some_and(|ending| ending == "wgsl") {
        true => {
            "only WGSL can include WGSL: write what you need of it in this shader's language".into()
        }
        false => format!("correct what {} reports", run.tool),
    };
    ShaderError { message, labels, help }
}
