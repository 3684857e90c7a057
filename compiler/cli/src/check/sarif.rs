//! Diagnostics as a SARIF 2.1.0 log.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rgraph_compiler::{Code, Diagnostic};
use serde_json::{Value, json};

use super::place::{File, Place, Root};
use super::severity;
use crate::explain::Explanation;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
/// A drive letter keeps its colon. In a relative path one could be taken for a scheme's.
const ESCAPED_IN_ABSOLUTE_PATHS: &AsciiSet = &ESCAPED_IN_PATHS.remove(b':');

/// `failure` is what ended the check early.
pub fn log(diagnostics: &[Diagnostic], failure: Option<&str>, root: &Root) -> Value {
    let notification = |text| json!({ "level": "error", "message": message(text) });
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "rgc",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(Code::ALL.iter().copied().map(rule)),
            } },
            "invocations": [{
                "executionSuccessful": failure.is_none(),
                "toolExecutionNotifications": Value::from_iter(failure.map(notification)),
            }],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(diagnostics.iter().map(|it| result(it, root))),
        }],
    })
}

fn rule(code: Code) -> Value {
    let explanation = Explanation::of(code);
    let help = literal(explanation.text);
    json!({
        "id": code.to_string(),
        "name": code.name(),
        "shortDescription": message(explanation.summary),
        "fullDescription": message(explanation.summary),
        "help": { "text": help, "markdown": help },
        "defaultConfiguration": { "level": severity(code) },
    })
}

fn result(diagnostic: &Diagnostic, root: &Root) -> Value {
    let places = root.places(diagnostic);
    let mut locations = places.iter().enumerate().map(location);
    json!({
        "ruleId": diagnostic.code.to_string(),
        "ruleIndex": Code::ALL.iter().position(|&code| code == diagnostic.code),
        "level": severity(diagnostic.code),
        "message": message(&format!("{}\nhelp: {}", diagnostic.message, diagnostic.help)),
        "locations": Value::from_iter(locations.next()),
        "relatedLocations": Value::from_iter(locations),
    })
}

/// In any message string, a rule's too, `[a](1)` is a link and `{0}` a placeholder (§3.11.5, §3.12).
fn literal(text: &str) -> String {
    text.replace("](", "] (").replace('{', "{{").replace('}', "}}")
}

fn message(text: &str) -> Value {
    json!({ "text": literal(text) })
}

fn location((id, place): (usize, &Place)) -> Value {
    let artifact = match &place.file {
        File::Inside(path) => {
            let uri = utf8_percent_encode(path, ESCAPED_IN_PATHS).to_string();
            json!({ "uri": uri, "uriBaseId": "%SRCROOT%" })
        }
        File::Std(path) => json!({ "uri": path, "uriBaseId": "RGC" }),
        File::Outside(path) => {
            let slashes = match path.as_bytes() {
                [b'/', b'/', ..] => "",
                [b'/', ..] => "//",
                _ => "///",
            };
            let path = utf8_percent_encode(path, ESCAPED_IN_ABSOLUTE_PATHS);
            json!({ "uri": format!("file:{slashes}{path}") })
        }
    };
    let Place { start, end, .. } = place;
    json!({
        "id": id,
        "physicalLocation": {
            "artifactLocation": artifact,
            "region": {
                "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1,
            },
        },
        "message": message(place.remark),
    })
}
