// Checks, and the programs that they run. Whatever a check starts is stopped when it ends.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { PATIENCE_MS, Viewer, launch } from './browser.js';
import { decodePage } from './decode.js';

export const WEFT = resolve(process.env.WEFT_BIN ?? '', 'weft');
export const GAME = resolve(process.env.WEFT_BIN ?? '', 'weft-game');
// record_scene in tests/profiler/support/scene.c says what this holds.
export const SCENE = 'tests/profiler/capture/fixtures/scene_v1_plain.weft';
export const MARKUP = '</script><img src=x onerror=alert(1)><!--&amp;';

/** @type {(() => unknown)[]} */
const endings = [];
const browser = await launch();

/** @param {() => unknown} ending runs when the check has finished */
export function afterwards(ending) {
    endings.push(ending);
}

/** @param {string} name */
export function scratch(name) {
    return join(process.env.WORK ?? '', name);
}

/**
 * @param {string} name
 * @param {() => unknown} body
 */
export async function check(name, body) {
    if (!RegExp(process.env.ONLY ?? '').test(name)) {
        return;
    }
    /** @type {unknown[]} */
    const errors = [];
    const attempt = async (/** @type {() => unknown} */ step) => step();
    const late = setTimeout(3 * PATIENCE_MS, null, { ref: false }).then(() =>
        assert.fail('it hung'),
    );
    await Promise.race([attempt(body), late]).catch((error) => errors.push(error));
    for (const ending of endings.splice(0).reverse()) {
        await attempt(ending).catch((error) => errors.push(error));
    }
    console.log(`${errors.length ? 'not ok' : 'ok'} - ${name}`);
    for (const error of errors) {
        console.log(String(error instanceof Error ? error.stack : error).replace(/^/gm, '#   '));
        process.exitCode = 1;
    }
}

export function finish() {
    return browser.close();
}

/** @param {() => unknown} condition is tried until it gives something true */
export async function until(condition) {
    for (const deadline = Date.now() + PATIENCE_MS; !(await condition()); await setTimeout(10)) {
        assert.ok(Date.now() < deadline, `never true: ${condition}`);
    }
}

/**
 * The check fails if the page has any fault.
 * @param {string} address
 * @param {import('playwright-core').BrowserContextOptions} [options]
 */
export async function visit(address, options) {
    const viewer = await Viewer.open(browser, address, options);
    afterwards(async () => {
        await viewer.page.close();
        assert.deepEqual(viewer.faults, []);
    });
    return viewer;
}

/**
 * @param {Viewer} viewer
 * @param {string} button
 */
export async function download({ page }, button) {
    const [file] = await Promise.all([
        page.waitForEvent('download'),
        page.getByText(button).click(),
    ]);
    const path = scratch(`downloaded-${file.suggestedFilename()}`);
    await file.saveAs(path);
    return path;
}

/** @param {string[]} words */
export function weft(...words) {
    return JSON.parse(
        execFileSync(WEFT, [...words, '--json'], { encoding: 'utf8', stdio: 'pipe' }),
    );
}

/** @param {string} name of an HTML file in the scratch folder */
export function fileAddress(name) {
    return pathToFileURL(scratch(name)).href;
}

/** @param {string} name of an HTML file in the scratch folder */
export function decode(name) {
    return decodePage(scratch(name));
}

/** @param {number} seed */
export function randomBelow(seed) {
    return (/** @type {number} */ limit) => (seed = (seed * 48271) % 2147483647) % limit;
}

/** The check fails unless it exits with status 0 when it is stopped. */
export class Program {
    /**
     * @param {string} path
     * @param {string[]} words
     */
    constructor(path, words) {
        this.child = spawn(path, words, { stdio: ['pipe', 'pipe', 'inherit'] });
        this.exit = once(this.child, 'exit');
        this.lines = createInterface(this.child.stdout)[Symbol.asyncIterator]();
        afterwards(() => this.stop());
    }

    /** @returns {Promise<string>} the next line that matches */
    async read(pattern = /^/) {
        for (;;) {
            const { value, done } = await this.lines.next();
            assert.ok(!done, `it ended before it printed ${pattern}`);
            if (pattern.test(value)) {
                return value;
            }
        }
    }

    interrupt() {
        this.child.kill('SIGTERM');
    }

    async stop() {
        this.interrupt();
        const killing = globalThis.setTimeout(() => this.child.kill('SIGKILL'), PATIENCE_MS);
        const status = await this.exit;
        clearTimeout(killing);
        assert.deepEqual(status, [0, null]);
    }
}

/** puppet.c */
export class Puppet extends Program {
    constructor(budgetMib = 64) {
        super(scratch('puppet'), [String(budgetMib)]);
    }

    interrupt() {
        this.child.stdin.end();
    }

    /** @param {string} line */
    ask(line) {
        this.child.stdin.write(`${line}\n`);
        return this.read();
    }

    /** @param {string[]} lines each of which must succeed */
    async run(...lines) {
        for (const line of lines) {
            assert.equal(await this.ask(line), '');
        }
    }

    async serve({ port = 0, commands = false, viewers = 0, token = '' } = {}) {
        return new URL(await this.ask(`serve ${port} ${Number(commands)} ${viewers} ${token}`));
    }
}

/** @param {string[]} words */
export function gameOptions(...words) {
    return ['--headless', '--size', '64x64', '--user-dir', scratch('user'), ...words];
}

/**
 * Looks at each place where the puppet's named frame shows.
 * @param {Viewer} viewer
 */
export async function assertMarkupIsText(viewer) {
    await viewer.show('Hitches');
    await viewer.waitFor('#hitch-list', MARKUP);
    await viewer.waitFor('.cause', `${MARKUP}/${MARKUP}`);
    await viewer.page.locator('.cause').first().click();
    await viewer.waitFor('#pinned', `label${MARKUP}value719000000000000123on${MARKUP}`);
    await viewer.find(MARKUP);
    await viewer.show('Statistics');
    await viewer.waitFor('#statistics', `${MARKUP}/${MARKUP}`);
    await viewer.report('marks');
    await viewer.waitFor('#reports', `${MARKUP}/${MARKUP}`);
    await viewer.show('Messages');
    await viewer.waitFor('#messages', MARKUP + MARKUP);
    assert.equal(await viewer.page.locator('img[src=x]').count(), 0);
}

/**
 * The puppet's images, after 100 frames, a hitch and 99 more.
 * @param {Viewer} viewer
 */
export async function assertImagesShow(viewer) {
    const corners = (/** @type {string} */ selector) =>
        viewer.page.locator(selector).evaluate((/** @type {HTMLCanvasElement} */ canvas) =>
            [
                [0, 0],
                [9, 5],
            ].map(([x, y]) => String(canvas.getContext('2d')?.getImageData(x, y, 1, 1).data)),
        );
    await viewer.waitFor('#hitch-count', '1');
    await viewer.page.locator('#strip').hover({ position: { x: 1150, y: 30 } });
    assert.deepEqual(await corners('#tip .image'), ['255,255,255,255', '0,0,255,255']);
    await viewer.show('Hitches');
    assert.deepEqual(await corners('#explanation .image'), ['255,255,255,255', '255,0,0,255']);
}
