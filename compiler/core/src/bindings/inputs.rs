//! The structs of what the host gives: `Settings` for an instance, `Params` and `Imports` for a
//! frame.

use rgraph_plan::{Expr, Format, GraphOption, Number, Ownership, Param, ParamType, ResourceKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Case, Namespace, doc};
use super::{Module, first_of_each};

const OK: &str = "::core::result::Result::Ok(())";
const NONE: &str = "::core::option::Option::None";

/// A struct as it grows: its fields, their first values, and the statements that hand them over.
#[derive(Default)]
struct Struct {
    names: Namespace,
    fields: String,
    values: String,
    statements: String,
}

impl Struct {
    fn field(&mut self, name: &str, doc: String, ty: &str, value: Option<&str>) -> String {
        let field = self.names.claim(name, Case::Snake);
        emit!(self.fields, "        {doc} pub {field}: {ty},");
        self.values += &format!("{field}: {}, ", value.unwrap_or(&field));
        field
    }

    fn statement(&mut self, statement: String) {
        emit!(self.statements, "            {statement}");
    }

    /// A field that is handed over, as `value`, only if it is `Some`.
    fn optional(&mut self, name: &str, doc: String, ty: &str, statement: &str) {
        let field = self.field(name, doc, &format!("::core::option::Option<{ty}>"), Some(NONE));
        self.statement(format!(
            "if let ::core::option::Option::Some(value) = self.{field} {{ {statement} }}"
        ));
    }

    /// `call` is the start of a call that takes the value last.
    fn param(&mut self, param: &Param, call: &str) {
        let float = param.default.to_f64();
        let (ty, default) = match param.ty {
            ParamType::Ratio => ("f64", format!("{float:?}")),
            ParamType::F32 => ("f32", format!("{:?}", float as f32)),
            ParamType::U32 => ("u32", param.default.to_string()),
            ParamType::I32 => ("i32", param.default.to_string()),
        };
        let field = self.field(
            &param.name,
            doc(&param.doc, &format!("The param {}.", param.name)),
            ty,
            Some(&default),
        );
        let spelled =
            if param.ty == ParamType::F32 { Number::from(float as f32) } else { float.into() };
        // No float is a third, so such a default is left as exact as the graph has it.
        self.statement(if spelled == param.default {
            format!("{call}, self.{field})?;")
        } else {
            format!("if self.{field} != {default} {{ {call}, self.{field})?; }}")
        });
    }

    fn inputs(&self, name: &str) -> String {
        format!(
            "    impl rt::Inputs for {name} {{
        fn give(&self, frame: &mut rt::Frame<'_>) -> rt::Result<()> {{
{}            {OK}
        }}
    }}",
            self.statements
        )
    }
}

impl Module<'_> {
    /// The type of an option, and its default.
    fn option(&mut self, option: &GraphOption) -> (String, String) {
        if option.is_bool() {
            return ("bool".into(), (option.default == 1).to_string());
        }
        let (ty, mut names) = (self.types.claim(&option.name, Case::Camel), Namespace::default());
        let variants: Vec<_> =
            option.values.iter().map(|value| names.claim(value, Case::Camel)).collect();
        emit!(self.source, "    {}", doc(&option.doc, &format!("The option {}.", option.name)));
        emit!(
            self.source,
            "    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]\n    pub enum {ty} {{"
        );
        for (at, (variant, value)) in (0..).zip(variants.iter().zip(&option.values)) {
            let default = if at == option.default { "#[default] " } else { "" };
            emit!(self.source, "        {} {default}{variant},", doc("", value));
        }
        emit!(self.source, "    }}");
        let default = format!("{ty}::{}", variants[option.default as usize]);
        (ty, default)
    }

    pub(super) fn settings(&mut self) {
        let (graph, mut it) = (self.graph, Struct::default());
        let (mut parameters, mut swapchain) = (Vec::new(), NONE.to_owned());
        for (id, option) in graph.options.iter().enumerate() {
            let (ty, default) = self.option(option);
            let field = it.field(
                &option.name,
                doc(&option.doc, &format!("The option {}.", option.name)),
                &ty,
                Some(&default),
            );
            it.statement(format!(
                "config.set_option(graph, rt::plan::OptionId({id}), self.{field} as u32)?;"
            ));
        }
        for (id, param) in graph.params.iter().enumerate().filter(|(_, it)| it.sizes_resources) {
            it.param(param, &format!("config.set_param(graph, rt::plan::ParamId({id})"));
        }
        for (id, extent) in graph.host_extents.iter().enumerate() {
            let field =
                it.field(&extent.name, doc(&extent.doc, "Width and height."), "[u32; 2]", None);
            it.statement(format!(
                "config.set_extent(graph, rt::plan::HostExtentId({id}), self.{field})?;"
            ));
            parameters.push(format!("{field}: [u32; 2]"));
        }
        if graph
            .resources
            .iter()
            .filter_map(|it| it.image())
            .any(|it| it.format == Format::SWAPCHAIN)
        {
            let field = it.field(
                "swapchain format",
                doc("", "What the format swapchain stands for."),
                "rt::vk::Format",
                None,
            );
            swapchain = format!("::core::option::Option::Some(self.{field})");
            parameters.push(format!("{field}: rt::vk::Format"));
        }
        let (Struct { fields, values, statements, .. }, parameters) = (it, parameters.join(", "));
        emit!(
            self.source,
            "    /// What an instance is made for, or configured to.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Settings {{
{fields}    }}
    impl Settings {{
        /// The graph's defaults, with what has none.
        pub const fn new({parameters}) -> Self {{ Self {{ {values}}} }}
    }}
    impl rt::Configure for Settings {{
        fn config(&self, graph: &rt::plan::Graph) -> rt::Result<rt::plan::Config> {{
            if graph.name != {name:?} {{
                return ::core::result::Result::Err(rt::plan::ConfigError::OtherGraph.into());
            }}
            let mut config = rt::plan::Config::new(graph);
{statements}            ::core::result::Result::Ok(config)
        }}
        fn swapchain(&self) -> ::core::option::Option<rt::vk::Format> {{ {swapchain} }}
    }}",
            name = graph.name
        );
    }

    pub(super) fn params(&mut self) {
        let (graph, mut it) = (self.graph, Struct::default());
        for param in graph.params.iter().filter(|it| !it.sizes_resources) {
            it.param(param, &format!("frame.set_param({:?}", param.name));
        }
        for flag in &graph.flags {
            let field = it.field(
                &flag.name,
                doc(&flag.doc, &format!("The flag {}.", flag.name)),
                "bool",
                Some("false"),
            );
            it.statement(format!("frame.set_flag({:?}, self.{field})?;", flag.name));
        }
        for extent in first_of_each(&graph.dynamic_extents, |it| &it.name) {
            let sides = if graph[extent.allocated[2]] == Expr::Const(Number::ONE) { 2 } else { 3 };
            let doc = doc(&extent.doc, "The active size; as allocated unless it is set.");
            it.optional(
                &extent.name,
                doc,
                &format!("[u32; {sides}]"),
                &format!("frame.set_active({:?}, &value)?;", extent.name),
            );
        }
        for rect in first_of_each(&graph.rects, |it| &it.name) {
            let doc = doc(&rect.doc, "A viewport; all of its extent unless it is set.");
            it.optional(
                &rect.name,
                doc,
                "rt::Rect",
                &format!("frame.set_rect({:?}, value)?;", rect.name),
            );
        }
        emit!(
            self.source,
            "    /// The params, flags, active sizes and rectangles of a frame.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Params {{
{}    }}
    impl ::core::default::Default for Params {{
        fn default() -> Self {{ Self {{ {}}} }}
    }}
{}",
            it.fields,
            it.values,
            it.inputs("Params")
        );
    }

    pub(super) fn imports(&mut self) {
        let (graph, mut it) = (self.graph, Struct::default());
        let imported = |ownership| matches!(ownership, Ownership::Import { .. });
        // For each import, how many variants use it in every frame.
        let mut needed = FxHashMap::<&str, usize>::default();
        for variant in &graph.variants {
            let always = variant
                .steps
                .iter()
                .map(|step| &graph[step.pass])
                .filter(|pass| pass.condition.is_none());
            let used =
                always.flat_map(|pass| &pass.uses).map(|used| &graph[used.view.slice.resource]);
            let names: FxHashSet<_> =
                used.filter(|it| imported(it.ownership)).map(|it| it.name.as_str()).collect();
            names.into_iter().for_each(|name| *needed.entry(name).or_default() += 1);
        }
        let mut seen = FxHashSet::default();
        let imports = graph.resources.iter().filter(|it| imported(it.ownership));
        let imports: Vec<_> = imports
            .filter(|it| seen.insert((&it.name, std::mem::discriminant(&it.kind))))
            .collect();
        let mut kinds = FxHashMap::<&str, usize>::default();
        imports.iter().for_each(|import| *kinds.entry(&import.name).or_default() += 1);
        for import in imports {
            let (ty, method) = match import.kind {
                ResourceKind::Image(_) => ("rt::ImportImage", "import_image"),
                ResourceKind::Buffer(_) => ("rt::ImportBuffer", "import_buffer"),
                ResourceKind::AccelerationStructure => {
                    ("rt::ImportAccelerationStructure", "import_acceleration_structure")
                }
            };
            let (name, doc) =
                (import.name.as_str(), doc(&import.doc, &format!("The import {}.", import.name)));
            if needed.get(name) == Some(&graph.variants.len()) && kinds[name] == 1 {
                let field = it.field(name, doc, ty, None);
                it.statement(format!("frame.{method}({name:?}, self.{field})?;"));
            } else {
                it.optional(name, doc, ty, &format!("frame.{method}({name:?}, value)?;"));
            }
        }
        emit!(self.source, "    /// The imports of a frame. One that an option or a flag can leave unused is optional.
    #[derive(Clone, Copy, Debug)]
    pub struct Imports {{
{}    }}
{}", it.fields, it.inputs("Imports"));
    }
}
