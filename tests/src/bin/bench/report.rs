//! Tables of figures, and the verdict on each target, as text or JSON.

use serde_json::{Value, json};

/// What a target allows.
#[derive(Clone, Copy)]
pub enum Bound {
    AtLeast(f64),
    AtMost(f64),
    Under(f64),
}

/// Text is printed as it comes, with tables in Markdown, and JSON at the end.
pub struct Report {
    json: bool,
    tables: Vec<Value>,
    targets: Vec<Value>,
    summary: Vec<[String; 4]>,
}

/// A figure with three or more significant digits.
fn figure(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| {
        let decimals = [100.0, 10.0, 2.0].iter().filter(|&&step| value < step).count();
        format!("{value:.*}", if value.fract() == 0.0 { 0 } else { decimals })
    })
}

impl Report {
    pub fn new(json: bool) -> Self {
        Self { json, tables: Vec::new(), targets: Vec::new(), summary: Vec::new() }
    }

    /// Adds named rows of figures. `None` was not measured.
    pub fn table<const N: usize>(
        &mut self,
        title: &str,
        columns: [&str; N],
        rows: &[(String, [Option<f64>; N])],
    ) {
        let objects = rows.iter().map(|(name, figures)| {
            let cells = columns.iter().zip(figures).map(|(&key, it)| (key.into(), json!(it)));
            Value::Object(cells.chain([("name".into(), json!(name))]).collect())
        });
        self.tables.push(json!({ "title": title, "rows": objects.collect::<Vec<_>>() }));
        if self.json {
            return;
        }
        let name_width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        let width = |head: &str| head.len().max(7);
        let line = |name: &str, cells: [String; N]| {
            let cells = cells.iter().zip(columns);
            let cells = cells.map(|(cell, head)| format!(" {cell:>0$} |", width(head)));
            println!("| {name:name_width$} |{}", cells.collect::<String>());
        };
        println!("{title}");
        line("", columns.map(String::from));
        line(&"-".repeat(name_width), columns.map(|head| "-".repeat(width(head))));
        rows.iter().for_each(|(name, figures)| line(name, figures.map(figure)));
        println!();
    }

    /// Adds a target. `None` could not be measured here.
    pub fn target(&mut self, name: &str, measured: Option<f64>, bound: Bound) {
        let (relation, limit, met) = match bound {
            Bound::AtLeast(limit) => (">=", limit, measured.map(|it| it >= limit)),
            Bound::AtMost(limit) => ("<=", limit, measured.map(|it| it <= limit)),
            Bound::Under(limit) => ("<", limit, measured.map(|it| it < limit)),
        };
        self.targets.push(json!({
            "name": name, "measured": measured, "relation": relation, "limit": limit, "met": met,
        }));
        let verdict = met.map_or("not measured", |met| if met { "met" } else { "MISSED" });
        self.summary.push([
            name.into(),
            figure(measured),
            format!("{relation} {limit}"),
            verdict.into(),
        ]);
    }

    pub fn finish(self) {
        if self.json {
            return println!("{}", json!({ "tables": self.tables, "targets": self.targets }));
        }
        let width = self.summary.iter().map(|[name, ..]| name.len()).max().unwrap_or(0);
        println!("{:width$}  measured  target", "");
        for [name, measured, bound, verdict] in &self.summary {
            println!("{name:width$}  {measured:>8}  {bound:8}  {verdict}");
        }
    }
}
