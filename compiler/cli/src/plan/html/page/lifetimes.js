// A row for each resource and a column for each pass.

/** @param {Plan} plan @returns {PlanView} */
function lifetimesView({ passes, resources }) {
    const count = passes.length;
    const start = (/** @type {Resource} */ it) => it.held?.[0] ?? count + (it.users[0]?.pass.index ?? 0);
    const rows = [...resources].sort((a, b) => start(a) - start(b)).map((resource) => {
        const [from, to] = resource.held ?? [0, count];
        /** @type {Map<Pass, string>} */
        const marks = new Map();
        for (const { pass, use } of resource.users) {
            marks.set(pass, (marks.get(pass) ?? access(use)) === access(use) ? access(use) : "modify");
        }
        return html("div.life", { "data-keys": [resource, ...marks.keys()].map((it) => it.key).join(" ") },
            html("div.label", {}, link(resource), html("span.dim", {}, resource.held ? size(resource.size) : resource.kind)),
            html("div.line", {},
                html(resource.held ? "i.held" : "i.lasting", { style: `${hue(resource)};left:${percent(from, count)};width:${percent(to - from, count)}` }),
                [...marks].map(([pass, kind]) => html(`i.${kind}`, {
                    "data-key": pass.key, title: `${pass.name}: ${kind} ${resource.name}`,
                    style: `left:${percent((Math.max(pass.index, from) + Math.min(pass.index + 1, to)) / 2, count)}`,
                }))));
    });
    const key = legend(["write", "writes"], ["read", "reads"], ["modify", "updates"], ["held", "holds shared memory"], ["lasting", "outlives the frame"]);
    const element = html("div.lifetimes", {}, html("div.span", { style: `--passes:${count}` },
        html("div.head", {}, html("div.label", {}, key), passAxis(passes)), rows));
    followDiagonal(element);
    return { element };
}

/** In a long frame the bars run down to the right, so scrolling down scrolls after them. @param {HTMLElement} box */
function followDiagonal(box) {
    let top = 0;
    box.addEventListener("scroll", () => {
        if (top === box.scrollTop) return;
        top = box.scrollTop;
        const view = box.getBoundingClientRect();
        const row = document.elementFromPoint(view.left + 4, view.top + view.height / 2)?.closest(".life");
        const [label, bar] = [".label", ".held"].map((part) => row?.querySelector(part)?.getBoundingClientRect());
        if (label && bar && (bar.right < label.right || bar.left > view.right - 40)) {
            box.scrollBy(bar.left - (label.right + view.right) / 2, 0);
        }
    });
}
