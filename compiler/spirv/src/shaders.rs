//! Compiles each entry point once, whatever its language.

use std::collections::HashMap;
use std::sync::Arc;

use rgraph_plan::ShaderStage;

use crate::cache::{DefineCache, Defines};
use crate::constant::{Settable, Values};
use crate::{Compiled, Constant, FileName, Files, Request, ShaderError, entry, spirv, text, wgsl};

type Outcome<T> = Result<T, ShaderError>;

/// What has been compiled so far. It goes with one [`Files`]: when files change, make both anew.
#[derive(Default)]
pub struct Shaders {
    /// Indices into `units`.
    loaded: HashMap<FileName, DefineCache<Outcome<usize>>>,
    /// Defines that differ often select the same text.
    parsed: HashMap<Arc<wgsl::Expanded>, Outcome<usize>>,
    units: Vec<Unit>,
}

/// A file under one set of defines.
struct Unit {
    program: Program,
    entries: Vec<(String, ShaderStage)>,
    compiled: HashMap<(usize, Values), Outcome<Arc<Compiled>>>,
}

enum Program {
    Wgsl(Arc<wgsl::Program>),
    Spirv(Box<spirv::Program>),
}

impl Shaders {
    /// Compiles and reflects an entry point. Requests that differ only in defines and constants
    /// which the file doesn't have give the same `Arc`.
    pub fn compile(&mut self, files: &mut Files, request: &Request) -> Outcome<Arc<Compiled>> {
        let unit = self.load(files, &request.file, &request.defines)?;
        let (index, constants) = match &unit.program {
            Program::Wgsl(program) => {
                let index = entry::find(&unit.entries, request, |name| program.entry_place(name));
                (index?, &program.constants)
            }
            Program::Spirv(program) => {
                (entry::find(&unit.entries, request, |_| None)?, &program.constants)
            }
        };
        let key = (index, Settable::values(constants, &request.constants)?);
        let compiled = unit.compiled.entry(key).or_insert_with_key(|(_, values)| {
            let file = &request.file;
            Ok(Arc::new(match &unit.program {
                Program::Wgsl(program) => program.clone().compile(index, values.clone())?,
                Program::Spirv(program) => {
                    program.compile(file, index, values).map_err(|fault| fault.of(file))?
                }
            }))
        });
        compiled.clone()
    }

    fn load(
        &mut self,
        files: &mut Files,
        file: &FileName,
        defines: &[(String, Constant)],
    ) -> Outcome<&mut Unit> {
        if let Some((name, _)) = defines.iter().find(|(name, _)| !text::is_identifier(name)) {
            let help = "a name has letters, digits and `_`, and does not start with a digit";
            return Err(ShaderError::new(format!("`{name}` cannot be the name of a define"), help));
        }
        let defines: Defines = defines.iter().cloned().collect();
        let mut add = |program: Program| {
            let entries = match &program {
                Program::Wgsl(program) => program.entries(),
                Program::Spirv(program) => program.entries(),
            };
            self.units.push(Unit { program, entries, compiled: HashMap::new() });
            self.units.len() - 1
        };
        let index = self.loaded.entry(file.clone()).or_default().get(&defines, || {
            let mut sources = Vec::new();
            let index = if file.path().extension().is_some_and(|ending| ending == "wgsl") {
                wgsl::expand(files, file, &defines, &mut sources).and_then(|expanded| {
                    let parsed = self.parsed.entry(Arc::new(expanded)).or_insert_with_key(|text| {
                        Ok(add(Program::Wgsl(Arc::new(wgsl::Program::parse(file, text.clone())?))))
                    });
                    parsed.clone()
                })
            } else {
                files.bytes(file).map_err(|e| ShaderError::unreadable(file, &e)).and_then(|bytes| {
                    let binary = spirv::Binary::from_bytes(&bytes).map_err(|f| f.of(file))?;
                    Ok(add(Program::Spirv(Box::new(spirv::Program::new(binary)))))
                })
            };
            (index, Some(sources))
        })?;
        Ok(&mut self.units[index])
    }
}
