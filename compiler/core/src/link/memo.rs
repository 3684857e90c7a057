//! Most passes are the same in many variants, and are linked once.

use rgraph_plan::{Ownership, ResourceId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{self, Table, Tables, Term, intern};
use crate::source::Span;

/// How many forms of one pass are remembered.
const FORMS: usize = 8;

/// What linking changes of a pass.
#[derive(Clone)]
pub struct State<'a> {
    plan: rgraph_plan::Pass,
    use_spans: Vec<Span>,
    accesses: Vec<ir::Access<'a>>,
}

impl<'a> State<'a> {
    fn of(pass: &ir::Pass<'a>) -> Self {
        let (use_spans, accesses) = (pass.use_spans.clone(), pass.accesses.clone());
        Self { plan: pass.plan.clone(), use_spans, accesses }
    }
}

/// A pass that has linked with no fault: all that the result depends on, and the result.
struct Form<'a> {
    attached: u32,
    threads: Option<[Term; 3]>,
    pipelines: Vec<ir::Pipeline<'a>>,
    before: State<'a>,
    after: State<'a>,
}

#[derive(Default)]
pub struct Memo<'a> {
    /// By the pass's name.
    forms: FxHashMap<String, Vec<Form<'a>>>,
    /// Each variant's imports that are attachments, which decides the layout that they are
    /// sampled in.
    attached: Table<Vec<ResourceId>>,
    /// Those of this variant; `None` while it may be the only one.
    current: Option<u32>,
}

impl<'a> Memo<'a> {
    pub fn enter_variant(&mut self, attached: &FxHashSet<ResourceId>, tables: &Tables) {
        let is_import = |id: &ResourceId| matches!(tables[*id].ownership, Ownership::Import { .. });
        let mut imports: Vec<_> = attached.iter().copied().filter(is_import).collect();
        imports.sort_unstable();
        let has_others = !self.attached.is_empty() || !tables.options.is_empty();
        self.current = Some(intern(&mut self.attached, imports)).filter(|_| has_others);
    }

    /// Links a pass that is known, and returns whether it is.
    pub fn recall(&self, pass: &mut ir::Pass<'a>) -> bool {
        let is_it = |Form { attached, threads, pipelines, before, .. }: &&Form<'a>| {
            (Some(*attached), *threads, true) == (self.current, pass.threads, pass.sound)
                && before.accesses == pass.accesses
                && (&before.plan, &before.use_spans) == (&pass.plan, &pass.use_spans)
                && *pipelines == pass.pipelines
        };
        let forms = self.forms.get(&pass.plan.name).into_iter().flatten();
        let Some(form) = forms.rev().find(is_it) else { return false };
        State { plan: pass.plan, use_spans: pass.use_spans, accesses: pass.accesses } =
            form.after.clone();
        true
    }

    /// A pass that is about to be linked, if it is worth remembering.
    pub fn before(&self, pass: &ir::Pass<'a>) -> Option<State<'a>> {
        (self.current.is_some() && pass.sound && !pass.pipelines.is_empty())
            .then(|| State::of(pass))
    }

    pub fn remember(&mut self, before: State<'a>, pass: &ir::Pass<'a>) {
        let Some(attached) = self.current else { return };
        let forms = self.forms.entry(pass.plan.name.clone()).or_default();
        if forms.len() == FORMS {
            forms.remove(0);
        }
        let (threads, pipelines) = (pass.threads, pass.pipelines.clone());
        forms.push(Form { attached, threads, pipelines, before, after: State::of(pass) });
    }
}

#[cfg(test)]
mod tests {
    use rgraph_plan::Graph;

    use crate::{Compiler, Settings};

    const SHADER: &str = "
        @group(0) @binding(0) var a: texture_depth_2d;
        @group(0) @binding(1) var<storage, read_write> b: array<f32>;
        struct Push { k: f32 } var<immediate> push: Push; override side: u32 = 1;
        @compute @workgroup_size(side) fn main() { b[N] = textureLoad(a, vec2u(), 0) * push.k; }";

    /// `P` stands once in the text. In the second variant, something that it depends on differs.
    fn compile(chosen: &str, [format, element, side, n, k, other]: [&str; 6]) -> Option<Graph> {
        let text = format!(
            "graph G {{ {chosen}
                if o {{ import image a: {format} @ 8x8; import buffer b: {element}[8]
                    const side = {side}; const n = {n}; const k = {k}; {other} }}
                else {{ import image a: D32_SFLOAT @ 8x8; import buffer b: f32[8]
                    const side = 1; const n = 1; const k = 1 }}
                compute P {{ shader \"s.wgsl\"; sample a; modify b; dispatch 8x1
                    constant side = side; define N = n; push {{ k = k }} }} }}"
        );
        let mut compiler = Compiler::new(Settings::default());
        compiler.edit("s.wgsl".as_ref(), Some(SHADER));
        compiler.compile_text("g.rgraph", &text).graphs.pop()
    }

    #[test]
    fn a_pass_links_in_a_later_variant_as_it_would_alone() {
        let last = |graph: Graph| {
            let pass = graph.passes.iter().rfind(|pass| pass.name == "P").unwrap();
            let pipeline = &pass.pipelines()[0];
            let module = graph[graph[pipeline.pipeline].modules[0]].clone();
            let layouts: Vec<_> = pass.uses.iter().map(|used| used.view.layout).collect();
            let pushed = graph.exprs[pipeline.push[0].value.index()];
            (module, layouts, pushed)
        };
        let same = ["D32_SFLOAT", "f32", "1", "1", "1", ""];
        let changes = ["R32_UINT", "vec2", "2", "2", "2", "raster R { depth a load }"];
        for (index, change) in changes.into_iter().enumerate() {
            let mut second = same;
            second[index] = change;
            let alone = compile("const o = true", second).map(last);
            assert_ne!(alone, compile("const o = true", same).map(last), "{change}");
            assert_eq!(compile("option o: bool", second).map(last), alone, "{change}");
        }
    }
}
