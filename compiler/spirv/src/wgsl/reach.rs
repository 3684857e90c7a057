//! The code that an entry point can reach.

use naga::{Block, Function, Handle, Module, Span, Statement};
use rustc_hash::FxHashSet;

/// Visits each statement of `entry` and of the functions that it calls, directly or not, and gives
/// those functions.
pub fn walk(
    module: &Module,
    entry: &Function,
    mut visit: impl FnMut(&Function, &Statement, Span),
) -> FxHashSet<Handle<Function>> {
    let mut called = FxHashSet::default();
    let mut blocks: Vec<(&Function, &Block)> = vec![(entry, &entry.body)];
    while let Some((function, block)) = blocks.pop() {
        for (statement, &span) in block.span_iter() {
            visit(function, statement, span);
            match statement {
                Statement::Block(inner) => blocks.push((function, inner)),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    blocks.extend([(function, first), (function, second)]);
                }
                Statement::Switch { cases, .. } => {
                    blocks.extend(cases.iter().map(|case| (function, &case.body)));
                }
                Statement::Call { function: callee, .. } if called.insert(*callee) => {
                    let callee = &module.functions[*callee];
                    blocks.push((callee, &callee.body));
                }
                _ => {}
            }
        }
    }
    called
}
