//! What the host chooses before a plan is instantiated: options, params and extents.

use crate::names::quoted;
use crate::{
    Graph, HostExtentId, MAX_SIDE, Number, OptionId, Param, ParamId, ParamType, ParseNumberError,
    UnknownName,
};

/// Values for the options, params and host extents of one [`Graph`].
///
/// A setter refuses a value that is out of range, and then changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Config {
    options: Vec<u32>,
    params: Vec<Number>,
    extents: Vec<Option<[u32; 2]>>,
}

/// A value that a [`Config`] does not take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ConfigError {
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    #[error("option `{option}` cannot be `{value}`: it is one of {}", quoted(.choices))]
    OptionValue { option: String, value: String, choices: Vec<String> },
    #[error("param `{param}`: {cause}")]
    NotANumber { param: String, cause: ParseNumberError },
    #[error("param `{param}` cannot be {value}: it takes {accepted}")]
    ParamValue { param: String, value: String, accepted: String },
    #[error("`{0}` is not an extent: write it like 1920x1080")]
    NotAnExtent(String),
    #[error("extent `{extent}` cannot be {}x{}: each side is 1 to {MAX_SIDE}", .size[0], .size[1])]
    ExtentSize { extent: String, size: [u32; 2] },
    #[error("the id or the configuration belongs to another graph")]
    OtherGraph,
}

fn position<'a>(
    kind: &'static str,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<u32, ConfigError> {
    match known.clone().position(|known| known == name) {
        Some(index) => Ok(index as u32),
        None => Err(UnknownName::new(kind, name, known).into()),
    }
}

/// Reads `1920x1080`.
pub fn parse_extent(text: &str) -> Result<[u32; 2], ConfigError> {
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]))
        .ok_or_else(|| ConfigError::NotAnExtent(text.to_owned()))
}

impl Graph {
    /// The option of this name.
    pub fn option_id(&self, name: &str) -> Result<OptionId, ConfigError> {
        position("option", name, self.options.iter().map(|it| it.name.as_str())).map(OptionId)
    }

    /// The param of this name.
    pub fn param_id(&self, name: &str) -> Result<ParamId, ConfigError> {
        position("param", name, self.params.iter().map(|it| it.name.as_str())).map(ParamId)
    }

    /// The host extent of this name.
    pub fn host_extent_id(&self, name: &str) -> Result<HostExtentId, ConfigError> {
        let known = self.host_extents.iter().map(|it| it.name.as_str());
        position("host extent", name, known).map(HostExtentId)
    }
}

impl Param {
    /// An error unless the param [accepts](Self::accepts) `value`.
    pub fn check(&self, value: Number) -> Result<(), ConfigError> {
        if self.accepts(value) {
            return Ok(());
        }
        let mut accepted = String::from(match self.ty {
            ParamType::Ratio => "a ratio",
            ParamType::U32 => "a u32",
            ParamType::I32 => "an i32",
            ParamType::F32 => "a finite f32",
        });
        if self.min.is_some() || self.max.is_some() {
            let bound = |bound: Option<Number>| bound.map(String::from).unwrap_or_default();
            let dots = if self.max_included { "..=" } else { ".." };
            accepted += &format!(" in {}{dots}{}", bound(self.min), bound(self.max));
        }
        Err(ConfigError::ParamValue { param: self.name.clone(), value: value.into(), accepted })
    }
}

impl Config {
    /// The graph's defaults. Host extents have none.
    pub fn new(graph: &Graph) -> Self {
        Self {
            options: graph.options.iter().map(|option| option.default).collect(),
            params: graph.params.iter().map(|param| param.default).collect(),
            extents: vec![None; graph.host_extents.len()],
        }
    }

    /// For each option, the index of its value.
    pub fn options(&self) -> &[u32] {
        &self.options
    }

    /// The value of a param.
    ///
    /// # Panics
    /// If the id is not of this graph.
    pub fn param(&self, id: ParamId) -> Number {
        self.params[id.index()]
    }

    /// The size of a host extent, if it was set.
    pub fn extent(&self, id: HostExtentId) -> Option<[u32; 2]> {
        self.extents.get(id.index()).copied().flatten()
    }

    /// Chooses an option's value by its index.
    pub fn set_option(
        &mut self,
        graph: &Graph,
        id: OptionId,
        value: u32,
    ) -> Result<(), ConfigError> {
        let (option, slot) = entry(&graph.options, &mut self.options, id.index())?;
        if value as usize >= option.values.len() {
            return Err(option_value(graph, id, &value.to_string()));
        }
        *slot = value;
        Ok(())
    }

    /// Sets a param.
    pub fn set_param(
        &mut self,
        graph: &Graph,
        id: ParamId,
        value: impl Into<Number>,
    ) -> Result<(), ConfigError> {
        let (param, slot) = entry(&graph.params, &mut self.params, id.index())?;
        let value = value.into();
        param.check(value)?;
        *slot = value;
        Ok(())
    }

    /// Sets a host extent.
    pub fn set_extent(
        &mut self,
        graph: &Graph,
        id: HostExtentId,
        size: [u32; 2],
    ) -> Result<(), ConfigError> {
        let (extent, slot) = entry(&graph.host_extents, &mut self.extents, id.index())?;
        check_extent(&extent.name, size)?;
        *slot = Some(size);
        Ok(())
    }

    /// Sets a host extent by name.
    pub fn set_named_extent(
        &mut self,
        graph: &Graph,
        name: &str,
        size: [u32; 2],
    ) -> Result<(), ConfigError> {
        self.set_extent(graph, graph.host_extent_id(name)?, size)
    }

    /// Gives `size` to each host extent that has none. [`Graph::resolve`] checks its range.
    pub fn default_extents(&mut self, size: [u32; 2]) {
        for extent in &mut self.extents {
            extent.get_or_insert(size);
        }
    }

    /// Sets an option or a param by name, from text.
    pub fn set(&mut self, graph: &Graph, name: &str, value: &str) -> Result<(), ConfigError> {
        if let Ok(id) = graph.option_id(name) {
            let index = graph[id].values.iter().position(|choice| choice == value);
            let index = index.ok_or_else(|| option_value(graph, id, value))?;
            self.set_option(graph, id, index as u32)
        } else if let Ok(id) = graph.param_id(name) {
            let number: Number = (value.parse())
                .map_err(|cause| ConfigError::NotANumber { param: name.to_owned(), cause })?;
            self.set_param(graph, id, number)
        } else {
            let options = graph.options.iter().map(|option| option.name.as_str());
            let params = graph.params.iter().map(|param| param.name.as_str());
            Err(UnknownName::new("option or param", name, options.chain(params)).into())
        }
    }

    /// Whether every value suits `graph`, which after a reload is not the one it was made for.
    pub(crate) fn check(&self, graph: &Graph) -> Result<(), ConfigError> {
        if self.options.len() != graph.options.len()
            || self.params.len() != graph.params.len()
            || self.extents.len() != graph.host_extents.len()
        {
            return Err(ConfigError::OtherGraph);
        }
        for (param, &value) in graph.params.iter().zip(&self.params) {
            param.check(value)?;
        }
        let mut extents = graph.host_extents.iter().zip(&self.extents);
        extents.try_for_each(|(it, size)| size.map_or(Ok(()), |size| check_extent(&it.name, size)))
    }
}

fn entry<'a, D, V>(
    declared: &'a [D],
    values: &'a mut [V],
    index: usize,
) -> Result<(&'a D, &'a mut V), ConfigError> {
    declared.get(index).zip(values.get_mut(index)).ok_or(ConfigError::OtherGraph)
}

fn check_extent(name: &str, size: [u32; 2]) -> Result<(), ConfigError> {
    if size.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        Ok(())
    } else {
        Err(ConfigError::ExtentSize { extent: name.to_owned(), size })
    }
}

fn option_value(graph: &Graph, id: OptionId, value: &str) -> ConfigError {
    ConfigError::OptionValue {
        option: graph[id].name.clone(),
        value: value.to_owned(),
        choices: graph[id].values.clone(),
    }
}
