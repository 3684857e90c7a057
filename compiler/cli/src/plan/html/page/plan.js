// Reads the page's data, and links the rows of a variant to one another.

/** @type {Page} */
const PAGE = JSON.parse(byId("page").textContent ?? "");
const TIMES = new Map(PAGE.profile?.map((times) => [times.name, times]));

/**
 * The plan for these values of the options, or the reason why there is none.
 * @param {number[]} values @returns {Plan | string}
 */
function loadPlan(values) {
    const text = document.getElementById(`variant-${values.join("-")}`)?.textContent;
    if (!text) {
        const settings = PAGE.options.map((it, at) => `--set ${it.name}=${it.values[values[at]]}`);
        return `This variant is left out, to keep the page small. Make a page for it with ${settings.join(" ")}`;
    }
    /** @type {VariantData | { error: string }} */
    const data = JSON.parse(text);
    if ("error" in data) return `This variant has no plan at these sizes: ${data.error}`;

    const { report } = data;
    /** @type {Pass[]} */
    const passes = report.passes.map((row, index) => ({
        ...row, ...data.passes[index], type: "pass", key: `p${index}`, index, waits: [],
        times: TIMES.get(row.name) ?? TIMES.get(row.name.split(".")[0]),
    }));
    const rows = [...report.memory.placements, ...report.memory.long_lived];
    const memory = new Map(rows.map((row) => [row.resource, row]));
    /** @type {Resource[]} */
    const resources = data.resources.map((links, index) => ({
        kind: "one-frame", shape: "", size: 0, heap: 0, offset: 0, ...memory.get(links.name), ...links,
        type: "resource", key: `r${index}`, users: [], barriers: [],
    }));
    /** @type {Culled[]} */
    const culled = report.culled.map((name, index) => ({ type: "culled", key: `c${index}`, name, source: data.culled[index] }));
    for (const pass of passes) {
        for (const use of pass.uses) resources[use.resource].users.push({ pass, use });
    }
    const items = new Map([...passes, ...resources, ...culled].map((item) => [item.key, item]));
    return { data, passes, resources, culled, items, batches: linkBarriers(data, passes, resources) };
}

/** @param {VariantData} data @param {Pass[]} passes @param {Resource[]} resources */
function linkBarriers(data, passes, resources) {
    let next = 0;
    /** @param {BarrierRow} row */
    const linked = (row) => {
        const { resource: index, sides } = data.barriers[next++];
        const resource = resources[index];
        const sources = sides.flatMap((side) => side?.[1] ?? []);
        /** @type {Barrier} */
        const barrier = {
            ...data.report.dependencies[row.dependency], slice: row.resource, reason: row.reason, resource,
            sources: sources.length || resource.source === null ? sources : [resource.source],
            passes: sides.flatMap((side) => (side ? [passes[side[0]]] : [])),
        };
        resource.barriers.push(barrier);
        if (sides[1]) passes[sides[1][0]].waits.push(barrier);
        return barrier;
    };
    /** @type {Plan["batches"]} */
    const batches = [];
    for (const pass of passes) {
        let part = -1;
        if (pass.ordering) {
            const [src, dst] = pass.ordering;
            part = 0;
            batches.push({ title: `before ${pass.name}`, barriers: [{
                slice: "all memory", reason: "a pass from here on has an `after`", hazard: "after", src, dst,
                transition: null, resource: undefined, sources: pass.source === null ? [] : [pass.source], passes: [pass],
            }] });
        }
        for (const row of pass.barriers) {
            if (part !== (row.part ?? 0)) {
                part = row.part ?? 0;
                batches.push({ title: `before ${part ? `operation ${part + 1} of ` : ""}${pass.name}`, barriers: [] });
            }
            batches[batches.length - 1].barriers.push(linked(row));
        }
    }
    const last = data.report.epilogue.map(linked);
    return last.length ? [...batches, { title: "at the end of the frame", barriers: last }] : batches;
}

/** Whether a batch of barriers stands before it. @param {Pass} pass */
function startsBatch(pass) {
    return Boolean(pass.ordering) || pass.barriers.some((row) => !row.part);
}

/** @param {Use} use */
function access(use) {
    return use.effect === "Read" || use.effect === "Bound" ? "read" : use.effect === "Overwrite" ? "write" : "modify";
}

/** Its time in words. A profile may have only the sum for a whole call. @param {Pass} pass */
function timeOf({ name, times }) {
    return times && `${milliseconds(times.median)}${times.name === name ? "" : " (call)"}`;
}

/** The others that hold any of its bytes at some time. @param {Plan} plan @param {Resource} one */
function sharersOf(plan, one) {
    return plan.resources.filter((other) => other !== one && one.held && other.held && other.heap === one.heap
        && other.offset < one.offset + one.size && one.offset < other.offset + other.size);
}

/** Each time of the profile that this variant has, with the first pass that it covers. @param {Plan} plan */
function timedPasses(plan) {
    /** @type {Map<Times, Pass>} */
    const first = new Map();
    for (const pass of plan.passes) {
        if (pass.times && !first.has(pass.times)) first.set(pass.times, pass);
    }
    return [...first];
}
