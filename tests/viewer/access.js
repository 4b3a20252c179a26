// Every tab against axe's rules for accessibility, and in small windows.
import assert from 'node:assert/strict';
import axe from 'axe-core';
import { TWO_LEVELS, recordTwoSides } from './runs.js';
import { Program, Puppet, WEFT, check, finish, visit } from './suite.js';
/** @import {Viewer} from './browser.js' */

// The second is a window of 1,280 by 720 at 200% zoom.
const WINDOWS = [
    { width: 800, height: 600 },
    { width: 640, height: 360 },
];

/** @param {Viewer} viewer */
async function assertUsable(viewer, /** @type {string} */ name) {
    const { page } = viewer;
    for (const size of WINDOWS) {
        await page.setViewportSize(size);
        await viewer.settle();
        const outside = await page
            .locator('button, select, input, textarea')
            .evaluateAll((controls) =>
                controls
                    .filter(
                        (each) =>
                            !each.closest('.grid') &&
                            each.getBoundingClientRect().right > innerWidth,
                    )
                    .map((each) => each.id || each.textContent),
            );
        const extent = await page.evaluate(() => [
            document.documentElement.scrollWidth,
            document.documentElement.scrollHeight,
        ]);
        assert.deepEqual([outside, extent], [[], [size.width, size.height]], name);
    }
    await page.setViewportSize(WINDOWS[0]);
    await viewer.settle();
    await page.evaluate(`if (!window.axe) { ${axe.source} }`);
    const { violations } = await page.evaluate(() =>
        /** @type {typeof axe} */ (Reflect.get(window, 'axe')).run({ resultTypes: ['violations'] }),
    );
    assert.deepEqual(
        violations.flatMap(({ id, nodes }) =>
            nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
        ),
        [],
        name,
    );
}

await check('each tab has names and contrast, and fits a small window', async () => {
    const game = new Puppet();
    await game.run(...TWO_LEVELS, 'talk 1 3');
    const { href } = await game.serve({ commands: true });
    const viewer = await visit(`${href}#frames=100-140&report=locks&stacks=allocations`);
    await viewer.waitFor('#connection', 'Paused');
    for (const tab of [
        'Timeline',
        'Statistics',
        'Hitches',
        'Reports',
        'Flame',
        'Messages',
        'Details',
    ]) {
        await viewer.show(tab);
        await assertUsable(viewer, tab);
    }
    await viewer.page.getByRole('button', { name: 'Link' }).click();
    await assertUsable(viewer, 'the link');
    const compared = await visit(
        await new Program(WEFT, ['view', ...(await recordTwoSides())]).read(),
    );
    await compared.waitFor('#verdict', 'Failed');
    await assertUsable(compared, 'a comparison');
});

await check('at 200% zoom names stay, figures scroll, and the strip and the log fold', async () => {
    const game = new Puppet();
    await game.run(...TWO_LEVELS);
    const viewer = await visit((await game.serve()).href, {
        viewport: WINDOWS[1],
        deviceScaleFactor: 2,
    });
    const { page } = viewer;
    await viewer.show('Statistics');
    const name = page.getByRole('gridcell', { name: 'render/scenery' });
    await name.waitFor();
    await page.locator('#statistics .grid').evaluate((grid) => grid.scrollTo(1e4, 0));
    const shown = await name.evaluate((cell) => [
        cell.getBoundingClientRect().left < 8,
        cell.scrollWidth <= cell.clientWidth,
    ]);
    assert.deepEqual(shown, [true, true]);
    const last = await page.getByRole('columnheader').last().boundingBox();
    assert.ok(last && last.x + last.width <= WINDOWS[1].width);
    const room = (await page.locator('#statistics').boundingBox())?.height ?? 0;
    assert.ok(room >= 40 + 7 * 22, `${room} pixels for rows`);
    assert.ok(
        (await page.locator('#strip').isHidden()) &&
            (await page.locator('#console-rows').isHidden()),
    );
    await page.getByRole('button', { name: 'Strip' }).click();
    await page.locator('#strip').waitFor();
});

await check('each stop of Tab shows that it has the focus', async () => {
    const game = new Puppet();
    await game.run(...TWO_LEVELS);
    const viewer = await visit((await game.serve({ commands: true })).href);
    await viewer.find('Frames');
    const stops = new Set();
    while (!stops.has('fold-console')) {
        await viewer.page.keyboard.press('Tab');
        const [name, outline] = await viewer.page.locator(':focus').evaluate((each) => {
            const { outlineStyle, outlineWidth } = getComputedStyle(each);
            return [
                each.id || each.ariaLabel || each.textContent,
                `${outlineStyle} ${outlineWidth}`,
            ];
        });
        assert.deepEqual([name, stops.has(name), outline], [name, false, 'solid 2px']);
        stops.add(name);
    }
    assert.ok(['strip', 'timeline', 'frames', 'command'].every((name) => stops.has(name)));
});

await finish();
