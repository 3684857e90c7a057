//! `rgc reflect`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use rgraph_compiler::{Diagnostic, type_text};
use rgraph_plan::{Binding, Count, Record, ShaderStage, Type, Varying};
use rgraph_spirv::{Compiled, Constant, FileName, Files, Request, ShaderError, Shaders};
use rgraph_spirv::{stage_name, stages};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::input::{Include, assignment};
use crate::terminal;

/// Shows what each entry point of a shader needs and does
#[derive(Args)]
pub struct Reflect {
    /// WGSL, SPIR-V, GLSL, HLSL or Slang
    shader: PathBuf,
    #[arg(long, default_value = "text")]
    format: Format,
    /// Only this entry point
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Only this stage; also the stage of an entry point whose source names none
    #[arg(long, value_parser = stage_parser())]
    stage: Option<ShaderStage>,
    /// Defines NAME for the preprocessor, as a number, true or false [default value: true]
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = define)]
    defines: Vec<(String, Constant)>,
    /// Sets an override or a specialization constant, by its name or id
    #[arg(long = "constant", value_name = "NAME=VALUE", value_parser = constant)]
    constants: Vec<(String, Constant)>,
    #[command(flatten)]
    include: Include,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

fn stage_parser() -> impl TypedValueParser<Value = ShaderStage> {
    PossibleValuesParser::new(stages().map(stage_name))
        .try_map(|name| stages().find(|&stage| stage_name(stage) == name).ok_or("no such stage"))
}

fn constant(text: &str) -> Result<(String, Constant), String> {
    let (name, value) = assignment(text)?;
    Ok((name, value.parse::<Constant>().map_err(|error| error.to_string())?))
}

fn define(text: &str) -> Result<(String, Constant), String> {
    if text.contains('=') { constant(text) } else { Ok((text.to_owned(), Constant::Bool(true))) }
}

impl Reflect {
    pub fn run(self) -> Outcome {
        let mut files = Files::new(self.include.folders.clone());
        let mut shaders = Shaders::default();
        let in_library = self.shader.to_str().filter(|path| path.starts_with("std/"));
        let on_disk = FileName::Disk(self.shader.clone());
        let file = in_library.and_then(|path| files.find(path, &on_disk)).unwrap_or(on_disk);
        let known = shaders.entry_points(&mut files, &file, &self.defines);
        let mut entries = Vec::new();
        for (entry, stage) in self.select(known.map_err(|error| self.report(error))?)? {
            let (defines, constants) = (self.defines.clone(), self.constants.clone());
            let request = Request { file: file.clone(), entry, stage, defines, constants };
            entries
                .push(shaders.compile(&mut files, &request).map_err(|error| self.report(error))?);
        }
        let is_known = |name: &String| entries.iter().any(|entry| entry.constants.contains(name));
        if let Some((name, _)) = self.constants.iter().find(|(name, _)| !is_known(name)) {
            return Err(Failure::Usage(format!("the shader has no constant `{name}`")));
        }
        terminal::output(|out| match self.format {
            Format::Text if entries.is_empty() => writeln!(out, "no entry points"),
            Format::Text => entries.iter().try_for_each(|entry| write_entry(out, entry)),
            Format::Json => {
                let entries: Vec<Value> = entries.iter().map(entry_json).collect();
                writeln!(out, "{:#}", json!({ "entry_points": entries }))
            }
        })
    }

    /// The entry points to compile. One that the file may lack is left for the compiler to refuse.
    fn select(
        &self,
        mut known: Vec<(String, Option<ShaderStage>)>,
    ) -> Outcome<Vec<(String, ShaderStage)>> {
        let fits = |stage: Option<ShaderStage>| stage.zip(self.stage).is_none_or(|(a, b)| a == b);
        if let Some(entry) = &self.entry {
            let usual_stage = known.first().and_then(|(_, stage)| *stage);
            known.retain(|(name, stage)| name == entry && fits(*stage));
            if known.is_empty() {
                known.push((entry.clone(), self.stage.or(usual_stage)));
            }
        } else if known.len() > 1 && known.iter().any(|(_, stage)| stage.is_none()) {
            let names: Vec<_> = known.iter().map(|(name, _)| name.as_str()).collect();
            return Err(Failure::Usage(format!(
                "the source does not give every stage: pick `--entry {}`, with its `--stage`",
                names.join("|"),
            )));
        }
        let with_stage = |(name, stage): (String, Option<ShaderStage>)| match stage.or(self.stage) {
            Some(stage) => Ok((name, stage)),
            None => {
                Err(Failure::Usage(format!("the stage of `{name}` is not known: add `--stage`")))
            }
        };
        known.into_iter().filter(|(_, stage)| fits(*stage)).map(with_stage).collect()
    }

    fn report(&self, error: ShaderError) -> Failure {
        let diagnostic = Diagnostic::from(error);
        match self.format {
            Format::Text => terminal::diagnostic(&diagnostic),
            Format::Json => {
                if let Err(failure) =
                    terminal::output(|out| writeln!(out, "{}", diagnostic.to_json()))
                {
                    return failure;
                }
            }
        }
        Failure::Reported
    }
}

/// The record that a type is, or is an array of.
fn record_in(ty: &Type) -> Option<&Record> {
    match ty {
        Type::Record(record) => Some(record),
        Type::Array { element, .. } => record_in(element),
        _ => None,
    }
}

/// The stride of an array, or of the run-time array that ends a record.
fn stride(ty: &Type) -> Option<u32> {
    match ty {
        Type::Array { stride, .. } => Some(*stride),
        Type::Record(record) => match record.fields.last()?.ty {
            Type::Array { stride, count: None, .. } => Some(stride),
            _ => None,
        },
        _ => None,
    }
}

fn varying_type(varying: &Varying) -> String {
    type_text(&match varying.components {
        1 => Type::Scalar(varying.scalar),
        count => Type::Vector(varying.scalar, count),
    })
}

fn entry_json(compiled: &Arc<Compiled>) -> Value {
    let entry = &compiled.module.entry;
    let varyings = |list: &[Varying]| {
        Value::from_iter(list.iter().map(|varying| {
            let Varying { name, location, component, .. } = varying;
            let ty = varying_type(varying);
            json!({ "name": name, "location": location, "component": component, "type": ty })
        }))
    };
    json!({
        "name": entry.name,
        "stage": entry.stage,
        "workgroup_size": entry.workgroup_size,
        "push_size": entry.push.as_ref().map_or(0, |push| push.size),
        "push_fields": fields_json(entry.push.as_deref()),
        "bindings": Value::from_iter(entry.bindings.iter().map(binding_json)),
        "inputs": varyings(&entry.inputs),
        "outputs": varyings(&entry.outputs),
        "constants": compiled.constants,
        "capabilities": compiled.module.capabilities,
        "extensions": compiled.module.extensions,
    })
}

fn binding_json(binding: &Binding) -> Value {
    let contents = binding.contents.as_ref();
    json!({
        "name": binding.name,
        "set": binding.set,
        "binding": binding.binding,
        "kind": binding.kind,
        "count": match binding.count {
            Count::One => Some(1),
            Count::Fixed(count) => Some(count),
            Count::Unsized => None,
        },
        "reads": binding.reads,
        "writes": binding.writes,
        "atomics": binding.atomics,
        "texels": binding.texels,
        "type": contents.map(type_text),
        "stride": contents.and_then(stride),
        "fields": fields_json(contents.and_then(record_in)),
    })
}

fn fields_json(record: Option<&Record>) -> Value {
    Value::from_iter(record.into_iter().flat_map(|record| &record.fields).map(|field| {
        json!({
            "name": field.name,
            "offset": field.offset,
            "size": field.ty.size(),
            "type": type_text(&field.ty),
            "stride": stride(&field.ty),
            "fields": fields_json(record_in(&field.ty)),
        })
    }))
}

/// A name from a file can't be allowed to steer the terminal.
fn shown(name: &str) -> String {
    if name.is_empty() { "_".into() } else { name.escape_debug().to_string() }
}

fn write_entry(out: &mut dyn Write, compiled: &Compiled) -> io::Result<()> {
    let entry = &compiled.module.entry;
    write!(out, "{} {}", stage_name(entry.stage), shown(&entry.name))?;
    match entry.workgroup_size {
        Some([x, y, z]) => writeln!(out, ", workgroup {x}x{y}x{z}")?,
        None => writeln!(out)?,
    }
    if let Some(push) = &entry.push {
        writeln!(out, "  push {} bytes", push.size)?;
        write_fields(out, Some(push), 1)?;
    }
    for binding in &entry.bindings {
        write_binding(out, binding)?;
    }
    for (direction, list) in [("in", &entry.inputs), ("out", &entry.outputs)] {
        for varying in list {
            let (name, ty) = (shown(&varying.name), varying_type(varying));
            writeln!(out, "  {direction} {} {name}: {ty}", varying.location)?;
        }
    }
    Ok(())
}

fn write_binding(out: &mut dyn Write, binding: &Binding) -> io::Result<()> {
    let kind = json!(binding.kind);
    let (name, kind) = (shown(&binding.name), kind.as_str().unwrap_or_default());
    write!(out, "  {}.{} {name}: {kind}", binding.set, binding.binding)?;
    if let Some(contents) = &binding.contents {
        write!(out, "<{}>", shown(&type_text(contents)))?;
    }
    match binding.count {
        Count::One => {}
        Count::Fixed(count) => write!(out, "[{count}]")?,
        Count::Unsized => write!(out, "[]")?,
    }
    if let Some(format) = binding.texels.and_then(|texels| texels.format) {
        write!(out, " {format}")?;
    }
    if let Some(stride) = binding.contents.as_ref().and_then(stride) {
        write!(out, ", stride {stride}")?;
    }
    let access = match (binding.atomics, binding.reads, binding.writes) {
        (true, ..) => "atomics",
        (_, true, true) => "reads and writes",
        (_, true, false) => "reads",
        (_, false, true) => "writes",
        (_, false, false) => "queries",
    };
    writeln!(out, ", {access}")?;
    write_fields(out, binding.contents.as_ref().and_then(record_in), 1)
}

fn write_fields(out: &mut dyn Write, record: Option<&Record>, depth: usize) -> io::Result<()> {
    for field in record.into_iter().flat_map(|record| &record.fields) {
        let (indent, ty) = ("    ".repeat(depth), shown(&type_text(&field.ty)));
        writeln!(out, "  {indent}{}: {ty} @ {}", shown(&field.name), field.offset)?;
        write_fields(out, record_in(&field.ty), depth + 1)?;
    }
    Ok(())
}
