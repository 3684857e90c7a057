//! Finds, compiles and judges cases.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use rgraph_compiler::{Compiler, Diagnostic, Output, Settings};
use rgraph_plan::{Graph, ResourceId, Schedule};

/// Tests run in the package's folder.
pub const ROOT: &str = "tests/language";
pub const SCHEDULES: [Schedule; 3] = [Schedule::Balanced, Schedule::Memory, Schedule::Ordered];

/// A folder with `add.comp` as `add.spv`, and without names as `stripped.spv`.
static MODULES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("language");
    std::fs::create_dir_all(&folder).unwrap();
    for (name, flags) in [("add.spv", &[][..]), ("stripped.spv", &["-g0"])] {
        let made = Command::new("glslangValidator")
            .args(["-V", &format!("{ROOT}/shaders/add.comp"), "-o"])
            .arg(folder.join(name))
            .args(flags)
            .output()
            .expect("glslangValidator is on PATH");
        assert!(made.status.success(), "{made:?}");
    }
    folder
});

pub fn compiler(schedule: Schedule) -> Compiler {
    Compiler::new(Settings {
        include: vec![Path::new(ROOT).join("shaders"), MODULES.clone()],
        schedule,
    })
}

/// A graph with the host extent `output` and this body.
pub fn wrapped(body: &str) -> String {
    format!("graph Case {{\nextent output\n{body}\n}}")
}

pub fn rendered(output: &Output) -> String {
    output.diagnostics.iter().map(|it| it.render(false)).collect()
}

/// The one graph of a text that has no error, verified.
pub fn graph(text: &str, schedule: Schedule) -> Graph {
    let mut output = compiler(schedule).compile_text("case.rgraph", text);
    assert!(!output.has_errors(), "{}", rendered(&output));
    output.graphs[0].verify_all().unwrap();
    output.graphs.remove(0)
}

pub fn resource(graph: &Graph, name: &str) -> ResourceId {
    ResourceId(graph.resources.iter().position(|it| it.name == name).unwrap() as u32)
}

/// The files in a folder and below it, sorted.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] })
        .collect()
}

pub struct Case {
    pub path: PathBuf,
    pub text: String,
}

impl Case {
    pub fn read(path: PathBuf) -> Self {
        Self { text: std::fs::read_to_string(&path).unwrap(), path }
    }

    /// The case `cases/NAME.rgraph`.
    pub fn named(name: &str) -> Self {
        Self::read(format!("{ROOT}/cases/{name}.rgraph").into())
    }

    /// The cases in these folders of `cases/`.
    pub fn all(folders: &[&str]) -> Vec<Self> {
        let paths = folders
            .iter()
            .flat_map(|folder| files_below(&Path::new(ROOT).join("cases").join(folder)));
        paths.map(Self::read).collect()
    }

    /// Compiles it without its marks.
    pub fn compile(&self, compiler: &mut Compiler) -> Output {
        let lines: Vec<_> =
            self.text.lines().map(|line| line.split(" //~").next().unwrap()).collect();
        compiler.compile_text(&self.path, &lines.join("\n"))
    }

    /// What is wrong with `output`, if it is not exactly what the marks say, or doesn't verify.
    pub fn fault(&self, output: &Output) -> Option<String> {
        let mut unclaimed: Vec<_> = output.diagnostics.iter().collect();
        let mut faults = Vec::new();
        let marks = self
            .text
            .lines()
            .zip(1..)
            .filter_map(|(text, line)| Some((line, text.split_once("//~ ")?.1)));
        for (line, code) in marks {
            // Of those that label the line, the one that does so soonest is the one meant.
            let rank = |it: &Diagnostic| {
                it.labels.iter().position(|label| {
                    it.code.name() == code
                        && label.location.file.name.path() == self.path
                        && label.line_column().0 == line
                })
            };
            match unclaimed
                .iter()
                .enumerate()
                .filter_map(|(index, it)| Some((rank(it)?, index)))
                .min()
            {
                Some((_, index)) => drop(unclaimed.remove(index)),
                None => faults.push(format!("no `{code}` labels line {line}")),
            }
        }
        faults.extend(unclaimed.iter().map(|it| format!("unexpected: {}", it.render(false))));
        let is_poor = |it: &&Diagnostic| {
            it.help.is_empty() || it.labels.is_empty() || it.to_json().contains("want_")
        };
        faults.extend(
            output
                .diagnostics
                .iter()
                .filter(is_poor)
                .map(|it| format!("poorly worded: {}", it.to_json())),
        );
        faults.extend(
            output.graphs.iter().filter_map(|graph| Some(graph.verify_all().err()?.to_string())),
        );
        (!faults.is_empty()).then(|| format!("{}: {}", self.path.display(), faults.join("\n")))
    }
}

/// Fails if any case is at fault under any schedule.
pub fn judge(cases: &[Case], schedules: &[Schedule]) {
    assert!(!cases.is_empty());
    for &schedule in schedules {
        let mut compiler = compiler(schedule);
        let faults: Vec<_> =
            cases.iter().filter_map(|case| case.fault(&case.compile(&mut compiler))).collect();
        assert!(faults.is_empty(), "under {schedule:?}:\n{}", faults.join("\n\n"));
    }
}
