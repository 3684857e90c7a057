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
use crate::language::External;
use crate::{Constant, FileName, ShaderError};

/// How much of a compiler's messages is read.
const MAX_LOG_BYTES: u64 = 1 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(2);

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

/// What a compiler left behind.
pub struct Finished {
    pub tool: &'static str,
    pub status: ExitStatus,
    pub log: String,
}

impl Job<'_> {
    pub fn output(&self) -> PathBuf {
        self.folder.join("output.spv")
    }

    pub fn depfile(&self) -> PathBuf {
        self.folder.join("output.d")
    }

    fn command(&self, tool: &str) -> Command {
        let stage = names(self.stage);
        let mut command = Command::new(tool);
        match tool {
            "glslc" => {
                command.arg(format!("-fshader-stage={}", stage.glsl));
                command.args(["--target-env=vulkan1.3", "-MD", "-MF"]).arg(self.depfile());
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
                command.args(["-matrix-layout-column-major", "-depfile"]).arg(self.depfile());
            }
            _ => {
                command.args(["-V", "-S", stage.glsl, "--target-env", "vulkan1.3"]);
                if self.language == External::Hlsl {
                    command.args(["-D", "-e", self.entry, "--auto-map-bindings"]);
                    // glslang 12 marks HLSL's buffers in a way that later SPIR-V forbids.
                    command.args(["--target-env", "spirv1.3"]);
                }
                command.arg("--depfile").arg(self.depfile());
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
        command.arg(&self.source).arg(if tool == "dxc" { "-Fo" } else { "-o" }).arg(self.output());
        command
    }
}

impl Tools {
    /// Runs the first of the language's compilers that is installed.
    pub(super) fn run(&self, file: &FileName, job: &Job) -> Result<Finished, ShaderError> {
        let (tools, help): (&[&'static str], _) = match job.language {
            External::Glsl(_) => (
                &["glslc", "glslang", "glslangValidator"],
                "install the Vulkan SDK, or Debian's `glslc` or `glslang-tools`",
            ),
            External::Hlsl => (
                &["dxc", "slangc", "glslang", "glslangValidator"],
                "install the Vulkan SDK, which has `dxc`, or Debian's `glslang-tools`",
            ),
            External::Slang => (&["slangc"], "install the Vulkan SDK, or a release of Slang"),
        };
        let file = file.short();
        for &tool in tools {
            match self.run_tool(tool, job) {
                Ok(Some(finished)) => return Ok(finished),
                Ok(None) => {
                    let limit = self.time_limit;
                    let message = format!("{tool} was stopped after {limit:?} on `{file}`");
                    return Err(ShaderError::new(
                        message,
                        "compile it yourself, and name the `.spv`",
                    ));
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => {
                    return Err(ShaderError::new(format!("cannot run {tool}: {error}"), help));
                }
            }
        }
        let message = format!("`{file}` needs {} on PATH", tools.join(" or "));
        Err(ShaderError::new(
            message,
            format!("{help}; or compile it yourself, and name the `.spv`"),
        ))
    }

    /// `None` if it ran out of time.
    fn run_tool(&self, tool: &'static str, job: &Job) -> io::Result<Option<Finished>> {
        // A file, unlike a pipe, never blocks the writer.
        let log_path = job.folder.join("output.log");
        let log = File::create(&log_path)?;
        let mut command = job.command(tool);
        command.envs(self.path.iter().map(|path| ("PATH", path)));
        let child = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()?;
        let Some(status) = wait(child, self.time_limit)? else { return Ok(None) };
        let mut log = Vec::new();
        File::open(log_path)?.take(MAX_LOG_BYTES).read_to_end(&mut log)?;
        Ok(Some(Finished { tool, status, log: String::from_utf8_lossy(&log).into_owned() }))
    }
}

fn wait(mut child: Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    child.kill()?;
    child.wait().map(|_| None)
}
