// A browser for the viewer's tests and screenshots, and ways to use the page as a person would.
import { accessSync, constants } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import process from 'node:process';
import playwright from 'playwright-core';
/** @import {Browser, Page} from 'playwright-core' */

const IS_FIREFOX = process.env.VIEWER_BROWSER === 'firefox';
export const PATIENCE_MS = 1000 * Number(process.env.PATIENCE ?? 60);

/** @param {string} variable that may name another program than `usual` */
function findBrowser(variable, usual = '') {
    const name = process.env[variable] ?? usual;
    for (const folder of (process.env.PATH ?? '').split(delimiter)) {
        try {
            accessSync(resolve(folder, name), constants.X_OK);
            return resolve(folder, name);
        } catch {
            continue;
        }
    }
    throw new Error(`${name} is not on PATH; set ${variable} to a browser of its family`);
}

/** Neither can look up a name, so they reach nothing but the servers that they are given. */
export function launch() {
    if (IS_FIREFOX) {
        // Playwright's usual driver needs a Firefox of its own. This one speaks WebDriver BiDi.
        /** @type {import('playwright-core').BrowserType} */
        const firefox = Reflect.get(playwright, '_bidiFirefox');
        return firefox.launch({
            executablePath: findBrowser('FIREFOX', 'firefox-esr'),
            firefoxUserPrefs: {
                'network.dns.disabled': true,
                'network.proxy.type': 0,
                'ui.prefersReducedMotion': 1,
                'dom.ipc.processPrelaunch.enabled': false,
                'dom.ipc.processCount': 1,
                'fission.autostart': false,
            },
        });
    }
    const args = [
        '--disable-gpu',
        '--disable-quic',
        '--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.*',
    ];
    return playwright.chromium.launch({
        executablePath: findBrowser('CHROMIUM', 'chromium-headless-shell'),
        args,
    });
}

/** @typedef {{text: string, x: number, y: number}} Writing */
/** @typedef {HTMLCanvasElement & {texts: Writing[], rectangles: number}} WatchedCanvas */

// Runs in the page, and notes on each canvas what its latest drawing held.
function watchCanvases() {
    const { prototype } = CanvasRenderingContext2D;
    const { fillRect, fillText } = prototype;
    prototype.fillRect = function (x, y, width, height) {
        const canvas = /** @type {WatchedCanvas} */ (this.canvas);
        if (width === canvas.width && height === canvas.height) {
            canvas.texts = [];
            canvas.rectangles = 0;
        }
        canvas.rectangles++;
        fillRect.call(this, x, y, width, height);
    };
    prototype.fillText = function (text, x, y, width) {
        /** @type {WatchedCanvas} */ (this.canvas).texts?.push({ text, x, y });
        fillText.call(this, text, x, y, width);
    };
}

export class Viewer {
    /** @type {string[]} exceptions, dialogs and breaches of the page's security policy */
    faults = [];
    /** @type {string[]} */
    requests = [];
    received = ''; // the latest of what its WebSockets have got, as Latin-1

    /** @param {Page} page */
    constructor(page) {
        this.page = page;
        page.setDefaultTimeout(PATIENCE_MS);
        // Firefox counts a socket that is refused as an error of the page's.
        page.on(
            'pageerror',
            ({ message, stack }) =>
                /establish a connection/.test(message) || this.faults.push(`${message} ${stack}`),
        );
        page.on('dialog', (dialog) => (this.faults.push('a dialog opened'), dialog.dismiss()));
        page.on(
            'console',
            (line) => /Policy|Trusted/.test(line.text()) && this.faults.push(line.text()),
        );
        page.on('websocket', (socket) =>
            socket.on(
                'framereceived',
                ({ payload }) =>
                    (this.received = this.received.slice(-1e5) + payload.toString('latin1')),
            ),
        );
        page.on('request', (request) => this.requests.push(request.url()));
    }

    /**
     * @param {Browser} browser
     * @param {string} address
     * @param {import('playwright-core').BrowserContextOptions} options
     */
    static async open(browser, address, options = {}) {
        const viewport = { width: 1280, height: 720 };
        const viewer = new Viewer(
            await browser.newPage({ viewport, reducedMotion: 'reduce', ...options }),
        );
        await viewer.page.addInitScript(watchCanvases);
        await viewer.page.goto(address);
        return viewer;
    }

    /** Waits until what has been done so far has been drawn. */
    async settle() {
        await this.page.evaluate(
            () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
        );
        await this.page.waitForFunction(
            () => document.getElementById('panel')?.ariaBusy !== 'true',
        );
    }

    /** @returns {Promise<{texts: Writing[], rectangles: number}>} of the timeline, placed in the window */
    async drawing() {
        await this.settle();
        return this.page.locator('#timeline').evaluate((/** @type {WatchedCanvas} */ canvas) => {
            const { top } = canvas.getBoundingClientRect();
            const texts = canvas.texts.map(({ text, x, y }) => ({
                text,
                x: x / devicePixelRatio,
                y: top + y / devicePixelRatio,
            }));
            return { texts, rectangles: canvas.rectangles };
        });
    }

    /**
     * Waits for words on the timeline.
     * @param {string | RegExp} wanted
     */
    async find(wanted) {
        for (const deadline = Date.now() + PATIENCE_MS; ; ) {
            const { texts } = await this.drawing();
            const found = texts.find(({ text }) =>
                typeof wanted === 'string' ? text === wanted : wanted.test(text),
            );
            if (found) {
                return found;
            }
            if (Date.now() > deadline) {
                throw new Error(
                    `the timeline never said ${wanted}, but ${texts.map(({ text }) => text)}`,
                );
            }
        }
    }

    /**
     * Points at words on the timeline, and reads the tooltip.
     * @param {string | RegExp} wanted
     */
    async hover(wanted) {
        const { x, y } = await this.find(wanted);
        await this.page.mouse.move(x + 4, y);
        return this.text('#tip');
    }

    /**
     * What an element shows, with " | " between its lines.
     * @param {string} selector
     */
    async text(selector) {
        await this.settle();
        const target = this.page.locator(selector);
        return (await target.isVisible())
            ? (await target.innerText()).trim().replace(/\n+/g, ' | ')
            : '';
    }

    /**
     * @param {string} selector
     * @param {string | RegExp} hasText
     */
    waitFor(selector, hasText) {
        return this.page.locator(selector, { hasText }).first().waitFor();
    }

    /** @param {string} name */
    async show(name) {
        await this.page.getByRole('tab', { name }).click();
        await this.settle();
    }

    /** @returns {Promise<string[][]>} the cells of the table's rows that are in sight */
    async table(selector = '#statistics') {
        await this.settle();
        return this.page
            .locator(`${selector} .body .row`)
            .evaluateAll((rows) =>
                rows.map((row) => [...row.children].map((cell) => cell.textContent ?? '')),
            );
    }

    /** @param {string[]} keys each is drawn before the next */
    async press(...keys) {
        for (const key of keys) {
            await this.page.keyboard.press(key);
            await this.settle();
        }
    }

    /**
     * Waits for the address to hold something.
     * @param {RegExp} pattern
     */
    async address(pattern) {
        await this.settle();
        await this.page.waitForFunction(
            (source) => RegExp(source).test(location.href),
            pattern.source,
        );
        return this.page.evaluate(() => location.href);
    }

    /** @param {string} name of a report */
    async report(name) {
        await this.show('Reports');
        await this.page.getByLabel('Which report').selectOption(name);
        return this.table('#reports');
    }

    /** @param {string} text such as 120-180 */
    async select(text) {
        await this.page.getByLabel('Selected frames').fill(text);
        await this.press('Enter');
    }

    /** @param {string} line */
    async command(line) {
        await this.page.getByLabel('Console').fill(line);
        await this.page.keyboard.press('Enter');
    }
}
