// Builds elements. Text only ever becomes text nodes and attribute values, never markup.

/** @typedef {Node | string | false | undefined | Child[]} Child */
/** @typedef {Record<string, string | number | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {T} element @param {Attributes} attributes @param {Child[]} children
 */
function filled(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (value !== undefined) element.setAttribute(name, String(value));
    }
    for (const child of children) {
        if (Array.isArray(child)) filled(element, {}, child);
        else if (child) element.append(child);
    }
    return element;
}

/**
 * @param {string} selector A tag, then classes: `div.row.wide`.
 * @param {Attributes} attributes @param {Child[]} children
 */
function html(selector, attributes = {}, ...children) {
    const [tag, ...classes] = selector.split(".");
    return filled(document.createElement(tag), { class: classes.join(" ") || undefined, ...attributes }, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes = {}, ...children) {
    return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} bytes */
function size(bytes) {
    const unit = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
    return unit ? `${(bytes / 1024 ** unit).toFixed(1)} ${"KMGT"[unit - 1]}iB` : `${bytes} B`;
}

/** @param {number} time */
function milliseconds(time) {
    return `${time.toFixed(time < 1 ? 3 : 2)} ms`;
}

/** @param {number} part @param {number} whole */
function percent(part, whole) {
    return `${whole ? (100 * part) / whole : 0}%`;
}

/** A button that selects `item`. @param {Item} item */
function link(item, text = item.name) {
    return html("button.link", { "data-key": item.key, title: text }, text);
}

/** @param {Source} source */
function sourceLine(source) {
    if (source === null) return undefined;
    const { file, line, text: [before, itself, after] } = PAGE.excerpts[source];
    return html("div.source", { title: `${file}:${line}\n${before}${itself}${after}` },
        html("span.place", {}, `${file.split(/[/\\]/).pop()}:${line}`),
        html("code", {}, before.length > 20 ? `…${before.slice(-18)}` : before, html("mark", {}, itself), after));
}

/** @param {[className: string, text: string][]} entries */
function legend(...entries) {
    return html("div.legend", {}, entries.map(([name, text]) => html("span", {}, html(`i.${name}`), text)));
}

/** A colour that tells neighbours apart. @param {Resource} resource */
function hue(resource) {
    return `--hue:${(Number(resource.key.slice(1)) * 137.5 + 205) % 360}`;
}
