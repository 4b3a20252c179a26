// The time to the first picture, and the page's memory. tests/bench/bench_view.sh runs it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { performance } from 'node:perf_hooks';
import { Program, WEFT, check, finish, scratch, visit } from './suite.js';
/** @import {Viewer} from './browser.js' */

const ROUNDS = 7;
const MILLIONS = [1, 100];

/** @param {number[]} values */
function median(values) {
    return values.sort((a, b) => a - b)[values.length >> 1];
}

/** @type {(what: string, values: number[], unit: string, limit?: number) => void} */
function report(what, [small, large], unit, limit = Infinity) {
    const ratio = large / small;
    console.log(
        `${what}: ${small.toFixed(1)} and ${large.toFixed(1)} ${unit}, ${ratio.toFixed(2)}x`,
    );
    assert.ok(ratio <= limit, `the limit is ${limit}x`);
}

/** To the nearest 10 ms. @param {Program} program */
function cpuMsOf({ child }) {
    const fields = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(' ');
    return 10 * (Number(fields[13]) + Number(fields[14]));
}

/** In MB, with its typed arrays. @param {Viewer} viewer */
async function memoryOf({ page }) {
    const session = await page.context().newCDPSession(page);
    await session.send('HeapProfiler.collectGarbage');
    await session.send('HeapProfiler.collectGarbage');
    const { usedSize, backingStorageSize } = await session.send('Runtime.getHeapUsage');
    return (usedSize + backingStorageSize) / 1e6;
}

// The browser and its tab are open already, so that they do not hide the difference.
await check('the first picture', async () => {
    const times = MILLIONS.map(() => /** @type {number[]} */ ([]));
    const [serving, drawing] = [structuredClone(times), structuredClone(times)];
    for (let round = 0; round < ROUNDS; round++) {
        for (const [index, millions] of MILLIONS.entries()) {
            const viewer = await visit('about:blank');
            const session = await viewer.page.context().newCDPSession(viewer.page);
            await session.send('Performance.enable', { timeDomain: 'threadTicks' });
            const start = performance.now();
            const server = new Program(WEFT, ['view', scratch(`${millions}.weft`)]);
            await viewer.page.goto(await server.read());
            await viewer.find('load');
            times[index].push(performance.now() - start);
            const { metrics } = await session.send('Performance.getMetrics');
            drawing[index].push(
                1000 * (metrics.find(({ name }) => name === 'TaskDuration')?.value ?? NaN),
            );
            serving[index].push(cpuMsOf(server));
            await viewer.page.close();
            await server.stop();
        }
    }
    report('from the command to the hitch on screen', times.map(median), 'ms', 2);
    // A busy machine's waiting would hide a difference in the above, but not in these.
    const [server, page] = [serving.map(median), drawing.map(median)];
    report("  the server's CPU time", server, 'ms');
    report("  the page's", page, 'ms');
    report('  both', [server[0] + page[0], server[1] + page[1]], 'ms', 2);
});

await check("the page's memory", async () => {
    const [opened, toured] = [[0], [0]];
    for (const [index, millions] of MILLIONS.entries()) {
        const viewer = await visit(
            await new Program(WEFT, ['view', scratch(`${millions}.weft`)]).read(),
        );
        await viewer.find('load');
        opened[index] = await memoryOf(viewer);
        for (let stop = 0; stop < 10; stop++) {
            await viewer.select(String(70 * millions * stop));
            await viewer.find(`Frame ${70 * millions * stop}`);
        }
        await viewer.page.getByLabel('Search').fill('think');
        await viewer.waitFor('#summary', /matches in the whole capture/);
        await viewer.press('Escape', 'Home');
        await viewer.show('Statistics');
        await viewer.page.getByText('Clear selection').click();
        await viewer.waitFor('#summary', RegExp(`: ${millions},\\d+,\\d+ zones`));
        toured[index] = await memoryOf(viewer);
    }
    report('on opening', opened, 'MB');
    report('after ten jumps, a search, zooming out and statistics', toured, 'MB', 1.25);
});

await finish();
