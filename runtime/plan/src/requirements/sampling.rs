//! Finds which separate samplers an entry point uses with which images.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{BINDING, DECORATE, DESCRIPTOR_SET, instructions, words};
use crate::Module;

// Opcodes, by their names in the SPIR-V specification.
const ENTRY_POINT: u32 = 15;
const FUNCTION: u32 = 54;
const FUNCTION_PARAMETER: u32 = 55;
const FUNCTION_CALL: u32 = 57;
const LOAD: u32 = 61;
const ACCESS_CHAIN: u32 = 65;
const IN_BOUNDS_ACCESS_CHAIN: u32 = 66;
const COPY_OBJECT: u32 = 83;
const SAMPLED_IMAGE: u32 = 86;
const IMAGE: u32 = 100;

/// A set, and a binding in it.
pub(super) type Place = (u32, u32);

/// Where an image or a sampler comes from. Vulkan lets neither be stored or selected.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Variable(u32),
    Parameter(usize),
}

#[derive(Default)]
struct Function {
    parameters: usize,
    /// Each image with its sampler.
    pairs: Vec<[Origin; 2]>,
    /// Each function that it calls, with the arguments.
    calls: Vec<(u32, Vec<Option<Origin>>)>,
}

/// Each image with a sampler that meets it, in the entry point or in what that calls.
pub(super) fn pairs(module: &Module) -> FxHashSet<[Place; 2]> {
    let words = words(&module.spirv);
    let (mut sets, mut bindings) = (FxHashMap::default(), FxHashMap::default());
    let mut origins = FxHashMap::<u32, Origin>::default();
    let mut functions = FxHashMap::<u32, Function>::default();
    let (mut entries, mut current) = (Vec::new(), 0);
    for instruction in instructions(&words) {
        match instruction {
            (ENTRY_POINT, &[_, id, ref rest @ ..]) => {
                let name = rest.iter().flat_map(|word| word.to_le_bytes());
                if name.take_while(|&byte| byte != 0).eq(module.entry.name.bytes()) {
                    entries.push(id);
                }
            }
            (DECORATE, &[id, DESCRIPTOR_SET, set]) => _ = sets.insert(id, set),
            (DECORATE, &[id, BINDING, binding]) => {
                bindings.insert(id, binding);
                origins.insert(id, Origin::Variable(id));
            }
            (FUNCTION, &[_, id, ..]) => current = id,
            (FUNCTION_PARAMETER, &[_, id]) => {
                let function = functions.entry(current).or_default();
                origins.insert(id, Origin::Parameter(function.parameters));
                function.parameters += 1;
            }
            (
                LOAD | ACCESS_CHAIN | IN_BOUNDS_ACCESS_CHAIN | COPY_OBJECT | IMAGE,
                &[_, id, from, ..],
            ) => origins.extend(origins.get(&from).map(|&origin| (id, origin))),
            (SAMPLED_IMAGE, &[_, _, image, sampler]) => {
                if let (Some(&image), Some(&sampler)) = (origins.get(&image), origins.get(&sampler))
                {
                    functions.entry(current).or_default().pairs.push([image, sampler]);
                }
            }
            (FUNCTION_CALL, &[_, _, callee, ref arguments @ ..]) => {
                let arguments = arguments.iter().map(|id| origins.get(id).copied()).collect();
                functions.entry(current).or_default().calls.push((callee, arguments));
            }
            _ => {}
        }
    }
    let place = |origin| match origin {
        Origin::Variable(id) => Some((*sets.get(&id)?, *bindings.get(&id)?)),
        Origin::Parameter(_) => None,
    };
    let pairs = reached(&functions, entries).into_iter();
    pairs.filter_map(|(_, [image, sampler])| Some([place(image)?, place(sampler)?])).collect()
}

/// The pairs of each function that `entries` reach, and what they come to in its callers.
fn reached(
    functions: &FxHashMap<u32, Function>,
    mut entries: Vec<u32>,
) -> FxHashSet<(u32, [Origin; 2])> {
    let mut callers = FxHashMap::<u32, Vec<_>>::default();
    let (mut visited, mut open) = (FxHashSet::default(), Vec::new());
    while let Some(id) = entries.pop() {
        let Some(function) = functions.get(&id).filter(|_| visited.insert(id)) else { continue };
        open.extend(function.pairs.iter().map(|&pair| (id, pair)));
        for (callee, arguments) in &function.calls {
            callers.entry(*callee).or_default().push((id, arguments));
            entries.push(*callee);
        }
    }
    let mut found = FxHashSet::default();
    while let Some((id, pair)) = open.pop() {
        let has_parameter = pair.iter().any(|it| matches!(it, Origin::Parameter(_)));
        if !found.insert((id, pair)) || !has_parameter {
            continue;
        }
        for (caller, arguments) in callers.get(&id).into_iter().flatten() {
            let given = pair.map(|origin| match origin {
                Origin::Parameter(at) => *arguments.get(at)?,
                variable => Some(variable),
            });
            if let [Some(image), Some(sampler)] = given {
                open.push((*caller, [image, sampler]));
            }
        }
    }
    found
}
