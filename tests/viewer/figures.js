// One run gives the same figures in a file, served and live as in the command, section by section.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import * as format from '../../modules/profiler/formats/html/page/format.js';
import {
    Program,
    Puppet,
    WEFT,
    check,
    decode,
    finish,
    randomBelow,
    scratch,
    visit,
    weft,
} from './suite.js';
/** @import {Viewer} from './browser.js' */

const RUN = scratch('run.weft');

// "caves" is steady at 30 ms, which is no hitch. Its worst frame is milder than that of "fields".
const LEVELS = [
    'section fields',
    'frames 50 2',
    'frames 1 2 90', // 50
    'frames 49 2',
    'section caves',
    'frames 40 2 20',
    'frames 1 2 60', // 140
    'frames 19 2 20',
    'note looks odd', // 160
    'frames 40 2 20',
];

/** @param {string[]} options */
function exported(...options) {
    weft('export', RUN, '-o', scratch('run.html'), ...options);
    return visit(pathToFileURL(scratch('run.html')).href);
}

/** @param {string[]} options */
async function served(...options) {
    return visit(await new Program(WEFT, ['view', RUN, ...options]).read());
}

async function saved() {
    await new Puppet().run(...LEVELS, `save ${scratch('saved.html')}`);
    return visit(pathToFileURL(scratch('saved.html')).href);
}

/** @param {Viewer} viewer */
async function showSectionStatistics(viewer) {
    await viewer.show('Statistics');
    if (await viewer.page.getByText('Clear selection').isVisible()) {
        await viewer.page.getByText('Clear selection').click();
    }
}

await check('numbers, durations and bytes are spelled as in C', () => {
    const random = randomBelow(13);
    const values = [0, 999.5, 1000, 1023, 1023.5, 1024, 1005, 1.005, 9995, 99950, 2 ** 53 + 2, NaN];
    values.push(Infinity, -Infinity, 0.99996, -0.0004, 1e15, 1e-9);
    while (values.length < 20000) {
        const digits = random(2) ? 5 * random(2000) : random(2e9);
        values.push((random(5) ? digits : -digits) * 10 ** (random(32) - 18));
    }
    const input = values.map((value) => `${value}\n`).join('');
    const lines = execFileSync(scratch('spell'), { input, encoding: 'utf8', maxBuffer: 1e7 }).split(
        '\n',
    );
    values.forEach((value, index) => {
        const ns = Math.abs(value) < 2 ** 53 ? value : 0;
        const { bytes, percent, watts } = format.STYLE;
        const spellings = [
            ...[0, bytes, percent, watts].map((style) => format.showValue(value, style)),
            format.showTime(ns),
            format.showRoundTime(ns),
            format.showClock(ns),
            format.showCount(Math.trunc(Math.abs(ns))),
        ];
        assert.equal(spellings.join('|'), lines[index], String(value));
    });
    assert.equal(format.showBytes(1000), '1000 B');
});

await check('a file has the rows of the command, for each section and hitch', async () => {
    await new Puppet().run(...LEVELS, `save ${RUN}`);
    weft('export', RUN, '-o', scratch('rows.html'));
    const recording = decode('rows.html');
    assert.deepEqual(recording.hitches, weft('explain', RUN).hitches);
    assert.deepEqual(
        recording.hitches.map(({ frame }) => frame),
        [50, 140, 160],
    );
    for (const { frame } of recording.hitches) {
        const { median_ns, causes } = weft('explain', RUN, '--frame', String(frame));
        const explanation = recording.explanations.get(frame);
        assert.equal(explanation?.median_ns, median_ns);
        assert.deepEqual(
            explanation?.causes.map((cause) => ({ ...cause, shown: '', detail: '', place: null })),
            causes.map((/** @type {object} */ cause) => ({
                ...cause,
                shown: '',
                detail: '',
                place: null,
            })),
        );
    }
    const { sections } = weft('stats', RUN);
    assert.equal(sections.length, 2);
    for (const { first_frame, frame_time, zones } of sections) {
        const figures = recording.tables.find(
            ({ name, first, isSection }) =>
                name === 'statistics' && isSection && first === first_frame,
        );
        assert.ok(figures?.caption.includes(`median frame ${format.showTime(frame_time.p50_ns)}`));
        assert.equal(figures?.rows.length, zones.length);
        figures?.rows.forEach(({ site, own, zone, ...row }, index) => {
            const { name } = recording.site(site);
            assert.deepEqual({ ...zones[index], name, ...row }, zones[index]);
            assert.deepEqual([own, zone], [false, `${zones[index].channel}/${name}`]);
        });
    }
});

for (const open of [exported, served, saved]) {
    await check(
        `${open.name}, a run opens on its last section, and offers the others`,
        async () => {
            const viewer = await open();
            await viewer.find('Frame 140');
            await viewer.show('Hitches');
            await viewer.waitFor('#explanation', 'Frame 140 took 70.0 ms (median 30.0 ms)');
            assert.match(
                await viewer.text('#hitch-list'),
                /^fields, from frame 0 \| Frame 50 .* caves, from frame 100 \| Frame 140 \| 70.0 ms \| 2.3 times the running median .* Frame 160 \| 30.0 ms \| looks odd/,
            );
            await showSectionStatistics(viewer);
            await viewer.waitFor(
                '#summary',
                /^Frames 100–200 of caves: 500 zones; median frame 30.0 ms/,
            );
            await viewer.page
                .getByLabel('Section', { exact: true })
                .selectOption('fields, from frame 0');
            await viewer.waitFor(
                '#summary',
                /^Frames 0–99 of fields: 401 zones; median frame 10.0 ms/,
            );
            await viewer.page.keyboard.press('F4');
            await viewer.waitFor('#explanation', 'Frame 50 took 100 ms (median 10.0 ms)');
        },
    );
}

for (const open of [exported, served]) {
    await check(`${open.name}, chosen frames open as in weft explain`, async () => {
        // The median is of frames that the page does not have.
        const explained = weft('explain', RUN, '--frames', '140');
        assert.deepEqual([explained.frame, explained.median_ns], [140, 30e6]);
        const few = await open('--frames', '140');
        await few.find('Frame 140');
        await few.show('Hitches');
        await few.waitFor('#explanation', 'Frame 140 took 70.0 ms (median 30.0 ms)');
        assert.equal(await few.text('#hitch-count'), '1');
        assert.equal(weft('explain', RUN, '--frames', '20-180').frame, 50);
        const across = await open('--frames', '20-180');
        await across.find('Frame 50');
        await showSectionStatistics(across);
        await across.waitFor('#summary', /^Frames 20–99 of fields:/);
        const section = await open('--section', 'fields');
        await section.find('Frame 50');
        assert.equal(await section.text('#section'), 'fields, from frame 0');
        assert.equal(await section.text('#hitch-count'), '1');
    });
}

await check(
    'a selection stops at the end of its section, and headings give their unit',
    async () => {
        const viewer = await served();
        await viewer.find('Frame 140');
        await viewer.show('Statistics');
        await viewer.page.locator('#strip').hover({ position: { x: 300, y: 40 } });
        await viewer.page.mouse.down();
        await viewer.page.locator('#strip').hover({ position: { x: 1100, y: 40 } });
        await viewer.page.mouse.up();
        await viewer.waitFor('#summary', /^Frames \d\d–99 of fields:/);
        const headings = await viewer.page.getByRole('columnheader').allInnerTexts();
        const leaf = (await viewer.table()).find(([name]) => name === 'game/leaf') ?? [];
        assert.deepEqual(
            ['average\n/call', 'average\n/frame'].map((heading) => leaf[headings.indexOf(heading)]),
            ['20 ns', '40 ns'],
        );
    },
);

await check('live, statistics and F4 keep to the current section', async () => {
    const game = new Puppet();
    await game.run(...LEVELS);
    const viewer = await visit((await game.serve()).href);
    await viewer.show('Statistics');
    await viewer.waitFor('#summary', /^Frames 100–199 of caves: 500 zones; median frame 30.0 ms/);
    await viewer.page.keyboard.press('F4');
    await viewer.waitFor('#explanation', 'Frame 140 took 70.0 ms');
    await game.run('section menu', 'frames 10', 'frames 1 0 1', 'frames 10');
    await viewer.waitFor('#title', 'menu');
    await viewer.page.keyboard.press('F4');
    await viewer.waitFor('#explanation', 'Frame 210 took 11.0 ms');
    await viewer.page.getByLabel('Section', { exact: true }).selectOption('fields, from frame 0');
    await viewer.waitFor('#explanation', 'Frame 50 took 100 ms');
});

await check('sections of one name are exported apart, with nothing marked as lost', async () => {
    const visits = ['a', 'b', 'a'].flatMap((name) => [`section ${name}`, 'frames 10']);
    await new Puppet().run(...visits, 'section end', 'frames 1', `save ${scratch('twice.weft')}`);
    weft('export', scratch('twice.weft'), '-o', scratch('twice.html'), '--section', 'a');
    const recording = decode('twice.html');
    assert.deepEqual(recording.sections(), [
        { start: 0, name: 'a', first: 0, last: 9 },
        { start: 20, name: 'a', first: 20, last: 29 },
    ]);
    assert.equal(recording.lostBetween(0, 20, false), false);
});

await check(
    'a signature is short but in its tip, an integer is exact, and a step plot holds',
    async () => {
        const signature = 'virtual void JPH::JobSystemThreadPool::QueueJobs(Job**, uint)';
        const path = scratch('marks.weft');
        await new Puppet().run(
            'quality 7',
            'frames 20',
            `name ${signature}`,
            'frames 3',
            `save ${path}`,
        );
        weft('export', path, '-o', scratch('marks.html'), '--frames', '10-22');
        const viewer = await visit(pathToFileURL(scratch('marks.html')).href);
        const tip = await viewer.hover('JobSystemThreadPool::QueueJobs');
        assert.ok(tip.startsWith(signature) && tip.includes('value | 719000000000000123'), tip);
        await viewer.find('quality');
        await viewer.find('7');
        await viewer.show('Hitches');
        await viewer.waitFor('.cause', '/JobSystemThreadPool::QueueJobs');
        await viewer.show('Statistics');
        assert.equal((await viewer.table())[0][0], `${signature}/JobSystemThreadPool::QueueJobs`);
    },
);

await check('a file has the last 200,000 messages, and counts the others', async () => {
    await new Puppet(128).run('talk 350 1000', `save ${scratch('talk.html')}`);
    const { messages, messagesLeftOut } = decode('talk.html');
    assert.deepEqual(
        [messagesLeftOut, messages.length, messages[0].text, messages.at(-1)?.text],
        [150000, 200000, '150 0', '349 999'],
    );
});

await check('weft view holds little of a long capture, whatever it is asked', async () => {
    // In memory, these zones take 240 MB.
    await new Puppet(512).run('frames 2000 9998', `save ${scratch('long.weft')}`);
    const server = new Program(WEFT, ['view', scratch('long.weft')]);
    const viewer = await visit(await server.read());
    await viewer.find('update');
    await viewer.page.keyboard.press('End');
    await viewer.page.getByText('Explain frame 1999').click();
    await viewer.waitFor('#explanation', 'Frame 1999 took 10.0 ms');
    await showSectionStatistics(viewer);
    await viewer.waitFor('#summary', '20,000,000 zones');
    const status = readFileSync(`/proc/${server.child.pid}/status`, 'utf8');
    const peakMib = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024;
    // A sanitizer keeps freed memory.
    assert.ok(peakMib < 128 || process.env.PUPPET_CFLAGS, `${peakMib} MiB`);
});

await finish();
