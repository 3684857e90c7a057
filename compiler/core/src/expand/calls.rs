//! Calls of subgraphs, which are inlined with a scope of their own.

use crate::ir::Term;
use rgraph_plan::{BinaryOp, ParamType, ResourceKind};
use rustc_hash::FxHashMap;

use super::scope::Activation;
use super::value::Value;
use super::words::meaning;
use super::{Expander, out_of_range};
use crate::diagnostic::{Code, Outcome, Problem};
use crate::ir::abi::type_text;
use crate::source::Span;
use crate::syntax::ast::{Expr, Label, Name, Parameter};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Image,
    Buffer,
    AccelerationStructure,
    Sampler,
    Extent,
    Rect,
    Format,
    Bool,
    Number(ParamType),
    Any,
}

pub const PARAMETER_KINDS: &[(&str, Kind)] = &[
    ("image", Kind::Image),
    ("buffer", Kind::Buffer),
    ("acceleration_structure", Kind::AccelerationStructure),
    ("sampler", Kind::Sampler),
    ("extent", Kind::Extent),
    ("rect", Kind::Rect),
    ("format", Kind::Format),
    ("bool", Kind::Bool),
    ("flag", Kind::Bool),
    ("u32", Kind::Number(ParamType::U32)),
    ("i32", Kind::Number(ParamType::I32)),
    ("f32", Kind::Number(ParamType::F32)),
    ("ratio", Kind::Number(ParamType::Ratio)),
    ("const", Kind::Any),
    ("constant", Kind::Any),
];

fn kind_of(parameter: &Parameter) -> Outcome<Kind> {
    let word = &parameter.ty.name;
    meaning("type of parameter", &word.text, word.span, PARAMETER_KINDS)
}

impl<'a> Expander<'a, '_> {
    pub(super) fn call(
        &mut self,
        label: &'a Label,
        name: &Name,
        arguments: &'a [(Name, Expr)],
        condition: Option<&'a Expr>,
        span: Span,
    ) -> Outcome<()> {
        let subgraph = self.globals.subgraphs.syntax(&name.text).ok_or_else(|| {
            let help = "declare it at the top level, or `use` the file that does";
            self.unknown("subgraph", &name.text, name.span, self.globals.subgraphs.names(), help)
        })?;
        let outer = self.activation().condition.unwrap_or(Term::ONE);
        let own = condition.map_or(Ok(Term::ONE), |condition| self.truth(condition))?;
        let condition = self.tables.exprs.binary(BinaryOp::And, outer, own);
        let full_name = self.declare_pass_name(label)?;
        let parameters = &subgraph.parameters;
        self.steps += (parameters.len() * arguments.len()) as u64;
        self.step(span)?;
        self.count_declaration(span)?;
        let mut given: Vec<Option<(Span, Outcome<Value>)>> =
            parameters.iter().map(|_| None).collect();
        let mut faults = Vec::new();
        for (argument, value) in arguments {
            let Some(index) =
                parameters.iter().position(|parameter| parameter.name.text == argument.text)
            else {
                let known = parameters.iter().map(|parameter| parameter.name.text.as_str());
                let problem = Problem::unknown(
                    "parameter",
                    &argument.text,
                    argument.span,
                    known,
                    "remove it",
                );
                faults.push(problem.label(subgraph.name.span, "the subgraph"));
                continue;
            };
            let value = self.argument(&parameters[index], value);
            if let Some((first, _)) = given[index].replace((argument.span, value)) {
                faults.push(Problem::duplicate(
                    format!("`{}`", argument.text),
                    argument.span,
                    first,
                ));
            }
        }
        let misspelt = !faults.is_empty();
        let calls = [&self.activation().calls[..], &[span]].concat();
        self.activations.push(Activation::new(
            subgraph.name.span,
            format!("{full_name}."),
            calls.into(),
        ));
        self.activation_mut().condition = Some(condition);
        for (parameter, given) in parameters.iter().zip(given) {
            let value = match (given, &parameter.default) {
                (Some((_, value)), _) => value,
                (None, Some(default)) => self.argument(parameter, default),
                (None, None) if misspelt => Err(Problem::FOLLOW_ON),
                (None, None) => {
                    let wanted = &parameter.name.text;
                    Err(Problem::new(
                        Code::Unbound,
                        format!("this call gives no `{wanted}`"),
                        span,
                        "in this call",
                    )
                    .label(parameter.name.span, "the subgraph needs this")
                    .help(format!("add `{wanted} = …`"))
                    .about(wanted))
                }
            };
            faults.extend(self.declare(&parameter.name, value).err());
        }
        let first = self.frame.passes.len();
        self.graph_body(&subgraph.body);
        self.activations.pop();
        self.names.define(&full_name, first as u32..self.frame.passes.len() as u32);
        if faults.is_empty() || self.mips.must_start_over() {
            return Ok(());
        }
        faults.into_iter().for_each(|problem| self.complain(problem));
        Err(Problem::FOLLOW_ON)
    }

    /// Reports what is wrong with a subgraph's parameters whether or not it is called.
    pub(super) fn check_parameters(&mut self, parameters: &'a [Parameter]) {
        let mut seen = FxHashMap::default();
        for parameter in parameters {
            let Name { text, span } = &parameter.name;
            if let Some(first) = seen.insert(text, *span) {
                self.complain(Problem::duplicate(format!("the name `{text}`"), *span, first));
            }
            self.report.take(kind_of(parameter));
        }
    }

    fn argument(&mut self, parameter: &'a Parameter, expr: &'a Expr) -> Outcome<Value> {
        let (word, kind) = (&parameter.ty.name, kind_of(parameter)?);
        let value = match kind {
            Kind::Format => Value::Format(self.format(expr)?),
            _ => self.eval(expr)?,
        };
        let wanted = |problem: Problem| {
            problem.label(parameter.name.span.to(parameter.ty.span), "for this parameter")
        };
        let fits = match (&value, kind) {
            (_, Kind::Any | Kind::Format) => true,
            (Value::Extent(size), Kind::Extent) => {
                return self.usable(*size, expr.span).map(Value::Extent);
            }
            (Value::Sampler(_), Kind::Sampler)
            | (Value::Rect(_), Kind::Rect)
            | (Value::Bool(_), Kind::Bool) => true,
            (Value::Number(term), Kind::Number(ty)) => {
                match term.constant().filter(|&value| !ty.holds(value)) {
                    Some(value) => {
                        return Err(wanted(out_of_range(
                            format!("{value} is no `{}`", word.text),
                            expr.span,
                            "give a value of that type",
                        )));
                    }
                    None => true,
                }
            }
            (Value::Resource(target), _) => match self.tables[target.slice.resource].kind {
                ResourceKind::Image(_) => kind == Kind::Image,
                ResourceKind::Buffer(_) => kind == Kind::Buffer,
                ResourceKind::AccelerationStructure => kind == Kind::AccelerationStructure,
            },
            _ => false,
        };
        if !fits {
            return Err(wanted(
                value.mismatch(&format!("a value of type `{}`", word.text), expr.span),
            ));
        }
        if let (Value::Resource(target), Kind::Buffer, Some(argument)) =
            (&value, kind, &parameter.ty.argument)
        {
            let element = self.element(argument)?;
            let has = self.tables[target.slice.resource].buffer().map(|buffer| &buffer.element);
            if let Some(has) = has.filter(|has| !crate::ir::compare::same_layout(has, &element.ty))
            {
                let message = format!(
                    "expected a buffer of `{}`, found one of `{}`",
                    type_text(&element.ty),
                    type_text(has)
                );
                let problem =
                    Problem::new(Code::AbiRecord, message, expr.span, "its elements differ");
                return Err(wanted(problem).help("pass a buffer whose elements have that layout"));
            }
        }
        Ok(value)
    }
}
