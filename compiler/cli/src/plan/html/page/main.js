// Holds the chosen variant, tab, search and selection, and keeps the page in step with them.

/** @type {Record<string, (plan: Plan) => PlanView>} */
const VIEWS = { Graph: graphView, Lifetimes: lifetimesView, Memory: memoryView, Barriers: barriersView, ...(PAGE.profile && { Times: timesView }) };
const SEARCH = /** @type {HTMLInputElement} */ (byId("search"));

const state = {
    values: [...PAGE.chosen],
    tab: "Graph",
    /** @type {Plan | undefined} */ plan: undefined,
    /** @type {PlanView | undefined} */ view: undefined,
    /** @type {Item | undefined} */ selected: undefined,
    /** @type {Item[] | undefined} Undefined while the search is empty. */ matches: undefined,
};

/** @param {string} id @param {Child} content */
function show(id, content) {
    byId(id).replaceChildren();
    filled(byId(id), {}, [content]);
}

function showVariant() {
    const plan = loadPlan(state.values);
    if (typeof plan === "string") {
        state.plan = state.view = undefined;
        show("view", html("p.notice", {}, plan));
        for (const id of ["figures", "details", "found"]) show(id, []);
        return;
    }
    const { selected } = state;
    const same = (/** @type {Item} */ it) => it.name === selected?.name && (it.type === "resource") === (selected.type === "resource");
    Object.assign(state, { plan, selected: [...plan.items.values()].find(same) });
    const { memory, barrier_batches } = plan.data.report;
    const timed = timedPasses(plan);
    const figures = [
        [plan.passes.length, "passes"], [plan.culled.length, "culled"], [plan.data.barriers.length, "barriers"], [barrier_batches, "batches"],
        [size(memory.heap_bytes), "heap"], [size(memory.owned_bytes), "in all"],
        ...(timed.length ? [[milliseconds(timed.reduce((sum, [times]) => sum + times.median, 0)), "on the GPU"]] : []),
    ];
    show("figures", figures.map(([figure, what]) => html("div", {}, html("b", {}, String(figure)), ` ${what}`)));
    showTab(state.tab);
}

/** @param {string} tab */
function showTab(tab) {
    state.tab = tab;
    for (const button of byId("tabs").children) button.setAttribute("aria-selected", String(button.textContent === tab));
    if (!state.plan) return;
    state.view = VIEWS[tab](state.plan);
    show("view", state.view.element);
    state.view.shown?.();
    search();
    select(state.selected, true);
}

/** Rows (`data-keys`) that don't match are hidden, and shapes (`data-key`) are dimmed. */
function search() {
    if (!state.plan) return;
    const text = SEARCH.value.trim().toLowerCase();
    const isExact = (/** @type {Item} */ it) => Number(it.name.toLowerCase() === text);
    const matches = [...state.plan.items.values()].filter((it) => it.name.toLowerCase().includes(text));
    state.matches = text ? matches.sort((a, b) => isExact(b) - isExact(a)) : undefined;
    const keys = new Set(matches.map((it) => it.key));
    for (const row of byId("view").querySelectorAll("[data-keys]")) {
        row.toggleAttribute("hidden", !row.getAttribute("data-keys")?.split(" ").some((key) => keys.has(key)));
    }
    for (const batch of byId("view").querySelectorAll(".batch")) batch.toggleAttribute("hidden", !batch.querySelector(".barrier:not([hidden])"));
    for (const shape of byId("view").querySelectorAll(".node, .block")) shape.classList.toggle("unmatched", !keys.has(shape.getAttribute("data-key") ?? ""));
    show("found", text && `${matches.length} found`);
}

/** @param {Item | undefined} item @param {boolean} reveal Whether to scroll to it. */
function select(item, reveal) {
    const { plan, view, matches } = state;
    if (!plan || !view) return;
    state.selected = item;
    for (const element of view.element.querySelectorAll(".selected")) element.classList.remove("selected");
    const own = item ? view.element.querySelectorAll(`[data-key="${item.key}"], .barrier[data-keys~="${item.key}"]`) : [];
    own.forEach((element) => element.classList.add("selected"));
    view.select?.(item);
    show("details", item ? details(plan, item) : matches ? results(matches) : overview(plan));
    byId("details").scrollTo(0, 0);
    // In the graph a one-frame resource is only edges, which start at its first writer.
    const first = item?.type === "resource" ? view.element.querySelector(`[data-key="${item.users[0]?.pass.key}"]`) : undefined;
    if (reveal) ([...own].find((it) => !it.closest(".head")) ?? own[0] ?? first)?.scrollIntoView({ block: "center", inline: "center" });
}

function start() {
    document.title = `${PAGE.graph}: plan`;
    show("name", PAGE.graph);
    show("options", PAGE.options.map(({ name, doc, values }, axis) => {
        const menu = document.createElement("select");
        values.forEach((value, index) => menu.add(new Option(value, value, false, index === state.values[axis])));
        menu.onchange = () => {
            state.values[axis] = menu.selectedIndex;
            showVariant();
        };
        return html("label", { title: doc }, name, menu);
    }));
    show("tabs", Object.keys(VIEWS).map((tab) => Object.assign(html("button", { role: "tab" }, tab), { onclick: () => showTab(tab) })));
    document.addEventListener("click", ({ target }) => {
        const element = target instanceof Element && target.closest("[data-key]");
        if (element) select(state.plan?.items.get(element.getAttribute("data-key") ?? ""), byId("details").contains(element));
    });
    SEARCH.addEventListener("input", () => {
        search();
        select(undefined, false);
    });
    document.addEventListener("keydown", (event) => {
        const { matches, selected } = state;
        if (event.key === "/" && event.target !== SEARCH) {
            event.preventDefault();
            SEARCH.select();
        } else if (event.key === "Enter" && event.target === SEARCH && matches?.length) {
            select(matches[(matches.findIndex((it) => it === selected) + 1) % matches.length], true);
        } else if (event.key === "Escape") {
            select(undefined, false);
        }
    });
    showVariant();
}

start();
