//! An editor, as far as the language server can tell: it speaks only the protocol, and counts
//! positions by its own means.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use rgraph_lsp::file_uri;
use rgraph_lsp::lsp_server::{Connection, Message, Notification, Request};
use serde_json::{Value, json};
use tempfile::TempDir;

/// How long a server may be silent before it counts as hung.
const PATIENCE: Duration = Duration::from_secs(120);
/// That of a program's main thread on Linux.
const STACK_BYTES: usize = 8 << 20;

/// Files go by their path below the workspace's folder, with `/`.
pub struct Editor {
    /// The workspace's folder.
    pub folder: PathBuf,
    /// What the server said to `initialize`.
    pub capabilities: Value,
    /// The text of each open document.
    pub texts: BTreeMap<String, String>,
    /// The diagnostics last published for each file.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    connection: Connection,
    counter: i32,
    temporary: Option<TempDir>,
}

impl Editor {
    /// Starts a server in a new folder with these files, and opens the first.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        Self::with_settings(files, json!({}))
    }

    /// The same, with more parameters for `initialize`.
    pub fn with_settings(files: &[(&str, &str)], settings: Value) -> Self {
        let folder = tempfile::Builder::new().prefix("größe #1 ").tempdir().unwrap();
        files.iter().for_each(|(name, text)| write(&folder.path().join(name), text));
        let mut editor = Self::in_folder(folder.path(), settings);
        editor.temporary = Some(folder);
        editor.open(files[0].0);
        editor
    }

    /// Starts a server whose workspace is `folder`.
    pub fn in_folder(folder: &Path, mut settings: Value) -> Self {
        let (server, connection) = Connection::memory();
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn(move || rgraph_lsp::serve(&server, Vec::new())).unwrap();
        let (folder, (capabilities, texts, diagnostics)) = (folder.to_owned(), Default::default());
        let mut editor = Self {
            folder,
            capabilities,
            texts,
            diagnostics,
            connection,
            counter: 0,
            temporary: None,
        };
        settings["workspaceFolders"] = json!([{ "uri": file_uri(&editor.folder), "name": "test" }]);
        editor.capabilities =
            editor.request("initialize", settings).unwrap()["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    /// Writes a file, as another program would.
    pub fn write(&self, name: &str, text: &str) {
        write(&self.folder.join(name), text);
    }

    /// A name that is a URI already stands for itself.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.to_owned() } else { file_uri(&self.folder.join(name)) }
    }

    /// The inverse of [`Editor::uri`].
    pub fn name(&self, uri: &str) -> String {
        let inside = uri.strip_prefix(&format!("{}/", file_uri(&self.folder)));
        inside.map_or(uri.to_owned(), decoded)
    }

    /// As it is open, or else on disk.
    pub fn text(&self, name: &str) -> String {
        self.texts.get(name).cloned().unwrap_or_else(|| {
            let outside = name.strip_prefix(if cfg!(windows) { "file:///" } else { "file://" });
            let path = outside.map_or(self.folder.join(name), |path| decoded(path).into());
            std::fs::read_to_string(path).unwrap()
        })
    }

    /// Sends a notification.
    pub fn notify(&self, method: &str, params: Value) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    /// The result, or the error's code and message.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, (i32, String)> {
        self.counter += 1;
        let request = Request::new(self.counter.into(), method.into(), params);
        self.connection.sender.send(request.into()).unwrap();
        loop {
            if let Message::Response(response) = self.receive() {
                assert_eq!(response.id, self.counter.into());
                return response.response_result.map_err(|error| (error.code, error.message));
            }
        }
    }

    /// Waits for the server's next message.
    pub fn receive(&mut self) -> Message {
        let message = self.connection.receiver.recv_timeout(PATIENCE).expect("the server answers");
        if let Message::Notification(Notification { method, params }) = &message {
            assert_eq!(method, "textDocument/publishDiagnostics", "{params}");
            let list = params["diagnostics"].as_array().unwrap().clone();
            self.diagnostics.insert(self.name(params["uri"].as_str().unwrap()), list);
        }
        message
    }

    /// Waits for the diagnostics of the version that was sent last.
    fn settle(&mut self) {
        let version = self.counter;
        while !matches!(self.receive(), Message::Notification(it) if it.params["version"] == version)
        {
        }
    }

    /// Opens a file, and waits for its diagnostics.
    pub fn open(&mut self, name: &str) {
        self.open_with(name, &self.text(name));
    }

    /// The same with a text of its own.
    pub fn open_with(&mut self, name: &str, text: &str) {
        self.counter += 1;
        let language = name.rsplit_once('.').map_or("rgraph", |parts| parts.1);
        let document = json!({ "uri": self.uri(name), "languageId": language, "version": self.counter, "text": text });
        self.texts.insert(name.to_owned(), text.to_owned());
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.settle();
    }

    /// Closes it without saving.
    pub fn close(&mut self, name: &str) {
        self.texts.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// Types over a range of bytes, and waits for the diagnostics.
    pub fn splice(&mut self, name: &str, range: std::ops::Range<usize>, text: &str) {
        self.counter += 1;
        let [start, end] = [range.start, range.end].map(|offset| self.position(name, offset));
        let document = json!({ "uri": self.uri(name), "version": self.counter });
        let changes = json!([{ "range": { "start": start, "end": end }, "text": text }]);
        self.texts.get_mut(name).unwrap().replace_range(range, text);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
        self.settle();
    }

    /// Types `new` over the first `old`.
    #[track_caller]
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.text(name).find(old).expect("the text has it");
        self.splice(name, start..start + old.len(), new);
    }

    fn length(&self, text: &str) -> usize {
        match self.capabilities["positionEncoding"].as_str() {
            Some("utf-8") => text.len(),
            Some("utf-32") => text.chars().count(),
            _ => text.encode_utf16().count(),
        }
    }

    /// The protocol's `Position` of a byte.
    pub fn position(&self, name: &str, offset: usize) -> Value {
        let before = self.text(name)[..offset].replace("\r\n", "\n");
        let lines: Vec<_> = before.split(['\n', '\r']).collect();
        json!({ "line": lines.len() - 1, "character": self.length(lines[lines.len() - 1]) })
    }

    /// The bytes of the protocol's `Range`, which must lie between characters of the text.
    pub fn range(&self, name: &str, range: &Value) -> std::ops::Range<usize> {
        let text = self.text(name);
        let offset = |position: &Value| {
            let [line, character] =
                ["line", "character"].map(|it| position[it].as_u64().unwrap() as usize);
            let ends =
                text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
            let start = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).nth(line).unwrap();
            let mut offsets = (start..=text.len()).filter(|&at| text.is_char_boundary(at));
            offsets
                .find(|&at| self.length(&text[start..at]) == character)
                .expect("a position in the text")
        };
        offset(&range["start"])..offset(&range["end"])
    }

    /// Sends `textDocument/FEATURE` about a byte.
    pub fn ask_at(
        &mut self,
        feature: &str,
        name: &str,
        offset: usize,
        mut params: Value,
    ) -> Result<Value, (i32, String)> {
        let position = self.position(name, offset);
        params["textDocument"] = json!({ "uri": self.uri(name) });
        params["range"] = json!({ "start": position, "end": position });
        params["position"] = position;
        self.request(&format!("textDocument/{feature}"), params)
    }

    /// The byte at the `$` of `marked`, which without that is the first such part of the file.
    #[track_caller]
    pub fn find(&self, name: &str, marked: &str) -> usize {
        let start = self.text(name).find(&marked.replace('$', "")).expect("the text has it");
        start + marked.find('$').unwrap()
    }

    /// Sends `textDocument/FEATURE` about the `$` of `marked`.
    #[track_caller]
    pub fn ask(&mut self, feature: &str, name: &str, marked: &str) -> Value {
        let params = json!({ "context": { "includeDeclaration": true } });
        self.ask_at(feature, name, self.find(name, marked), params).unwrap()
    }

    /// Carries out a `WorkspaceEdit`, in documents that it opens if need be.
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let name = self.name(uri);
            if !self.texts.contains_key(&name) {
                self.open(&name);
            }
            let (mut text, mut limit) = (self.text(&name), usize::MAX);
            let whole = 0..text.len();
            for edit in edits.as_array().unwrap().iter().rev() {
                let range = self.range(&name, &edit["range"]);
                assert!(range.end <= std::mem::replace(&mut limit, range.start), "edits overlap");
                text.replace_range(range, edit["newText"].as_str().unwrap());
            }
            self.splice(&name, whole, &text);
        }
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8().unwrap().into_owned()
}

fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}
