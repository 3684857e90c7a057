//! Picks the entry point that a request names.

use rgraph_plan::ShaderStage;

use crate::{Location, Request, ShaderError};

/// How many entry points an error lists.
const MAX_LISTED: usize = 24;
/// The least Jaro-Winkler similarity of a name that is offered in place of another.
const MIN_SIMILARITY: f64 = 0.8;

/// Each stage with its name in messages and on the command line.
pub const STAGE_NAMES: [(ShaderStage, &str); 14] = [
    (ShaderStage::Vertex, "vertex"),
    (ShaderStage::TessellationControl, "tessellation_control"),
    (ShaderStage::TessellationEvaluation, "tessellation_evaluation"),
    (ShaderStage::Geometry, "geometry"),
    (ShaderStage::Task, "task"),
    (ShaderStage::Mesh, "mesh"),
    (ShaderStage::Fragment, "fragment"),
    (ShaderStage::Compute, "compute"),
    (ShaderStage::RayGeneration, "ray_generation"),
    (ShaderStage::Intersection, "intersection"),
    (ShaderStage::AnyHit, "any_hit"),
    (ShaderStage::ClosestHit, "closest_hit"),
    (ShaderStage::Miss, "miss"),
    (ShaderStage::Callable, "callable"),
];

/// The stage's name in [`STAGE_NAMES`].
pub fn stage_name(stage: ShaderStage) -> &'static str {
    STAGE_NAMES.iter().find(|(known, _)| *known == stage).map_or("", |(_, name)| name)
}

/// The index of the entry point that `request` asks for. `place` finds a name in the source.
pub(crate) fn find(
    entries: &[(String, ShaderStage)],
    request: &Request,
    place: impl Fn(&str) -> Option<Location>,
) -> Result<usize, ShaderError> {
    let Request { entry, stage, .. } = request;
    if let Some(index) = entries.iter().position(|found| found.0 == *entry && found.1 == *stage) {
        return Ok(index);
    }
    let (file, wanted) = (request.file.short(), stage_name(*stage));
    let fitting = || entries.iter().filter(|found| found.1 == *stage).map(|found| &*found.0);
    let mut listed: Vec<_> = fitting().take(MAX_LISTED).map(|name| format!("`{name}`")).collect();
    listed.extend(fitting().nth(MAX_LISTED).map(|_| "…".to_owned()));
    let list = match &listed[..] {
        [] => format!("it has no {wanted} entry point; add one, or name another file"),
        _ => format!("its {wanted} entry points are {}", listed.join(", ")),
    };
    if let Some(&(_, found)) = entries.iter().find(|found| found.0 == *entry) {
        let found = stage_name(found);
        let message = format!("`{entry}` of `{file}` has the stage {found}, and not {wanted}");
        return Err(ShaderError::new(message, list).at(place(entry), &format!("{found} stage")));
    }
    let error = |help| ShaderError::new(format!("`{file}` has no entry point `{entry}`"), help);
    let similar = (fitting().map(|name| (strsim::jaro_winkler(name, entry), name)))
        .filter(|&(similarity, _)| similarity >= MIN_SIMILARITY || listed.len() == 1)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    Err(match similar {
        Some((_, name)) => {
            error(format!("did you mean `entry {name}`? {list}")).at(place(name), "an entry point")
        }
        None => error(list),
    })
}
