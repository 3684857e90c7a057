// The side panel: the selected item, the results of a search, or else the variant as a whole.

/** The longest list that the panel shows in full. */
const MAX_LISTED = 200;

/**
 * @template T
 * @param {string} title @param {T[]} list @param {(entry: T) => Child} draw
 */
function section(title, list, draw) {
    return list.length > 0 && html("section", {}, html("h3", {}, title),
        list.slice(0, MAX_LISTED).map((entry) => html("div.entry", {}, draw(entry))),
        list.length > MAX_LISTED && html("p.dim", {}, `and ${list.length - MAX_LISTED} more`));
}

/** @param {Child} name @param {string | undefined} value */
function pair(name, value) {
    return html("div.pair", {}, name, html("span.dim", {}, value));
}

/** @param {Item} item */
function kindOf(item) {
    return item.type === "culled" ? "culled pass" : `${item.kind} ${item.type}`;
}

/** @param {Plan} plan @returns {Child} */
function overview({ data: { report }, culled }) {
    const extents = Object.entries(report.extents).map(([name, { size, assumed }]) => [name, `${size.join("x")}${assumed ? " (assumed)" : ""}`]);
    const settings = [["schedule", report.schedule], ...extents, ...Object.entries(report.params)];
    return [
        html("h2", {}, PAGE.graph), html("p", {}, PAGE.doc),
        html("p.dim", {}, "Select a pass or a resource to see what it touches, and why it waits."),
        section("Planned for", settings, ([name, value]) => pair(name, value)),
        section("Culled, since nothing needs them", culled, (item) => link(item)),
        section("Needs of the device", [...report.requirements.features, ...report.requirements.extensions], (name) => name),
    ];
}

/** @param {Item[]} matches @returns {Child} */
function results(matches) {
    return section("Found", matches, (item) => pair(link(item), kindOf(item))) || html("p.dim", {}, "Nothing has this in its name.");
}

/** @param {Plan} plan @param {Item} item @returns {Child} */
function details(plan, item) {
    const head = [
        html("button.close", { "data-key": "", title: "Back (Esc)" }, "×"),
        html("div.kind", {}, kindOf(item)), html("h2", {}, item.name), sourceLine(item.source),
    ];
    if (item.type === "culled") return [head, html("p", {}, "Nothing that outlives the frame depends on it in this variant, so it doesn't run.")];
    return [head, item.doc && html("p", {}, item.doc), item.type === "pass" ? passDetails(plan, item) : resourceDetails(plan, item)];
}

/** @param {Plan} plan @param {Pass} pass @returns {Child} */
function passDetails(plan, pass) {
    const facts = [
        ["position", `${pass.index + 1} of ${plan.passes.length}`],
        ["recorded by", pass.host_recorded ? "the host" : "the runtime"],
        ["runs", pass.conditional ? "if its `when` holds" : "in every frame"],
        ...(pass.times ? [["GPU time", timeOf(pass)]] : []),
    ];
    return [
        facts.map(([name, value]) => pair(name, value)),
        section("Called from", pass.calls, sourceLine),
        section("Shaders", pass.shaders, (shader) => html("code", {}, shader)),
        section("Touches", pass.uses, (use) => pair(link(plan.resources[use.resource], use.slice), access(use))),
        section("Barriers that it is first to need", pass.waits, barrierRow),
    ];
}

/** @param {Plan} plan @param {Resource} resource @returns {Child} */
function resourceDetails(plan, resource) {
    return [
        pair("shape", resource.shape), pair("size", size(resource.size)),
        resource.held ? pair("place", `heap ${resource.heap}, at ${size(resource.offset)}`) : undefined,
        section("Used by", resource.users, ({ pass, use }) => pair(link(pass), `${access(use)}${use.slice === resource.name ? "" : ` ${use.slice}`}`)),
        section("Shares memory with", sharersOf(plan, resource), (other) => pair(link(other), size(other.size))),
        section("Barriers", resource.barriers, barrierRow),
    ];
}
