//! Finds declarations in GLSL, HLSL and Slang by their tokens. What macros declare is missed.

use std::collections::HashMap;
use std::ops::Range;

use rgraph_plan::{EntryPoint, Record, ShaderStage, Type, Varying};

use super::sources::{Source, Sources};
use crate::entry::STAGES;
use crate::lines::lines;
use crate::text::{Token, is_identifier, tokens};
use crate::{Location, Places, VariablePlaces};

/// A declaration outside any other.
struct Item {
    whole: Location,
    name: Location,
    /// The members of a struct or block; the parameters and semantics of a function.
    parts: Vec<(String, Location)>,
}

/// A function that may be an entry point.
pub struct Function {
    pub name: String,
    /// The stage that its attributes give.
    pub stage: Option<ShaderStage>,
    /// Whether a parameter or its result has a semantic.
    pub has_semantics: bool,
}

/// The declarations of a shader's files. Of two with one name, the first counts.
#[derive(Default)]
pub struct Outline {
    pub functions: Vec<Function>,
    items: HashMap<String, Item>,
    /// The members of all structs and blocks.
    members: HashMap<String, Location>,
    /// By name, the first place that assigns to it or hands it to a store or an atomic.
    writes: HashMap<String, Location>,
}

impl Outline {
    pub fn of(sources: &Sources) -> Self {
        let mut outline = Self::default();
        for source in &sources.list {
            let tokens = without_directives(&source.code);
            let mut rest = &tokens[..];
            while !rest.is_empty() {
                let item;
                (item, rest) = rest.split_at(item_length(rest));
                outline.add(source, item);
            }
        }
        outline
    }

    fn add(&mut self, source: &Source, item: &[Token]) {
        let at = |range: Range<usize>| Location { file: source.file.clone(), range };
        let text = |index: usize| item.get(index).map_or("", |token| token.text);
        let (mut names, mut parts, mut function) = (Vec::new(), Vec::new(), None);
        let (mut braces, mut brackets) = (0_i32, 0_i32);
        for (index, token) in item.iter().enumerate() {
            let (previous, next) = (text(index.wrapping_sub(1)), text(index + 1));
            match token.text {
                "{" => braces += 1,
                "}" => braces -= 1,
                "(" | "[" => brackets += 1,
                ")" | "]" => brackets -= 1,
                word if !is_identifier(word) => {}
                word if function.is_some() && braces > 0 => {
                    if is_written(previous, text(index.wrapping_sub(2)), &item[index + 1..]) {
                        self.writes.entry(word.into()).or_insert_with(|| at(token.range()));
                    }
                }
                _ if function.is_some() => parts.push(token),
                _ if brackets > 0 => {}
                word if braces == 0 && next == "(" => {
                    if (is_identifier(previous) || previous == ">") && word != "layout" {
                        function = Some(index);
                        names = vec![token];
                    }
                }
                _ if !matches!(next, ";" | ":" | "[" | "," | "=" | "{") => {}
                _ if braces == 0 => names.push(token),
                _ => parts.push(token),
            }
        }
        let parts: Vec<_> =
            parts.iter().map(|part| (part.text.to_owned(), at(part.range()))).collect();
        if let Some(index) = function {
            let mut signature = item[index..].iter().take_while(|token| token.text != "{");
            self.functions.push(Function {
                name: text(index).to_owned(),
                stage: stage(&item[..index], &item[index..]),
                has_semantics: signature.any(|token| token.text == ":"),
            });
        } else {
            for (name, place) in &parts {
                self.members.entry(name.clone()).or_insert_with(|| place.clone());
            }
        }
        let whole = at(item[0].start..item[item.len() - 1].range().end);
        // A block has a name and an instance. The rest of a longer list have no members.
        for (index, name) in names.into_iter().enumerate() {
            self.items.entry(name.text.to_owned()).or_insert_with(|| Item {
                whole: whole.clone(),
                name: at(name.range()),
                parts: if index < 2 { parts.clone() } else { Vec::new() },
            });
        }
    }

    /// The name of a function or a struct, where it is declared.
    pub fn named(&self, name: &str) -> Option<Location> {
        self.items.get(name).map(|item| item.name.clone())
    }

    pub fn places(&self, entry: &EntryPoint) -> Places {
        let varyings = |list: &[Varying]| list.iter().map(|v| self.varying(entry, v)).collect();
        let bindings = entry.bindings.iter().map(|binding| {
            let mut ty = binding.contents.as_ref();
            while let Some(Type::Array { element, .. }) = ty {
                ty = Some(element);
            }
            let record = if let Some(Type::Record(record)) = ty { Some(&**record) } else { None };
            let mut places = self.variable(&binding.name, record);
            // The members of a block with no instance name are written by their own names.
            let members = self.items.get(&binding.name).into_iter().flat_map(|item| &item.parts);
            let mut names = std::iter::once(&binding.name).chain(members.map(|(name, _)| name));
            places.write =
                names.find_map(|n| self.writes.get(n)).filter(|_| binding.writes).cloned();
            places
        });
        Places {
            entry: self.named(&entry.name),
            push: entry.push.as_ref().map(|record| self.variable(&record.name, Some(record))),
            bindings: bindings.collect(),
            inputs: varyings(&entry.inputs),
            outputs: varyings(&entry.outputs),
        }
    }

    fn variable(&self, name: &str, record: Option<&Record>) -> VariablePlaces {
        let item = record.and_then(|record| self.items.get(&record.name));
        VariablePlaces {
            declaration: self.items.get(name).map(|item| item.whole.clone()),
            record: item.map(|item| item.name.clone()),
            fields: item.map(|item| item.parts.clone()).unwrap_or_default(),
            write: None,
        }
    }

    fn varying(&self, entry: &EntryPoint, varying: &Varying) -> Option<Location> {
        // Compilers of HLSL put the parameter or `in.var` before the member or its semantic.
        let name = varying.name.rsplit('.').next()?;
        let mut parameters = self.items.get(&entry.name).into_iter().flat_map(|item| &item.parts);
        (parameters.find(|(known, _)| known == name).map(|(_, place)| place.clone()))
            .or_else(|| self.named(name))
            .or_else(|| self.members.get(name).cloned())
    }
}

fn without_directives(code: &str) -> Vec<Token<'_>> {
    let (mut found, mut end, mut continued) = (Vec::new(), 0, false);
    for line in lines(code) {
        let is_directive = continued || line.trim_start().starts_with('#');
        continued = is_directive && line.trim_end().ends_with('\\');
        end += line.len();
        if !is_directive {
            found.extend(tokens(&code[..end], end - line.len()));
        }
    }
    found
}

/// The number of tokens in the first declaration.
fn item_length(tokens: &[Token]) -> usize {
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    if text(0) == "namespace" {
        return tokens.iter().position(|token| token.text == "{").map_or(1, |open| open + 1);
    }
    let mut depth = 0_i32;
    let last = (0..tokens.len()).find(|&index| {
        depth += i32::from(text(index) == "{") - i32::from(text(index) == "}");
        let goes_on = text(index + 1) == ";"
            || (is_identifier(text(index + 1)) && matches!(text(index + 2), ";" | "[" | ","));
        depth <= 0 && (text(index) == ";" || (text(index) == "}" && !goes_on))
    });
    last.map_or(tokens.len(), |last| last + 1)
}

/// Whether a word between these tokens is the target of an assignment, a store or an atomic.
fn is_written(previous: &str, before_that: &str, after: &[Token]) -> bool {
    /// How far the `=` may be from the start of its statement, in tokens.
    const REACH: usize = 64;
    let stores = |name: &str| {
        let starts = ["imageStore", "imageAtomic", "atomic", "Interlocked", "Store", "Append"];
        starts.iter().any(|start| name.starts_with(start))
    };
    match (previous, after) {
        ("(", _) => stores(before_that),
        (_, [dot, method, ..]) if dot.text == "." && stores(method.text) => true,
        (";" | "{" | "}" | ")" | "else", [next, ..]) if !is_identifier(next.text) => {
            let mut statement = after.iter().take(REACH).take_while(|token| token.text != ";");
            next.text != "(" && statement.any(|token| token.text == "=")
        }
        _ => false,
    }
}

/// The stage that `[shader("…")]` gives, or else `[numthreads(…)]` and what the function does.
fn stage(attributes: &[Token], function: &[Token]) -> Option<ShaderStage> {
    let has = |tokens: &[Token], word: &str| tokens.iter().any(|token| token.text == word);
    match attributes.windows(4).find(|window| window[0].text == "shader") {
        Some(window) => {
            let name = if window[3].text == "pixel" { "fragment" } else { window[3].text };
            STAGES.iter().find(|names| names.slang == name).map(|names| names.stage)
        }
        None if !has(attributes, "numthreads") => None,
        None if has(attributes, "outputtopology") => Some(ShaderStage::Mesh),
        None if has(function, "DispatchMesh") => Some(ShaderStage::Task),
        None => Some(ShaderStage::Compute),
    }
}
