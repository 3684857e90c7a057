// Uses the pages that ../cli/viewer.rs leaves in the current folder, offline and from disk.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "./browser.mjs";

const browser = await launch();
const context = await browser.newContext({ offline: true, viewport: { width: 1400, height: 900 } });
// The limit only turns a hang into a failure.
context.setDefaultTimeout(180_000);

/** Runs `use` on a page, which may raise no error or dialog, and ask for nothing but itself. */
function withPage(title, file, use) {
    return test(title, async () => {
        const [page, url, faults] = [await context.newPage(), pathToFileURL(file).href, []];
        page.on("pageerror", (error) => faults.push(error.stack));
        page.on("console", (message) => faults.push(message.text()));
        page.on("dialog", (dialog) => (faults.push(dialog.message()), dialog.dismiss()));
        page.on("request", (request) => request.url() === url || faults.push(request.url()));
        await page.goto(url);
        assert.deepEqual(faults, []);
        await use(page);
        assert.deepEqual(faults, []);
        await page.close();
    });
}

const texts = (page, selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent));
const tab = (page, name) => page.click(`#tabs button:text-is("${name}")`);
const details = (page) => page.innerText("#details");

/** The rectangle of each element on the screen, by the first line of its title. */
async function boxes(page, selector) {
    return new Map(await page.$$eval(selector, (all) => all.map((it) => [
        (it.title ?? it.querySelector("title").textContent).split("\n")[0], it.getBoundingClientRect().toJSON(),
    ])));
}

const meet = (a, b, [low, high]) => a[low] < b[high] - 0.5 && b[low] < a[high] - 0.5;
const [ACROSS, DOWN] = [["left", "right"], ["top", "bottom"]];

function assertApart(named) {
    const all = [...named];
    all.forEach(([name, a], index) => all.slice(0, index).forEach(([other, b]) => {
        assert.ok(!(meet(a, b, ACROSS) && meet(a, b, DOWN)), `${name} covers ${other}`);
    }));
}

const plan = JSON.parse(readFileSync("frame.json", "utf8"));

await withPage("passes stand in their order, and tell of themselves", "frame.html", async (page) => {
    const nodes = await boxes(page, ".node");
    const names = [...plan.passes.map((pass) => pass.name), "export color"];
    assert.deepEqual([...nodes.keys()], names);
    names.slice(1).forEach((name, at) => assert.ok(nodes.get(names[at]).bottom < nodes.get(name).top));
    assert.deepEqual((await texts(page, ".edge")).sort(), ["", "Glow.across", "depth", "glow", "lit", "lit"]);
    await page.click(".node:has-text('Light')");
    assert.match(await details(page), /frame\.rgraph:12[^]*Shades é\.[^]*Light reads what Depth wrote/);
    assert.equal(await page.locator(".lit path").count(), 3);
    await page.click("#details .link:text-is('lit')");
    assert.match(await details(page), /R16G16B16A16_SFLOAT 1920x1080[^]*Glow\.Across\s+read/);
    await page.click(".node:has-text('Glow.Down')");
    assert.match(await details(page), /frame\.rgraph:24[^]*frame\.rgraph:13/);
});

await withPage("each barrier has its reason and its lines", "frame.html", async (page) => {
    await tab(page, "Barriers");
    const barriers = [...plan.passes.flatMap((pass) => pass.barriers), ...plan.epilogue];
    assert.deepEqual(await texts(page, "#view .reason"), barriers.map((it) => it.reason));
    assert.equal(await page.locator(".batch").count(), plan.barrier_batches);
    assert.equal(await page.locator("#view .barrier:not(:has(.source))").count(), 0);
    const row = "#view .barrier:has-text('Tonemap reads what Glow.Down wrote')";
    assert.deepEqual(await texts(page, `${row} .place`), ["frame.rgraph:24", "frame.rgraph:16"]);
    assert.deepEqual((await texts(page, `${row} mark`)).map((it) => it.split(" ").pop()), ["result", "glow"]);
});

await withPage("the heap and the lifetimes are drawn to scale", "frame.html", async (page) => {
    await tab(page, "Memory");
    const [blocks, heap] = [await boxes(page, ".block"), await page.locator(".blocks").boundingBox()];
    assertApart(blocks);
    for (const { resource, offset, size } of plan.memory.placements) {
        const [{ bottom, height }, scale] = [blocks.get(resource), heap.height / plan.memory.heap_bytes];
        assert.ok(Math.abs(height - size * scale) < 1 && Math.abs(heap.y + heap.height - bottom - offset * scale) < 1, resource);
    }
    assert.ok(meet(blocks.get("depth"), blocks.get("Glow.across"), DOWN));
    await page.click(".block[title^='depth']");
    assert.match(await details(page), /SHARES MEMORY WITH[^]*Glow\.across/);

    await tab(page, "Lifetimes");
    const columns = await boxes(page, ".axis button");
    for (const { resource, first_pass, last_pass } of plan.memory.placements) {
        const { x, width } = await page.locator(`.life:has(.link:text-is("${resource}")) .held`).boundingBox();
        assert.ok(Math.abs(x - columns.get(first_pass).left) < 1 && Math.abs(x + width - columns.get(last_pass).right) < 1, resource);
    }
});

await withPage("another variant has its culled passes, or says why it has no plan", "frame.html", async (page) => {
    assert.deepEqual(await texts(page, ".culled title"), []);
    await page.selectOption("label:has-text('bloom') select", "false");
    assert.deepEqual(await texts(page, ".culled title"), ["Glow.Across", "Glow.Down"]);
    assert.match(await page.innerText("#figures"), /3 passes\s+2 culled/);
    await page.click("#details .link:text-is('Glow.Down')");
    assert.match(await details(page), /CULLED PASS[^]*frame\.rgraph:24/);
    await page.selectOption("label:has-text('size') select", "vast");
    assert.match(await page.innerText("#view"), /image `wide` would be 122880x69120/);
    await page.selectOption("label:has-text('size') select", "fits");
    assert.match(await details(page), /Glow\.Down/);
    await page.evaluate(() => document.getElementById("variant-1-0").remove());
    await page.selectOption("label:has-text('bloom') select", "true");
    assert.match(await page.innerText("#view"), /left out.*--set bloom=true --set size=fits/);
});

await withPage("search finds, filters and steps", "frame.html", async (page) => {
    await page.keyboard.type("/GLOW");
    assert.deepEqual(await texts(page, "#details .link"), ["glow", "Glow.Across", "Glow.Down", "Glow.across"]);
    assert.deepEqual(await texts(page, ".node:not(.unmatched) title"), ["Glow.Across", "Glow.Down"]);
    await page.keyboard.press("Enter");
    await page.keyboard.press("Enter");
    assert.deepEqual(await texts(page, ".node.selected title"), ["Glow.Across"]);
    await tab(page, "Lifetimes");
    await page.fill("#search", "color");
    assert.deepEqual(await texts(page, ".life:not([hidden]) .link"), ["color"]);
    await page.fill("#search", "(.*");
    assert.equal(await page.innerText("#found"), "0 found");
});

await withPage("a profile gives medians, and a call counts once", "frame.html", async (page) => {
    assert.match(await page.textContent(".node:has-text('Light')"), /0\.500 ms/);
    assert.match(await page.innerText("#figures"), /2\.50 ms on the GPU/);
    await tab(page, "Times");
    assert.deepEqual(await texts(page, ".bar .link, .bar b"), ["Glow", "2.00 ms", "Light", "0.500 ms"]);
});

const markup = readFileSync("markup.txt", "utf8");
for (const file of ["names.html", "comments.html"]) {
    await withPage(`markup in ${file} stays text`, file, async (page) => {
        await page.click(".node:has(title:text('Light'))");
        for (const name of await texts(page, "#tabs button")) {
            await tab(page, name);
            assert.ok((await page.textContent("#details")).includes(markup), name);
            assert.equal(await page.locator("img").count(), 0);
        }
        assert.equal(await page.textContent("#name"), file === "names.html" ? `Frame${markup}` : "Frame");
    });
}

for (const file of ["lanes.html", "fan.html", "mirror.html"]) {
    await withPage(`the 1,000 passes of ${file} can be read and found`, file, async (page) => {
        const nodes = await boxes(page, ".node");
        assert.equal(nodes.size, 1000);
        assertApart(nodes);
        await page.fill("#search", "P777");
        await page.keyboard.press("Enter");
        const [found, view] = [await page.locator(".node.selected").boundingBox(), await page.locator("#view").boundingBox()];
        assert.ok(found.height > 30 && found.y > view.y && found.y < view.y + view.height && found.x > 0 && found.x < view.width);
        await page.click("button:text-is('Fit')");
        assert.ok((await page.locator(".canvas svg").boundingBox()).height <= view.height);
        for (const [name, selector, least] of [["Lifetimes", ".life", 1000], ["Memory", ".block", 1000], ["Barriers", "#view .barrier", 1990]]) {
            await tab(page, name);
            assert.ok((await page.locator(selector).count()) >= least, name);
        }
        await tab(page, "Lifetimes");
        await page.fill("#search", "");
        await page.locator(".life:has(.link:text-is('i300')) .label").evaluate((it) => it.scrollIntoView({ block: "center" }));
        await page.waitForFunction(() => {
            const { left, right } = [...document.querySelectorAll(".life")].find((it) => it.textContent.startsWith("i300")).querySelector(".held").getBoundingClientRect();
            return right > 280 && left < 1020;
        });
    });
}

await withPage("a graph with no pass has every tab", "empty.html", async (page) => {
    for (const name of await texts(page, "#tabs button")) await tab(page, name);
    assert.match(await page.innerText("#view"), /needs no barrier/);
});

await browser.close();
