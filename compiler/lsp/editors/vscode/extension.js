// @ts-check
// Starts `rgc lsp` for graph files, and for the shaders whose unsaved text it checks.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const SHADERS =
  "**/*.{wgsl,glsl,hlsl,hlsli,slang,vert,frag,comp,geom,tesc,tese,mesh,task,rgen,rint,rahit,rchit,rmiss,rcall}";

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
function activate() {
  const settings = vscode.workspace.getConfiguration("rgraph");
  client = new LanguageClient(
    "rgraph",
    "rgraph",
    { command: settings.get("path", "rgc"), args: ["lsp"] },
    {
      documentSelector: [
        { scheme: "file", language: "rgraph" },
        { scheme: "untitled", language: "rgraph" },
      ],
      initializationOptions: { include: settings.get("include", []) },
    },
  );
  return client.start().then(followShaders);
}

/**
 * Sends the text of shaders without offering to format, complete or rename in them, which would
 * get in the way of their own extensions.
 * @returns {void}
 */
function followShaders() {
  const documentSelector = [{ scheme: "file", pattern: SHADERS }];
  const registerOptions = { documentSelector, syncKind: 2 };
  for (const event of ["didOpen", "didChange", "didSave", "didClose"]) {
    const feature = client?.getFeature(/** @type {any} */ (`textDocument/${event}`));
    feature?.register({ id: `rgraph-shaders-${event}`, registerOptions });
  }
}

/** @returns {Promise<void> | undefined} */
function deactivate() {
  return client?.stop();
}

module.exports = { activate, deactivate };
