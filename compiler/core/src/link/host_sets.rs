//! The host writes one descriptor for what a host set names, so all passes must agree on it.

use rgraph_plan::{Layout, SetLayoutId, Slice};
use rustc_hash::FxHashMap;

use super::Link;
use crate::diagnostic::{Code, Problem};
use crate::ir;
use crate::source::Span;

/// For each slice in each binding of a host set, its layout in the first pass that uses it.
#[derive(Default)]
pub struct HostSets(FxHashMap<(SetLayoutId, u32, Slice), (Layout, Span)>);

impl HostSets {
    pub fn check(&mut self, pass: &ir::Pass<'_>, link: &mut Link<'_>) {
        let tables = &*link.tables;
        for pipeline in pass.plan.pipelines() {
            let layout =
                &tables.layouts[tables.pipelines[pipeline.pipeline.index()].layout.index()];
            for descriptor in &pipeline.descriptors {
                let id = layout.sets[descriptor.set as usize];
                let set = &tables.set_layouts[id.index()];
                let Some(view) = descriptor.view.filter(|_| set.host) else { continue };
                let key = (id, descriptor.binding, view.slice);
                let (first, span) = *self.0.entry(key).or_insert((view.layout, pass.span));
                if first != view.layout {
                    let image = tables.describe(view.slice);
                    let message =
                        format!("the host set `{}` would need {image} in two layouts", set.name);
                    let problem = Problem::new(
                        Code::AbiSet,
                        message,
                        pass.span,
                        format!("{} here", view.layout),
                    )
                    .label(span, format!("{first} here"))
                    .help("bind it in a set that the graph writes: one without `host`");
                    link.problems.push(problem);
                }
            }
        }
    }
}
