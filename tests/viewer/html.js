// The single HTML file: what is in it, what it shows, and its gestures.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Recording } from '../../modules/profiler/formats/html/page/recording.js';
import { Row, SPAN, Series } from '../../modules/profiler/formats/html/page/rows.js';
import { Search } from '../../modules/profiler/formats/html/page/search.js';
import {
    GAME,
    MARKUP,
    Puppet,
    SCENE,
    assertImagesShow,
    assertMarkupIsText,
    check,
    decode,
    finish,
    gameOptions,
    randomBelow,
    scratch,
    visit,
    weft,
} from './suite.js';

/**
 * @param {string} name
 * @param {import('playwright-core').BrowserContextOptions} [options]
 */
async function open(name, options) {
    const viewer = await visit(pathToFileURL(scratch(name)).href, { offline: true, ...options });
    await viewer.find('Frames');
    return viewer;
}

weft('export', SCENE, '-o', scratch('scene.html'));

await check(
    'it shows threads, fibers, the GPU, plots and messages, and fetches nothing',
    async () => {
        const viewer = await open('scene.html');
        await viewer.page.keyboard.press('Home');
        await viewer.page.keyboard.press('PageUp');
        for (const words of [
            'Frame 0',
            'Main',
            'Worker',
            'fibers',
            'Graphics',
            'shadows',
            'entities',
        ]) {
            await viewer.find(words);
        }
        assert.equal(
            await viewer.hover('update'),
            'update game | time | 3.00 µs | self | 2.00 µs | label | rock.dds | value | 2.50 | draw calls | 3 | on | Main | source | scene.c:7',
        );
        await viewer.page.getByText('Own lanes').click();
        await viewer.find('job fiber');
        assert.match(
            await viewer.hover('think'),
            /running \| 2.00 µs \| self \| 1.00 µs \| suspended \| 2.00 µs/,
        );
        assert.match(await viewer.hover('streaming'), /time \| 27.0 µs .* Still open$/);
        await viewer.show('Messages');
        assert.match(await viewer.text('#messages'), /Main \| level "2" is\tlate$/);
        await viewer.show('Details');
        assert.match(await viewer.text('#details'), /level \| caverns/);
        assert.deepEqual(viewer.requests, [pathToFileURL(scratch('scene.html')).href]);
    },
);

await check('statistics sort, filter and follow the selection', async () => {
    const viewer = await open('scene.html');
    const names = async () => (await viewer.table()).map(([name]) => name);
    await viewer.show('Statistics');
    assert.deepEqual((await viewer.table()).find(([name]) => name === 'ai/think')?.slice(1, 5), [
        '1',
        '2.00 µs',
        '1.00 µs',
        '2.00 µs',
    ]);
    assert.equal((await names())[0], 'io/streaming');
    assert.ok(
        (await names()).includes('=names/物理 физика 🎮') &&
            (await names()).includes('=names/bad � byte'),
    );
    await viewer.page.getByRole('columnheader', { name: 'calls' }).click();
    assert.equal((await names())[0], 'game/update');
    await viewer.page.getByRole('columnheader', { name: 'calls' }).click();
    assert.equal((await names()).at(-1), 'game/update');
    await viewer.page.getByLabel('Search').fill('UPD');
    assert.deepEqual(
        (await viewer.table()).map((row) => row.slice(0, 3)),
        [['game/update', '2', '4.00 µs']],
    );
    await viewer.page.locator('#strip').click({ position: { x: 1190, y: 30 } });
    assert.deepEqual(
        (await viewer.table()).map((row) => row.slice(0, 3)),
        [['game/update', '1', '1.00 µs']],
    );
    assert.match(await viewer.text('#summary'), /^Frame 1:/);
});

for (const deviceScaleFactor of [1, 1.5]) {
    await check(`the overlay's gestures work at a scale of ${deviceScaleFactor}`, async () => {
        const viewer = await open('scene.html', { deviceScaleFactor });
        const { mouse, keyboard } = viewer.page;
        await keyboard.press('Home');
        assert.equal(await viewer.text('#across'), '36.4 µs across');
        const update = await viewer.find('update');
        await mouse.move(update.x - 3, update.y);
        await mouse.wheel(0, -100);
        await viewer.waitFor('#across', /^2\d\.\d µs across/);
        assert.ok(
            Math.abs((await viewer.find('update')).x - update.x) <= 1,
            'the pointer stays on its time',
        );
        await mouse.down();
        await mouse.move(update.x + 197, update.y, { steps: 3 });
        await mouse.up();
        assert.ok(Math.abs((await viewer.find('update')).x - update.x - 200) <= 1, 'a drag pans');
        await mouse.click(update.x + 210, update.y, { button: 'right' });
        assert.equal(await viewer.text('#across'), '3.12 µs across');
        const { x } = await viewer.find('update');
        await mouse.move(x - 3, update.y);
        await mouse.down({ button: 'right' });
        await mouse.move((await viewer.find('think')).x - 3, update.y, { steps: 3 });
        await mouse.up({ button: 'right' });
        const measured = (await viewer.drawing()).texts.at(-1)?.text ?? '';
        assert.match(measured, /^(1.00 µs|99\d ns)$/);
        await mouse.click(x + 20, update.y);
        assert.match(await viewer.text('#pinned'), /^update game/);
        await keyboard.press('Escape');
        assert.equal(await viewer.text('#pinned'), '');
        const before = (await viewer.find('Worker')).y;
        await mouse.click(40, update.y);
        assert.ok((await viewer.find('Worker')).y < before, "a click on a lane's name folds it");
    });
}

await check('search steps through calls, both ways and round the end', async () => {
    const viewer = await open('scene.html');
    await viewer.page.keyboard.press('Home');
    await viewer.page.keyboard.press('/');
    await viewer.page.keyboard.type('game/upd');
    assert.equal(await viewer.text('#summary'), '2 matches in the whole file');
    for (const [key, time] of [
        ['Enter', '3.00'],
        ['Enter', '1.00'],
        ['Enter', '3.00'],
        ['Shift+Enter', '1.00'],
    ]) {
        await viewer.page.keyboard.press(key);
        assert.match(
            await viewer.text('#pinned'),
            new RegExp(`^update game \\| time \\| ${time} µs`),
        );
    }
});

await check('each hitch gets a file, which opens on it and explains it', async () => {
    const game = new Puppet();
    await game.run(
        `keep ${scratch('hitches')}`,
        'frames 40 5',
        'frames 1 5 60',
        'frames 40 5',
        'finish',
    );
    assert.deepEqual(readdirSync(scratch('hitches')).sort(), [
        'hitch-000001-frame40-70ms.html',
        'hitch-000001-frame40-70ms.weft',
    ]);
    const viewer = await open('hitches/hitch-000001-frame40-70ms.html');
    await viewer.find('Frame 40');
    await viewer.page.keyboard.press('F4');
    assert.match(
        await viewer.text('#hitch-list'),
        /^Frame 40 \| 70.0 ms \| 7.0 times the running median/,
    );
    assert.match(
        await viewer.text('#explanation'),
        /^Frame 40 took 70.0 ms \(median 10.0 ms\).*\+60.0 ms \| io\/load/,
    );
    await viewer.page.locator('.cause').first().click();
    await viewer.waitFor('#pinned', 'rock.dds');
});

await check('frame images show on the strip and with a hitch', async () => {
    await new Puppet().run(
        'images',
        'frames 100',
        'frames 1 0 60',
        'frames 99',
        `save ${scratch('images.html')}`,
    );
    await assertImagesShow(await open('images.html'));
    assert.equal(decode('images.html').images.length, 50 + 1); // one in 4 of 200, and the hitch's
});

await check('a new thread in each frame shares one lane, and keeps its name', async () => {
    await new Puppet().run('threads 60', `save ${scratch('threads.html')}`);
    assert.deepEqual(
        decode('threads.html')
            .lanes()
            .map(({ name, tracks }) => [name, tracks.length]),
        [
            ['Main', 1],
            ['Threads', 60],
        ],
    );
    const viewer = await open('threads.html');
    await viewer.page.keyboard.press('End');
    assert.match(await viewer.hover('task'), /time \| 30.0 ms \| on \| Thread (59|60|61) /);
    assert.match(await viewer.hover('Threads'), /shared by \| 60, one after another/);
});

await check('a call is whole in a page and a trace, though its fiber was parked', async () => {
    await new Puppet().run(
        'fibers 10',
        'frames 1',
        `save ${scratch('parked.html')}`,
        `save ${scratch('parked.weft')}`,
    );
    const actors = [...decode('parked.html').tracks.values()].filter((t) => t.name === 'actor');
    assert.equal(actors.length, 20);
    for (const { rows } of actors) {
        const { count, begins, ends, suspensions, selves } = rows[0];
        assert.deepEqual([count, ends[0] - begins[0]], [1, 121e6]);
        assert.deepEqual([suspensions[0], selves[0]], [119e6, 2e6]);
    }
    weft('export', scratch('parked.weft'), '-o', scratch('parked.json'));
    assert.equal(readFileSync(scratch('parked.json'), 'utf8').match(/"woken"/g)?.length, 20);
});

await check('names and messages stay text in a file saved from C', async () => {
    await new Puppet().run(
        'frames 20',
        `name ${MARKUP}`,
        'frames 3',
        `save ${scratch('markup.html')}`,
    );
    await assertMarkupIsText(await open('markup.html'));
});

await check("the zones that the page reads from the game's file add up to C's statistics", () => {
    execFileSync(
        GAME,
        gameOptions(
            '--level',
            'caverns',
            '--frames',
            '120',
            '--exec-at-exit',
            `prof.save('${scratch('game.html')}') prof.wait()`,
        ),
    );
    const recording = decode('game.html');
    /** @type {Map<number, number[]>} */
    const sums = new Map();
    for (const row of [...recording.tracks.values()].flatMap((track) => track.rows)) {
        for (let index = 0; index < row.count; index++) {
            const site = recording.site(row.whats[index] & SPAN.id).canonical;
            const suspended = row.suspensions[index];
            const figures = [
                1,
                row.ends[index] - row.begins[index] - suspended,
                row.selves[index],
                suspended,
            ];
            sums.set(
                site,
                figures.map((figure, at) => figure + (sums.get(site)?.[at] ?? 0)),
            );
        }
    }
    const { rows } = recording.tables.filter(({ name }) => name === 'statistics')[0];
    assert.ok(rows.some((row) => row.suspended_ns) && rows.some((row) => row.gpu));
    assert.deepEqual(
        sums,
        new Map(
            rows.map((row) => [row.site, [row.count, row.total_ns, row.self_ns, row.suspended_ns]]),
        ),
    );
});

await check('a million zones fit in 8 MB, and take few rectangles at any zoom', async () => {
    await new Puppet().run('frames 100 9998', `save ${scratch('million.html')}`);
    assert.ok(statSync(scratch('million.html')).size <= 8e6);
    const viewer = await open('million.html');
    await viewer.page.keyboard.press('Home');
    const { x, y } = await viewer.find(/zones$|^Main$/);
    await viewer.page.mouse.move(x + 600, y);
    for (let zoom = 0; zoom < 8; zoom++) {
        const { rectangles } = await viewer.drawing();
        assert.ok(rectangles > 10 && rectangles < 3000, `${rectangles} rectangles`);
        await viewer.page.mouse.wheel(0, -600);
    }
    await viewer.page.getByLabel('Search').fill('leaf');
    assert.equal(await viewer.text('#summary'), '999,800 matches in the whole file');
});

await check('a row yields each span once, and reads few of a million', () => {
    const random = randomBelow(7);
    const row = new Row();
    for (let time = 0; row.count < 1e6; ) {
        const begin = time + random(20);
        row.push(begin, (time = begin + (random(50000) ? random(20) : 1e5)), 0);
    }
    const [end, grain] = [row.ends[row.count - 1], row.ends[row.count - 1] / 500];
    let [reads, next] = [0, 0];
    const begins = row.begins;
    row.begins = new Proxy(begins, { get: (target, key) => (reads++, Reflect.get(target, key)) });
    row.pieces(0, end, grain, (first, count) => {
        assert.equal(first, next);
        next += count;
        for (let index = first; count > 1 && index < next; index++) {
            assert.ok(row.ends[index] - begins[index] < grain, 'a long span is never merged');
        }
    });
    assert.equal(next, 1e6);
    assert.ok(reads < 20000, `${reads} reads`);
});

await check("a series' extremes match a plain search, as it grows and is cut", () => {
    const random = randomBelow(11);
    const series = new Series();
    /** @type {number[]} */
    const model = [];
    for (let round = 0; round < 200; round++) {
        for (let count = random(90); count >= 0; count--) {
            series.push(0, model[model.push(random(1e6)) - 1]);
        }
        const first = random(model.length);
        const part = model.slice(first, first + 1 + random(model.length));
        assert.deepEqual(series.extremes(first, first + part.length), [
            Math.min(...part),
            Math.max(...part),
        ]);
        series.truncate((model.length -= random(Math.min(model.length, 20))));
        series.dropFirst(model.splice(0, random(Math.min(model.length, 5))).length);
    }
});

await check('a live page lets old frames go, and its search follows', () => {
    const recording = new Recording();
    recording.sites[1] = { ...recording.site(0), name: 'odd' };
    const row = (recording.track(1).rows[0] = new Row());
    const search = new Search(recording, 'odd');
    for (let number = 0; number < 30000; number++) {
        const [begin, end] = [10 * number, 10 * number + 10];
        recording.setFrames([
            {
                number,
                slot: 0,
                afterHole: false,
                section: { start: 0, name: '' },
                begin,
                end,
                gpu: 0,
                gpuState: 0,
                open: false,
                gap: false,
                dropped: 0,
            },
        ]);
        row.push(begin + 1, end - 1, number % 2);
        recording.trim(false);
        search.count();
    }
    assert.deepEqual(
        [recording.frames[0].number, row.begins[0], search.count()],
        [13332, 133321, 8334],
    );
    assert.equal(search.next(0, 1)?.begin, 133331);
});

await check('export takes a range of frames', () => {
    weft('export', SCENE, '-o', scratch('range'), '--format', 'html', '--frames', '1');
    assert.deepEqual(
        decode('range').frames.map(({ number, begin, end }) => [number, begin, end]),
        [[1, 10000, 30000]],
    );
});

await check('too many zones are refused by the command, and trimmed by the game', async () => {
    await new Puppet(256).run(
        'frames 51 99998',
        `save ${scratch('many.weft')}`,
        `save ${scratch('trimmed.html')}`,
    );
    assert.throws(
        () => weft('export', scratch('many.weft'), '-o', scratch('many.html')),
        /5,100,000 zones.*5,000,000.*--frames or --section.*weft view/,
    );
    assert.ok(!existsSync(scratch('many.html')));
    const { frames, warning } = decode('trimmed.html');
    assert.deepEqual(
        [frames[0].number, warning],
        [1, 'Older frames were left out, to keep within 5,000,000 zones.'],
    );
});

await check('a file that was cut short says so', async () => {
    writeFileSync(scratch('cut.html'), readFileSync(scratch('scene.html')).subarray(0, -410));
    const viewer = await visit(pathToFileURL(scratch('cut.html')).href);
    await viewer.waitFor('#banner', 'cut short or damaged');
});

await finish();
