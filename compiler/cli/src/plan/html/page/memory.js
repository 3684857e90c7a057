// The heap as a picture: time runs right and addresses up, so what shares memory stands side by side.

/** @param {Plan} plan @returns {PlanView} */
function memoryView(plan) {
    const { memory } = plan.data.report;
    const placed = plan.resources.filter((it) => it.held);
    const heaps = [...new Set(placed.map((it) => it.heap))].sort((a, b) => a - b);
    const lasting = plan.resources.filter((it) => !it.held).sort((a, b) => b.size - a.size);
    const saved = Math.round(100 - (100 * memory.heap_bytes) / memory.unshared_bytes);
    const element = html("div.sheet.memory", {},
        html("h2", {}, "One-frame resources"),
        html("p", {}, placed.length
            ? `${size(memory.heap_bytes)}, where ${size(memory.unshared_bytes)} would be needed with no sharing: ${saved}% less. At most ${size(memory.peak_live_bytes)} are live at once. Resources at the same height share memory.`
            : "There are none."),
        plan.passes.length > 50 && html("label", {}, html("input.whole", { type: "checkbox" }), " Fit the whole frame"),
        heaps.map((heap) => heapPicture(plan, placed.filter((it) => it.heap === heap))),
        lasting.length > 0 && html("h2", {}, "Long-lived resources, each copy"),
        lasting.map((it) => barRow(it, it.name, `${it.kind} · ${it.shape}`, it.size, lasting[0].size, size(it.size))));
    return {
        element,
        select(item) {
            const sharers = new Set(item?.type === "resource" ? sharersOf(plan, item).map((it) => it.key) : []);
            for (const block of element.querySelectorAll(".block")) {
                const key = block.getAttribute("data-key") ?? "";
                block.classList.toggle("apart", item?.type === "resource" && Boolean(item.held) && key !== item.key && !sharers.has(key));
            }
        },
    };
}

/** @param {Plan} plan @param {Resource[]} resources */
function heapPicture({ passes }, resources) {
    const top = resources.reduce((most, it) => Math.max(most, it.offset + it.size), 0);
    const blocks = resources.map((it) => {
        const [from, to] = it.held ?? [0, 0];
        const style = `${hue(it)};left:${percent(from, passes.length)};width:${percent(to - from, passes.length)};bottom:${percent(it.offset, top)};height:${percent(it.size, top)}`;
        return html("button.block", { "data-key": it.key, style, title: `${it.name}\n${it.shape}\n${size(it.size)} at ${size(it.offset)}` },
            html("b", {}, it.name), html("span", {}, size(it.size)));
    });
    return html("div.heap", {},
        html("div.scale", {}, [4, 3, 2, 1, 0].map((quarter) => html("span", {}, size((top * quarter) / 4)))),
        html("div.scroller", {}, html("div.span", { style: `--passes:${passes.length}` }, html("div.blocks", {}, blocks), passAxis(passes))));
}

/** @param {Pass[]} passes */
function passAxis(passes) {
    return html("div.axis", {}, passes.map((pass) => html(`button.${pass.kind}`, { "data-key": pass.key, title: pass.name }, html("span", {}, pass.name))));
}

/**
 * @param {Item} item @param {string} name @param {string} remark
 * @param {number} value @param {number} most @param {string} figure
 */
function barRow(item, name, remark, value, most, figure) {
    return html("div.bar", { "data-keys": item.key }, link(item, name), html("span.dim", { title: remark }, remark),
        html("span.track", {}, html("i", { style: `width:${percent(value, most)}` })), html("b", {}, figure));
}
