// The main paths, which run in Chromium and in Firefox.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { showTime } from '../../modules/profiler/formats/html/page/format.js';
import { TWO_LEVELS, recordTwoSides } from './runs.js';
import {
    GAME,
    Program,
    Puppet,
    WEFT,
    check,
    decode,
    fileAddress,
    finish,
    gameOptions,
    scratch,
    visit,
    weft,
} from './suite.js';
/** @import {Viewer} from './browser.js' */

const RUN = scratch('run.weft');

/** @param {Viewer} viewer */
function focused({ page }) {
    return page.evaluate(
        () => document.activeElement?.id || document.activeElement?.textContent?.trim(),
    );
}

const recorder = new Puppet();
await recorder.run(...TWO_LEVELS, `save ${RUN}`);
await recorder.stop();
weft('export', RUN, '-o', scratch('run.html'));

await check('a file has the rows of every report of the command', () => {
    const { tables, tableList } = decode('run.html');
    const reports = tableList.filter(({ name }) => !name.includes('/'));
    assert.ok(reports.length >= 21);
    for (const { name, ofFrames } of reports) {
        const parts = tables.filter((each) => each.name === name && (each.isSection || !ofFrames));
        const rows = parts.flatMap(({ rows, first }) => {
            const section = { section: first ? 'caves' : 'fields', section_first_frame: first };
            return rows.map((row) => (ofFrames ? { ...row, ...section } : row));
        });
        assert.deepEqual(rows, weft('report', name, RUN).rows, name);
    }
});

const sources = {
    'a file': () => fileAddress('run.html'),
    'weft view': () => new Program(WEFT, ['view', RUN]).read(),
};

for (const [source, start] of Object.entries(sources)) {
    await check(`in ${source}, a reload, Back and a copied link restore the view`, async () => {
        const viewer = await visit(await start());
        const { page } = viewer;
        await viewer.find('Frame 140');
        await viewer.select('50');
        await page.getByLabel('Search').fill('rock');
        await viewer.press('Enter');
        assert.match(
            await viewer.text('#pinned'),
            /^load io \| time \| 90.0 ms \| label \| rock.dds/,
        );
        const across = await viewer.text('#across');
        await viewer.address(/call=/);
        await viewer.show('Statistics');
        await page.getByLabel('Search').fill('game');
        await page.getByRole('button', { name: 'calls' }).click();
        await viewer.address(/search=game.*sort=statistics:-count/);
        const isRestored = async (/** @type {Viewer} */ each) => {
            await each.waitFor('#summary', /^Frame 50 of fields: 5 zones/);
            const rows = (await each.table()).map((row) => row.slice(0, 2).join(' '));
            assert.deepEqual(rows, ['game/leaf 2', 'game/update 1', 'game/input 1']);
        };
        await isRestored(viewer);
        await page.reload();
        await isRestored(viewer);
        await page.getByRole('button', { name: 'Link' }).click();
        const link = page.getByRole('textbox', { name: 'Link' });
        assert.doesNotMatch((await link.inputValue()) + (await viewer.address(/#/)), /token/);
        if (source === 'weft view') {
            await page.getByLabel('Include the token').check();
        }
        await isRestored(await visit(await link.inputValue()));
        await page.bringToFront();
        await page.getByRole('button', { name: 'Close' }).click();
        await page.evaluate(() => history.go(-2));
        await viewer.waitFor('#pinned', '90.0 ms');
        assert.equal(await viewer.text('#across'), across);
        assert.equal(await page.getByLabel('Search').inputValue(), 'rock');
        assert.equal(await viewer.text('#banner'), '');
    });

    await check(
        `in ${source}, reports and stacks are shown, and lead to the timeline`,
        async () => {
            const viewer = await visit(await start());
            const { page } = viewer;
            await viewer.find('Frame 140');
            assert.deepEqual(await viewer.report('locks'), []);
            assert.equal(await viewer.text('#summary'), 'Frame 140 of caves');
            await page.getByText('Clear selection').click();
            const [blocked] = await viewer.report('blocked');
            assert.deepEqual(blocked.slice(0, 6), [
                'cache',
                '4.00 ms',
                'Main',
                'render/scene',
                'Loader',
                'io/fill cache',
            ]);
            await page.getByRole('gridcell', { name: 'Loader' }).click();
            await viewer.waitFor('#pinned', 'fill cache');
            const [pool] = await viewer.report('memory');
            assert.deepEqual([pool[0], pool[4], pool[6]], ['heap', '3.00 KiB', '4.00 KiB']);
            assert.deepEqual((await viewer.report('jobs'))[0].slice(0, 2), ['bake', '1']);
            assert.equal((await viewer.report('flows'))[0][5], '2.00 ms');
            await viewer.show('Flame');
            await page.getByLabel('Which stacks').selectOption('allocations');
            const width = async (/** @type {RegExp} */ name) =>
                (await page.getByRole('treeitem', { name }).boundingBox())?.width ?? 0;
            const all = await width(/^all: 4.00 KiB/);
            assert.ok(Math.abs((await width(/^render\/scene: 3.00 KiB, 75.0%/)) - 0.75 * all) < 1);
            await page.getByRole('treeitem', { name: /^render\/scenery:/ }).click();
            await viewer.address(/box=render\/scenery/);
            await page.reload();
            assert.ok(Math.abs((await width(/^render\/scenery: 1.00 KiB/)) - all) < 1);
            await viewer.report('sections');
            await page.getByRole('gridcell', { name: 'fields' }).click();
            await viewer.address(/tab=timeline.*frames=0-99/);
        },
    );
}

await check('a link with no token asks for one, and keeps its view', async () => {
    const address = new URL(await sources['weft view']());
    const viewer = await visit(`${address.origin}/#tab=statistics&frames=10-19&sort=bad&fps=7`);
    await viewer.waitFor('#banner', 'The token is missing');
    await viewer.page.getByLabel('Paste its token').fill(address.href);
    await viewer.waitFor('#summary', /^Frames 10–19 of fields: 40 zones/);
    assert.doesNotMatch(await viewer.address(/frames=10-19/), /token/);
    await viewer.page.evaluate(() => (location.hash = 'frames=900&zoom=x&tab=<b>'));
    await viewer.waitFor(
        '#banner',
        "nothing that fits the link's tab=<b> and zoom=x and frames=900",
    );
    await viewer.page.evaluate(() => (location.hash = 'frames=10&run=0123'));
    await viewer.waitFor('#banner', 'another run');
});

await check('the keyboard alone selects, sorts, finds, measures and explains', async () => {
    const viewer = await visit(await sources['weft view']());
    const { keyboard } = viewer.page;
    const tabTo = async (/** @type {string} */ wanted) => {
        for (let presses = 0; (await focused(viewer)) !== wanted; presses++) {
            assert.ok(presses < 20, `Tab never reached ${wanted}`);
            await keyboard.press('Tab');
        }
    };
    await viewer.find('Frame 140');
    await tabTo('Timeline');
    await viewer.press('ArrowRight');
    await tabTo('strip');
    await viewer.press('ArrowLeft', 'Shift+ArrowLeft', 'Shift+ArrowLeft');
    assert.match(await viewer.text('#summary'), /^Frames 137–139 of caves/);
    await keyboard.press('g');
    await keyboard.type('soon\n');
    assert.match(await viewer.text('#banner'), /typed as 120 or 120-180, not as "soon"/);
    await keyboard.press('Control+a');
    await keyboard.type(' 59 – 50\n');
    await viewer.waitFor('#summary', /^Frames 50–59 of fields/);
    await tabTo('zone');
    await viewer.press('ArrowRight', 'ArrowRight', 'Enter');
    assert.equal((await viewer.table())[0][0], 'game/leaf');
    assert.equal(await focused(viewer), 'time\nin all');
    await viewer.press('Shift+Tab', 'End', 'Enter');
    assert.match(await viewer.text('#pinned'), /^update game \| time \| 99.0 ms/);
    assert.equal(await focused(viewer), 'timeline');
    await viewer.press('ArrowLeft', 'm', 'ArrowRight', 'ArrowDown', 'Shift+M');
    assert.match(await viewer.text('#pinned'), /^load io/);
    assert.match(await viewer.text('#across'), /^100 ms measured/);
    await viewer.press('F4');
    await viewer.waitFor('#explanation', 'Frame 50 took 100 ms');
    await viewer.press('ArrowDown');
    await viewer.waitFor('#explanation', 'Frame 140 took 70.0 ms');
    assert.match((await focused(viewer)) ?? '', /^Frame 140/);
});

await check(
    'two runs are shown side by side with their verdicts, in a file and served',
    async () => {
        const sides = await recordTwoSides();
        const gate = spawnSync(
            WEFT,
            ['compare', ...sides, '--check', '-o', scratch('sides.html')],
            { encoding: 'utf8' },
        );
        assert.equal(gate.status, 1);
        for (const address of [
            fileAddress('sides.html'),
            await new Program(WEFT, ['view', ...sides]).read(),
        ]) {
            const viewer = await visit(address);
            await viewer.waitFor('#verdict', 'Failed');
            assert.ok(
                gate.stdout.includes((await viewer.page.locator('#verdict').textContent()) ?? '?'),
            );
            const load = (await viewer.table('#compared-rows')).find(
                ([zone]) => zone === 'io/load',
            );
            assert.deepEqual(load?.slice(1, 6), [
                'slower',
                showTime(20e6),
                showTime(30e6),
                '+10.0 ms',
                '+50.0%',
            ]);
            await viewer.page.getByRole('gridcell', { name: 'io/load' }).click();
            await viewer.address(/row=io\/load/);
            await viewer.page.reload();
            await viewer.waitFor('#figure-0', 'io/load: 20.0 ms a frame');
            await viewer.waitFor('#figure-1', 'io/load: 30.0 ms a frame');
            await viewer.page.getByLabel('Compared section').selectOption('menu: passed');
            assert.equal((await viewer.table('#compared-rows')).length, 1);
            await viewer.page.getByText('Unchanged zones too').click();
            assert.equal((await viewer.table('#compared-rows')).length, 4);
        }
        const refusal = spawnSync(WEFT, ['compare', ...sides, '-o', sides[0]], {
            encoding: 'utf8',
        });
        assert.deepEqual([refusal.status, /ends in .html/.test(refusal.stderr)], [2, true]);
    },
);

await check("a game's console runs two lines, and completes", async () => {
    const game = new Program(GAME, gameOptions('--exec', 'prof.serve{commands = true}'));
    const viewer = await visit((await game.read(/^The viewer is at /)).split(' ').at(-1) ?? '');
    const { page } = viewer;
    await viewer.find('Frames');
    await viewer.show('Details');
    await page.keyboard.press('`');
    await page.keyboard.insertText('-- a comment\r\nprint("sum", 40 + 2)');
    await page.keyboard.press('Enter');
    await viewer.waitFor('#console-rows', /sum\s42/);
    await page.keyboard.type('prof.viewer.cou');
    await page.keyboard.press('Tab');
    await page.waitForFunction(() =>
        document.querySelector('textarea')?.value.startsWith('prof.viewer.count'),
    );
    assert.equal(await focused(viewer), 'command');
});

await check('Lua functions are in the flame graph, which arrows walk', async () => {
    const spin =
        'local function spin() local start = os.clock() repeat until os.clock() > start + 0.05 end';
    const options = ['--frames', '2', '--exec', `prof.lua.start() ${spin} spin()`];
    execFileSync(GAME, gameOptions(...options, '--capture', scratch('lua.weft')));
    const address = await new Program(WEFT, ['view', scratch('lua.weft')]).read();
    const viewer = await visit(`${address}#tab=flame&frames=0-2`);
    await viewer.page
        .getByRole('treeitem', { name: /^spin.*: \d+ samples?/ })
        .first()
        .waitFor();
    await viewer.page.getByRole('tree').focus();
    await viewer.press('ArrowDown', 'Enter');
    const [, thread] = /box=([^&]+)/.exec(await viewer.address(/box=/)) ?? [];
    assert.ok((await viewer.text('#flame-line')).startsWith(`${thread.replaceAll('+', ' ')}: `));
});

await finish();
