// Starts the Chromium that is installed: the one in CHROMIUM, or else the first on PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export function launch() {
    const names = ["chromium", "chromium-browser", "google-chrome"];
    const paths = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
    const executablePath = process.env.CHROMIUM ?? paths.find(existsSync);
    if (!executablePath) throw new Error("install Chromium, or name it in CHROMIUM");
    return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
