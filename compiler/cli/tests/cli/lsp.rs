//! `rgc lsp` as a process. tests/editor covers what it answers.

use std::io::{BufReader, Write};
use std::process::{Child, Stdio};

use rgraph_lsp::file_uri;
use rgraph_lsp::lsp_server::Message;
use serde_json::{Value, json};

use super::Project;

fn start(project: &Project, arguments: &str) -> Child {
    let mut command = project.command(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn send(server: &mut Child, message: Value) {
    let (text, input) = (message.to_string(), server.stdin.as_mut().unwrap());
    write!(input, "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
}

#[test]
fn a_session_runs_on_standard_input_and_output() {
    let project = Project::new();
    project.write("lib/shared.rgraph", "const Größe = 1");
    let mut server = start(&project, "lsp --stdio -I lib");
    let mut output = BufReader::new(server.stdout.take().unwrap());
    let mut receive = || json!(Message::read(&mut output).unwrap().unwrap());
    send(&mut server, json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }));
    assert_eq!(receive()["result"]["serverInfo"]["name"], "rgc");
    send(&mut server, json!({ "method": "initialized", "params": {} }));
    let (uri, text) =
        (file_uri(&project.path("a.rgraph")), "use \"shared.rgraph\"\nconst A = Größe + B");
    let document = json!({ "uri": uri, "languageId": "rgraph", "version": 1, "text": text });
    send(
        &mut server,
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
    );
    let diagnostics = receive()["params"]["diagnostics"].take();
    assert_eq!(
        diagnostics[0]["range"]["start"],
        json!({ "line": 1, "character": 18 }),
        "{diagnostics}"
    );
    send(&mut server, json!({ "id": 2, "method": "shutdown" }));
    assert_eq!(receive(), json!({ "id": 2, "result": null }));
    send(&mut server, json!({ "method": "exit" }));
    assert_eq!(server.wait().unwrap().code(), Some(0));
}

#[test]
fn input_that_ends_or_is_not_the_protocol_ends_it_with_the_cause() {
    for (input, cause) in [("", "disconnected"), ("hello\n", "malformed header")] {
        let mut server = start(&Project::new(), "lsp");
        server.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let ran = server.wait_with_output().unwrap();
        assert_eq!(ran.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&ran.stderr).contains(cause), "{ran:?}");
    }
}
