//! Builds expressions, types and labels.

use rgraph_plan::Number;

use super::Rule;
use super::ast::{Expr, ExprKind, Label, Name, Operator, Selector, TypeName};
use super::cursor::Parts;
use crate::diagnostic::{Code, Outcome, Problem};
use crate::limits;
use crate::source::Span;

fn binding_power(operator: Operator) -> u8 {
    use Operator::*;
    match operator {
        Range | RangeInclusive => 1,
        Or => 2,
        And => 3,
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => 4,
        Add | Sub => 5,
        Mul | Div | Remainder => 6,
    }
}

fn number(text: &str, span: Span) -> Outcome<Number> {
    text.parse().ok().filter(|number: &Number| number.to_f64().is_finite()).ok_or_else(|| {
        Problem::new(Code::Range, "this number is too large", span, "out of range")
            .help("write a number that fits 64 bits")
    })
}

/// Counts the nodes of one expression, since later stages recurse over it.
struct Budget(usize);

impl Budget {
    fn spend(&mut self, span: Span) -> Outcome<()> {
        self.0 += 1;
        if self.0 > limits::OPERATORS {
            let help = "name parts of it with `const`";
            return Err(Problem::limit(
                "operators in one expression",
                limits::OPERATORS,
                span,
                help,
            ));
        }
        Ok(())
    }
}

impl Parts<'_> {
    /// The next part as an expression or a reference.
    pub fn expr(&mut self) -> Outcome<Expr> {
        self.counted(&mut Budget(0))
    }

    /// The next part as a list in parentheses.
    pub fn arguments(&mut self) -> Outcome<Vec<Expr>> {
        self.nested(|list| list.all(Self::expr))
    }

    /// The next part as settings that only spaces part.
    pub fn words(&mut self) -> Outcome<Vec<Expr>> {
        self.nested(|words| words.all(|words| words.operand(&mut Budget(0))))
    }

    pub fn selectors(&mut self) -> Outcome<Vec<Selector>> {
        self.all(|parts| Ok(parts.selector(&mut Budget(0))?.0))
    }

    pub fn label(&mut self) -> Outcome<Label> {
        self.nested(|parts| {
            Ok(Label { name: parts.name()?, indices: parts.all(|parts| parts.nested(Self::expr))? })
        })
    }

    pub fn type_name(&mut self) -> Outcome<TypeName> {
        let node = self.next()?;
        let span = node.span();
        Parts::of(node).whole(|parts| {
            let name = parts.name()?;
            let argument = parts.each(Rule::type_argument, |parts, _| parts.type_name())?.pop();
            let dimensions = parts.each(Rule::dimension, |parts, _| parts.optional(Self::expr))?;
            if dimensions.len() > limits::NESTING {
                return Err(Problem::limit("dimensions", limits::NESTING, span, "use fewer"));
            }
            Ok(TypeName { name, argument: argument.map(Box::new), dimensions, span })
        })
    }

    fn counted(&mut self, budget: &mut Budget) -> Outcome<Expr> {
        self.nested(|parts| {
            let first = parts.operand(budget)?;
            if parts.peek().is_none() {
                return Ok(first);
            }
            let (mut operands, mut operators) = (vec![first], Vec::new());
            loop {
                let next = parts.optional(Self::keyword::<Operator>)?;
                let yields =
                    |top: &mut Operator| next.map_or(0, binding_power) <= binding_power(*top);
                while let Some(operator) = operators.pop_if(yields) {
                    let [right, left] = [operands.pop(), operands.pop()]
                        .map(|operand| operand.expect("each operator has two operands"));
                    let span = left.span.to(right.span);
                    let kind = ExprKind::Binary(operator, Box::new([left, right]));
                    operands.push(Expr { kind, span });
                }
                let Some(operator) = next else { return Ok(operands.remove(0)) };
                let operand = parts.operand(budget)?;
                budget.spend(operand.span)?;
                operators.push(operator);
                operands.push(operand);
            }
        })
    }

    fn list(&mut self, budget: &mut Budget) -> Outcome<Vec<Expr>> {
        self.all(|list| list.counted(budget))
    }

    fn operand(&mut self, budget: &mut Budget) -> Outcome<Expr> {
        let node = self.next()?;
        let (mut span, text) = (node.span(), node.text());
        let kind = match node.rule() {
            rule @ (Rule::negate | Rule::not) => {
                budget.spend(span)?;
                let operand = Box::new(self.operand(budget)?);
                let span = span.to(operand.span);
                let wrap = if rule == Rule::not { ExprKind::Not } else { ExprKind::Negate };
                return Ok(Expr { kind: wrap(operand), span });
            }
            Rule::word => match self.take(Rule::arguments) {
                Some(list) => {
                    let name = Name { text: text.to_owned(), span };
                    span = span.to(list.span());
                    ExprKind::Call(name, Parts::of(list).list(budget)?)
                }
                None => ExprKind::Name(text.to_owned()),
            },
            Rule::size => ExprKind::Size(
                text.split('x').map(|side| number(side, span)).collect::<Outcome<_>>()?,
            ),
            Rule::tuple => match <[Expr; 1]>::try_from(Parts::of(node).list(budget)?) {
                Ok([only]) => only.kind,
                Err(several) => ExprKind::Tuple(several),
            },
            _ => ExprKind::Number(number(text, span)?),
        };
        let mut expr = Expr { kind, span };
        while matches!(self.peek(), Some(Rule::method | Rule::member | Rule::index)) {
            let (selector, end) = self.selector(budget)?;
            span = span.to(end);
            expr = Expr { kind: ExprKind::Select(Box::new(expr), Box::new(selector)), span };
        }
        Ok(expr)
    }

    fn selector(&mut self, budget: &mut Budget) -> Outcome<(Selector, Span)> {
        let node = self.next()?;
        let (rule, span) = (node.rule(), node.span());
        budget.spend(span)?;
        let selector = Parts::of(node).whole(|parts| {
            Ok(match rule {
                Rule::method => {
                    Selector::Method(parts.name()?, parts.nested(|list| list.list(budget))?)
                }
                Rule::member => Selector::Member(parts.name()?),
                _ => Selector::Index(parts.counted(budget)?),
            })
        })?;
        Ok((selector, span))
    }
}
