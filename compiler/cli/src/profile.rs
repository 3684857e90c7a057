//! Measured pass times: a line of JSON for each frame, as `rgplay --profile` writes too.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use rgraph_plan::Graph;
use rgraph_runtime::PassTiming;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};

/// Room for the most passes that a variant can have.
const MAX_LINE_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
struct Frame {
    graph_passes: Vec<PassTime>,
}

#[derive(Deserialize)]
struct PassTime {
    name: String,
    gpu_ms: Option<f64>,
}

/// The times of a pass, or of all the passes of a call, in milliseconds.
#[derive(Serialize)]
struct Times {
    name: String,
    frames: usize,
    least: f64,
    median: f64,
    most: f64,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Profile(Vec<Times>);

pub fn line<'a>(frame: u64, passes: impl Iterator<Item = PassTiming<'a>>) -> String {
    let passes = Value::from_iter(passes.map(|it| json!({ "name": it.name, "gpu_ms": it.gpu_ms })));
    format!("{}\n", json!({ "frame": frame, "graph_passes": passes }))
}

impl Profile {
    /// Keeps the times of what `graph` has, and fails if that is nothing.
    pub fn read(path: &Path, graph: &Graph) -> Outcome<Self> {
        let names = graph.passes.iter().map(|pass| pass.name.as_str());
        let labels = names.clone().filter_map(|name| Some(name.split_once('.')?.0));
        let known: HashSet<_> = names.chain(labels).collect();
        let mut samples = read_samples(path).map_err(|cause| Failure::file(path, cause))?;
        samples.retain(|name, _| known.contains(name.as_str()));
        if samples.is_empty() {
            let cause = format!("it has no `gpu_ms` for any pass of the graph `{}`", graph.name);
            return Err(Failure::file(path, cause));
        }
        let summarize = |(name, mut all): (String, Vec<f64>)| {
            all.sort_unstable_by(f64::total_cmp);
            let frames = all.len();
            let median = all[frames / 2].midpoint(all[(frames - 1) / 2]);
            Times { name, frames, least: all[0], median, most: all[frames - 1] }
        };
        Ok(Self(samples.into_iter().map(summarize).collect()))
    }
}

fn read_samples(path: &Path) -> Result<BTreeMap<String, Vec<f64>>, String> {
    let mut file = BufReader::new(File::open(path).map_err(|error| error.to_string())?);
    let (mut samples, mut line) = (BTreeMap::<_, Vec<_>>::new(), String::new());
    for number in 1_u64.. {
        let fault = |cause: &dyn std::fmt::Display| {
            format!("line {number} is not a frame of a profile: {cause}")
        };
        line.clear();
        if file.by_ref().take(MAX_LINE_BYTES).read_line(&mut line).map_err(|it| fault(&it))? == 0 {
            break;
        }
        let text = line.trim_start_matches('\u{feff}').trim();
        if text.is_empty() {
            continue;
        }
        let frame: Frame = serde_json::from_str(text).map_err(|it| fault(&it))?;
        for PassTime { name, gpu_ms } in frame.graph_passes {
            if let Some(time) = gpu_ms {
                samples.entry(name).or_default().push(time);
            }
        }
    }
    Ok(samples)
}
