//! Finds the compiler of a language, and runs it.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rgraph_plan::{Number, ShaderStage};

use crate::cache::Defines;
use crate::entry::names;
use crate::files::real_path;
use crate::language::External;
use crate::{Constant, FileName, ShaderError};

/// How much of a compiler's messages is read.
const MAX_LOG_BYTES: u64 = 1 << 20;
pub const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// Where the compilers of GLSL, HLSL and Slang are, and how long one may take.
#[derive(Clone, Debug)]
pub struct Tools {
    /// Folders, written like `PATH`, to search in its place.
    pub path: Option<OsString>,
    /// A compiler that runs for longer is stopped.
    pub time_limit: Duration,
}

impl Default for Tools {
    fn default() -> Self {
        Self { path: None, time_limit: Duration::from_secs(120) }
    }
}

/// One run of a compiler. No path in it can be taken for an option.
pub struct Job<'a> {
    pub language: External,
    pub source: PathBuf,
    pub entry: &'a str,
    pub stage: ShaderStage,
    pub defines: &'a Defines,
    pub include: Vec<PathBuf>,
    /// Where the compiler's outputs go.
    pub folder: &'a Path,
}

/// A compiler at work. Dropping it stops it.
pub struct Running {
    tool: &'static str,
    child: Child,
    started: Instant,
    time_limit: Duration,
    log: PathBuf,
}

/// What a compiler left behind.
pub struct Finished {
    pub tool: &'static str,
    pub status: ExitStatus,
    pub log: String,
}

/// Where a compiler writes its SPIR-V.
pub fn output(folder: &Path) -> PathBuf {
    folder.join("output.spv")
}

/// Where it lists the files that it read.
pub fn depfile(folder: &Path) -> PathBuf {
    folder.join("output.d")
}

impl Job<'_> {
    fn command(&self, tool: &str) -> Command {
        let stage = names(self.stage);
        let mut command = Command::new(tool);
        match tool {
            "glslc" => {
                command.arg(format!("-fshader-stage={}", stage.glsl));
                command.args(["--target-env=vulkan1.3", "-MD", "-MF"]).arg(depfile(self.folder));
            }
            "dxc" => {
                command.args(["-spirv", "-fspv-target-env=vulkan1.3", "-fspv-preserve-bindings"]);
                command.args(["-T", stage.dxc_profile]);
                if !stage.dxc_profile.starts_with("lib") {
                    command.args(["-E", self.entry]);
                }
            }
            "slangc" => {
                command.args(["-entry", self.entry, "-stage", stage.slang, "-target", "spirv"]);
                // Optimizing needs a library that not every build of Slang has. Drivers do it.
                command.args(["-O0", "-fvk-use-entrypoint-name", "-preserve-params"]);
                command.args(["-matrix-layout-column-major", "-depfile"]).arg(depfile(self.folder));
            }
            _ => {
                command.args(["-V", "-S", stage.glsl, "--target-env", "vulkan1.3"]);
                if self.language == External::Hlsl {
                    command.args(["-D", "-e", self.entry, "--auto-map-bindings"]);
                    // glslang 12 marks HLSL's buffers in a way that later SPIR-V forbids.
                    command.args(["--target-env", "spirv1.3"]);
                }
                command.arg("--depfile").arg(depfile(self.folder));
            }
        }
        for (name, &value) in self.defines {
            // `#if` knows no `true`, and `1-NAME` must not become `1--2`.
            command.arg(match value.number() {
                number if number < Number::ZERO => format!("-D{name}=({value})"),
                number => format!("-D{name}={}", Constant::Number(number)),
            });
        }
        for folder in &self.include {
            command.arg(OsString::from_iter(["-I".as_ref(), folder.as_os_str()]));
        }
        command
            .arg(&self.source)
            .arg(if tool == "dxc" { "-Fo" } else { "-o" })
            .arg(output(self.folder));
        command
    }
}

/// A language's compilers, the best first, and how to get one.
fn compilers(language: External) -> (&'static [&'static str], &'static str) {
    match language {
        External::Glsl(_) => (
            &["glslc", "glslang", "glslangValidator"],
            "install the Vulkan SDK, or Debian's `glslc` or `glslang-tools`",
        ),
        External::Hlsl => (
            &["dxc", "slangc", "glslang", "glslangValidator"],
            "install the Vulkan SDK, which has `dxc`, or Debian's `glslang-tools`",
        ),
        External::Slang => (&["slangc"], "install the Vulkan SDK, or a release of Slang"),
    }
}

impl Tools {
    /// Starts the first of the language's compilers that is installed.
    pub(super) fn start(&self, file: &FileName, job: &Job) -> Result<Running, ShaderError> {
        let (tools, help) = compilers(job.language);
        for &tool in tools {
            match self.start_tool(tool, job) {
                Ok(running) => return Ok(running),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => {
                    return Err(ShaderError::new(format!("cannot run {tool}: {error}"), help));
                }
            }
        }
        let message = format!("`{}` needs {} on PATH", file.short(), tools.join(" or "));
        Err(ShaderError::new(
            message,
            format!("{help}; or compile it yourself, and name the `.spv`"),
        ))
    }

    fn start_tool(&self, tool: &'static str, job: &Job) -> io::Result<Running> {
        // A file, unlike a pipe, never blocks the writer.
        let log = job.folder.join("output.log");
        let file = File::create(&log)?;
        let mut command = job.command(tool);
        command.envs(self.path.iter().map(|path| ("PATH", path)));
        let child = command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file).spawn()?;
        Ok(Running { tool, child, started: Instant::now(), time_limit: self.time_limit, log })
    }

    /// Words that change if the job would run with other arguments, or another build of a compiler.
    pub(super) fn describe(&self, job: &Job) -> [String; 2] {
        let (tools, _) = compilers(job.language);
        let path = self.path.clone().or_else(|| std::env::var_os("PATH")).unwrap_or_default();
        let programs = std::env::split_paths(&path).flat_map(|folder| {
            tools.iter().filter_map(move |tool| {
                let program = folder.join(tool).with_extension(std::env::consts::EXE_EXTENSION);
                let metadata = program.metadata().ok()?;
                Some((real_path(&program), metadata.len(), metadata.modified().ok()))
            })
        });
        let commands = tools.iter().map(|tool| job.command(tool));
        [format!("{:?}", Vec::from_iter(commands)), format!("{:?}", Vec::from_iter(programs))]
    }
}

impl Running {
    /// Whether [`Running::finish`] would not wait.
    pub fn is_over(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None)) || self.started.elapsed() >= self.time_limit
    }

    pub fn finish(mut self, file: &FileName) -> Result<Finished, ShaderError> {
        while !self.is_over() {
            std::thread::sleep(POLL_INTERVAL);
        }
        let (tool, limit) = (self.tool, self.time_limit);
        let message = match self.result() {
            Ok(Some(finished)) => return Ok(finished),
            Ok(None) => format!("{tool} was stopped after {limit:?} on `{}`", file.short()),
            Err(error) => format!("cannot run {tool}: {error}"),
        };
        Err(ShaderError::new(message, "compile it yourself, and name the `.spv`"))
    }

    /// `None` if it is still at work.
    fn result(&mut self) -> io::Result<Option<Finished>> {
        let Some(status) = self.child.try_wait()? else { return Ok(None) };
        let mut log = Vec::new();
        File::open(&self.log)?.take(MAX_LOG_BYTES).read_to_end(&mut log)?;
        let log = String::from_utf8_lossy(&log).into_owned();
        Ok(Some(Finished { tool: self.tool, status, log }))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Neither does anything to a process that has been waited for.
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
