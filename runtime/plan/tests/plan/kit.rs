//! Builds a graph of one variant by hand.

use rgraph_plan::{Access as A, Stages as S, *};

pub const WRITE: Scope = Scope::new(S::COMPUTE_SHADER, A::SHADER_STORAGE_WRITE);
pub const READ: Scope = Scope::new(S::COMPUTE_SHADER, A::SHADER_STORAGE_READ);
pub const MODIFY: Scope = Scope::new(S::COMPUTE_SHADER, WRITE.access.union(READ.access));
pub const SAMPLE: Scope = Scope::new(S::FRAGMENT_SHADER, A::SHADER_SAMPLED_READ);
pub const COPY_TO: Scope = Scope::new(S::COPY, A::TRANSFER_WRITE);
pub const COPY_FROM: Scope = Scope::new(S::COPY, A::TRANSFER_READ);
pub const ANYTHING: Scope = Scope::new(S::ALL_COMMANDS, A::MEMORY_READ.union(A::MEMORY_WRITE));

/// The stages of a scope, with no access.
pub fn stages(scope: Scope) -> Scope {
    Scope::new(scope.stages, A::empty())
}

pub fn input(name: &str) -> Input {
    Input { name: name.to_owned(), doc: String::new() }
}

pub fn bytes(slice: Slice, start: u64, end: u64) -> Slice {
    Slice { region: Region::Bytes(Interval::new(start, end)), ..slice }
}

pub fn part(slice: Slice, aspects: Aspects, mips: [u64; 2], layers: [u64; 2]) -> Slice {
    let [mips, layers] = [mips, layers].map(|[start, end]| Interval::new(start, end));
    Slice { region: Region::Image { aspects, mips, layers }, ..slice }
}

pub struct Kit {
    pub graph: Graph,
    /// The barriers for the next step; at the end, the epilogue.
    batch: Vec<Barrier>,
}

impl Kit {
    pub fn new() -> Self {
        let (variants, history_groups) = (vec![Variant::default()], vec![input("group")]);
        let graph = Graph { name: "Test".to_owned(), variants, history_groups, ..Graph::default() };
        Self { graph, batch: Vec::new() }
    }

    pub fn variant(&mut self) -> &mut Variant {
        &mut self.graph.variants[0]
    }

    pub fn expr(&mut self, expr: Expr) -> ExprId {
        self.graph.exprs.push(expr);
        ExprId(self.graph.exprs.len() as u32 - 1)
    }

    pub fn number(&mut self, value: u32) -> ExprId {
        self.expr(Expr::Const(value.into()))
    }

    pub fn flag(&mut self) -> ExprId {
        self.graph.flags.push(input("flag"));
        self.expr(Expr::Variable(Variable::Flag(FlagId(self.graph.flags.len() as u32 - 1))))
    }

    fn resource(&mut self, ownership: Ownership, kind: ResourceKind, region: Region) -> Slice {
        let resource = ResourceId(self.graph.resources.len() as u32);
        let (name, doc) = (format!("r{}", resource.0), String::new());
        let (usage, initial) = (Usage::empty(), [Number::ZERO; 4]);
        self.graph.resources.push(Resource { name, doc, ownership, kind, usage, initial });
        let lifetime = (ownership == Ownership::Transient).then_some(Lifetime {
            first: 0,
            last: 0,
            release: Scope::NONE,
        });
        self.variant().resources.push(Need { resource, first_stages: S::empty(), lifetime });
        Slice { resource, side: Side::Current, region }
    }

    /// A buffer of 256 bytes.
    pub fn buffer(&mut self, ownership: Ownership) -> Slice {
        let count = self.number(64);
        self.buffer_of(ownership, count)
    }

    pub fn buffer_of(&mut self, ownership: Ownership, count: ExprId) -> Slice {
        let buffer = Buffer { element: Type::Scalar(Scalar::U32), stride: 4, count };
        self.resource(ownership, ResourceKind::Buffer(buffer), Region::Bytes(Interval::ALL))
    }

    /// A 64x64 image with 4 mips and 2 layers.
    pub fn image(&mut self, ownership: Ownership, format: &str) -> Slice {
        let [side, one, mips] = [64, 1, 4].map(|value| self.number(value));
        self.image_of(ownership, format, [side, side, one], mips, 2)
    }

    pub fn image_of(
        &mut self,
        ownership: Ownership,
        format: &str,
        extent: Extent,
        mips: ExprId,
        layers: u32,
    ) -> Slice {
        let format = Format::from_name(format).unwrap();
        let view_type = if layers == 6 { ViewType::Cube } else { ViewType::D2Array };
        let image = Image { format, extent, active: extent, mips, layers, samples: 1, view_type };
        let layers = Interval::new(0, layers.into());
        let region = Region::Image { aspects: format.aspects(), mips: Interval::ALL, layers };
        self.resource(ownership, ResourceKind::Image(image), region)
    }

    pub fn live(&mut self, slice: Slice, [first, last]: [u32; 2], release: Scope) -> &mut Self {
        let lifetime = Lifetime { first, last, release };
        self.variant().resources[slice.resource.index()].lifetime = Some(lifetime);
        self
    }

    fn push(&mut self, slice: Slice, src: Source, dst: Scope, layouts: [Layout; 2]) -> &mut Self {
        let reason = Reason { hazard: Hazard::Transition, after: None, before: None };
        let [old_layout, new_layout] = layouts;
        self.batch.push(Barrier { slice, src, dst, old_layout, new_layout, reason });
        self
    }

    /// The first barrier of a transient, into layout `General`.
    pub fn take(&mut self, slice: Slice, dst: Scope) -> &mut Self {
        let image = self.graph[slice.resource].image().is_some();
        let old = if image { Layout::Undefined } else { Layout::General };
        self.push(slice, Source::Memory, dst, [old, Layout::General])
    }

    pub fn barrier(&mut self, slice: Slice, src: Scope, dst: Scope) -> &mut Self {
        self.transition(slice, src, dst, [Layout::General; 2])
    }

    pub fn transition(
        &mut self,
        slice: Slice,
        src: Scope,
        dst: Scope,
        to: [Layout; 2],
    ) -> &mut Self {
        self.push(slice, Source::Scope(src), dst, to)
    }

    pub fn view(&self, slice: Slice, layout: Layout) -> View {
        let image = self.graph[slice.resource].image();
        View {
            slice,
            view_type: image.map(|it| it.view_type),
            format: image.map(|it| it.format),
            layout,
        }
    }

    /// A step with these uses, each in the layout that its scope suggests.
    pub fn pass(&mut self, uses: &[(Slice, Scope, Effect)]) -> &mut Self {
        let uses = uses.iter().map(|&(slice, scope, effect)| {
            let sampled = scope == SAMPLE && self.graph[slice.resource].image().is_some();
            let layout = if sampled { Layout::ShaderRead } else { Layout::General };
            Use { part: 0, view: self.view(slice, layout), scope, effect }
        });
        let (uses, pass) = (uses.collect(), PassId(self.graph.passes.len() as u32));
        let work = Work::Compute(Compute { pipeline: None, dispatch: Dispatch::Host });
        let (name, doc) = (format!("P{}", pass.0), String::new());
        self.graph.passes.push(Pass { name, doc, condition: None, uses, work });
        let barriers = std::mem::take(&mut self.batch);
        self.variant().steps.push(Step { barriers, ordering: None, pass, part: 0 });
        self
    }

    pub fn write(&mut self, slice: Slice, scope: Scope) -> &mut Self {
        self.pass(&[(slice, scope, Effect::Overwrite)])
    }

    pub fn read(&mut self, slice: Slice, scope: Scope) -> &mut Self {
        self.pass(&[(slice, scope, Effect::Read)])
    }

    pub fn last_pass(&mut self) -> &mut Pass {
        self.graph.passes.last_mut().unwrap()
    }

    pub fn when(&mut self, condition: ExprId) -> &mut Self {
        self.last_pass().condition = Some(condition);
        self
    }

    pub fn finish(&mut self) -> Graph {
        let mut graph = self.graph.clone();
        graph.variants[0].epilogue = self.batch.clone();
        graph
    }

    /// The first hazard, with memory of its own for each transient and a wait for everything.
    pub fn violation(&mut self) -> Option<Box<Violation>> {
        let graph = self.finish();
        graph.validate().unwrap();
        let footprint = |id: ResourceId| Footprint { size: 1, alignment: 1, class: id.0 };
        let mut placed = place(&graph.variants[0], u64::MAX, footprint).unwrap();
        placed.placements.iter_mut().for_each(|placement| placement.wait = ANYTHING);
        violation(&graph, &placed)
    }

    pub fn fault(&mut self) -> Option<Fault> {
        self.violation().map(|violation| violation.fault)
    }
}

pub fn violation(graph: &Graph, placed: &Placed) -> Option<Box<Violation>> {
    match graph.verify(VariantId(0), placed) {
        Ok(()) => None,
        Err(VerifyError::Hazard(violation)) => Some(violation),
        Err(other) => panic!("{other}"),
    }
}
