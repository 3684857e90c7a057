//! Changes in fingerprints, and the declarations behind them.

use std::collections::{BTreeMap, BTreeSet};

use rgraph_plan::{Fingerprint, Graph, LayoutId, Ownership, Pass};

use super::changes::{Change, Things, between};
use crate::plan::report::resource_kind;

/// A name has several where variants declare it differently.
#[derive(Default)]
struct Fingerprints(BTreeMap<String, BTreeSet<Fingerprint>>);

impl Fingerprints {
    fn add(&mut self, name: String, fingerprint: Fingerprint) {
        self.0.entry(name).or_default().insert(fingerprint);
    }

    fn things(self) -> Things {
        let text = |all: BTreeSet<Fingerprint>| Vec::from_iter(all.iter().map(|it| it.to_string()));
        self.0.into_iter().map(|(name, all)| (name, text(all).join(" ").into())).collect()
    }
}

/// Empty exactly if every fingerprint is the same.
pub fn compare(old: &Graph, new: &Graph) -> Vec<Change> {
    let mut changes = between(&published(old), &published(new));
    if old.interface_fingerprint() != new.interface_fingerprint() {
        changes.extend(between(&interface_parts(old), &interface_parts(new)));
    }
    changes
}

/// Those that `rgc verify` prints.
fn published(graph: &Graph) -> Things {
    let mut all = Fingerprints::default();
    all.add("interface".to_owned(), graph.interface_fingerprint());
    for (id, layout) in (0..).map(LayoutId).zip(&graph.layouts) {
        if !layout.name.is_empty() {
            all.add(format!("layout {}", layout.name), graph.layout_fingerprint(id));
        }
    }
    all.things()
}

/// Each declaration that the interface covers. It gets the fingerprint of a graph that has
/// nothing else, so what counts is decided in one place.
fn interface_parts(graph: &Graph) -> Things {
    let (mut parts, nothing) = (Fingerprints::default(), Graph::default().interface_fingerprint());
    let mut add = |name: String, alone: Graph| {
        let fingerprint = alone.interface_fingerprint();
        if fingerprint != nothing {
            parts.add(name, fingerprint);
        }
    };
    macro_rules! each {
        ($($table:ident: $word:expr),*) => {$(
            for it in &graph.$table {
                let alone = Graph { $table: vec![it.clone()], ..Graph::default() };
                add(format!("{} {}", $word(it), it.name), alone);
            }
        )*};
    }
    each!(
        records: |_| "record",
        set_layouts: |_| "host set",
        resources: |it| resource_kind(it).unwrap_or_default()
    );
    add_passes(graph, &mut parts);
    let mut things = parts.things();
    things.extend(inputs(graph));
    things
}

fn add_passes(graph: &Graph, parts: &mut Fingerprints) {
    // A pass needs the tables that it indexes, but with nothing in them that counts by itself.
    let mut alone = Graph {
        resources: graph.resources.clone(),
        set_layouts: graph.set_layouts.clone(),
        layouts: graph.layouts.clone(),
        pipelines: graph.pipelines.clone(),
        ..Graph::default()
    };
    alone.resources.iter_mut().for_each(|it| it.ownership = Ownership::Transient);
    alone.set_layouts.iter_mut().for_each(|it| (it.host, it.bindings) = (false, Vec::new()));
    let nothing = alone.interface_fingerprint();
    let may_count = |pass: &&Pass| {
        pass.is_host_recorded() || pass.pipelines().iter().any(|it| it.push_record.is_some())
    };
    for pass in graph.passes.iter().filter(may_count) {
        let layouts = pass.pipelines().iter().map(|it| &graph[graph[it.pipeline].layout]);
        let bound = layouts.flat_map(|it| &it.sets).filter(|_| pass.is_host_recorded());
        bound.clone().for_each(|&id| alone.set_layouts[id.index()].host = graph[id].host);
        alone.passes = vec![pass.clone()];
        let fingerprint = alone.interface_fingerprint();
        bound.for_each(|id| alone.set_layouts[id.index()].host = false);
        if fingerprint != nothing {
            let word = if pass.is_host_recorded() { "host pass" } else { "push block of" };
            parts.add(format!("{word} {}", pass.name), fingerprint);
        }
    }
}

/// The host addresses these by position, so each list is one thing.
fn inputs(graph: &Graph) -> impl Iterator<Item = (String, super::changes::Thing)> {
    macro_rules! names {
        ($table:ident) => {
            graph.$table.iter().map(|it| it.name.clone()).collect()
        };
    }
    let options = graph.options.iter().map(|it| format!("{}: {}", it.name, it.values.join(" | ")));
    let params = graph.params.iter().map(|it| {
        let sizes = if it.sizes_resources { " (sizes a resource)" } else { "" };
        format!("{}: {}{sizes}", it.name, format!("{:?}", it.ty).to_lowercase())
    });
    let lists: [(&str, Vec<String>); 8] = [
        ("graph name", vec![graph.name.clone()]),
        ("options", options.collect()),
        ("params", params.collect()),
        ("flags", names!(flags)),
        ("host extents", names!(host_extents)),
        ("dynamic extents", names!(dynamic_extents)),
        ("rects", names!(rects)),
        ("history groups", names!(history_groups)),
    ];
    let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
    lists.map(|(word, list)| (word.to_owned(), list.join(", ").into()))
}
