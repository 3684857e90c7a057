//! GLSL, HLSL and Slang, through their own compilers.

mod cache;
mod messages;
mod outline;
mod sources;
mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rgraph_plan::ShaderStage;
use tempfile::TempDir;

use crate::cache::Defines;
use crate::language::External;
use crate::spirv::{self, Binary};
use crate::{FileName, Files, Location, Request, ShaderError, SourceFile, entry, text};
use cache::Slot;
pub use cache::ToolCache;
pub use outline::Outline;
pub use sources::Sources;
use tools::{Finished, Job, Running};
pub use tools::{POLL_INTERVAL, Tools};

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

/// One entry point on its way through a compiler. Several can be at once.
pub struct Compilation {
    file: FileName,
    sources: Sources,
    outline: Outline,
    /// The error to give if the compiler can't find the entry point either.
    wrong_entry: Option<ShaderError>,
    work: Work,
}

enum Work {
    Cached(Binary),
    /// The compiler goes before its folder does.
    Running(Running, TempDir, Option<Slot>),
}

impl Compilation {
    /// `sources` are those of the request's file.
    pub fn start(
        (tools, cache): (&Tools, Option<&ToolCache>),
        mut sources: Sources,
        include: &[PathBuf],
        request: &Request,
        language: External,
        defines: &Defines,
    ) -> Result<Self, ShaderError> {
        let Request { file, entry, stage, .. } = request;
        let outline = Outline::of(&sources);
        let entries: Vec<_> = (candidates(&outline, language).into_iter())
            .map(|(name, given)| (name, given.unwrap_or(*stage)))
            .collect();
        let wrong_entry = entry::find(&entries, request, |name| outline.named(name)).err();
        // The outline may miss an entry point of HLSL or Slang, so their compilers get to look.
        let is_hopeless = matches!(language, External::Glsl(_))
            || !text::is_identifier(entry)
            || entries.iter().any(|(name, _)| name == entry);
        if let Some(error) = wrong_entry.clone().filter(|_| is_hopeless) {
            return Err(error);
        }

        let job = |sources: &Sources, folder| {
            let (source, include) = sources.arguments(include);
            Job { language, source, entry, stage: *stage, defines, include, folder }
        };
        let slot = cache.and_then(|cache| {
            let command = tools.describe(&job(&sources, "".as_ref()));
            Some(cache.slot(command, &sources, &sources.candidates(include)?))
        });
        if let Some(binary) = slot.as_ref().and_then(|slot| Binary::from_bytes(&slot.get()?).ok()) {
            let work = Work::Cached(binary);
            return Ok(Self { file: file.clone(), sources, outline, wrong_entry, work });
        }
        let no_room = |error| {
            let help = "make sure that the temporary folder exists and has room";
            ShaderError::new(format!("cannot write the compiler's temporary files: {error}"), help)
        };
        let folder = tempfile::Builder::new().prefix("rgc").tempdir().map_err(no_room)?;
        sources.mirror_if_needed(folder.path()).map_err(no_room)?;
        let running = tools.start(file, &job(&sources, folder.path()))?;
        let work = Work::Running(running, folder, slot);
        Ok(Self { file: file.clone(), sources, outline, wrong_entry, work })
    }

    /// Whether [`Compilation::finish`] would not wait.
    pub fn is_over(&mut self) -> bool {
        match &mut self.work {
            Work::Cached(_) => true,
            Work::Running(running, ..) => running.is_over(),
        }
    }

    /// `read` gets the source files, if no define that they don't mention can matter.
    pub fn finish(
        self,
        files: &mut Files,
        read: &mut Option<Vec<Arc<SourceFile>>>,
    ) -> Result<(spirv::Program, Outline), ShaderError> {
        let Self { file, mut sources, outline, wrong_entry, work } = self;
        let binary = match work {
            Work::Cached(binary) => Ok(binary),
            Work::Running(running, folder, slot) => {
                let finished = running.finish(&file)?;
                // glslang only warns of a missing HLSL entry point, and writes an empty one.
                let has_entry = !finished.log.contains("Entry point not found");
                if finished.status.success() && has_entry {
                    let was_foreseen = take_in_depfile(files, &mut sources, folder.path());
                    let slot = slot.filter(|_| was_foreseen && sources.were_seen_as_read());
                    load(&file, folder.path(), finished.tool, slot)
                } else {
                    let blames_entry = !has_entry || finished.log.contains("entry point");
                    Err((wrong_entry.filter(|_| blames_entry))
                        .unwrap_or_else(|| failure(files, &mut sources, &file, &finished)))
                }
            }
        };
        *read = sources.complete.then(|| sources.list.into_iter().map(|it| it.file).collect());
        Ok((spirv::Program::new(binary?), outline))
    }
}

/// Adds the files that the compiler read. Returns whether the scan had found them all.
fn take_in_depfile(files: &mut Files, sources: &mut Sources, folder: &Path) -> bool {
    let paths = match std::fs::read_to_string(tools::depfile(folder)) {
        Ok(rule) => messages::prerequisites(&rule),
        // DXC writes no depfile while it compiles, so all that it may have read counts.
        Err(_) => sources.candidates(files.include()),
    };
    let Some(paths) = paths else {
        sources.complete = false;
        return false;
    };
    let scanned = sources.list.len();
    let unread = paths.iter().filter(|path| sources.resolve(files, path).is_none()).count();
    unread == 0 && sources.list.len() == scanned
}

/// What the compiler wrote, which also goes to `slot`.
fn load(
    file: &FileName,
    folder: &Path,
    tool: &str,
    slot: Option<Slot>,
) -> Result<Binary, ShaderError> {
    let output = FileName::Disk(tools::output(folder));
    let bytes = Files::default().bytes(&output).map_err(|error| {
        let message = format!("cannot read what {tool} made of `{}`: {error}", file.short());
        ShaderError::new(message, format!("check that this {tool} can write SPIR-V"))
    })?;
    let binary = Binary::from_bytes(&bytes).map_err(|fault| fault.of(file))?;
    slot.inspect(|slot| slot.put(&bytes));
    Ok(binary)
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
