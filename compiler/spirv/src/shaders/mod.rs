//! Compiles each entry point once, whatever its language.

mod ahead;
mod units;

use std::sync::Arc;

use rgraph_plan::ShaderStage;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cache::{DefineCache, Defines};
use crate::constant::Settable;
use crate::external::{self, Compilation, Sources, ToolCache, Tools};
use crate::language::{External, Language};
use crate::{Compiled, Constant, FileName, Files, Request, ShaderError, spirv, text, wgsl};
use units::{Program, Units};

type Outcome<T> = Result<T, ShaderError>;

/// A file, with the entry point if its language compiles one at a time.
type Input = (FileName, Option<(String, ShaderStage)>);

/// What has been compiled so far. It goes with one [`Files`]: when files change, make both anew,
/// or call [`Shaders::forget`].
///
/// ```
/// use rgraph_plan::ShaderStage;
/// use rgraph_spirv::{FileName, Files, Request, Shaders};
///
/// let (mut files, file) = (Files::default(), FileName::Disk("idle.wgsl".into()));
/// files.provide(file.clone(), "@compute @workgroup_size(8, 4) fn main() {}");
/// let (entry, stage) = ("main".into(), ShaderStage::Compute);
/// let request = Request { file, entry, stage, defines: vec![], constants: vec![] };
/// let compiled = Shaders::default().compile(&mut files, &request)?;
/// assert_eq!(compiled.module.entry.workgroup_size, Some([8, 4, 1]));
/// # Ok::<(), rgraph_spirv::ShaderError>(())
/// ```
#[derive(Default)]
pub struct Shaders {
    tools: Tools,
    tool_cache: Option<ToolCache>,
    /// Keys of `units`.
    loaded: FxHashMap<Input, DefineCache<Outcome<usize>>>,
    /// Defines that differ often select the same WGSL.
    parsed: FxHashMap<Arc<wgsl::Expanded>, Outcome<usize>>,
    units: Units,
}

/// A WGSL file under one set of defines.
#[derive(Clone, Debug)]
pub struct WgslText<'a> {
    /// Plain WGSL, with its includes and without directives.
    pub code: &'a str,
    /// The entry points that were asked for, each with the values of its overrides.
    pub entries: Vec<(&'a str, Vec<(String, f64)>)>,
}

impl Shaders {
    /// Runs the compilers of GLSL, HLSL and Slang in another way than from `PATH`.
    pub fn with_tools(tools: Tools) -> Self {
        Self { tools, ..Self::default() }
    }

    /// Takes from `cache` what another compiler has made before, and adds the rest to it.
    pub fn use_cache(&mut self, cache: ToolCache) {
        self.tool_cache = Some(cache);
    }

    /// Compiles and reflects an entry point. Requests that differ only in defines and constants
    /// which the file doesn't have give the same `Arc`.
    pub fn compile(&mut self, files: &mut Files, request: &Request) -> Outcome<Arc<Compiled>> {
        let defines = checked(&request.defines)?;
        let file = &request.file;
        let index = match Language::of(file)? {
            Language::Wgsl => self.load_wgsl(files, file, &defines)?,
            Language::Spirv => self.load_spirv(files, file)?,
            Language::External(language) => {
                self.load_external(files, request, language, &defines)?
            }
        };
        self.units.get_mut(index).compile(request)
    }

    /// Drops what may depend on these files, and what failed to load.
    pub fn forget(&mut self, stale: &[FileName]) {
        let mut kept = FxHashSet::default();
        for cache in self.loaded.values_mut() {
            cache.retain(stale, |unit| {
                kept.extend(unit.as_ref().ok().copied());
                unit.is_ok()
            });
        }
        self.parsed.retain(|_, unit| unit.as_ref().is_ok_and(|unit| kept.contains(unit)));
        self.units.all.retain(|unit, _| kept.contains(unit));
    }

    /// The entry points of a file. The stage is `None` where the source leaves it to the caller,
    /// as a `.glsl` file and an HLSL function with no attribute do.
    pub fn entry_points(
        &mut self,
        files: &mut Files,
        file: &FileName,
        defines: &[(String, Constant)],
    ) -> Outcome<Vec<(String, Option<ShaderStage>)>> {
        let index = match Language::of(file)? {
            Language::Wgsl => self.load_wgsl(files, file, &checked(defines)?)?,
            Language::Spirv => self.load_spirv(files, file)?,
            Language::External(language) => return external::entries(files, file, language),
        };
        let entries = self.units.all[&index].entries.iter();
        Ok(entries.map(|(name, stage)| (name.clone(), Some(*stage))).collect())
    }

    /// Each distinct WGSL text that has been compiled, as naga saw it.
    pub fn wgsl(&self) -> Vec<WgslText<'_>> {
        let texts = self.parsed.iter().filter_map(|(expanded, unit)| {
            let unit = &self.units.all[unit.as_ref().ok()?];
            let Program::Wgsl(program) = &unit.program else { return None };
            let entries = unit.compiled.keys().map(|(entry, values)| {
                let values = values.iter().map(|&(at, value)| {
                    (program.constants[at].override_key(), value.number().to_f64())
                });
                (unit.entries[*entry].0.as_str(), values.collect())
            });
            Some(WgslText { code: &expanded.code, entries: entries.collect() })
        });
        texts.collect()
    }

    fn load_wgsl(
        &mut self,
        files: &mut Files,
        file: &FileName,
        defines: &Defines,
    ) -> Outcome<usize> {
        self.loaded.entry((file.clone(), None)).or_default().get(defines, |read| {
            let expanded = wgsl::expand(files, file, defines, read.insert(Vec::new()))?;
            let parsed = self.parsed.entry(Arc::new(expanded)).or_insert_with_key(|expanded| {
                let program = wgsl::Program::parse(file, expanded.clone())?.run()?;
                Ok(self.units.add(Program::Wgsl(Arc::new(program))))
            });
            parsed.clone()
        })
    }

    fn load_external(
        &mut self,
        files: &mut Files,
        request: &Request,
        language: External,
        defines: &Defines,
    ) -> Outcome<usize> {
        let input = external_input(request);
        self.known(&input, defines).unwrap_or_else(|| {
            let compilation = Sources::scan(files, &request.file)
                .and_then(|sources| self.start(files, sources, request, language, defines));
            self.finish(files, input, defines, compilation)
        })
    }

    fn known(&mut self, input: &Input, defines: &Defines) -> Option<Outcome<usize>> {
        self.loaded.get_mut(input)?.known(defines)
    }

    fn start(
        &self,
        files: &Files,
        sources: Sources,
        request: &Request,
        language: External,
        defines: &Defines,
    ) -> Outcome<Compilation> {
        let means = (&self.tools, self.tool_cache.as_ref());
        Compilation::start(means, sources, files.include(), request, language, defines)
    }

    fn finish(
        &mut self,
        files: &mut Files,
        input: Input,
        defines: &Defines,
        compilation: Outcome<Compilation>,
    ) -> Outcome<usize> {
        self.loaded.entry(input).or_default().get(defines, |read| {
            let (program, outline) = compilation?.finish(files, read)?;
            Ok(self.units.add(Program::Spirv(Box::new(program), Some(Box::new(outline)))))
        })
    }

    fn load_spirv(&mut self, files: &mut Files, file: &FileName) -> Outcome<usize> {
        self.loaded.entry((file.clone(), None)).or_default().get(&Defines::new(), |_| {
            let bytes = files.bytes(file).map_err(|error| ShaderError::unreadable(file, &error))?;
            let binary = spirv::Binary::from_bytes(&bytes).map_err(|fault| fault.of(file))?;
            Ok(self.units.add(Program::Spirv(Box::new(spirv::Program::new(binary)), None)))
        })
    }
}

impl std::fmt::Debug for Shaders {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Shaders").field("tools", &self.tools).finish_non_exhaustive()
    }
}

/// Checks a SPIR-V module that is in memory, and reflects each entry point with `constants` baked
/// in. `file` is the name for messages.
pub fn reflect_spirv(
    file: &FileName,
    bytes: &[u8],
    constants: &[(String, Constant)],
) -> Outcome<Vec<Compiled>> {
    let program = spirv::Program::new(spirv::Binary::from_bytes(bytes).map_err(|f| f.of(file))?);
    let values = Settable::values(&program.constants, constants)?;
    let compile = |index| program.compile(file, index, &values).map_err(|fault| fault.of(file));
    (0..program.entries().len()).map(compile).collect()
}

fn external_input(request: &Request) -> Input {
    (request.file.clone(), Some((request.entry.clone(), request.stage)))
}

fn checked(defines: &[(String, Constant)]) -> Outcome<Defines> {
    match defines.iter().find(|(name, _)| !text::is_identifier(name)) {
        None => Ok(defines.iter().cloned().collect()),
        Some((name, _)) => {
            let help = "a name has letters, digits and `_`, and does not start with a digit";
            Err(ShaderError::new(format!("`{name}` cannot be the name of a define"), help))
        }
    }
}
