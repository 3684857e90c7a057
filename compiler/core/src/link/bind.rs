//! Pairs the variables that shaders use with the accesses that a pass declares.

use rgraph_plan::*;
use rgraph_spirv::{Declared, Handling, Location, VariablePlaces};

use super::unmatched::Missing;
use super::{Link, Shader, abi_problem};
use crate::diagnostic::{Code, Outcome, Problem};
use crate::ir::{self, Target};
use crate::source::Span;

/// What a pass's shaders do with one of its accesses.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// The stages that use it; none if no entry point does.
    pub stages: Stages,
    pub reads: bool,
    pub writes: bool,
    /// If the pass says `write`, a pipeline that only reads it.
    pub reader: Option<Span>,
    /// Whether a fault of it was reported.
    pub faulty: bool,
    /// Its target as the shader sees it.
    pub seen: Option<Target>,
    /// The variable, for messages.
    pub declaration: Option<Location>,
}

/// One descriptor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    slot: (u32, u32),
    element: u32,
    /// An index into the pass's accesses.
    pub access: usize,
    target: Option<Target>,
    sampler: Option<SamplerId>,
}

impl Bound {
    pub fn descriptor(&self, layout: Layout) -> Descriptor {
        let (set, binding) = self.slot;
        Descriptor {
            set,
            binding,
            element: self.element,
            view: self.target.map(|target| target.view(layout)),
            sampler: self.sampler,
        }
    }
}

/// A variable that one stage of a pipeline uses.
#[derive(Clone, Copy)]
pub struct Variable<'v> {
    pub binding: &'v Binding,
    pub places: Option<&'v VariablePlaces>,
    pub handling: Handling,
    pub shader: &'v Shader,
    pub pipeline: &'v ir::Pipeline<'v>,
}

pub fn variables<'v>(
    pipeline: &'v ir::Pipeline<'v>,
    shaders: &'v [Shader],
) -> impl Iterator<Item = Variable<'v>> + Clone {
    shaders.iter().flat_map(move |shader| {
        (shader.entry().bindings.iter().enumerate()).map(move |(index, binding)| Variable {
            binding,
            places: shader.compiled.places.bindings.get(index),
            handling: shader.compiled.conduct.bindings[index],
            shader,
            pipeline,
        })
    })
}

impl<'v> Variable<'v> {
    pub fn slot(&self) -> (u32, u32) {
        (self.binding.set, self.binding.binding)
    }

    /// Its name in backquotes, or its slot if it has none.
    pub fn title(&self) -> String {
        match self.binding.name.as_str() {
            "" => format!("the variable at {}.{}", self.binding.set, self.binding.binding),
            name => format!("`{name}`"),
        }
    }

    pub fn declaration(&self) -> Option<&'v Location> {
        self.places?.declaration.as_ref()
    }

    /// An error of its ABI.
    pub fn abi_problem(&self, code: Code, message: String) -> Problem {
        abi_problem(code, message, self.pipeline, self.shader).about(self.title())
    }

    /// The descriptors of its binding that the graph fills.
    pub fn length(&self) -> u32 {
        length(self.binding.count)
    }

    /// All that it answers to.
    fn names(&self) -> impl Iterator<Item = &'v String> {
        let is_own = |declared: &&Declared| {
            (declared.set, declared.binding) == self.slot()
                && declared.names.contains(&self.binding.name)
        };
        self.shader.compiled.declared.iter().filter(is_own).flat_map(|declared| &declared.names)
    }

    pub fn is_for(&self, access: &ir::Access<'_>) -> bool {
        match access.binding {
            // Another pipeline's layout may have put it there.
            _ if access.through.is_some() => false,
            ir::Binding::Name(name, _) => {
                name == self.binding.name || self.names().any(|known| known == name)
            }
            ir::Binding::Slot(set, binding) => (set, binding) == self.slot(),
            ir::Binding::Unbound => false,
        }
    }

    /// The keyword of the access that would suit it, and what follows the resource there.
    fn access_words(&self) -> (&'static str, &'static str) {
        use DescriptorKind::*;
        match (self.binding.kind, self.binding.reads, self.binding.writes) {
            (Image | TexelBuffer | InputAttachment, ..) => ("sample", ""),
            (CombinedImage, ..) => ("sample", " with SAMPLER"),
            (Sampler, ..) => ("sampler", ""),
            (Uniform, ..) => ("uniform", ""),
            (AccelerationStructure, ..) => ("trace", ""),
            (_, _, false) => ("read", ""),
            (_, false, true) => ("write", ""),
            (_, true, true) => ("modify", ""),
        }
    }

    /// What may follow `as`.
    fn spelling(&self) -> Option<&'v String> {
        self.names().find(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
    }

    /// The statement that would give it the resource of its own name, if that takes no more.
    fn statement(&self) -> Option<String> {
        let (word, tail) = self.access_words();
        let name =
            self.spelling().filter(|_| tail.is_empty() && self.binding.count == Count::One)?;
        Some(format!("{word} {name}"))
    }

    /// The form of a statement that would give it a resource.
    fn suggestion(&self) -> String {
        let (word, tail) = self.access_words();
        match self.spelling() {
            None => format!("`{word} NAME{tail} at {}.{}`", self.binding.set, self.binding.binding),
            Some(name) => format!("`{word} NAME{tail} as {name}`"),
        }
    }
}

/// An unsized array that the graph fills has room for the longest mip chain.
pub fn length(count: Count) -> u32 {
    match count {
        Count::One => 1,
        Count::Fixed(length) => length,
        Count::Unsized => MAX_MIPS,
    }
}

impl Link<'_> {
    /// The descriptors of one pipeline. Accesses that come with a set are added to the pass's.
    pub(super) fn bind<'a>(
        &mut self,
        pipeline: &ir::Pipeline<'a>,
        shaders: &[Shader],
        accesses: &mut Vec<ir::Access<'a>>,
        usage: &mut Vec<Usage>,
        missing: &mut Vec<Missing>,
    ) -> Vec<Bound> {
        let mut bound: Vec<Bound> = Vec::new();
        let all = variables(pipeline, shaders);
        for variable in all.clone() {
            let mut given: Vec<_> =
                (0..accesses.len()).filter(|&index| variable.is_for(&accesses[index])).collect();
            let in_host_set = self.check_pinned(variable);
            let named = pipeline.setup.named.iter().find(|named| named.slot == variable.slot());
            if let (Ok(_), true, Some(named)) = (&in_host_set, given.is_empty(), named) {
                match self.access_through_set(named, all.clone(), accesses) {
                    Ok(index) => given.push(index),
                    Err(problem) => {
                        self.problems.push(
                            problem.label(variable.shader.span, "this shader uses the binding"),
                        );
                        continue;
                    }
                }
                usage.resize(accesses.len(), Usage::default());
            }
            let outcome = in_host_set.and_then(|in_host_set| {
                // Variables that share a slot share the descriptor that either is given.
                let twin = |access: &ir::Access<'_>| all.clone().any(|other| other.slot() == variable.slot() && std::ptr::eq(other.shader, variable.shader) && other.is_for(access));
                if given.is_empty() {
                    given.extend((0..accesses.len()).filter(|&index| twin(&accesses[index])));
                }
                if given.is_empty() && !in_host_set {
                    missing.push(Missing {
                        name: variable.binding.name.clone(),
                        spelling: variable.spelling().cloned(),
                        statement: variable.statement(),
                        is_written: variable.binding.writes,
                        title: variable.title(),
                        help: match variable.binding.count {
                            Count::Unsized => "put a bindless table in a `host set`, and pin the pipeline with a `layout`".to_owned(),
                            _ if variable.binding.set > 0 && pipeline.setup.layout.is_none() => format!("add {} to the pass; if the host binds this set, declare a `host set`, and give the pass a layout such as `{{ set {} = Material, reflect }}`", variable.suggestion(), variable.binding.set),
                            _ => format!("add {} to the pass", variable.suggestion()),
                        },
                        stage: variable.shader.span,
                        declaration: variable.declaration().cloned(),
                    });
                }
                let descriptors = self.descriptors(variable, &given, accesses, usage, in_host_set)?;
                if in_host_set {
                    given.iter().try_for_each(|&index| self.check_in_host_set(variable, &accesses[index], named))?;
                }
                merge(&mut bound, descriptors, variable, accesses)
            });
            for &index in &given {
                let (access, usage) = (&accesses[index], &mut usage[index]);
                if variable.binding.writes && !access.effect.writes() {
                    self.undeclared_writes.push(access.target.map(|target| target.slice.resource));
                }
                usage.stages |= variable.shader.entry().stage.stages();
                usage.reads |= variable.binding.reads;
                usage.writes |= variable.binding.writes;
                if variable.binding.reads && access.effect == Effect::Overwrite {
                    let writes = |other: Variable<'_>| {
                        other.binding.writes
                            && (other.slot() == variable.slot() || other.is_for(access))
                    };
                    usage.reader =
                        usage.reader.or((!all.clone().any(writes)).then_some(pipeline.span));
                }
                usage.faulty |= outcome.is_err();
                usage.declaration = variable.declaration().cloned();
            }
            self.take(outcome);
        }

        bound.sort_by_key(|bound| (bound.slot, bound.element));
        bound
    }

    /// The access that a set's binding gives, as what the pipeline's stages do with it.
    fn access_through_set<'a, 'v>(
        &self,
        named: &ir::Named,
        all: impl Iterator<Item = Variable<'v>> + Clone,
        accesses: &mut Vec<ir::Access<'a>>,
    ) -> Outcome<usize> {
        let (target, sampler) = named.contents.clone()?;
        let mut users = all.filter(|variable| variable.slot() == named.slot);
        let effect = match (
            users.clone().any(|user| user.binding.writes),
            users.clone().any(|user| user.binding.reads),
        ) {
            (false, _) => Effect::Read,
            (true, false) => Effect::Partial,
            (true, true) => Effect::Modify,
        };
        let stage = users.next().map_or(named.span, |user| user.shader.span);
        let access = named.access(target, sampler, effect, stage);
        let is_same = |known: &ir::Access<'_>| {
            (known.through, known.target, known.effect, known.binding)
                == (access.through, target, effect, access.binding)
        };
        Ok(accesses.iter().position(is_same).unwrap_or_else(|| {
            accesses.push(access);
            accesses.len() - 1
        }))
    }

    fn check_in_host_set(
        &self,
        variable: Variable<'_>,
        access: &ir::Access<'_>,
        named: Option<&ir::Named>,
    ) -> Outcome<()> {
        let Some(target) = access.target else { return Ok(()) };
        let held = named.and_then(|named| named.contents.as_ref().ok()?.0);
        let (cause, help) = match self.tables[target.slice.resource].ownership {
            Ownership::History { .. } => (
                "is a history, whose view changes each frame",
                "bind it in a set that the graph writes: one without `host`",
            ),
            _ if held.is_some_and(|held| held.slice != target.slice) => (
                "is not what the set names there",
                "remove this access: the set gives the pass its own",
            ),
            _ => return Ok(()),
        };
        let message = format!(
            "{} is in a host set, and {} {cause}",
            variable.title(),
            self.tables.describe(target.slice)
        );
        Err(variable.abi_problem(Code::AbiSet, message).label(access.span, "bound here").help(help))
    }

    /// One descriptor for each element of the variable. The last one given fills the rest.
    fn descriptors(
        &self,
        variable: Variable<'_>,
        given: &[usize],
        accesses: &[ir::Access<'_>],
        usage: &mut [Usage],
        in_host_set: bool,
    ) -> Outcome<Vec<Bound>> {
        let mut descriptors: Vec<Bound> = Vec::new();
        for &index in given {
            let access = &accesses[index];
            let target = self.check_variable(variable, access)?;
            usage[index].seen = target;
            let first =
                if let ir::Binding::Name(_, Some(element)) = access.binding { element } else { 0 };
            let levels =
                target.filter(|target| target.each_mip).map_or(Interval::new(0, 1), Target::mips);
            for (element, level) in (first..).zip(levels.start..levels.end) {
                let mut target = target;
                if let Some(Target {
                    each_mip: true,
                    slice: Slice { region: Region::Image { mips, .. }, .. },
                    ..
                }) = &mut target
                {
                    *mips = Interval::new(level, level + 1);
                }
                if let Some(other) = descriptors.iter().find(|other| other.element == element) {
                    return Err(Problem::duplicate(
                        format!("a resource for {}", variable.title()),
                        access.span,
                        accesses[other.access].span,
                    )
                    .help("bind one of them to another variable, with `as NAME`"));
                }
                if element >= variable.length()
                    && !(in_host_set && variable.binding.count == Count::Unsized)
                {
                    let message = format!(
                        "{} has {} elements, which is too few",
                        variable.title(),
                        variable.length()
                    );
                    return Err(Problem::new(Code::Range, message, access.span, format!("this fills element {element}"))
                        .in_shader(variable.declaration(), "declared here")
                        .help("lengthen the array, or bind fewer levels, as in `mips min(12, mips(EXTENT))`"));
                }
                descriptors.push(Bound {
                    slot: variable.slot(),
                    element,
                    access: index,
                    target,
                    sampler: access.sampler,
                });
            }
        }
        descriptors.sort_by_key(|descriptor| descriptor.element);
        let Some(&last) = descriptors.last().filter(|_| !in_host_set) else {
            return Ok(descriptors);
        };
        let fills_rest = variable.binding.count == Count::Unsized
            || accesses[last.access].target.is_some_and(|target| target.each_mip);
        let gap = (0..)
            .zip(&descriptors)
            .find(|(element, descriptor)| descriptor.element != *element)
            .map(|(element, _)| element);
        if let Some(element) =
            gap.or(Some(last.element + 1).filter(|&next| next < variable.length() && !fills_rest))
        {
            return Err(Problem::new(
                Code::Unbound,
                format!("element {element} of {} has no resource", variable.title()),
                accesses[last.access].span,
                "this gives another",
            )
            .in_shader(variable.declaration(), "declared here")
            .help(format!(
                "give each element one, with `as {}[{element}]`",
                variable.binding.name
            )));
        }
        if variable.length() > crate::limits::ARRAY_LENGTH {
            return Err(Problem::limit(
                "descriptors in one array",
                crate::limits::ARRAY_LENGTH,
                variable.shader.span,
                "put it in a `host set`",
            ));
        }
        descriptors
            .extend((last.element + 1..variable.length()).map(|element| Bound { element, ..last }));
        Ok(descriptors)
    }
}

/// Adds a variable's descriptors to those of the stages before it, with which they must agree.
fn merge(
    bound: &mut Vec<Bound>,
    descriptors: Vec<Bound>,
    variable: Variable<'_>,
    accesses: &[ir::Access<'_>],
) -> Outcome<()> {
    let earlier: Vec<_> =
        bound.iter().filter(|known| known.slot == variable.slot()).copied().collect();
    if let Some((known, new)) = earlier
        .iter()
        .zip(&descriptors)
        .find(|(known, new)| (known.target, known.sampler) != (new.target, new.sampler))
    {
        let (set, binding) = variable.slot();
        return Err(variable
            .abi_problem(
                Code::AbiSet,
                format!("two different things are bound at set {set}, binding {binding}"),
            )
            .label(accesses[known.access].span, "this")
            .label(accesses[new.access].span, "and this")
            .in_shader(variable.declaration(), "another variable of the pipeline has this slot too")
            .help("give the variables different bindings"));
    }
    bound.extend(descriptors.into_iter().skip(earlier.len()));
    Ok(())
}
