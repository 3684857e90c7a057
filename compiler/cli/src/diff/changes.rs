//! The difference between two lists of named things.

use std::collections::BTreeMap;

use serde::Serialize;

/// For each thing, by name, what there is to say of it.
pub type Things = BTreeMap<String, Thing>;

#[derive(Default, PartialEq)]
pub struct Thing {
    /// What is shown.
    pub text: String,
    /// What is only compared: hashes, each with the word for what it covers.
    pub aspects: Vec<(&'static str, u64)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Change {
    pub name: String,
    /// `None` if it was added.
    pub old: Option<String>,
    /// `None` if it was removed.
    pub new: Option<String>,
    /// What else differs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differs_in: Vec<&'static str>,
    /// Which variants have the change, if not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variants: Option<String>,
}

impl From<String> for Thing {
    fn from(text: String) -> Self {
        Self { text, aspects: Vec::new() }
    }
}

pub fn between(old: &Things, new: &Things) -> Vec<Change> {
    let added = new.keys().filter(|&name| !old.contains_key(name));
    let change = |name: &String| {
        let (old, new) = (old.get(name), new.get(name));
        let pairs = old.zip(new).into_iter().flat_map(|(a, b)| a.aspects.iter().zip(&b.aspects));
        (old != new).then(|| Change {
            name: name.clone(),
            old: old.map(|it| it.text.clone()),
            new: new.map(|it| it.text.clone()),
            differs_in: pairs.filter(|(a, b)| a != b).map(|(a, _)| a.0).collect(),
            variants: None,
        })
    };
    old.keys().chain(added).filter_map(change).collect()
}
