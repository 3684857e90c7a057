//! What the host chooses or supplies: options, flags, params, extents and rectangles. Also
//! samplers.

use rgraph_plan::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::Value;
use super::words::{Words, meaning};
use super::{Expander, misplaced, out_of_range};
use crate::diagnostic::{Code, Outcome, Problem, listed};
use crate::ir::{Bounds, Table, Term, intern};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{self, Expr, GraphItem, Label, Name, StatementKind};

/// The index of the input called `name`. Branches that declare it again share it.
fn input_index(table: &mut Table<Input>, name: String, doc: String) -> u32 {
    let known = table.iter().position(|input| input.name == name);
    known.map_or_else(|| intern(table, Input { name, doc }), |index| index as u32)
}

impl<'a> Expander<'a, '_> {
    /// Finds the graph's options, and gives every combination of their values.
    pub fn option_combinations(&mut self, graph: &'a ast::Graph) -> Vec<Vec<u32>> {
        let mut combinations = vec![Vec::new()];
        let (mut pending, mut sections) = (vec![graph.body.iter()], FxHashSet::default());
        while let Some(statements) = pending.last_mut() {
            let Some(statement) = statements.next() else {
                pending.pop();
                continue;
            };
            let option = match &statement.kind {
                StatementKind::Item(GraphItem::Option { name, choices, default }) => {
                    self.build_option(name, choices, default.as_ref(), statement.span)
                }
                StatementKind::Item(GraphItem::UseSection(name)) if sections.insert(&name.text) => {
                    pending
                        .extend(self.globals.sections.syntax(&name.text).map(|it| it.body.iter()));
                    continue;
                }
                _ => continue,
            };
            let option = self.report.take(option);
            self.option_spans
                .push((statement.span, option.as_ref().map(|_| self.tables.options.len())));
            let Some(option) = option else { continue };
            let count = option.values.len();
            if combinations.len() * count > limits::VARIANTS
                || self.option_spans.len() > limits::OPTIONS
            {
                let help =
                    "make some options `flag`s or `param`s, which need no plans of their own";
                let (what, most) = if count > 1 {
                    ("variants", limits::VARIANTS)
                } else {
                    ("options", limits::OPTIONS)
                };
                let problem = Problem::limit(what, most, statement.span, help);
                self.report.add(problem.label(graph.name.span, "in this graph"));
                return Vec::new();
            }
            combinations = (combinations.iter())
                .flat_map(|earlier| {
                    (0..count as u32).map(move |value| [&earlier[..], &[value]].concat())
                })
                .collect();
            self.tables.options.push(option);
        }
        combinations
    }

    fn build_option(
        &self,
        name: &Name,
        choices: &[Name],
        default: Option<&Name>,
        span: Span,
    ) -> Outcome<GraphOption> {
        let mut seen = FxHashMap::default();
        for choice in choices {
            if let Some(first) = seen.insert(&choice.text, choice.span) {
                return Err(Problem::duplicate(
                    format!("the choice `{}`", choice.text),
                    choice.span,
                    first,
                ));
            }
        }
        let mut values: Vec<_> = choices.iter().map(|choice| choice.text.clone()).collect();
        if values == ["bool"] {
            values = vec!["false".to_owned(), "true".to_owned()];
        }
        let default = default.map_or(Ok(0), |default| {
            values.iter().position(|value| *value == default.text).ok_or_else(|| {
                let help = format!("write {}", listed(&values));
                Problem::unknown(
                    "choice",
                    &default.text,
                    default.span,
                    values.iter().map(String::as_str),
                    &help,
                )
            })
        })?;
        Ok(GraphOption {
            name: name.text.clone(),
            doc: self.unit.sources.doc(span),
            values,
            default: default as u32,
        })
    }

    pub(super) fn option(&mut self, name: &Name, span: Span) -> Outcome<()> {
        let value =
            match self.option_spans.iter().find(|known| known.0 == span).map(|known| known.1) {
                Some(Some(index)) if self.tables.options[index].is_bool() => {
                    Ok(Value::Bool(self.options[index].into()))
                }
                Some(Some(index)) => {
                    let (values, chosen) =
                        (&self.tables.options[index].values, self.options[index]);
                    let numbers: Result<Vec<u32>, _> =
                        values.iter().map(|value| value.parse()).collect();
                    Ok(numbers.map_or(Value::Choice(OptionId(index as u32), chosen), |numbers| {
                        Value::Number(numbers[chosen as usize].into())
                    }))
                }
                Some(None) => Err(Problem::FOLLOW_ON),
                None => Err(misplaced(
                    "an option stands only at the top level of a graph",
                    name.span,
                    "move it there; a subgraph takes it as a `const` parameter",
                )),
            };
        self.declare(name, value)
    }

    /// The plan's name and comment for an input, while there is room for one more.
    fn input(&self, key: &str, span: Span) -> Outcome<(String, String)> {
        let tables = &self.tables;
        if tables.flags.len() + tables.params.len() + tables.host_extents.len() >= limits::INPUTS {
            return Err(Problem::limit(
                "flags, params and host extents",
                limits::INPUTS,
                span,
                "put the numbers in an `upload` buffer",
            ));
        }
        Ok((self.plan_name(key), self.unit.sources.doc(span)))
    }

    pub(super) fn flag(&mut self, name: &Name, span: Span) -> Outcome<()> {
        let (plan_name, doc) = self.input(&name.text, span)?;
        let id = FlagId(input_index(&mut self.tables.flags, plan_name, doc));
        let term = self.tables.exprs.variable(Variable::Flag(id), Bounds::TRUTH, true);
        self.declare(name, Ok(Value::Bool(term)))
    }

    pub(super) fn param(&mut self, syntax: &'a ast::Param, span: Span) -> Outcome<()> {
        let value = self.build_param(syntax, span).map(Value::Number);
        self.declare(&syntax.name, value)
    }

    fn build_param(&mut self, syntax: &'a ast::Param, span: Span) -> Outcome<Term> {
        use ParamType::*;
        let types = [("ratio", Ratio), ("u32", U32), ("i32", I32), ("f32", F32)];
        let ty = meaning("type of param", &syntax.ty.text, syntax.ty.span, &types)?;
        let (name, doc) = self.input(&syntax.name.text, span)?;
        let default = self.constant(&syntax.default)?;
        let mut param = Param {
            name,
            doc,
            ty,
            min: None,
            max: None,
            max_included: true,
            default,
            sizes_resources: false,
        };
        if let Some(bounds) = &syntax.bounds {
            let range = match self.eval(bounds)? {
                Value::Range(range) => range,
                other => return Err(other.mismatch("a range such as `0.5..=1`", bounds.span)),
            };
            param.min = Some(self.known(range.start, bounds.span)?);
            param.max = Some(self.known(range.end, bounds.span)?);
            param.max_included = range.inclusive;
        }
        if !param.accepts(default) {
            let rule = syntax
                .ty
                .span
                .to(syntax.bounds.as_ref().map_or(syntax.ty.span, |bounds| bounds.span));
            let help = format!("write a value that fits `{}`", self.unit.sources.text(rule));
            return Err(out_of_range(
                format!("`{}` cannot be {default}", param.name),
                syntax.default.span,
                help,
            )
            .label(rule, "it must fit this"));
        }
        let (least, most) = match ty {
            U32 => (Some(Number::ZERO), Some(u32::MAX.into())),
            I32 => (Some(i32::MIN.into()), Some(i32::MAX.into())),
            Ratio | F32 => (None, None),
        };
        let bounds = Bounds::between(param.min.or(least), param.max.or(most));
        let index = match self.tables.params.iter().position(|known| known.name == param.name) {
            Some(index)
                if self.tables.params[index]
                    == (Param { doc: self.tables.params[index].doc.clone(), ..param.clone() }) =>
            {
                index as u32
            }
            Some(_) => {
                let message = format!("variants declare the param `{}` differently", param.name);
                return Err(Problem::new(
                    Code::DuplicateName,
                    message,
                    span,
                    "another declaration differs from this",
                )
                .help("declare it once, outside the `if`"));
            }
            None => intern(&mut self.tables.params, param),
        };
        Ok(self.tables.exprs.variable(Variable::Param(ParamId(index)), bounds, least.is_some()))
    }

    pub(super) fn extent_statement(
        &mut self,
        label: &'a Label,
        dynamic: bool,
        value: Option<&'a Expr>,
        span: Span,
    ) -> Outcome<()> {
        let key = self.key(label)?;
        let size = match value {
            Some(value) => self.extent(value),
            None => self.input(&key, span).map(|(name, doc)| {
                let id = HostExtentId(input_index(&mut self.tables.host_extents, name, doc));
                let sides = [0, 1].map(|axis| {
                    self.tables.exprs.variable(
                        Variable::HostExtent(id, axis),
                        Bounds::new(1, MAX_SIDE),
                        true,
                    )
                });
                self.size(&sides)
            }),
        };
        let size = size.and_then(|size| {
            if !dynamic {
                return Ok(size);
            }
            self.check_side_limit(size, span)?;
            let allocated = self.fixed_size(size, span)?.axes;
            let entry = DynamicExtent {
                name: self.plan_name(&key),
                doc: self.unit.sources.doc(span),
                allocated,
            };
            let id = DynamicExtentId(intern(&mut self.tables.dynamic_extents, entry));
            let active = |axis| {
                self.tables.exprs.variable(
                    Variable::Active(id, axis),
                    Bounds::new(1, MAX_SIDE),
                    true,
                )
            };
            let sides: Vec<_> = (0..size.rank as u8).map(active).collect();
            Ok(self.size(&sides))
        });
        self.declare_key(key, label.name.span, size.map(Value::Extent))
    }

    pub(super) fn rect(&mut self, name: &Name, within: &'a Expr, span: Span) -> Outcome<()> {
        let value = self.extent(within).and_then(|size| {
            self.fixed_size(size, within.span)?;
            let rect = Rect {
                name: self.plan_name(&name.text),
                doc: self.unit.sources.doc(span),
                within: size.axes,
            };
            Ok(Value::Rect(RectId(intern(&mut self.tables.rects, rect))))
        });
        self.declare(name, value)
    }

    pub(super) fn rect_field(&mut self, rect: RectId, field: u8) -> Term {
        self.tables.exprs.variable(Variable::Rect(rect, field), Bounds::new(0, MAX_SIDE), true)
    }

    pub(super) fn sampler_statement(&mut self, name: &Name, words: &'a [Expr]) -> Outcome<()> {
        self.count_declaration(name.span)?;
        let sampler = self.build_sampler(name, Words::new(words, name.span));
        let value = sampler
            .map(|sampler| Value::Sampler(SamplerId(intern(&mut self.tables.samplers, sampler))));
        self.declare(name, value)
    }

    fn build_sampler(&mut self, name: &Name, mut words: Words<'a>) -> Outcome<Sampler> {
        let filter = words.choice("filter", Filter::WORDS)?;
        let mut sampler = Sampler {
            name: self.plan_name(&name.text),
            filter,
            mip_filter: filter,
            address: words.take_any(AddressMode::WORDS).unwrap_or(AddressMode::Clamp),
            ..Sampler::default()
        };
        while words.peek().is_some() {
            if let Some(color) = words.take_any(BorderColor::WORDS) {
                (sampler.address, sampler.border) = (AddressMode::Border, color);
            } else if words.take("border") {
                (sampler.address, sampler.border) =
                    (AddressMode::Border, words.choice("border colour", BorderColor::WORDS)?);
            } else if words.take("compare") {
                sampler.compare = Some(words.choice("comparison", CompareOp::WORDS)?);
            } else if words.take("mips") {
                sampler.mip_filter = words.choice("filter", Filter::WORDS)?;
            } else if words.take("reduce") {
                sampler.reduction = words.choice("reduction", Reduction::WORDS)?;
            } else if words.take("anisotropy") {
                sampler.anisotropy = self.bounded(words.value("a number")?, "anisotropy", 1, 16)?;
            } else if words.take("bias") {
                sampler.lod_bias = self.constant(words.value("a number")?)?;
            } else {
                let known = [
                    "clamp",
                    "repeat",
                    "mirror",
                    "border",
                    "compare",
                    "mips",
                    "reduce",
                    "anisotropy",
                    "bias",
                ];
                return Err(words.unexpected("sampler setting", known.into_iter()));
            }
        }
        if sampler.compare.is_some() && sampler.reduction != Reduction::Average {
            return Err(misplaced(
                "a sampler cannot both compare and reduce",
                name.span,
                "remove `compare` or `reduce`",
            ));
        }
        Ok(sampler)
    }
}
