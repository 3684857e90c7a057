// The view of passes and the data that flows between them.

const ROW_HEIGHT = 88;
const PASS_HEIGHT = 44;
const END_HEIGHT = 26;
const MARGIN = 48;
const LETTER_WIDTH = 7.3;
const LONGEST_LABEL = 34;

/** @param {Plan} plan @returns {PlanView} */
function graphView(plan) {
    const { passes, resources, culled, data: { edges, ends } } = plan;
    const slowest = passes.reduce((most, pass) => Math.max(most, pass.times?.median ?? 0), 0);
    /** @type {{ item: Item, name: string, remark?: string, kind: string }[]} */
    const boxes = [
        ...passes.map((pass) => ({ item: pass, name: pass.name, remark: remarkOn(pass), kind: `${pass.kind}${pass.conditional ? " conditional" : ""}` })),
        ...ends.map(({ resource, name }) => ({ item: resources[resource], name, kind: "end" })),
        ...culled.map((item) => ({ item, name: item.name, remark: "culled", kind: "culled" })),
    ];
    const rows = assignRows(plan);
    const bottom = rows.reduce((a, b) => Math.max(a, b), -1);
    culled.forEach((_, index) => rows.push(bottom + 1 + Math.floor(index / 6)));
    const widths = boxes.map(({ name, remark = "" }) => 28 + LETTER_WIDTH * Math.max(shortened(name).length, 0.87 * remark.length));
    const { nodes, lanes, width } = layOut(rows, widths, edges);
    const half = boxes.map(({ remark }) => (remark ? PASS_HEIGHT : END_HEIGHT) / 2);

    const drawn = boxes.map(({ item, name, remark, kind }, at) => {
        const [w, h] = [widths[at], 2 * half[at]];
        const time = item.type === "pass" && item.times;
        return svg("g", { class: `node ${kind}`, "data-key": item.key, transform: `translate(${nodes[at].x - w / 2} ${rows[at] * ROW_HEIGHT - h / 2})` },
            svg("title", {}, item.type === "resource" ? `${item.kind} ${name}\n${item.shape}` : name),
            svg("rect", { width: w, height: h, rx: remark ? 7 : h / 2 }),
            time && svg("rect", { class: "heat", x: 6, y: h - 5, height: 3, rx: 1.5, width: slowest && ((w - 12) * time.median) / slowest }),
            svg("text", { x: w / 2, y: remark ? 19 : 17 }, shortened(name)),
            remark && svg("text", { class: "remark", x: w / 2, y: 33 }, remark));
    });
    /** @param {Edge} edge @param {boolean} whole Whether to draw the lane too, which edges share. */
    const route = ([from, to], whole) => {
        const lane = lanes[from].slice(0, rows[to] - rows[from]);
        // Edges arrive side by side, each nearer to where it comes from.
        const aside = Math.tanh((lane[lane.length - 1].x - nodes[to].x) / 260) * (widths[to] / 2 - 14);
        const end = { x: nodes[to].x + aside, y: rows[to] * ROW_HEIGHT - half[to] - 2 };
        return curve(whole ? lane : lane.slice(-1), half[from], end);
    };
    const direct = (/** @type {Edge} */ [from, to]) => lanes[from].length < rows[to] - rows[from];
    const lit = svg("g", { class: "lit" });
    const height = (rows.reduce((a, b) => Math.max(a, b), 0)) * ROW_HEIGHT + 2 * MARGIN;
    const picture = svg("svg", { viewBox: `${-MARGIN} ${-MARGIN} ${width + 2 * MARGIN} ${height}` },
        ["plain", "bright"].map((id) => svg("marker", { id, viewBox: "0 0 8 8", refX: 6, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" }, svg("path", { d: "M0 .5L8 4L0 7.5z" }))),
        svg("g", { class: "edges" },
            lanes.map((lane, from) => lane.length > 1 && svg("path", { class: "lane", d: curve(lane, half[from]) })),
            edges.map((edge) => svg("path", { class: direct(edge) ? "edge far" : "edge", d: route(edge, false) }, svg("title", {}, edge[2].join(", "))))),
        lit, drawn);

    const camera = zoomable(picture, width + 2 * MARGIN, height);
    return {
        element: html("div.graph", {}, camera.canvas, html("div.tools", {}, camera.buttons),
            legend(["compute", "compute"], ["raster", "raster"], ["transfer", "transfer"], ["end", "outlives the frame"], ["conditional", "under a when"])),
        shown: () => camera.start(nodes.length ? nodes[0].x + MARGIN : 0),
        select(item) {
            const carries = (/** @type {string} */ slice) => item?.type === "resource" && item.users.some(({ use }) => use.slice === slice);
            const mine = edges.filter(([from, to, slices]) => boxes[from].item === item || boxes[to].item === item || slices.some(carries));
            const near = new Set(mine.flatMap(([from, to]) => [from, to]));
            lit.replaceChildren(filled(svg("g"), {}, mine.map((edge) => svg("path", { d: route(edge, true) }))));
            drawn.forEach((node, at) => node.classList.toggle("apart", near.size > 0 && !near.has(at)));
        },
    };
}

/** @param {Pass} pass */
function remarkOn(pass) {
    return [pass.kind, pass.host_recorded && "host", timeOf(pass)].filter(Boolean).join(" · ");
}

/** @param {string} name */
function shortened(name) {
    return name.length > LONGEST_LABEL ? `…${name.slice(1 - LONGEST_LABEL)}` : name;
}

/**
 * A path that runs straight down through each slot, and bends only between rows.
 * @param {Slot[]} slots @param {number} half Half the height of the first, if it is a node.
 * @param {{ x: number, y: number }} [end]
 */
function curve([first, ...rest], half, end) {
    const straight = PASS_HEIGHT / 2;
    let [x, y] = [first.x, first.row * ROW_HEIGHT + (first.isLane ? straight : half)];
    let path = `M${x.toFixed(1)} ${y}`;
    /** @param {number} toX @param {number} toY @param {number} run */
    const bend = (toX, toY, run) => {
        const [a, b, middle] = [x.toFixed(1), toX.toFixed(1), (y + toY) / 2];
        path += `${a === b ? "" : `C${a} ${middle} ${b} ${middle} ${b} ${toY}`}V${toY + run}`;
        [x, y] = [toX, toY + run];
    };
    for (const slot of rest) bend(slot.x, slot.row * ROW_HEIGHT - straight, 2 * straight);
    if (end) bend(end.x, end.y - 6, 6);
    return path;
}

/**
 * Puts a picture in a scrolling box: dragging pans, and Ctrl with the wheel, or a pinch, zooms.
 * @param {SVGElement} picture @param {number} width @param {number} height
 */
function zoomable(picture, width, height) {
    const canvas = html("div.canvas", { tabindex: 0 }, picture);
    let scale = 1;
    const whole = () => Math.min(1, (canvas.clientWidth - 2) / width, (canvas.clientHeight - 2) / height);
    /** Keeps the point at `x`, `y` of the window where it is. @param {number} wanted */
    const zoom = (wanted, x = canvas.clientWidth / 2, y = canvas.getBoundingClientRect().top + canvas.clientHeight / 2) => {
        const before = picture.getBoundingClientRect();
        scale = Math.min(2.5, Math.max(wanted, whole()));
        picture.style.cssText = `width:${width * scale}px;height:${height * scale}px`;
        picture.classList.toggle("distant", scale < 0.3);
        const after = picture.getBoundingClientRect();
        canvas.scrollBy(after.left + ((x - before.left) * after.width) / before.width - x, after.top + ((y - before.top) * after.height) / before.height - y);
    };
    canvas.addEventListener("wheel", (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        zoom(scale * Math.exp(-Math.max(-60, Math.min(60, event.deltaY)) / 200), event.clientX, event.clientY);
    }, { passive: false });
    canvas.addEventListener("pointermove", (event) => {
        if (event.buttons !== 1 || event.pointerType !== "mouse" || Math.hypot(event.movementX, event.movementY) < 2) return;
        canvas.setPointerCapture(event.pointerId);
        canvas.scrollBy(-event.movementX, -event.movementY);
    });
    /** @type {[string, string, () => number][]} */
    const steps = [["−", "Zoom out", () => scale / 1.5], ["+", "Zoom in", () => scale * 1.5], ["1:1", "Full size", () => 1], ["Fit", "Show all", whole]];
    const buttons = steps.map(([text, title, wanted]) => Object.assign(html("button", { title }, text), { onclick: () => zoom(wanted()) }));
    /** Opens at a size at which names can be read, with `x` at the top. @param {number} x */
    const start = (x) => {
        zoom(whole() > 0.7 ? whole() : Math.max(0.7, Math.min(1, (canvas.clientWidth - 20) / width)));
        canvas.scrollTo(x * scale - canvas.clientWidth / 2, 0);
    };
    return { canvas, buttons, start };
}
