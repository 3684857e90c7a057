//! A folder of shaders, and short spellings of what they compile to.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use rgraph_plan::{Count, EntryPoint, Record, ShaderStage, Type, Varying};
use rgraph_spirv::{Compiled, Constant, FileName, Files, Location, Request, ShaderError};
use rgraph_spirv::{Shaders, Tools};

pub type Outcome = Result<Arc<Compiled>, ShaderError>;

pub struct Project {
    pub folder: tempfile::TempDir,
    pub files: Files,
    pub shaders: Shaders,
}

impl Project {
    /// Writes the files into a folder with an awkward name, whose `lib` is on the search path.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("-my shaders ").tempdir().unwrap();
        let include = vec![folder.path().join("lib")];
        let project = Self { folder, files: Files::new(include), shaders: Shaders::default() };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// Lets it find this compiler and no other.
    #[cfg(unix)]
    pub fn only(self, tool: &str) -> Self {
        let path = std::env::var_os("PATH").unwrap();
        let found = std::env::split_paths(&path).map(|at| at.join(tool)).find(|at| at.is_file());
        let found = found.unwrap_or_else(|| panic!("the tests need {tool} on PATH"));
        std::os::unix::fs::symlink(found, self.path(tool)).unwrap();
        self.with_own_tools(Tools::default())
    }

    #[cfg(not(unix))]
    pub fn only(self, _tool: &str) -> Self {
        self
    }

    /// Makes its own folder the only place to look for compilers.
    pub fn with_own_tools(self, tools: Tools) -> Self {
        let tools = Tools { path: Some(self.folder.path().into()), ..tools };
        Self { shaders: Shaders::with_tools(tools), ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// `settings` are defines, such as `N=2`, and constants, such as `n:2`.
    pub fn compile(
        &mut self,
        file: &str,
        entry: &str,
        stage: ShaderStage,
        settings: &[&str],
    ) -> Outcome {
        let parted = |sign: char| -> Vec<(String, Constant)> {
            let pairs = settings.iter().filter_map(|setting| setting.split_once(sign));
            pairs.map(|(name, value)| (name.into(), value.parse().unwrap())).collect()
        };
        let (file, entry) = (FileName::Disk(self.path(file)), entry.into());
        let request = Request { file, entry, stage, defines: parted('='), constants: parted(':') };
        let outcome = self.shaders.compile(&mut self.files, &request);
        assert!(outcome.as_ref().err().is_none_or(|error| !error.help.is_empty()));
        outcome
    }

    /// Compiles the compute shader `main`.
    pub fn main(&mut self, file: &str, settings: &[&str]) -> Outcome {
        self.compile(file, "main", ShaderStage::Compute, settings)
    }

    /// The dependencies, relative to the folder.
    pub fn dependencies(&self) -> Vec<String> {
        let relative = |path: &PathBuf| path.strip_prefix(self.folder.path()).unwrap().to_owned();
        let paths = self.files.dependencies();
        paths.iter().map(|path| relative(path).to_str().unwrap().replace('\\', "/")).collect()
    }
}

/// Runs a tool that must be installed and must succeed.
pub fn run(tool: &str, arguments: &[&str], folder: &Path) {
    let output = Command::new(tool).args(arguments).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("the tests need {tool} on PATH: {error}"));
    let log = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{tool}: {}", String::from_utf8_lossy(&log));
}

/// Passes on a module that `spirv-val` accepts.
#[track_caller]
pub fn valid(outcome: Outcome) -> Arc<Compiled> {
    let compiled = outcome.unwrap_or_else(|error| panic!("{error}: {:?}", labels(&error)));
    let project = Project::new(&[]);
    project.write("a.spv", &compiled.module.spirv);
    run("spirv-val", &["--target-env", "vulkan1.3", "a.spv"], project.folder.path());
    compiled
}

pub fn assemble(text: &str) -> Vec<u8> {
    let project = Project::new(&[("a.spvasm", text)]);
    run("spirv-as", &["--target-env", "spv1.4", "a.spvasm", "-o", "a.spv"], project.folder.path());
    std::fs::read(project.path("a.spv")).unwrap()
}

pub fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

/// `file:line:text`.
pub fn place<'a>(at: impl Into<Option<&'a Location>>) -> String {
    let Some(Location { file, range }) = at.into() else { return "nowhere".into() };
    let name = file.name.path().file_name().unwrap().display();
    let line = file.text[..range.start].matches('\n').count() + 1;
    format!("{name}:{line}:{}", &file.text[range.clone()])
}

pub fn labels(error: &ShaderError) -> Vec<String> {
    error.labels.iter().map(|(at, _)| place(at)).collect()
}

/// Each binding as `set.binding name Kind[count] rwa`.
pub fn bindings(entry: &EntryPoint) -> Vec<String> {
    let spelled = entry.bindings.iter().map(|b| {
        let count = match b.count {
            Count::One => String::new(),
            Count::Fixed(count) => format!("[{count}]"),
            Count::Unsized => "[]".into(),
        };
        let flags = [(b.reads, 'r'), (b.writes, 'w'), (b.atomics, 'a')];
        let flags: String = flags.iter().map(|&(set, flag)| if set { flag } else { '-' }).collect();
        format!("{}.{} {} {:?}{count} {flags}", b.set, b.binding, b.name, b.kind)
    });
    spelled.collect()
}

pub fn contents(entry: &EntryPoint, index: usize) -> String {
    spell(entry.bindings[index].contents.as_ref().unwrap())
}

pub fn push(entry: &EntryPoint) -> String {
    let record = entry.push.as_ref().unwrap();
    format!("{} {}", record.size, spell_record(record))
}

/// Arrays are `[element; count / stride]`, and matrices `columns x rows / stride`.
fn spell(ty: &Type) -> String {
    match ty {
        Type::Scalar(scalar) => format!("{scalar:?}"),
        Type::Vector(scalar, count) => format!("{scalar:?}x{count}"),
        Type::Matrix { columns, rows, stride, row_major, .. } => {
            format!("{}{columns}x{rows}/{stride}", if *row_major { "rows" } else { "mat" })
        }
        Type::Array { element, count: None, stride } => format!("[{}/{stride}]", spell(element)),
        Type::Array { element, count: Some(count), stride } => {
            format!("[{};{count}/{stride}]", spell(element))
        }
        Type::Record(record) => spell_record(record),
    }
}

fn spell_record(record: &Record) -> String {
    let fields = record.fields.iter().map(|f| format!("{}@{}:{}", f.name, f.offset, spell(&f.ty)));
    format!("{}{{{}}}", record.name, fields.collect::<Vec<_>>().join(" "))
}

/// Each as `location.component name type`.
pub fn varyings(list: &[Varying]) -> Vec<String> {
    let spell = |v: &Varying| {
        format!("{}.{} {} {:?}x{}", v.location, v.component, v.name, v.scalar, v.components)
    };
    list.iter().map(spell).collect()
}
