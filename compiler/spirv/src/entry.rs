//! The names of stages, and the choice of the entry point that a request names.

use rgraph_plan::ShaderStage;

use crate::text::nearest;
use crate::{Location, Request, ShaderError};

/// How many entry points an error lists.
const MAX_LISTED: usize = 24;

/// What a stage is called: here, and by each compiler.
pub(crate) struct StageNames {
    pub stage: ShaderStage,
    pub own: &'static str,
    pub glsl: &'static str,
    pub slang: &'static str,
    pub dxc_profile: &'static str,
}

const fn row(stage: ShaderStage, [own, glsl, slang, dxc_profile]: [&'static str; 4]) -> StageNames {
    StageNames { stage, own, glsl, slang, dxc_profile }
}

pub(crate) static STAGES: [StageNames; 14] = [
    row(ShaderStage::Vertex, ["vertex", "vert", "vertex", "vs_6_6"]),
    row(ShaderStage::TessellationControl, ["tessellation_control", "tesc", "hull", "hs_6_6"]),
    row(
        ShaderStage::TessellationEvaluation,
        ["tessellation_evaluation", "tese", "domain", "ds_6_6"],
    ),
    row(ShaderStage::Geometry, ["geometry", "geom", "geometry", "gs_6_6"]),
    row(ShaderStage::Task, ["task", "task", "amplification", "as_6_6"]),
    row(ShaderStage::Mesh, ["mesh", "mesh", "mesh", "ms_6_6"]),
    row(ShaderStage::Fragment, ["fragment", "frag", "fragment", "ps_6_6"]),
    row(ShaderStage::Compute, ["compute", "comp", "compute", "cs_6_6"]),
    row(ShaderStage::RayGeneration, ["ray_generation", "rgen", "raygeneration", "lib_6_6"]),
    row(ShaderStage::Intersection, ["intersection", "rint", "intersection", "lib_6_6"]),
    row(ShaderStage::AnyHit, ["any_hit", "rahit", "anyhit", "lib_6_6"]),
    row(ShaderStage::ClosestHit, ["closest_hit", "rchit", "closesthit", "lib_6_6"]),
    row(ShaderStage::Miss, ["miss", "rmiss", "miss", "lib_6_6"]),
    row(ShaderStage::Callable, ["callable", "rcall", "callable", "lib_6_6"]),
];

pub(crate) fn names(stage: ShaderStage) -> &'static StageNames {
    STAGES.iter().find(|names| names.stage == stage).expect("every stage has a row")
}

/// Every stage, in pipeline order.
pub fn stages() -> impl Iterator<Item = ShaderStage> {
    STAGES.iter().map(|names| names.stage)
}

/// The stage's name in messages and on the command line, such as `closest_hit`.
pub fn stage_name(stage: ShaderStage) -> &'static str {
    names(stage).own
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
    let similar = nearest(entry, fitting()).or(fitting().next().filter(|_| listed.len() == 1));
    Err(match similar {
        Some(name) => {
            error(format!("did you mean `entry {name}`? {list}")).at(place(name), "an entry point")
        }
        None => error(list),
    })
}
