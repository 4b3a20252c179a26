// Makes the pictures in docs/viewer.md from a running game.
// scripts/screenshots.sh runs it, with the folder to put them in.
import { resolve } from 'node:path';
import process from 'node:process';
import { GAME, Program, Puppet, WEFT, check, finish, scratch, visit } from './suite.js';

const folder = resolve(process.argv[2]);
// The lock is held for 72 ms, and first some 240 frames in.
const RELIGHT = /Frame \d{3,}\D*[6-9]\d\.\d ms/;

await check("the viewer's pictures are made", async () => {
    const options = [
        '--headless',
        '--level',
        'caverns',
        '--size',
        '640x360',
        '--user-dir',
        scratch('viewer-user'),
    ];
    const game = new Program(GAME, [
        ...options,
        '--exec',
        'prof.images() prof.serve{commands = true}',
    ]);
    const viewer = await visit((await game.read(/^The viewer is at /)).split(' ').at(-1) ?? '');
    const { page } = viewer;
    await viewer.show('Hitches');
    await page.locator('.hitch', { hasText: RELIGHT }).first().click();
    await viewer.waitFor('#explanation', 'relight chunks');
    await viewer.command('game.player()');
    await viewer.waitFor('#console-rows', 'web> game.player()');
    await page.screenshot({ path: `${folder}/viewer-hitches.png` });
    await page.locator('.cause', { hasText: 'relight chunks' }).first().click();
    await viewer.waitFor('#pinned', 'relight chunks');
    await page.mouse.move(0, 0);
    await viewer.settle();
    await page.screenshot({ path: `${folder}/viewer.png` });
});

await check("a comparison's picture is made", async () => {
    const paths = ['before', 'after'].map((name) => scratch(`${name}.weft`));
    for (const [side, path] of paths.entries()) {
        const loads = [2, 3, 5, 4, 2].map(
            (ms, part) => `frames 60 200 ${part > 1 ? ms + 4 * side : ms}`,
        );
        await new Puppet().run('section caves', ...loads, `save ${path}`);
    }
    process.chdir(scratch(''));
    const viewer = await visit(
        await new Program(WEFT, ['view', 'before.weft', 'after.weft']).read(),
    );
    await viewer.page.getByRole('gridcell', { name: 'io/load' }).click();
    await viewer.waitFor('#figure-0', 'io/load');
    await viewer.page.screenshot({ path: `${folder}/viewer-comparison.png` });
});

await finish();
