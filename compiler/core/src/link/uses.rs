//! Turns a pass's accesses into uses: a layout, stages and access flags for each.

use rgraph_plan::*;

use super::Link;
use super::bind::Usage;
use crate::ir::{self, Target, regions_overlap};
use crate::syntax::ast::AccessKind;

/// The stages at which the pass may touch what reflection says nothing of.
fn unknown_stages(pass: &ir::Pass<'_>, is_shaderless: bool) -> Stages {
    if let Work::Raster(_) = pass.plan.work {
        return Stages::PRE_RASTERIZATION_SHADERS | Stages::FRAGMENT_SHADER;
    }
    let has =
        |kind| pass.accesses.iter().filter(move |access| access.kind == kind && is_shaderless);
    let builds = has(AccessKind::Build).next().is_some();
    let traces = has(AccessKind::Trace).any(|access| {
        access.stages.contains(Stages::RAY_TRACING_SHADER) || access.stages.is_empty() && !builds
    });
    let mut stages = Stages::COMPUTE_SHADER;
    stages.set(Stages::RAY_TRACING_SHADER, traces);
    stages.set(Stages::ACCELERATION_STRUCTURE_BUILD, builds);
    stages
}

fn scope(access: &ir::Access<'_>, target: Target, mut stages: Stages, may_read: bool) -> Scope {
    const BUILD: Stages = Stages::ACCELERATION_STRUCTURE_BUILD;
    const STRUCTURE: Access =
        Access::ACCELERATION_STRUCTURE_READ.union(Access::ACCELERATION_STRUCTURE_WRITE);
    let (by_shaders, by_builds) = match access.kind {
        AccessKind::Build => return Scope::new(BUILD, STRUCTURE),
        AccessKind::Trace => return Scope::new(stages, Access::ACCELERATION_STRUCTURE_READ),
        AccessKind::Sample => (Access::SHADER_SAMPLED_READ, None),
        AccessKind::Uniform => (Access::UNIFORM_READ, None),
        AccessKind::Read => (Access::SHADER_STORAGE_READ, Some(Access::SHADER_READ)),
        // A build's scratch memory counts as a structure.
        AccessKind::Write if !may_read => (Access::SHADER_STORAGE_WRITE, Some(STRUCTURE)),
        _ => (Access::SHADER_STORAGE_READ | Access::SHADER_STORAGE_WRITE, Some(STRUCTURE)),
    };
    let by_builds = by_builds.filter(|_| stages.contains(BUILD) && target.view_type.is_none());
    stages.remove(BUILD);
    let shaders = if stages.is_empty() { Scope::NONE } else { Scope::new(stages, by_shaders) };
    by_builds.map_or(shaders, |access| shaders | Scope::new(BUILD, access))
}

impl Link<'_> {
    /// Adds the uses of the pass's accesses, and gives the layout of each access.
    pub(super) fn add_uses(
        &self,
        pass: &mut ir::Pass<'_>,
        usage: &[Usage],
        is_shaderless: bool,
    ) -> Vec<Layout> {
        let shared = sampled_and_stored(pass);
        let layouts: Vec<_> =
            pass.accesses.iter().map(|access| self.layout_of(pass, access, &shared)).collect();
        let unknown = unknown_stages(pass, is_shaderless);
        let accesses = std::mem::take(&mut pass.accesses);
        for ((access, usage), &layout) in accesses.iter().zip(usage).zip(&layouts) {
            let Some(target) = usage.seen.or(access.target) else { continue };
            let stages = Some(usage.stages | access.stages)
                .filter(|stages| !stages.is_empty())
                .unwrap_or(unknown);
            let scope = scope(access, target, stages, usage.reads || usage.stages.is_empty());
            let whole = Use { part: 0, view: target.view(layout), scope, effect: access.effect };
            let Some(region) = access.tracked else {
                pass.add_use(whole, access.span);
                continue;
            };
            let read = if access.effect.writes() {
                Scope::new(scope.stages, Access::SHADER_STORAGE_READ)
            } else {
                scope
            };
            pass.add_use(Use { scope: read, effect: Effect::Bound, ..whole }, access.span);
            let mut part = whole;
            part.view.slice.region = region;
            // Some faces of a cube are no cube.
            part.view.view_type = part.view.view_type.map(|view| {
                if matches!(view, ViewType::Cube | ViewType::CubeArray) {
                    ViewType::D2Array
                } else {
                    view
                }
            });
            pass.add_use(part, access.span);
        }
        pass.accesses = accesses;
        layouts
    }

    fn layout_of(
        &self,
        pass: &ir::Pass<'_>,
        access: &ir::Access<'_>,
        shared: &[(ResourceId, Side)],
    ) -> Layout {
        let Some(target) = access
            .target
            .filter(|target| target.view_type.is_some() && access.kind == AccessKind::Sample)
        else {
            return Layout::General;
        };
        if target.aspects() != Aspects::COLOR {
            let is_tested =
                pass.plan.uses.iter().any(|used| used.view.slice.resource == target.slice.resource);
            return match self.tables[target.slice.resource].ownership {
                // Where the host hands depth over as a plain texture, it stays one.
                Ownership::Import { from: State::Sampled, .. } if !is_tested => Layout::ShaderRead,
                // Nor may an import be taken for an attachment if nothing says that it is one.
                Ownership::Import { from, to }
                    if !self.attached.contains(&target.slice.resource)
                        && ![from, to]
                            .iter()
                            .any(|state| matches!(state, State::Attachment | State::DepthRead)) =>
                {
                    Layout::ShaderRead
                }
                _ => Layout::DepthRead,
            };
        }
        // A subresource has one layout, and a storage image needs the general one.
        let is_also_storage = shared.contains(&(target.slice.resource, target.slice.side));
        if is_also_storage { Layout::General } else { Layout::ShaderRead }
    }
}

/// The images of which the pass has some part both as a sampled and as a storage image.
fn sampled_and_stored(pass: &ir::Pass<'_>) -> Vec<(ResourceId, Side)> {
    let slices = |sampled: bool| {
        (pass.accesses.iter().filter(move |access| (access.kind == AccessKind::Sample) == sampled))
            .filter_map(|access| Some(access.target?.slice))
    };
    let copy = |slice: Slice| (slice.resource, slice.side);
    let meets = |stored: &Slice| {
        slices(true).any(|sampled| {
            copy(sampled) == copy(*stored) && regions_overlap(stored.region, sampled.region)
        })
    };
    slices(false).filter(meets).map(copy).collect()
}
