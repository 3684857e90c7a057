// @ts-check
// node test.js FILE…: colours samples and each FILE with VS Code's own engine, and starts the
// extension with stand-ins for VS Code and its client library.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const Module = require("node:module");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");
const manifest = require("./package.json");

/** Each line, with the scope of the first token that is each word; "" for none. */
const SAMPLES = /** @type {[string, Record<string, string>][]} */ ([
  ["/// Größe", { "/// Größe": "comment.line.documentation" }],
  ['use "a//b" // c', { use: "keyword.control", '"a//b"': "string", "// c": "comment" }],
  ["graph Größe {", { graph: "storage.type", Größe: "entity.name.function" }],
  ["host set S { 0: image }", { host: "storage.modifier", S: "entity.name.type", image: "support.type" }],
  ["  export image color: R8_UNORM @ 64x64 mips all", { color: "variable", R8_UNORM: "constant.other.format", "64x64": "constant.numeric", mips: "keyword", all: "keyword" }],
  ["  color depth clear(0.5); draw host", { color: "keyword", depth: "", clear: "keyword", draw: "keyword", host: "keyword" }],
  ["  sample previous(x) as size", { previous: "support.function", as: "keyword", size: "" }],
  ["  color: vec4 @ 0x10", { "color:": "", vec4: "support.type", "0x10": "constant.numeric" }],
  ["  } else if a { read instances }", { "else if": "keyword.control", read: "keyword", instances: "" }],
]);

/** @returns {Promise<textmate.IGrammar>} */
async function loadGrammar() {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const [{ scopeName, path }] = manifest.contributes.grammars;
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(path, "utf8"), path),
  });
  return (await registry.loadGrammar(scopeName)) ?? assert.fail("the grammar does not load");
}

/**
 * @param {textmate.IGrammar} grammar
 * @param {string} line
 * @returns {{ text: string, scope: string }[]}
 */
function tokens(grammar, line) {
  const all = grammar.tokenizeLine(line, textmate.INITIAL).tokens;
  return all.map((it) => ({ text: line.slice(it.startIndex, it.endIndex).trim(), scope: it.scopes[1] ?? "" }));
}

/** @returns {Promise<void>} */
async function checkGrammar() {
  const grammar = await loadGrammar();
  for (const [line, expected] of SAMPLES) {
    for (const [word, scope] of Object.entries(expected)) {
      const found = tokens(grammar, line).find(({ text }) => (scope ? text : text.split(" ")[0]) === word)?.scope;
      assert.ok(scope ? found?.startsWith(scope) : found === "", `${line}: ${word} is ${found}`);
    }
  }
  for (const file of process.argv.slice(2)) {
    // What starts with two words is a statement, unless it goes on with the line above.
    for (const [line] of fs.readFileSync(file, "utf8").matchAll(/(?<!,\r?\n)^ *[a-z_]+ [\w"].*/gm)) {
      const first = tokens(grammar, line).find((token) => token.text);
      assert.match(first?.scope ?? "", /^(keyword|storage)/, `${file}: ${line}`);
    }
  }
}

/** @returns {Promise<void>} */
async function checkExtension() {
  /** @type {any[]} */
  const calls = [];
  const settings = /** @type {Record<string, unknown>} */ ({ path: "tools/rgc", include: ["lib"] });
  const vscode = { workspace: { getConfiguration: () => ({ get: (/** @type {string} */ key) => settings[key] }) } };
  class LanguageClient {
    /** @param {any[]} given */
    constructor(...given) {
      calls.push(given[2], given[3].initializationOptions);
    }
    start = async () => calls.push("start");
    stop = async () => calls.push("stop");
    getFeature = (/** @type {string} */ method) => ({ register: () => calls.push(method.split("/")[1]) });
  }
  const loader = /** @type {any} */ (Module);
  const load = loader._load;
  loader._load = (/** @type {string} */ name, /** @type {unknown[]} */ ...rest) =>
    name === "vscode" ? vscode : name === "vscode-languageclient/node" ? { LanguageClient } : load(name, ...rest);
  const extension = require(`./${manifest.main}`);
  await extension.activate();
  await extension.deactivate();
  const server = { command: "tools/rgc", args: ["lsp"] };
  assert.deepEqual(calls, [server, { include: ["lib"] }, "start", "didOpen", "didChange", "didSave", "didClose", "stop"]);
  const declared = Object.keys(manifest.contributes.configuration.properties);
  assert.deepEqual(declared, Object.keys(settings).map((key) => `rgraph.${key}`));
  JSON.parse(fs.readFileSync(manifest.contributes.languages[0].configuration, "utf8"));
}

checkGrammar().then(checkExtension);
