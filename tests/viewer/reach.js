// What the page reaches: all of a large capture; and what it says of what it can no longer reach.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, readdirSync } from 'node:fs';
import { Recording } from '../../modules/profiler/formats/html/page/recording.js';
import { readBacklog, readPacket } from '../../modules/profiler/formats/html/page/records.js';
import { TWO_LEVELS } from './runs.js';
import {
    Program,
    Puppet,
    SCENE,
    WEFT,
    check,
    download,
    fileAddress,
    finish,
    scratch,
    until,
    visit,
    weft,
} from './suite.js';

const RUN = scratch('run.weft');

await check('search, the strip and tables reach all of a capture of 5 million zones', async () => {
    const path = scratch('long.weft');
    await new Puppet(512).run(
        'frames 7 98',
        'name Ёлка',
        'frames 49990 98',
        'frames 1 98 60',
        'talk 6 1000',
        `save ${path}`,
    );
    const viewer = await visit(await new Program(WEFT, ['view', path]).read());
    const { page } = viewer;
    await viewer.find('Frame 49998');
    await page.getByLabel('Search').fill('ёЛ');
    await viewer.waitFor('#summary', '1 match in the whole capture');
    await viewer.press('Enter');
    assert.match(await viewer.text('#pinned'), /^Ёлка Ёлка \| time \| 50.0 ms/);
    await page.getByLabel('Search').fill('ROCK.dds');
    await viewer.press('Shift+Enter');
    assert.match(await viewer.text('#pinned'), /^load io \| time \| 60.0 ms/);
    await page.getByLabel('Search').fill('leaf');
    await viewer.waitFor('#summary', '4,899,804 matches in the whole capture');
    await viewer.select('31001-31002');
    await viewer.find('Frame 31001');
    await page.getByLabel('Search').fill('');
    await viewer.settle();
    await viewer.show('Messages');
    await page.getByRole('gridcell', { name: 'Ёлка' }).first().click();
    await viewer.find('Ёлка');
    await page.evaluate(() => history.go(-3));
    await viewer.find('Frame 31001');
    await viewer.find('update');
    await page.getByText('In the selection').click();
    await viewer.waitFor('#summary', '196 matches in frames 31001–31002');
    await page.getByLabel('Search').fill('');
    await page.locator('#strip').hover({ position: { x: 500, y: 40 } });
    await page.mouse.wheel(0, -4000);
    const frameAt = async (/** @type {number} */ x) => {
        await page.locator('#strip').hover({ position: { x, y: 40 } });
        return Number(/^Frame (\d+)/.exec(await viewer.text('#tip'))?.[1]);
    };
    assert.equal((await frameAt(1190)) - (await frameAt(160)), 19, 'it has each of 20 frames');
    await viewer.show('Statistics');
    await page.getByText('Clear selection').click();
    await viewer.waitFor('#summary', /^Frames 0–50005: 4,999,814 zones/);
    assert.equal((await viewer.report('frames'))[0][0], '0');
    assert.match(
        await viewer.text('#caveat'),
        /^Only 5,000 of 50,00\d rows are here; sort and search cover them all/,
    );
    await page.getByRole('button', { name: 'duration' }).click();
    await viewer.waitFor('#reports .body .row:first-child', '49998');
    await viewer.show('Messages');
    await viewer.waitFor('#summary', 'The whole recording: 6,001 messages');
    await page.getByLabel('Search').fill('5 999');
    await viewer.waitFor('#messages .row', '5 999');
});

await check(
    "a zone's row finds that zone alone, in the selection, and hides no hitch",
    async () => {
        await new Puppet().run(...TWO_LEVELS, 'busy', 'frames 1', `save ${RUN}`);
        weft('export', RUN, '-o', scratch('run.html'));
        for (const address of [
            fileAddress('run.html'),
            await new Program(WEFT, ['view', RUN]).read(),
        ]) {
            const viewer = await visit(address);
            await viewer.find('Frames');
            await viewer.select('100-110');
            await viewer.show('Statistics');
            const note = address.startsWith('file')
                ? /for frames 100–110 alone, so these are of the whole section/
                : /^$/;
            assert.match(await viewer.text('#caveat'), note);
            await viewer.page.getByRole('gridcell', { name: 'render/scene', exact: true }).click();
            await viewer.waitFor('#summary', '1 match in frames 100–110');
            const first = await viewer.address(/zone=\d+&in=selection/);
            await viewer.press('n');
            assert.match(await viewer.text('#pinned'), /^scene render/);
            assert.equal(await viewer.address(/call=/), first);
            await viewer.show('Hitches');
            assert.equal(await viewer.page.locator('.hitch').count(), 2);
        }
    },
);

await check("a GPU zone's row finds the selected frame's call, however late that ran", async () => {
    weft('export', SCENE, '-o', scratch('scene.html'));
    for (const address of [
        fileAddress('scene.html'),
        await new Program(WEFT, ['view', SCENE]).read(),
    ]) {
        const viewer = await visit(address);
        await viewer.find('Frames');
        await viewer.select('0');
        await viewer.show('Statistics');
        await viewer.page.getByRole('gridcell', { name: 'shadows GPU' }).click();
        await viewer.waitFor('#summary', '1 match in frame 0');
        await viewer.waitFor('#pinned', 'shadows');
    }
});

await check('a slow period is listed, leads to its frames, and is explained', async () => {
    await new Puppet().run('frames 400', 'frames 400 0 6', `save ${scratch('step.html')}`);
    const viewer = await visit(fileAddress('step.html'));
    await viewer.find('Frames');
    assert.deepEqual((await viewer.report('slow_periods'))[0].slice(0, 2), ['step', '400']);
    await viewer.page.getByRole('gridcell', { name: 'step', exact: true }).click();
    await viewer.address(/tab=timeline.*frames=400-799/);
    await viewer.press('F4');
    await viewer.waitFor('.cause', 'io/load');
});

await check(
    'once the server has gone, other frames have no figures, and the page says so',
    async () => {
        const server = new Program(WEFT, ['view', RUN]);
        const viewer = await visit(await server.read());
        await viewer.find('Frames');
        await viewer.select('10');
        await viewer.show('Statistics');
        await viewer.waitFor('#summary', 'Frame 10 of fields');
        await server.stop();
        await viewer.waitFor('#banner', 'The server has gone.');
        await viewer.select('20');
        assert.deepEqual([await viewer.table(), await viewer.text('#summary')], [[], '']);
        assert.equal(
            await viewer.text('#statistics .empty'),
            'There are no figures: the server has gone.',
        );
        await viewer.page.getByText('Explain frame 20').click();
        await viewer.waitFor('#explanation', 'Frame 20 cannot be explained: the server has gone.');
        await viewer.show('Statistics');
        await viewer.select('10');
        assert.equal((await viewer.table()).length, 3);
        await viewer.show('Timeline');
        assert.match(await viewer.hover('update'), /time \| 9.00 ms/);
    },
);

await check('the download is of the run on screen, though its file was written over', async () => {
    const path = scratch('replaced.weft');
    copyFileSync(RUN, path);
    const viewer = await visit(await new Program(WEFT, ['view', path]).read());
    await viewer.find('Frames');
    copyFileSync(SCENE, path);
    assert.deepEqual(readFileSync(await download(viewer, 'Download capture')), readFileSync(RUN));
});

await check('a restart is said at once, and the earlier run stays usable', async () => {
    const token = 'the-same-token-each-run';
    const first = new Puppet();
    await first.run('section old', 'frames 50');
    const address = await first.serve({ token, commands: true });
    const viewer = await visit(address.href);
    const { page } = viewer;
    await viewer.find('Frame 49');
    await viewer.select('30');
    await viewer.show('Statistics');
    await viewer.waitFor('#summary', 'Frame 30 of old');
    await viewer.show('Timeline');
    await first.stop();
    const second = new Puppet();
    await second.run('section new', 'frames 40 0 5');
    await second.serve({ port: Number(address.port), token, commands: true });
    await viewer.waitFor('#banner', 'The game has restarted. These frames are of its earlier run');
    assert.match(await viewer.hover('update'), /time \| 9.00 ms/);
    await viewer.show('Statistics');
    await page.getByRole('button', { name: 'zone', exact: true }).click();
    assert.deepEqual(
        (await viewer.table()).map(([name]) => name),
        ['game/input', 'game/update'],
    );
    assert.ok(await page.getByText('Download capture').isHidden());
    await viewer.command('hello');
    await until(() => second.ask('commands'));
    await second.run('frames 1');
    await viewer.waitFor('#console-rows', 'ran hello');
    await page.getByText('Explain frame 30').click();
    await viewer.waitFor('#explanation', 'the run that these frames are of has ended');
    await viewer.show('Timeline');
    await page.getByText('Resume', { exact: true }).click();
    await viewer.find('Frame 40');
    assert.equal(await viewer.text('#banner'), '');
    await page.getByText('Earlier run').click();
    await viewer.find('Frame 49');
});

await check("Resume keeps the page's frames, and those that age out are said to have", async () => {
    const game = new Puppet(4);
    await game.run('frames 20 3');
    const viewer = await visit((await game.serve()).href);
    const { page } = viewer;
    await viewer.find('Frame 19');
    await viewer.select('5');
    await game.run('frames 10 3', 'name meanwhile');
    await viewer.waitFor('#console-rows', 'meanwhile');
    await viewer.address(/frames=5/);
    await page.getByText('Resume').click();
    await viewer.find('Frame 30');
    await viewer.select('25');
    assert.match(await viewer.hover('update'), /time \| 9.00 ms/);
    await page.reload();
    await viewer.find('Frame 25');
    await viewer.select('2');
    assert.equal(await viewer.text('#banner'), '');
    await game.run('frames 600 1000');
    await viewer.waitFor('#banner', "These frames have left the game's history");
    assert.match(await viewer.hover('update'), /time \| 9.00 ms/);
    await viewer.show('Statistics');
    await viewer.waitFor('#statistics .empty', /no figures: the frames before \d+ have left/);
    await page.reload();
    await viewer.waitFor('#banner', /frame 2 .*no longer|left the game's history/);
});

await check('a long pause leaves a marked hole, and the frames on both sides of it', () => {
    /** @type {(tag: number, bytes: number[] | Uint8Array) => Buffer} */
    const record = (tag, bytes) =>
        Buffer.concat([
            Uint8Array.of(tag),
            new Uint8Array(Uint32Array.of(bytes.length).buffer),
            Uint8Array.from(bytes),
        ]);
    const recording = new Recording();
    const filling = record(15, new Uint8Array(3 << 20));
    // Each packet has the frame before its own again, as a server's has.
    for (let number = 1; number <= 6; number++) {
        const frames = record(4, [number - 1, 2 * (number - 1), 0, 0, 1, 0, 1, 0, 0, 0, 1, 0]);
        readPacket(recording, Buffer.concat([frames, filling]), number > 1);
    }
    readBacklog(recording);
    assert.deepEqual(
        recording.frames.map(({ number }) => number),
        [0, 1, 5, 6],
    );
    assert.deepEqual(
        [recording.lostBetween(0, 2, false), recording.lostBetween(2, 3, false)],
        [false, true],
    );
});

await check(
    'a click on a live list counts, though the list changes while the button is down',
    async () => {
        const game = new Puppet();
        await game.run('frames 40', 'frames 1 0 60', 'frames 40', 'frames 1 0 90', 'frames 40');
        const viewer = await visit((await game.serve()).href);
        const { page } = viewer;
        /** @type {(selector: string, hasText: string) => Promise<void>} */
        const clickSlowly = async (selector, hasText) => {
            await page.locator(selector, { hasText }).hover();
            await page.mouse.down();
            viewer.received = '';
            await game.run('frames 1 0 70', 'frames 40', `name ${hasText}`);
            await until(() => viewer.received.includes(hasText));
            await viewer.settle();
            await page.mouse.up();
        };
        await viewer.show('Hitches');
        await viewer.waitFor('#explanation', 'Frame 81 took');
        await clickSlowly('.hitch', 'Frame 40');
        await viewer.waitFor('#explanation', 'Frame 40 took');
        await viewer.show('Statistics');
        await clickSlowly('#statistics .body .row', 'game/input');
        await viewer.waitFor('#pinned', 'input');
    },
);

await check('a run that died says how, and opens on its last frame', async () => {
    const input = `blackbox ${scratch('box')}\nframes 30\ndie\n`;
    assert.equal(
        spawnSync(scratch('puppet'), ['64'], { input, cwd: scratch('') }).signal,
        'SIGABRT',
    );
    const path = scratch(
        `box/${readdirSync(scratch('box')).find((name) => name.endsWith('.weft'))}`,
    );
    const { death } = weft('info', path);
    weft('export', path, '-o', scratch('death.html'));
    for (const address of [
        fileAddress('death.html'),
        await new Program(WEFT, ['view', path]).read(),
    ]) {
        const viewer = await visit(address);
        await viewer.find('last act');
        assert.match(death.text, /game\/last act/);
        assert.equal(await viewer.text('#death-text'), death.text);
        await viewer.page.getByText('Explain its end').click();
        await viewer.waitFor('#explanation', death.text);
    }
});

await finish();
