//! The values of a plan's expressions, and which of them change from frame to frame.

use rgraph_plan::{DynamicExtentId, Expr, ExprId, Extent, Graph, Number, RectId, Variable};

use crate::{Error, Rect};

/// What the host sets for one frame, by id.
#[derive(Clone)]
pub(crate) struct FrameInputs {
    pub params: Vec<Number>,
    pub flags: Vec<bool>,
    pub active: Vec<[Option<u32>; 3]>,
    pub rects: Vec<Option<Rect>>,
}

impl FrameInputs {
    pub fn new(graph: &Graph, params: Vec<Number>) -> Self {
        Self {
            params,
            flags: vec![false; graph.flags.len()],
            active: vec![[None; 3]; graph.dynamic_extents.len()],
            rects: vec![None; graph.rects.len()],
        }
    }

    pub fn reset(&mut self, params: &[Number]) {
        self.params.copy_from_slice(params);
        self.flags.fill(false);
        self.active.fill([None; 3]);
        self.rects.fill(None);
    }
}

pub(crate) struct Values {
    numbers: Vec<Number>,
    per_frame: Vec<bool>,
    /// The per-frame expressions that the variant needs, each after those that it reads.
    order: Vec<ExprId>,
    ordered: Vec<bool>,
    /// The dynamic extents and the rectangles that the variant needs.
    pub extents: Vec<DynamicExtentId>,
    pub rects: Vec<RectId>,
}

impl std::ops::Index<ExprId> for Values {
    type Output = Number;

    fn index(&self, id: ExprId) -> &Number {
        &self.numbers[id.index()]
    }
}

impl Values {
    /// `numbers` is right for every expression that no frame changes.
    pub fn new(graph: &Graph, numbers: Vec<Number>) -> Self {
        let mut per_frame: Vec<bool> = Vec::with_capacity(graph.exprs.len());
        for expr in &graph.exprs {
            per_frame.push(match *expr {
                Expr::Variable(Variable::Param(id)) => !graph[id].sizes_resources,
                Expr::Variable(variable) => !matches!(variable, Variable::HostExtent(..)),
                _ => expr.operands().any(|operand| per_frame[operand.index()]),
            });
        }
        let ordered = vec![false; per_frame.len()];
        Self {
            numbers,
            per_frame,
            order: Vec::new(),
            ordered,
            extents: Vec::new(),
            rects: Vec::new(),
        }
    }

    /// Has `root` evaluated in each frame if it can change, and says whether it can.
    pub fn watch(&mut self, graph: &Graph, root: ExprId) -> bool {
        if !self.per_frame[root.index()] {
            return false;
        }
        let mut stack = vec![(root, false)];
        while let Some((id, operands_done)) = stack.pop() {
            if operands_done {
                self.order.push(id);
            } else if self.per_frame[id.index()]
                && !std::mem::replace(&mut self.ordered[id.index()], true)
            {
                stack.push((id, true));
                stack.extend(graph[id].operands().map(|operand| (operand, false)));
                match graph[id] {
                    Expr::Variable(Variable::Rect(rect, _)) => {
                        self.rects.push(rect);
                        stack.extend(graph[rect].within.map(|side| (side, false)));
                    }
                    Expr::Variable(
                        Variable::Active(extent, _) | Variable::PreviousActive(extent, _),
                    ) => {
                        self.extents.push(extent);
                    }
                    _ => {}
                }
            }
        }
        true
    }

    pub fn watch_all(&mut self, graph: &Graph, roots: impl IntoIterator<Item = ExprId>) -> bool {
        roots.into_iter().fold(false, |any, root| self.watch(graph, root) | any)
    }

    pub fn watch_rect(&mut self, graph: &Graph, rect: RectId) {
        self.rects.push(rect);
        self.watch_all(graph, graph[rect].within);
    }

    /// Drops the repeats that watching has left.
    pub fn finish(&mut self) {
        self.extents.sort_unstable();
        self.extents.dedup();
        self.rects.sort_unstable();
        self.rects.dedup();
    }

    /// The sides of an extent. One that is no 32-bit whole number comes out too large for any use.
    pub fn extent(&self, extent: Extent) -> [u32; 3] {
        extent.map(|side| self[side].to_integer().unwrap_or(u32::MAX))
    }

    pub fn active(&self, graph: &Graph, inputs: &FrameInputs, id: DynamicExtentId) -> [u32; 3] {
        let allocated = self.extent(graph[id].allocated);
        std::array::from_fn(|axis| inputs.active[id.index()][axis].unwrap_or(allocated[axis]))
    }

    pub fn rect(&self, graph: &Graph, inputs: &FrameInputs, id: RectId) -> Rect {
        inputs.rects[id.index()].unwrap_or_else(|| {
            let [width, height, _] = self.extent(graph[id].within);
            Rect { x: 0, y: 0, width, height }
        })
    }

    /// Evaluates what is watched. `remembered` gives what earlier frames decide, if they have.
    pub fn evaluate(
        &mut self,
        graph: &Graph,
        inputs: &FrameInputs,
        remembered: impl Fn(Variable) -> Option<Number>,
    ) {
        for at in 0..self.order.len() {
            let id = self.order[at];
            self.numbers[id.index()] =
                graph[id].evaluate(&self.numbers, |variable| match variable {
                    Variable::Param(id) => inputs.params[id.index()],
                    Variable::Flag(id) => inputs.flags[id.index()].into(),
                    Variable::Active(id, axis) | Variable::PreviousActive(id, axis) => {
                        remembered(variable).unwrap_or_else(|| {
                            self.active(graph, inputs, id)[usize::from(axis)].into()
                        })
                    }
                    Variable::Rect(id, part) => {
                        let Rect { x, y, width, height } = self.rect(graph, inputs, id);
                        [x, y, width, height][usize::from(part)].into()
                    }
                    _ => remembered(variable).unwrap_or(Number::ZERO),
                });
        }
    }

    /// Refuses an active size above the allocated one, and a rectangle outside its extent.
    pub fn check(&self, graph: &Graph, inputs: &FrameInputs) -> Result<(), Error> {
        for &id in &self.extents {
            check_active(
                &graph[id].name,
                self.active(graph, inputs, id),
                self.extent(graph[id].allocated),
            )?;
        }
        for &id in &self.rects {
            let (rect, [width, height, _]) =
                (self.rect(graph, inputs, id), self.extent(graph[id].within));
            let fits = |start: u32, length: u32, side: u32| {
                length > 0 && start.checked_add(length).is_some_and(|end| end <= side)
            };
            if !fits(rect.x, rect.width, width) || !fits(rect.y, rect.height, height) {
                return Err(Error::Rect {
                    name: graph[id].name.clone(),
                    rect,
                    within: [width, height],
                });
            }
        }
        Ok(())
    }
}

pub(crate) fn check_active(name: &str, active: [u32; 3], allocated: [u32; 3]) -> Result<(), Error> {
    if active.iter().zip(allocated).all(|(side, most)| (1..=most).contains(side)) {
        return Ok(());
    }
    Err(Error::ActiveExtent { name: name.to_owned(), active, allocated })
}
