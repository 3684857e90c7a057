//! Variants as a bundle stores them.
//!
//! Hundreds of variants repeat the same few regions and dependencies. Each is stored once, with
//! its field names, and the variants are short rows of indices.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::table::Table;
use crate::{
    Barrier, ExprId, Hazard, Layout, Lifetime, Need, PassId, Reason, Region, ResourceId, Scope,
    Side, Slice, Source, Stages, Step, Variant,
};

#[derive(Serialize, Deserialize)]
struct Stored {
    parts: Vec<(Side, Region)>,
    dependencies: Vec<Dependency>,
    releases: Vec<Scope>,
    plans: Vec<Plan>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Dependency {
    src: Source,
    dst: Scope,
    old_layout: Layout,
    new_layout: Layout,
    hazard: Hazard,
}

#[derive(Serialize, Deserialize)]
struct Plan {
    options: Vec<u32>,
    mip_counts: Vec<(ExprId, u32)>,
    resources: Vec<NeedRow>,
    steps: Vec<StepRow>,
    epilogue: Vec<BarrierRow>,
    culled: Vec<String>,
}

/// The resource, its first stages, and its first step, last step and release.
type NeedRow = (ResourceId, Stages, Option<(u32, u32, u32)>);
/// The pass, its part, its barriers and its ordering.
type StepRow = (PassId, u32, Vec<BarrierRow>, Option<[Scope; 2]>);
/// The resource, its part, the dependency, and the steps that it comes after and before.
type BarrierRow = (ResourceId, u32, u32, Option<u32>, Option<u32>);

pub(crate) fn serialize<S: Serializer>(variants: &[Variant], out: S) -> Result<S::Ok, S::Error> {
    let (mut parts, mut dependencies, mut releases) = (Table::new(), Table::new(), Table::new());
    let mut barrier_rows = |barriers: &[Barrier]| -> Vec<BarrierRow> {
        let row = |&Barrier { slice, src, dst, old_layout, new_layout, reason }| {
            let Reason { hazard, after, before } = reason;
            let dependency = Dependency { src, dst, old_layout, new_layout, hazard };
            (
                slice.resource,
                parts.index((slice.side, slice.region)),
                dependencies.index(dependency),
                after,
                before,
            )
        };
        barriers.iter().map(row).collect()
    };
    let mut need_row = |&Need { resource, first_stages, lifetime }| -> NeedRow {
        let row = |Lifetime { first, last, release }| (first, last, releases.index(release));
        (resource, first_stages, lifetime.map(row))
    };
    let plans = (variants.iter())
        .map(|Variant { options, mip_counts, resources, steps, epilogue, culled }| Plan {
            options: options.clone(),
            mip_counts: mip_counts.clone(),
            resources: resources.iter().map(&mut need_row).collect(),
            steps: steps
                .iter()
                .map(|it| (it.pass, it.part, barrier_rows(&it.barriers), it.ordering))
                .collect(),
            epilogue: barrier_rows(epilogue),
            culled: culled.clone(),
        })
        .collect();
    let (parts, dependencies, releases) = (parts.values, dependencies.values, releases.values);
    Stored { parts, dependencies, releases, plans }.serialize(out)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Variant>, D::Error> {
    let Stored { parts, dependencies, releases, plans } = Stored::deserialize(input)?;
    let barrier = |(resource, part, dependency, after, before): BarrierRow| {
        let Dependency { src, dst, old_layout, new_layout, hazard } =
            *dependencies.get(dependency as usize)?;
        let (side, region) = *parts.get(part as usize)?;
        let (slice, reason) = (Slice { resource, side, region }, Reason { hazard, after, before });
        Some(Barrier { slice, src, dst, old_layout, new_layout, reason })
    };
    let barriers = |rows: Vec<BarrierRow>| rows.into_iter().map(barrier).collect::<Option<_>>();
    let need = |(resource, first_stages, row): NeedRow| {
        let lifetime = match row {
            Some((first, last, release)) => {
                Some(Lifetime { first, last, release: *releases.get(release as usize)? })
            }
            None => None,
        };
        Some(Need { resource, first_stages, lifetime })
    };
    let step = |(pass, part, rows, ordering)| {
        Some(Step { barriers: barriers(rows)?, ordering, pass, part })
    };
    let variant = |Plan { options, mip_counts, resources, steps, epilogue, culled }| {
        let resources = resources.into_iter().map(need).collect::<Option<_>>()?;
        let steps = steps.into_iter().map(step).collect::<Option<_>>()?;
        Some(Variant {
            options,
            mip_counts,
            resources,
            steps,
            epilogue: barriers(epilogue)?,
            culled,
        })
    };
    let variants: Option<_> = plans.into_iter().map(variant).collect();
    variants.ok_or_else(|| D::Error::custom("a variant refers past the end of a table"))
}
