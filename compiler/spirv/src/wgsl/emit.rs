//! One entry point of a naga module, as SPIR-V.

use std::error::Error;

use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::back::{PipelineConstants, spv};
use naga::compact::{KeepUnused, compact};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{ValidationFlags, Validator};
use naga::{Arena, ArraySize, Function, Module, TypeInner};

use super::errors::causes;
use super::{Program, reach, repair};
use crate::ShaderError;
use crate::constant::Values;
use crate::spirv::Binary;

pub fn emit(program: &Program, index: usize, values: &Values) -> Result<Binary, ShaderError> {
    let module = alone(&program.module, index);
    // The file is valid already: this only works out the types of the expressions that are left.
    let info = Validator::new(ValidationFlags::empty(), spv::supported_capabilities())
        .validate(&module)
        .map_err(|error| program.source.invalid(&error))?;
    let mut constants = PipelineConstants::default();
    for &(constant, value) in values {
        let constant = &program.constants[constant];
        if module.overrides.iter().any(|(_, used)| used.name.as_ref() == Some(&constant.name)) {
            constants.insert(constant.override_key(), value.number().to_f64());
        }
    }
    let (module, info) = process_overrides(&module, &info, None, &constants)
        .map_err(|error| override_error(program, index, error))?;
    let mut options = options(&module);
    let words = match spv::write_vec(&module, &info, &options, None) {
        // naga can't skip an atomic that is out of range, but it can clamp its index.
        Err(spv::Error::FeatureNotImplemented(_)) => {
            options.bounds_check_policies.buffer = BoundsCheckPolicy::Restrict;
            spv::write_vec(&module, &info, &options, None)
        }
        written => written,
    };
    let words = words.map_err(|error| failure(program, index, &error, "avoid that feature"))?;
    Binary::indexed(words).and_then(repair::repair).map_err(|f| f.of(&program.source.name))
}

/// One entry point and what it uses, so that it needs no capability on behalf of another.
fn alone(whole: &Module, index: usize) -> Module {
    let entry = &whole.entry_points[index];
    // Copying the other functions would cost each entry point as much as the whole file. Empty ones
    // hold their places until the module is compacted.
    let (called, mut functions) = (reach::walk(whole, &entry.function, |_, _, _| {}), Arena::new());
    for (handle, function) in whole.functions.iter() {
        let copy = if called.contains(&handle) { function.clone() } else { Function::default() };
        functions.append(copy, whole.functions.get_span(handle));
    }
    let mut module = Module {
        types: whole.types.clone(),
        special_types: whole.special_types.clone(),
        constants: whole.constants.clone(),
        overrides: whole.overrides.clone(),
        global_variables: whole.global_variables.clone(),
        global_expressions: whole.global_expressions.clone(),
        functions,
        entry_points: vec![entry.clone()],
        diagnostic_filters: whole.diagnostic_filters.clone(),
        diagnostic_filter_leaf: whole.diagnostic_filter_leaf,
        doc_comments: None,
    };
    compact(&mut module, KeepUnused::No);
    assert_eq!(module.functions.len(), called.len(), "naga keeps just the called functions");
    module
}

fn options(module: &Module) -> spv::Options<'static> {
    let has_unsized_bindings = module.types.iter().any(|(_, ty)| {
        matches!(ty.inner, TypeInner::BindingArray { size: ArraySize::Dynamic, .. })
    });
    spv::Options {
        // The first with `OpCopyLogical`, and the last in which a local may have a laid-out type.
        lang_version: (1, 4),
        // Names for reflection, in every build. No flip of Y. Point lists need a point size.
        flags: spv::WriterFlags::DEBUG
            | spv::WriterFlags::LABEL_VARYINGS
            | spv::WriterFlags::CLAMP_FRAG_DEPTH
            | spv::WriterFlags::FORCE_POINT_SIZE,
        // Resources share memory, and the host may not have turned on robust access.
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            // The spare threads of a last workgroup must not land on the last element.
            buffer: BoundsCheckPolicy::ReadZeroSkipWrite,
            image_load: BoundsCheckPolicy::Restrict,
            binding_array: match has_unsized_bindings {
                true => BoundsCheckPolicy::Unchecked,
                false => BoundsCheckPolicy::Restrict,
            },
        },
        // WGSL promises zeros, and this way needs no device feature.
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
        // It slows every loop, and an endless one still takes 2^64 rounds.
        force_loop_bounding: false,
        // Many devices lack the feature.
        use_storage_input_output_16: false,
        ..spv::Options::default()
    }
}

fn failure(program: &Program, index: usize, error: &dyn Error, help: &str) -> ShaderError {
    let entry = &program.module.entry_points[index].name;
    let (file, cause) = (program.source.name.short(), causes(error).join(": "));
    ShaderError::new(format!("`{entry}` of `{file}` does not compile: {cause}"), help)
        .at(program.source.named(entry), "this entry point")
}

fn override_error(program: &Program, index: usize, error: PipelineConstantError) -> ShaderError {
    match error {
        PipelineConstantError::MissingValue(key) => {
            let overrides = &program.module.overrides;
            let found = (overrides.iter().zip(&program.constants)).find(|(_, constant)| {
                constant.name == key || constant.id.is_some_and(|id| id.to_string() == key)
            });
            let name = found.as_ref().map_or(&key, |(_, constant)| &constant.name);
            let at = found.and_then(|((at, _), _)| program.source.locate(overrides.get_span(at)));
            let help = format!("add `constant {name} = …` to the pass, or give it a default");
            ShaderError::new(format!("the override `{name}` has no value"), help)
                .at(at, "declared with no default")
        }
        PipelineConstantError::ValidationError(error) => program.source.invalid(&error),
        other => failure(program, index, &other, "give its overrides other values"),
    }
}
