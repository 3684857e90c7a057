//! The syntax tree: the text's structure, with nothing resolved.

use rgraph_plan::{Number, ShaderStage};

use crate::source::Span;

/// A word or a quoted path.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A declared name, which in a loop may carry indices: `Reduce[level]`.
#[derive(Debug)]
pub struct Label {
    pub name: Name,
    pub indices: Vec<Expr>,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Number(Number),
    /// `1920x1080`.
    Size(Vec<Number>),
    Name(String),
    Call(Name, Vec<Expr>),
    Tuple(Vec<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Select(Box<Expr>, Box<Selector>),
}

#[derive(Debug)]
pub enum Selector {
    Member(Name),
    Method(Name, Vec<Expr>),
    Index(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Range,
    RangeInclusive,
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Add,
    Sub,
    Mul,
    Div,
    Remainder,
}

impl Expr {
    /// The word that it is, if it is only a word.
    pub fn word(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The name that a reference starts from: `x` in `previous(x).mip(1)`.
    pub fn root_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Select(base, _) => base.root_name(),
            ExprKind::Call(_, arguments) => arguments.first()?.root_name(),
            _ => self.word(),
        }
    }
}

/// `vec4`, `Light[8]`, `buffer<Light>[]`.
#[derive(Debug)]
pub struct TypeName {
    pub name: Name,
    pub argument: Option<Box<TypeName>>,
    /// Innermost first; `None` for `[]`.
    pub dimensions: Vec<Option<Expr>>,
    pub span: Span,
}

pub type Block<T> = Vec<Statement<T>>;

#[derive(Debug)]
pub struct Statement<T> {
    pub kind: StatementKind<T>,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind<T> {
    Item(T),
    /// Each branch with its condition; none for `else`.
    If(Vec<(Option<Expr>, Block<T>)>),
    For(Name, Box<Expr>, Block<T>),
    /// It has a syntax error, which was reported.
    Broken,
}

#[derive(Debug)]
pub enum FileItem {
    Use(Name),
    Const(Name, Expr),
    Record(Record),
    Set(Set),
    Layout(Layout),
    Graph(Graph),
    Subgraph(Subgraph),
    /// Statements that `use` splices into a graph.
    Section(Graph),
    Uses(Uses),
}

#[derive(Debug)]
pub struct Record {
    pub name: Name,
    pub size: Option<Expr>,
    pub fields: Vec<Field>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Field {
    pub name: Name,
    pub ty: TypeName,
    pub offset: Option<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Set {
    pub name: Name,
    pub host: bool,
    pub bindings: Vec<SetBinding>,
}

#[derive(Debug)]
pub struct SetBinding {
    pub number: Expr,
    pub kind: TypeName,
    pub resource: Option<Expr>,
    pub sampler: Option<Name>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Layout {
    pub name: Name,
    pub sets: Vec<(Expr, Name)>,
    pub push: Vec<Expr>,
    pub reflects: bool,
}

#[derive(Debug)]
pub struct Graph {
    pub name: Name,
    pub body: Block<GraphItem>,
}

#[derive(Debug)]
pub struct Subgraph {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: Block<GraphItem>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    pub ty: TypeName,
    pub default: Option<Expr>,
}

/// Statements that `use` splices into a pass.
#[derive(Debug)]
pub struct Uses {
    pub name: Name,
    pub body: Block<PassItem>,
}

#[derive(Debug)]
pub enum GraphItem {
    Option {
        name: Name,
        choices: Vec<Name>,
        default: Option<Name>,
    },
    Flag(Name),
    Param(Box<Param>),
    Const(Name, Expr),
    Extent {
        label: Label,
        dynamic: bool,
        value: Option<Expr>,
    },
    Rect(Name, Expr),
    Sampler(Name, Vec<Expr>),
    Resource(Box<Resource>),
    Call {
        label: Label,
        subgraph: Name,
        arguments: Vec<(Name, Expr)>,
        condition: Option<Box<Expr>>,
    },
    Assert(Assert),
    Uses(Uses),
    UseSection(Name),
    Pass(Pass),
}

#[derive(Debug)]
pub struct Param {
    pub name: Name,
    pub ty: Name,
    pub bounds: Option<Expr>,
    pub default: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    Transient,
    Import,
    Export,
    History,
    Persistent,
    Upload,
    Readback,
}

#[derive(Debug)]
pub struct Resource {
    pub ownership: Ownership,
    pub label: Label,
    pub shape: Shape,
    pub properties: Vec<(Property, Span)>,
}

#[derive(Debug)]
pub enum Shape {
    Image { format: Expr, extent: Expr },
    Buffer(TypeName),
    AccelerationStructure,
}

#[derive(Debug)]
pub enum Property {
    /// `None` for `all`.
    Mips(Option<Expr>),
    Layers(Expr),
    Samples(Expr),
    Cube,
    Initial(Vec<Expr>),
    Owner(Expr),
    Group(Name),
    From(Name),
    To(Name),
}

#[derive(Debug)]
pub enum Assert {
    Holds(Expr),
    Before(Expr, Expr),
    Independent(Expr, Name),
    Memory { amount: Expr, unit_bytes: u64, settings: Vec<(Name, Expr)> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassKind {
    Compute,
    Raster,
    Transfer,
}

#[derive(Debug)]
pub struct Pass {
    pub kind: PassKind,
    pub label: Label,
    pub body: Block<PassItem>,
}

#[derive(Debug)]
pub enum PassItem {
    Access(AccessKind, Vec<Accessed>),
    Attachment(Box<Attachment>),
    Transfer(Box<Transfer>),
    Keep,
    When(Box<Expr>),
    After(Vec<Expr>),
    Area(Box<Expr>),
    UseList(Name),
    Shader(Box<Entry>),
    Setup(Box<Setup>),
    Pipeline(Option<Box<Label>>, Block<PipelineItem>),
    Dispatch(Box<Amount>),
    Draw(Box<Amount>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Sample,
    Sampler,
    Read,
    Uniform,
    Write,
    Modify,
    Indirect,
    Vertices,
    Indices,
    Build,
    Trace,
}

#[derive(Debug)]
pub struct Accessed {
    pub target: Expr,
    pub modifiers: Vec<(Modifier, Span)>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Modifier {
    As(Label),
    At(u32, u32),
    Unbound,
    Partial,
    Unordered,
    With(Name),
    Only(Vec<Selector>),
    In(Vec<Name>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttachmentKind {
    Color,
    Depth,
    Stencil,
}

#[derive(Debug)]
pub struct Attachment {
    pub kind: AttachmentKind,
    pub target: Expr,
    pub load: Load,
    pub resolve: Option<Expr>,
}

#[derive(Debug)]
pub enum Load {
    Clear(Vec<Expr>),
    Keep,
    Discard,
    Test,
}

#[derive(Debug)]
pub enum Transfer {
    Clear(Expr, Vec<Expr>),
    Fill(Expr, Expr),
    Copy(Expr, Expr),
    Blit(Expr, Expr, Option<Name>),
}

/// `"file" [entry name]`.
#[derive(Debug, PartialEq)]
pub struct Entry {
    pub path: Name,
    pub entry: Option<Name>,
}

/// What a pass gives all its pipelines, or a pipeline itself.
#[derive(Debug)]
pub enum Setup {
    Layout(Name),
    Define(Name, Expr),
    Constant(Name, Expr),
    Push(Vec<(Expr, Expr)>),
}

/// The size of a dispatch or a draw.
#[derive(Debug)]
pub enum Amount {
    Host,
    Groups(Vec<Expr>),
    Indirect {
        commands: Expr,
        count: Option<Expr>,
    },
    /// `dispatch count N`.
    Count(Expr),
    /// An extent or a vertex count; `None` for `fullscreen`.
    Direct {
        size: Option<Expr>,
        instances: Option<Expr>,
    },
}

#[derive(Debug)]
pub enum PipelineItem {
    Stage(ShaderStage, Entry),
    Setup(Setup),
    Input { ty: TypeName, per_instance: bool },
    State(Name, Vec<Expr>),
}

/// How keywords are spelled, for the parser and for messages.
pub trait Keyword: Copy + PartialEq + 'static {
    const WORDS: &[(&str, Self)];

    fn word(self) -> &'static str {
        Self::WORDS.iter().find(|(_, value)| *value == self).map_or("", |(word, _)| word)
    }
}

macro_rules! keywords {
    ($($ty:ty { $($word:literal => $variant:ident),* })*) => {$(
        impl Keyword for $ty {
            const WORDS: &[(&str, Self)] = &[$(($word, Self::$variant)),*];
        }
    )*};
}

keywords! {
    Operator {
        "*" => Mul, "/" => Div, "%" => Remainder, "+" => Add, "-" => Sub, ".." => Range, "..=" => RangeInclusive,
        "||" => Or, "&&" => And, "==" => Equal, "!=" => NotEqual, "<" => Less, "<=" => LessEqual,
        ">" => Greater, ">=" => GreaterEqual
    }
    Ownership {
        "import" => Import, "export" => Export, "history" => History, "persistent" => Persistent,
        "upload" => Upload, "readback" => Readback
    }
    PassKind { "compute" => Compute, "raster" => Raster, "transfer" => Transfer }
    AccessKind {
        "sample" => Sample, "write" => Write, "read" => Read, "sampler" => Sampler,
        "uniform" => Uniform, "modify" => Modify, "indirect" => Indirect, "vertices" => Vertices,
        "indices" => Indices, "build" => Build, "trace" => Trace
    }
    AttachmentKind { "color" => Color, "depth" => Depth, "stencil" => Stencil }
    ShaderStage {
        "vertex" => Vertex, "fragment" => Fragment, "task" => Task, "mesh" => Mesh,
        "geometry" => Geometry, "tess_control" => TessellationControl,
        "tess_eval" => TessellationEvaluation, "compute" => Compute,
        "ray_tracing" => RayGeneration
    }
}
