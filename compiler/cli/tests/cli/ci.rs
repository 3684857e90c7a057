//! `rgc check --format sarif` and `--format github`.

use serde_json::{Value, json};

use crate::{Project, SHADER, script};

/// A repository with an error that ends in a shader, one in `std/`, and a warning.
fn faulty() -> Project {
    let project = Project::new();
    project.write(".git/HEAD", "");
    project.write("lib/fill é,100%.wgsl", SHADER);
    let pass = r#"compute Fill { shader "../lib/fill é,100%.wgsl"; dispatch count 1; keep }"#;
    project.write("my graphs/a.rgraph", format!("\u{feff}// é\r\ngraph A {{\r\n{pass}\r\n}}"));
    project.write("my graphs/b.rgraph", "graph B { buffer b: u32[4]; compute Idle { write b } }");
    let call = "graph C { import buffer b: u32[4]; extent e; image x: R8G8B8A8_UNORM @ e mips 2
        call Mips = MipChain(image = x); compute Use { sample x; write b } }";
    project.write("my graphs/c.rgraph", format!("use \"std/mips.rgraph\"\n{call}"));
    project
}

/// The log, once it has passed the schema of SARIF 2.1.0.
fn valid(project: &Project, text: &str) -> Value {
    project.write("log.sarif", text);
    let faults = project.tool("node", &[&script("sarif.mjs"), "log.sarif"]);
    assert_eq!(faults, "");
    serde_json::from_str::<Value>(text).unwrap()["runs"][0].take()
}

#[test]
fn sarif_is_valid_and_points_into_the_repository() {
    let project = faulty();
    let mut command = project.command("check . --format sarif");
    let output = command.current_dir(project.path("my graphs")).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(1), &[][..]));
    let text = String::from_utf8(output.stdout).unwrap();
    let run = valid(&project, &text);
    let results = run["results"].as_array().unwrap();
    let place = |it: &Value| it["physicalLocation"]["artifactLocation"]["uri"].clone();
    let summary =
        results.iter().map(|it| json!([it["ruleId"], it["level"], place(&it["locations"][0])]));
    assert_eq!(
        Value::from_iter(summary),
        json!([
            ["rgc::unbound", "error", "my%20graphs/a.rgraph"],
            ["rgc::unused_pass", "warning", "my%20graphs/b.rgraph"],
            ["rgc::read_before_write", "error", "my%20graphs/c.rgraph"],
        ])
    );
    assert_eq!(
        results[0]["locations"][0]["physicalLocation"]["region"],
        json!({ "startLine": 3, "startColumn": 16, "endLine": 3, "endColumn": 48 })
    );
    let related = |index: usize| results[index]["relatedLocations"].as_array().unwrap().iter();
    assert!(related(0).any(|it| place(it) == "lib/fill%20%C3%A9%2C100%25.wgsl"));
    assert!(related(2).any(|it| place(it) == "std/mips.rgraph"));
    for result in results {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
        for help in ["text", "markdown"].map(|form| rule["help"][form].as_str().unwrap()) {
            let single = help.replace("{{", "").replace("}}", "");
            assert!(help.contains("{{") && !single.contains(['{', '}']), "{help}");
        }
    }

    project.write("log.sarif", text.replace("\"startLine\":3", "\"startLine\":0"));
    assert!(project.tool("node", &[&script("sarif.mjs"), "log.sarif"]).contains("startLine"));
}

#[test]
fn sarif_is_valid_however_the_check_ends() {
    let (project, elsewhere) = (Project::new(), faulty());
    let log = |arguments: &str| {
        valid(&project, &project.rgc(&format!("check {arguments} --format sarif")).stdout)
    };
    assert_eq!(log("frame.rgraph")["results"], json!([]));
    assert_eq!(log("absent.rgraph")["results"][0]["ruleId"], "rgc::io");
    assert_eq!(log("frame.rgraph --set scale=7")["invocations"][0]["executionSuccessful"], false);

    let output = project.command("check --format sarif").arg(elsewhere.path("")).output().unwrap();
    let run = valid(&project, std::str::from_utf8(&output.stdout).unwrap());
    let file = &run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"];
    assert!(file["uri"].as_str().unwrap().starts_with("file:///"), "{file}");
}

#[test]
fn github_gets_one_command_for_each_diagnostic() {
    let project = faulty();
    project.write("my graphs/d,1%.rgraph", "use \"x%0A::error::planted\"");
    let ran = project.rgc("check . --format github");
    assert_eq!((ran.status, &*ran.stderr), (1, "checked 5 files: 3 errors and 1 warning\n"));
    let lines: Vec<_> = ran.stdout.lines().collect();
    let starts = [
        "::error title=rgc%3A%3Aunbound,file=my graphs/a.rgraph,line=3,endLine=3,col=16,endColumn=48::the",
        "::warning title=rgc%3A%3Aunused_pass,file=my graphs/b.rgraph,line=1,",
        "::error title=rgc%3A%3Aread_before_write,file=my graphs/c.rgraph,",
        "::error title=rgc%3A%3Aunknown_name,file=my graphs/d%2C1%25.rgraph,",
    ];
    assert_eq!(lines.len(), starts.len());
    lines.iter().zip(starts).for_each(|(line, start)| assert!(line.starts_with(start), "{line}"));
    assert!(lines[0].contains("%0Alib/fill é,100%25.wgsl:1:1: ") && lines[0].contains("%0Ahelp: "));
    assert!(lines[3].contains("`x%250A::error::planted`"), "{}", lines[3]);
}
