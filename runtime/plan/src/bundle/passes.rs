//! Passes as a bundle stores them.
//!
//! Most uses differ only in their resource. The rest of each is stored once.

use std::borrow::Cow;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::table::Table;
use crate::{ExprId, Pass, ResourceId, Use, Work};

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    /// With resource 0 in place of their own.
    uses: Vec<Use>,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Row<'a> {
    name: Cow<'a, str>,
    doc: Cow<'a, str>,
    condition: Option<ExprId>,
    uses: Vec<(ResourceId, u32)>,
    work: Cow<'a, Work>,
}

fn with_resource(mut used: Use, resource: ResourceId) -> Use {
    used.view.slice.resource = resource;
    used
}

pub(crate) fn serialize<S: Serializer>(passes: &[Pass], out: S) -> Result<S::Ok, S::Error> {
    let mut table = Table::new();
    let mut row =
        |it: &Use| (it.view.slice.resource, table.index(with_resource(*it, ResourceId(0))));
    let rows = (passes.iter())
        .map(|Pass { name, doc, condition, uses, work }| Row {
            name: name.into(),
            doc: doc.into(),
            condition: *condition,
            uses: uses.iter().map(&mut row).collect(),
            work: Cow::Borrowed(work),
        })
        .collect();
    Stored { uses: table.values, rows }.serialize(out)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Pass>, D::Error> {
    let Stored { uses: table, rows } = Stored::deserialize(input)?;
    let used =
        |(resource, index): (_, u32)| Some(with_resource(*table.get(index as usize)?, resource));
    let pass = |Row { name, doc, condition, uses, work }| {
        let uses = uses.into_iter().map(used).collect::<Option<_>>()?;
        Some(Pass { name: name.into(), doc: doc.into(), condition, uses, work: work.into_owned() })
    };
    let passes: Option<_> = rows.into_iter().map(pass).collect();
    passes.ok_or_else(|| D::Error::custom("a pass refers past the end of a table"))
}
