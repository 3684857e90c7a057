//! `#include` and `#if` for WGSL, with a map back to the files that the user wrote.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use super::condition;
use crate::cache::Defines;
use crate::lines::lines;
use crate::text::{self, Comments};
use crate::{FileName, Files, Location, ShaderError, SourceFile};

const MAX_INCLUDE_DEPTH: usize = 64;
/// The size of a shader with all its includes.
const MAX_SOURCE_BYTES: usize = 4 << 20;

/// The one text that naga parses.
#[derive(Default, PartialEq, Eq)]
pub struct Expanded {
    /// Without comments and directives. The defines' constants come last.
    pub code: String,
    /// Where each run of `code` starts, and where it came from.
    runs: Vec<(usize, Location)>,
}

impl Expanded {
    /// Where these bytes of the code came from; `None` for a define's constant.
    pub fn locate(&self, range: Range<usize>) -> Option<Location> {
        let after = self.runs.partition_point(|(start, _)| *start <= range.start);
        let (start, run) = &self.runs[after.checked_sub(1)?];
        let in_file = |offset: usize| run.range.start + (offset - start);
        let (first, end) = (in_file(range.start), in_file(range.end.max(range.start)));
        let text = &run.file.text;
        let range =
            text.floor_char_boundary(first)..text.ceil_char_boundary(end.min(run.range.end));
        (first <= run.range.end).then(|| Location { file: run.file.clone(), range })
    }

    /// The end of the last text that the user wrote.
    pub fn end(&self) -> Option<Location> {
        let (_, run) = self.runs.last()?;
        let end = run.file.text[..run.range.end].trim_end().len();
        Some(Location { file: run.file.clone(), range: end..end })
    }

    fn push(&mut self, code: &str, from: Location) {
        match self.runs.last_mut() {
            Some((_, last))
                if Arc::ptr_eq(&last.file, &from.file) && last.range.end == from.range.start =>
            {
                last.range.end = from.range.end;
            }
            _ => {
                // A file's last line may have no end.
                self.code.push('\n');
                self.runs.push((self.code.len(), from));
            }
        }
        self.code.push_str(code);
    }
}

/// Expands `root`, and lists the files that it reads in `sources`.
pub fn expand(
    files: &mut Files,
    root: &FileName,
    defines: &Defines,
    sources: &mut Vec<Arc<SourceFile>>,
) -> Result<Expanded, ShaderError> {
    let (head, body, seen, bytes) = Default::default();
    let mut expander = Expander { files, defines, sources, head, body, seen, bytes };
    expander.file(root, None, 0)?;
    let Expander { mut head, body, .. } = expander;
    head.runs.extend(body.runs.into_iter().map(|(start, run)| (head.code.len() + start, run)));
    head.code.push_str(&body.code);
    for (name, value) in defines.iter().filter(|(name, _)| text::has_word(&body.code, name)) {
        write!(head.code, "\nconst {name} = {value};").expect("a string takes any text");
    }
    Ok(head)
}

struct Expander<'a> {
    files: &'a mut Files,
    defines: &'a Defines,
    sources: &'a mut Vec<Arc<SourceFile>>,
    /// The `enable` and `requires` lines of all files, which WGSL wants first.
    head: Expanded,
    body: Expanded,
    seen: HashSet<FileName>,
    bytes: usize,
}

/// An `#if` that has not ended.
struct Branch {
    opening: Location,
    active: bool,
    /// Whether no later arm may be active.
    decided: bool,
    has_else: bool,
}

fn error(at: &Location, message: impl AsRef<str>, help: &str) -> ShaderError {
    let message = format!("`{}` does not compile: {}", at.file.name.short(), message.as_ref());
    ShaderError::new(message, help).at(Some(at.clone()), "here")
}

impl Expander<'_> {
    fn file(
        &mut self,
        name: &FileName,
        directive: Option<&Location>,
        depth: usize,
    ) -> Result<(), ShaderError> {
        // Two spellings of a path are one file. That also ends every cycle.
        if !self.seen.insert(self.files.identity(name)) {
            return Ok(());
        }
        let included = |error: ShaderError| error.at(directive.cloned(), "included here");
        let file =
            self.files.text(name).map_err(|e| included(ShaderError::unreadable(name, &e)))?;
        self.sources.push(file.clone());
        self.bytes += file.text.len();
        let past = |limit: String| {
            let message = format!("`{}` is past the limit of {limit}", name.short());
            Err(included(ShaderError::new(message, "split the shader, or include less")))
        };
        if self.bytes > MAX_SOURCE_BYTES {
            return past(format!("{} MiB of WGSL in one shader", MAX_SOURCE_BYTES >> 20));
        } else if depth > MAX_INCLUDE_DEPTH {
            return past(format!("{MAX_INCLUDE_DEPTH} nested includes"));
        }
        self.lines(&file, depth)
    }

    fn lines(&mut self, file: &Arc<SourceFile>, depth: usize) -> Result<(), ShaderError> {
        let at = |range| Location { file: file.clone(), range };
        let code = text::without_comments(&file.text, Comments::Nested).map_err(|start| {
            error(&at(start..start + 2), "a comment never ends", "close it with `*/`")
        })?;
        let mut branches: Vec<Branch> = Vec::new();
        let mut end = 0;
        for line in lines(&code) {
            let start = end;
            end += line.len();
            let trimmed = line.trim();
            if let Some(directive) = trimmed.strip_prefix('#') {
                let first = end - line.trim_start().len();
                self.directive(directive, at(first..first + trimmed.len()), &mut branches, depth)?;
            } else if branches.last().is_none_or(|branch| branch.active) {
                let is_head = (trimmed.starts_with("enable ") || trimmed.starts_with("requires "))
                    && trimmed.find(';') == Some(trimmed.len() - 1);
                let target = if is_head { &mut self.head } else { &mut self.body };
                target.push(line, at(start..end));
            }
        }
        match branches.pop() {
            Some(open) => Err(error(&open.opening, "an `#if` never ends", "add `#endif`")),
            None => Ok(()),
        }
    }

    fn directive(
        &mut self,
        text: &str,
        at: Location,
        branches: &mut Vec<Branch>,
        depth: usize,
    ) -> Result<(), ShaderError> {
        let text = text.trim_start();
        let (word, argument) =
            text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
        let argument = argument.trim();
        let active = branches.last().is_none_or(|branch| branch.active);
        let holds = || {
            condition::holds(word, argument, self.defines)
                .ok_or_else(|| error(&at, format!("`#{text}` is not a condition"), condition::HELP))
        };
        match (word, branches.last_mut()) {
            ("include", _) if active => self.include(argument, &at, depth)?,
            ("include", _) => {}
            ("if" | "ifdef" | "ifndef", _) => {
                let taken = holds()? && active;
                let decided = taken || !active;
                branches.push(Branch { opening: at, active: taken, decided, has_else: false });
            }
            ("else" | "endif", _) if !argument.is_empty() => {
                let help = "remove it, or write `#elif` for a further condition";
                return Err(error(&at, format!("there is text after `#{word}`"), help));
            }
            ("elif" | "else", Some(branch)) if !branch.has_else => {
                branch.has_else = word == "else";
                branch.active = (branch.has_else || holds()?) && !branch.decided;
                branch.decided |= branch.active;
            }
            ("endif", Some(_)) => drop(branches.pop()),
            ("elif" | "else" | "endif", _) => {
                let help = "the order is `#if`, any `#elif`, one `#else`, `#endif`, in one file";
                return Err(error(&at, format!("`#{word}` has no `#if` to belong to"), help));
            }
            _ => {
                let help = "WGSL files take `#include`, `#if`, `#ifdef`, `#ifndef`, `#elif`, \
                            `#else` and `#endif`; values come from `define` in the pass";
                return Err(error(&at, format!("`#{word}` is not a directive"), help));
            }
        }
        Ok(())
    }

    fn include(&mut self, argument: &str, at: &Location, depth: usize) -> Result<(), ShaderError> {
        let path = argument.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let path = path.ok_or_else(|| {
            error(at, "`#include` needs a quoted file name", "write `#include \"file.wgsl\"`")
        })?;
        let name = self.files.find(path, &at.file.name).ok_or_else(|| {
            let help = "a path is relative to the file that names it, then to each `-I` folder";
            error(at, format!("there is no file `{path}` to include"), help)
        })?;
        self.file(&name, Some(at), depth + 1)
    }
}

/// Equal expansions have equal code, so that is enough to hash.
impl std::hash::Hash for Expanded {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.code.hash(state);
    }
}
