// Lays a graph out in rows. The long edges from one node share a lane through the rows between.

/** Past this many crossings of rows, the nodes with the longest reach get no lane. */
const MAX_LANE_SLOTS = 60_000;
const SWEEPS = 8;
/** Keeps a long frame from drifting sideways. */
const CENTERING = 0.9;
const NODE_GAP = 22;
const LANE_GAP = 9;

/**
 * The row of each node. Time runs down: a batch of barriers starts a row, and a wide batch wraps.
 * @param {Plan} plan
 */
function assignRows({ passes, data: { edges, ends } }) {
    const widest = Math.max(6, Math.ceil(Math.sqrt(passes.length) / 2));
    /** @type {number[][]} */
    const writers = passes.map(() => []);
    for (const [from, to] of edges) {
        if (from < passes.length && to < passes.length) writers[to].push(from);
    }
    /** @type {number[]} */
    const rows = [];
    let [row, count] = [1, 0];
    for (const pass of passes) {
        const follows = writers[pass.index].some((writer) => rows[writer] === row);
        if (count && (startsBatch(pass) || follows || count === widest)) [row, count] = [row + 1, 0];
        rows.push(row);
        count++;
    }
    // An input stands just above its first reader, and an output just below its last writer.
    rows.length += ends.length;
    for (const [from, to] of edges) {
        if (from >= passes.length) rows[from] = Math.min(rows[from] ?? Infinity, rows[to] - 1);
        if (to >= passes.length) rows[to] = Math.max(rows[to] ?? 0, rows[from] + 1);
    }
    const top = rows.reduce((a, b) => Math.min(a, b), 1);
    return rows.map((it) => it - top);
}

/**
 * Gives each node its `x`, and each edge the lane slots that it passes through.
 * @param {number[]} rows @param {number[]} widths @param {Edge[]} edges
 */
function layOut(rows, widths, edges) {
    /** @type {Slot[][]} */
    const grid = [];
    /** @param {number} row @param {number} width @returns {Slot} */
    const slotIn = (row, width) => {
        const slot = { row, width, x: 0, above: [], below: [], isLane: width === 0 };
        (grid[row] ??= []).push(slot);
        return slot;
    };
    /** @param {Slot} upper @param {Slot} lower */
    const join = (upper, lower) => {
        upper.below.push(lower);
        lower.above.push(upper);
    };
    const nodes = rows.map((row, index) => slotIn(row, widths[index]));
    const reach = rows.map(() => 0);
    for (const [from, to] of edges) reach[from] = Math.max(reach[from], rows[to] - rows[from] - 1);

    const lanes = nodes.map((node) => [node]);
    let room = MAX_LANE_SLOTS;
    for (const from of [...rows.keys()].sort((a, b) => reach[a] - reach[b])) {
        if ((room -= reach[from]) < 0) break;
        for (let step = 1; step <= reach[from]; step++) {
            lanes[from].push(slotIn(rows[from] + step, 0));
            join(lanes[from][step - 1], lanes[from][step]);
        }
    }
    for (const [from, to] of edges) {
        const last = lanes[from][rows[to] - rows[from] - 1];
        if (last) join(last, nodes[to]);
    }
    const filledRows = grid.filter(Boolean);
    filledRows.forEach((row) => spread(row, row.map(() => 0)));
    for (let sweep = 0; sweep <= SWEEPS; sweep++) {
        sweepRows(filledRows, sweep % 2 === 0, true);
    }
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
        sweepRows(filledRows, sweep % 2 === 1, false);
    }
    const slots = filledRows.flat();
    const left = slots.reduce((least, slot) => Math.min(least, slot.x - slot.width / 2), Infinity);
    for (const slot of slots) slot.x -= left;
    return { nodes, lanes, width: slots.reduce((most, slot) => Math.max(most, slot.x + slot.width / 2), 0) };
}

/**
 * Moves each slot towards its neighbours in the row before.
 * @param {Slot[][]} grid @param {boolean} downward @param {boolean} reorder
 */
function sweepRows(grid, downward, reorder) {
    for (const row of downward ? grid : [...grid].reverse()) {
        const wishes = row.map((slot) => {
            let near = downward ? slot.above : slot.below;
            if (!reorder && slot.isLane && near.some((it) => it.isLane)) near = near.filter((it) => it.isLane);
            if (!near.length) near = downward ? slot.below : slot.above;
            return { slot, x: near.length ? near.reduce((sum, it) => sum + it.x, 0) / near.length : slot.x };
        });
        if (reorder) wishes.sort((a, b) => a.x - b.x).forEach(({ slot }, at) => (row[at] = slot));
        spread(row, wishes.map((wish) => wish.x * (reorder ? CENTERING : 1)));
    }
}

/**
 * Puts the slots, in their order and without overlap, as near to `wishes` as they can be: slots
 * that would collide become one block, which stands at the mean of their wishes.
 * @param {Slot[]} row @param {number[]} wishes
 */
function spread(row, wishes) {
    /** @type {{ first: number, sum: number, weight: number }[]} */
    const blocks = [];
    const offsets = [0];
    row.forEach((slot, at) => {
        if (at) {
            const before = row[at - 1];
            const gap = slot.isLane && before.isLane ? LANE_GAP : NODE_GAP;
            offsets.push(offsets[at - 1] + (slot.width + before.width) / 2 + gap);
        }
        // A bend in a lane is uglier than a node that stands a little aside.
        const weight = slot.isLane ? 4 : 1;
        let block = { first: at, sum: weight * (wishes[at] - offsets[at]), weight };
        for (let last; (last = blocks.at(-1)) && last.sum / last.weight > block.sum / block.weight; blocks.pop()) {
            block = { first: last.first, sum: last.sum + block.sum, weight: last.weight + block.weight };
        }
        blocks.push(block);
    });
    blocks.forEach(({ first, sum, weight }, index) => {
        for (let at = first; at < (blocks[index + 1]?.first ?? row.length); at++) row[at].x = sum / weight + offsets[at];
    });
}
