// The lists of barriers and of measured times.

/** @param {Barrier} barrier */
function barrierRow({ slice, reason, hazard, src, dst, transition, resource, sources, passes }) {
    const keys = [resource ?? [], passes].flat().map((it) => it.key);
    return html("div.barrier", { "data-keys": keys.join(" ") },
        html("div.why", {},
            html("div", {}, resource ? link(resource, slice) : html("b", {}, slice), html(`span.chip.${hazard}`, {}, hazard.replaceAll("_", " "))),
            html("div.reason", {}, reason)),
        html("div.scopes", {}, html("div", {}, src), html("div", {}, `→ ${dst}`), transition ? html("div.layouts", {}, transition.join(" → ")) : undefined),
        html("div.sources", {}, sources.map(sourceLine)));
}

/** @param {Plan} plan @returns {PlanView} */
function barriersView({ batches }) {
    const sections = batches.map(({ title, barriers }, index) =>
        html("section.batch", { style: `--rows:${barriers.length}` },
            html("h3", {}, html("b", {}, `Batch ${index + 1}`), ` ${title}`), barriers.map(barrierRow)));
    return { element: html("div.sheet.barriers", {}, sections.length ? sections : html("p", {}, "This variant needs no barrier.")) };
}

/** @param {Plan} plan @returns {PlanView} */
function timesView(plan) {
    const timed = timedPasses(plan).sort(([a], [b]) => b.median - a.median);
    const rows = timed.map(([{ name, frames, least, median, most }, pass]) => {
        const remark = `${name === pass.name ? "" : "the whole call · "}${milliseconds(least)} to ${milliseconds(most)} · n = ${frames}`;
        return barRow(pass, name, remark, median, timed[0][0].median, milliseconds(median));
    });
    const untimed = plan.passes.filter((pass) => !pass.times).length;
    return {
        element: html("div.sheet", {}, html("h2", {}, "GPU time, as the median over the frames"),
            untimed > 0 && html("p", {}, `The profile has no time for ${untimed} of this variant's passes.`), rows),
    };
}
