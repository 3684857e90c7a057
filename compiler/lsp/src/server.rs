//! The protocol: start, messages and end.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::text::Encoding;
use crate::uri::path_of;
use crate::workspace::{FileId, Place, Workspace};

/// How often it looks whether another program has changed a file.
const DISK_INTERVAL: Duration = Duration::from_secs(1);
/// The protocol's `TextDocumentSyncKind.Incremental` and `MessageType.Error`.
const INCREMENTAL: u8 = 2;
const ERROR_MESSAGE: u8 = 1;
const PANICKED: &str = "rgc failed on this text, which is a fault in rgc: please report it";

/// Why the conversation with the editor ended badly.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Serves an editor on standard input and output, until it says `exit`.
pub fn serve_stdio(include: Vec<PathBuf>) -> Result<(), BoxError> {
    let (connection, threads) = Connection::stdio();
    let served = serve(&connection, include);
    let has_ended =
        connection.receiver.recv_timeout(DISK_INTERVAL).is_err_and(|it| it.is_disconnected());
    drop(connection);
    // A reader that has ended knows best why. One that has not would be waited for in vain.
    if has_ended {
        threads.join()?;
    }
    served
}

/// Serves an editor on any connection. `include` are folders to search, as with `rgc -I`.
pub fn serve(connection: &Connection, include: Vec<PathBuf>) -> Result<(), BoxError> {
    let (id, params) = connection.initialize_start()?;
    let offered = list(&params["capabilities"]["general"]["positionEncodings"]);
    let known = |name: &Value| Encoding::NAMES.into_iter().find(|known| name == known.0);
    let (name, encoding) = offered.iter().find_map(known).unwrap_or(("utf-16", Encoding::Utf16));
    let info = json!({ "name": "rgc", "version": env!("CARGO_PKG_VERSION") });
    let capabilities = capabilities(name, &params["capabilities"]);
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": info }))?;

    let mut folders = folders(&params["workspaceFolders"]);
    if folders.is_empty() {
        folders.extend(params["rootUri"].as_str().and_then(path_of));
    }
    let given = list(&params["initializationOptions"]["include"]).iter().filter_map(Value::as_str);
    let given = given.map(|folder| folders.first().cloned().unwrap_or_default().join(folder));
    let include = include.into_iter().chain(given).flat_map(std::path::absolute).collect();
    let workspace = Workspace::new(folders, include, encoding);
    let (published, edited) = Default::default();
    Server { connection, workspace, published, edited, is_stale: false }.run()
}

fn capabilities(encoding: &str, client: &Value) -> Value {
    // The protocol allows these options only for an editor that knows them.
    let known = &client["textDocument"];
    let prepares = known["rename"]["prepareSupport"] == true;
    let has_kinds = known["codeAction"]["codeActionLiteralSupport"].is_object();
    let options = |is_known, options| if is_known { options } else { json!(true) };
    json!({
        "positionEncoding": encoding,
        "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
        "declarationProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "hoverProvider": true,
        "completionProvider": { "triggerCharacters": [".", "\"", "/"] },
        "renameProvider": options(prepares, json!({ "prepareProvider": true })),
        "documentFormattingProvider": true,
        "codeActionProvider": options(has_kinds, json!({ "codeActionKinds": ["quickfix"] })),
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn folders(value: &Value) -> Vec<PathBuf> {
    list(value).iter().filter_map(|folder| path_of(folder["uri"].as_str()?)).collect()
}

struct Server<'c> {
    connection: &'c Connection,
    workspace: Workspace,
    /// The diagnostics that the editor shows, each list with the URI that it went to.
    published: BTreeMap<FileId, (String, Vec<Value>)>,
    /// The documents that have changed since then.
    edited: BTreeSet<FileId>,
    is_stale: bool,
}

/// Why a request has no result.
type Failure = (ErrorCode, String);

fn lacks(what: &str) -> Failure {
    (ErrorCode::InvalidParams, format!("the request has no valid `{what}`"))
}

impl Server<'_> {
    fn run(mut self) -> Result<(), BoxError> {
        let (receiver, mut last_look) = (&self.connection.receiver, Instant::now());
        let mut is_shut_down = false;
        loop {
            // Keys that were typed during a check are taken in together.
            let message = receiver.try_recv().or_else(|_| {
                if last_look.elapsed() >= DISK_INTERVAL {
                    self.is_stale |= self.workspace.look_at_disk();
                    last_look = Instant::now();
                }
                if std::mem::take(&mut self.is_stale) && !is_shut_down {
                    self.guarded(Self::publish);
                }
                receiver.recv_timeout(DISK_INTERVAL)
            });
            match message {
                Ok(Message::Request(Request { id, method, params })) => {
                    let result = match &*method {
                        _ if is_shut_down => {
                            Err((ErrorCode::InvalidRequest, "it has shut down".into()))
                        }
                        "shutdown" => Ok(Value::Null),
                        _ => (self.guarded(|this| this.answer(&method, &params)))
                            .unwrap_or_else(|| Err((ErrorCode::InternalError, PANICKED.into()))),
                    };
                    is_shut_down |= method == "shutdown";
                    self.send(match result {
                        Ok(result) => Response { id, response_result: Ok(result) },
                        Err((code, message)) => Response::new_err(id, code as i32, message),
                    });
                }
                Ok(Message::Notification(Notification { method, .. })) if method == "exit" => break,
                Ok(Message::Notification(Notification { method, params })) => {
                    self.guarded(|this| this.take_note(&method, &params));
                }
                Err(error) if error.is_disconnected() => break,
                Err(_) => self.is_stale |= self.workspace.find_new_graphs(),
                Ok(Message::Response(_)) => {}
            }
        }
        if is_shut_down { Ok(()) } else { Err("the editor left without a `shutdown`".into()) }
    }

    /// A fault in the compiler costs one answer, and not the editor's session.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self))).ok();
        if outcome.is_none() {
            self.workspace.start_afresh();
            self.notify(
                "window/showMessage",
                json!({ "type": ERROR_MESSAGE, "message": PANICKED }),
            );
        }
        outcome
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor has left, the next attempt to receive says so.
        let _ = self.connection.sender.send(message.into());
    }

    fn notify(&self, method: &str, params: Value) {
        self.send(Notification { method: method.to_owned(), params });
    }

    /// Sends the lists that have changed, and last of all those of the edited documents.
    fn publish(&mut self) {
        let mut now = self.workspace.diagnostics_by_file();
        let edited = std::mem::take(&mut self.edited);
        let others: BTreeSet<_> = now.keys().chain(self.published.keys()).copied().collect();
        for &file in others.difference(&edited).chain(&edited) {
            let Some(uri) = self.workspace.uri(file) else { continue };
            let list = (uri, now.remove(&file).unwrap_or_default());
            let shown = self.published.remove(&file);
            if let Some((old, _)) = shown.as_ref().filter(|(old, _)| *old != list.0) {
                self.notify(
                    "textDocument/publishDiagnostics",
                    json!({ "uri": old, "diagnostics": [] }),
                );
            }
            if edited.contains(&file) || shown.as_ref() != Some(&list) {
                let mut params = json!({ "uri": list.0, "diagnostics": list.1 });
                if let Some(document) =
                    self.workspace.documents.get(&file).filter(|it| it.version.is_i64())
                {
                    params["version"] = document.version.clone();
                }
                self.notify("textDocument/publishDiagnostics", params);
            }
            self.published.extend((!list.1.is_empty()).then_some((file, list)));
        }
    }

    /// `None` if the notification is not understood, which the protocol has no way to say.
    fn take_note(&mut self, method: &str, params: &Value) -> Option<()> {
        let (workspace, document) = (&mut self.workspace, &params["textDocument"]);
        let (uri, version) = (document["uri"].as_str(), document["version"].clone());
        self.is_stale |= uri.is_some_and(|uri| workspace.turn_to(uri));
        match method {
            "textDocument/didOpen" => {
                let language = document["languageId"].as_str().unwrap_or_default();
                self.is_stale |= workspace.look_at_disk();
                self.edited.insert(workspace.open(
                    uri?,
                    language,
                    version,
                    document["text"].as_str()?,
                )?);
            }
            "textDocument/didChange" => {
                let changes = list(&params["contentChanges"]);
                self.edited.insert(workspace.change(uri?, version, changes)?);
            }
            "textDocument/didClose" => workspace.close(uri?),
            "textDocument/didSave" => {
                let file = workspace.file_at(uri?);
                // Only a shader's own compiler knows an include that a macro names.
                if !workspace.is_graph(file) {
                    workspace.forget_results();
                }
            }
            "workspace/didChangeWatchedFiles" => {
                workspace.look_at_disk();
            }
            "workspace/didChangeWorkspaceFolders" => {
                let removed = folders(&params["event"]["removed"]);
                workspace.folders.retain(|folder| !removed.contains(folder));
                workspace.folders.extend(folders(&params["event"]["added"]));
                workspace.find_graphs();
            }
            _ => return None,
        }
        self.is_stale = true;
        Some(())
    }

    fn answer(&mut self, method: &str, params: &Value) -> Result<Value, Failure> {
        let unknown = || (ErrorCode::MethodNotFound, format!("rgc does not answer `{method}`"));
        let feature = method.strip_prefix("textDocument/").ok_or_else(unknown)?;
        let workspace = &mut self.workspace;
        self.is_stale |= workspace.look_at_disk();
        let uri = params["textDocument"]["uri"].as_str().ok_or_else(|| lacks("textDocument"))?;
        self.is_stale |= workspace.turn_to(uri);
        let file = workspace.file_at(uri);
        let text = workspace.text(file);
        let between = |start: &Value, end: &Value| {
            Some(Place::new(file, text.offset(start)?..text.offset(end)?))
        };
        let cursor =
            between(&params["position"], &params["position"]).ok_or_else(|| lacks("position"));
        let refused = |why| (ErrorCode::RequestFailed, why);
        Ok(match feature {
            "codeAction" => {
                let range = between(&params["range"]["start"], &params["range"]["end"]);
                let only = list(&params["context"]["only"]);
                match only.is_empty() || only.iter().any(|kind| kind == "quickfix") {
                    true => workspace.quick_fixes(range.ok_or_else(|| lacks("range"))?),
                    false => Value::Null,
                }
            }
            // A shader has a server of its own for the rest.
            _ if !workspace.is_graph(file) => Value::Null,
            "declaration" => {
                let places = workspace.declarations(cursor?);
                workspace.locations(places)
            }
            "definition" => {
                let places = workspace.definitions(cursor?);
                workspace.locations(places)
            }
            "references" => {
                let places =
                    workspace.references(cursor?, params["context"]["includeDeclaration"] == true);
                workspace.locations(places)
            }
            "hover" => workspace.hover(cursor?).into(),
            "completion" => workspace.complete(cursor?).into(),
            "prepareRename" => workspace.prepare_rename(cursor?).map_err(refused)?,
            "rename" => {
                let name = params["newName"].as_str().ok_or_else(|| lacks("newName"))?;
                workspace.rename(cursor?, name).map_err(refused)?
            }
            "formatting" => {
                let neat = rgraph_compiler::format(workspace.name(file).path(), text.as_str());
                neat.ok().map(|neat| Vec::from_iter(text.difference(&neat))).into()
            }
            _ => return Err(unknown()),
        })
    }
}
