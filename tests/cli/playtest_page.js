// Looks at the page of test_playtest.sh in Chromium. Usage: playtest_page.js PAGE AWKWARD_NAME
import assert from 'node:assert/strict';
import process from 'node:process';
import { pathToFileURL } from 'node:url';
import { launch } from '../viewer/browser.js';

const [path, awkward] = process.argv.slice(2);
const browser = await launch();
try {
    const page = await browser.newPage({ viewport: { width: 420, height: 800 } });
    /** @type {string[]} */
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(path).href);

    const rows = page.locator('#hitches summary');
    assert.deepEqual(await rows.locator('> :first-child').allTextContents(), [
        'io/load',
        'lua/collect',
        `${awkward}/load`,
        'fx/spawn',
    ]);
    assert.deepEqual(await rows.first().locator('span').allTextContents(), [
        'io/load',
        '53.8%',
        '140 ms',
        '3',
        '2',
        '60.0 ms',
    ]);
    assert.ok(await page.getByText('frame 80 of ~/mixed/ann/run.weft').isVisible());

    const example = page.getByText('awkward/<b>&.weft');
    assert.ok(!(await example.isVisible()));
    await rows.nth(2).press('Enter');
    assert.ok(await example.isVisible());

    assert.equal(await page.locator('#bad li').count(), 5);
    assert.equal(await page.locator('img, b, script').count(), 0);
    assert.equal(requests.length, 1);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
} finally {
    await browser.close();
}
