// The served page: following a game, pausing, commands, downloads and reconnecting; and `weft view`.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import {
    GAME,
    MARKUP,
    Program,
    Puppet,
    SCENE,
    WEFT,
    assertImagesShow,
    assertMarkupIsText,
    check,
    download,
    finish,
    gameOptions,
    scratch,
    until,
    visit,
    weft,
} from './suite.js';
/** @import {Viewer} from './browser.js' */

await check('the page follows the game, pauses and resumes, and the game knows of it', async () => {
    const game = new Puppet();
    await game.run('frames 10 3');
    const address = await game.serve();
    assert.equal(await game.ask('viewers'), '0 false');
    const viewer = await visit(address.href);
    await viewer.find('Frame 9');
    assert.equal(await game.ask('viewers'), '1 true');
    await game.run('frames 20 3');
    await viewer.find('Frame 29');
    await viewer.page.getByText('Pause').click();
    await game.run('frames 20 3', 'name while paused');
    await viewer.waitFor('#console-rows', 'while paused');
    await viewer.page.keyboard.press('End');
    await viewer.find('Frame 29');
    assert.match(await viewer.hover('update'), /time \| 9.00 ms/);
    await viewer.show('Statistics');
    await viewer.waitFor('#summary', 'Frame 29: 5 zones');
    await viewer.page.getByText('Resume').click();
    await game.run('frames 200 3');
    await viewer.waitFor('#summary', 'Frames 131–250: 600 zones');
    assert.deepEqual((await viewer.table())[0].slice(0, 3), ['game/update', '120', '1.08 s']);
    assert.ok(viewer.requests.every((request) => new URL(request).host === address.host));
    await viewer.page.goto('about:blank');
    await until(async () => (await game.ask('viewers')) === '0 false');
});

await check('a hitch is explained and shown after the history has moved on', async () => {
    const game = new Puppet(4);
    await game.run('frames 40 5', 'frames 1 5 60', 'frames 600 1000');
    const viewer = await visit((await game.serve()).href);
    await viewer.find('Frame 640');
    await viewer.show('Hitches');
    await viewer.waitFor('#explanation', 'Frame 40 took 70.0 ms');
    await viewer.page.locator('.cause').first().click();
    await viewer.waitFor('#pinned', 'rock.dds');
    await viewer.find('Frame 40');
});

await check('frame images are fetched as they are wanted', async () => {
    const game = new Puppet();
    await game.run('images', 'frames 100', 'frames 1 0 60', 'frames 99');
    await assertImagesShow(await visit((await game.serve()).href));
});

await check('names and messages stay text', async () => {
    const game = new Puppet();
    const viewer = await visit((await game.serve()).href);
    await game.run('frames 20', `name ${MARKUP}`, 'frames 3');
    await assertMarkupIsText(viewer);
});

await check("a console line runs on the game's thread, and its reply comes back", async () => {
    const game = new Puppet();
    const viewer = await visit((await game.serve({ commands: true })).href);
    await viewer.command('say "héllo"');
    let ran = '';
    await until(async () => (ran = await game.ask('commands')));
    assert.equal(ran, '[say "héllo"]');
    await game.run('frames 1');
    await viewer.waitFor('#console-rows', 'ran say "héllo"');
    await viewer.page.keyboard.press('ArrowUp');
    assert.equal(await viewer.page.getByLabel('Console').inputValue(), 'say "héllo"');
});

await check('the page downloads a capture, and a page', async () => {
    const game = new Puppet();
    await game.run('frames 12 3');
    const viewer = await visit((await game.serve()).href);
    const { frames, zones } = weft('info', await download(viewer, 'Download capture'));
    assert.deepEqual([frames, zones], [12, 60]);
    const saved = await visit(pathToFileURL(await download(viewer, 'Download HTML')).href);
    await saved.find('Frame 1');
    await saved.page.keyboard.press('End');
    await saved.find('Frame 11');
});

await check(
    'the page reconnects by itself, to a new run too if the token is the same',
    async () => {
        const token = 'the-same-token-each-run';
        const first = new Puppet();
        await first.run('frames 50');
        const address = await first.serve({ token });
        const port = Number(address.port);
        const viewer = await visit(address.href);
        await viewer.find('Frame 49');
        await first.stop();
        await viewer.waitFor('#connection', 'Reconnecting');
        await viewer.find('Frame 49');
        const second = new Puppet();
        await second.run('frames 5');
        await second.serve({ port, token });
        await viewer.find('Frame 4');
        assert.equal(await viewer.text('#connection'), 'Live');
        await second.stop();
        await new Puppet().serve({ port });
        await viewer.waitFor('#banner', 'new token');
    },
);

/**
 * Has the puppet run a line from the page, which it answers with "ran" and the line.
 * @param {Puppet} game
 * @param {Viewer} viewer
 * @param {string} line
 */
async function runFromPage(game, viewer, line) {
    await viewer.command(line);
    await until(() => game.ask('commands'));
}

/** @param {Viewer} viewer */
async function textsOfMessages(viewer) {
    return (await viewer.table('#messages')).map((row) => row.at(-1));
}

await check('a page that falls behind says what it missed, in its log too', async () => {
    const game = new Puppet(4);
    const viewer = await visit((await game.serve()).href);
    await game.run('talk 1 1');
    await viewer.find('Frame 0');
    await game.run('frames 10 200000', 'talk 1 2'); // each is more than a page may be behind by
    await viewer.waitFor('#console-rows', '0 1');
    await viewer.waitFor(
        '#banner',
        /fell behind the game, and ([1-9]|10) frames? did not reach it/,
    );
    await viewer.waitFor('#console-rows', /\[\d+ frames? did not reach this page/);
});

await check(
    'a page that was cut off keeps its log, and counts the frames that it missed',
    async () => {
        const game = new Puppet(4);
        const address = await game.serve({ commands: true });
        const viewer = await visit(address.href);
        await game.run('talk 1 1');
        await viewer.find('Frame 0');
        await runFromPage(game, viewer, 'first');
        await game.run('frames 1');
        await viewer.find('Frame 1');
        await game.run('stop', 'frames 40 20000', 'talk 1 2');
        await game.serve({ port: Number(address.port) });
        await viewer.find('Frame 42');
        await viewer.show('Messages');
        const [, lost] =
            /and (\d+) frames did not reach it/.exec(await viewer.text('#banner')) ?? [];
        assert.deepEqual(await textsOfMessages(viewer), [
            '0 0',
            'ran first',
            `[${lost} frames did not reach this page, nor did any messages of that time.]`,
            '0 0',
            '0 1',
        ]);
        await viewer.waitFor('#summary', 'On this page: 4 messages');
        await viewer.show('Timeline');
        await viewer.page.locator('#timeline').focus();
        await viewer.press('F3', 'Home');
        await viewer.find(`Frame ${2 + Number(lost)}`);
    },
);

await check('a reply comes once, even if its frame or the messages round it are lost', async () => {
    const game = new Puppet(4);
    const address = await game.serve({ commands: true });
    await fetch(new URL(`/command${address.search}`, address), { method: 'POST', body: 'early' });
    assert.equal(await game.ask('commands'), '[early]');
    await game.run('frames 40 20000');
    const viewer = await visit(address.href);
    await viewer.waitFor('#console-rows', 'ran early');
    await runFromPage(game, viewer, 'plain');
    await viewer.waitFor('#console-rows', 'ran plain'); // though no frame has ended since
    await game.run('frames 1');
    await viewer.find('Frame 40');
    await runFromPage(game, viewer, 'drowned');
    await game.run('talk 1 2500');
    await viewer.waitFor('#console-rows', '0 2499');
    await viewer.show('Messages');
    await viewer.page.getByLabel('Search').fill('r');
    await viewer.waitFor('#summary', 'matching line');
    assert.deepEqual(await textsOfMessages(viewer), [
        'ran early',
        'ran plain',
        'ran drowned',
        '[501 messages did not reach this page.]',
    ]);
});

await check('weft view serves a capture, and hands it over as it is', async () => {
    const viewer = await visit(await new Program(WEFT, ['view', SCENE]).read());
    await viewer.find('Graphics');
    await viewer.page.keyboard.press('End');
    await viewer.page.getByText('Explain frame 1').click();
    await viewer.waitFor('#explanation', 'Frame 1 took 20.0 us');
    await viewer.show('Statistics');
    await viewer.waitFor('#summary', 'Frame 1: 11 zones');
    await viewer.page.getByText('Clear selection').click();
    await viewer.waitFor('#summary', 'Frames 0–2: 18 zones');
    assert.ok(await viewer.page.getByLabel('Console').isHidden());
    assert.deepEqual(readFileSync(await download(viewer, 'Download capture')), readFileSync(SCENE));
});

await check('weft view fetches a large capture a part at a time', async () => {
    await new Puppet(256).run('frames 1 1', 'frames 30 100000', `save ${scratch('large.weft')}`);
    const viewer = await visit(await new Program(WEFT, ['view', scratch('large.weft')]).read());
    await viewer.find('update');
    await viewer.page.getByLabel('Search').fill('game/update');
    await viewer.waitFor('#summary', '31 matches in the whole capture');
    await viewer.page.keyboard.press('Escape');
    await viewer.page.keyboard.press('Home');
    await viewer.find(/^Move here to load/);
    await viewer.page.locator('#strip').click({ position: { x: 160, y: 30 } });
    await viewer.find('Frame 0');
    assert.match(await viewer.hover('update'), /time \| 9.00 ms/);
});

await check('weft-game --serve shows the game and its log, with commands off', async () => {
    const game = new Program(GAME, gameOptions('--serve', '--level', 'caverns'));
    const address = new URL((await game.read(/^The viewer is at /)).split(' ').at(-1) ?? '');
    const viewer = await visit(address.href);
    await viewer.find('GPU');
    await viewer.waitFor('#title', 'weft-game · caverns');
    assert.ok(await viewer.page.getByLabel('Console').isDisabled());
});

await check(
    "prof.serve lets the page run Lua, and the token stays out of the game's log",
    async () => {
        // A headless game has no frame limit, so its zones could keep a slow browser busy.
        const quietly = 'prof.channel("*", false) prof.serve{commands = true}';
        const game = new Program(GAME, gameOptions('--exec', quietly));
        const address = new URL((await game.read(/^The viewer is at /)).split(' ').at(-1) ?? '');
        const viewer = await visit(address.href);
        await viewer.waitFor('#connection', 'Live');
        await viewer.page.keyboard.press('F3');
        await viewer.show('Messages');
        await viewer.command(
            'prof.serve() print(("x"):rep(900) .. "\\n" .. ("y"):rep(900) .. "\\nviewers", prof.viewer.count())',
        );
        await viewer.waitFor('#messages', /viewers\t1/);
        await viewer.waitFor('#messages', `The viewer is at ${address.origin}/?token=...`);
        await viewer.command('later = "Hush-from-the-page-0123" print("got " .. later)');
        await viewer.waitFor('#messages', 'got ...');
        await viewer.command('prof.serve{token = "Hush-refused-0123456789"}');
        await viewer.waitFor('#messages', 'already being served');
        const rows = await viewer.page.locator('#messages').innerText();
        assert.match(rows, /web> prof.serve\{token = \.\.\./);
        assert.doesNotMatch(rows, /Hush/);
        await viewer.command('prof.viewer.stop() prof.serve{prot = 1}');
        await game.read(/prof.serve takes .* not prot/);
        await viewer.waitFor('#connection', 'Reconnecting');
    },
);

await finish();
