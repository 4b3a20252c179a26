// What the server refuses. Every request here goes to a server that the check itself has started.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readdirSync, readlinkSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { Recording } from '../../modules/profiler/formats/html/page/recording.js';
import { readPacket } from '../../modules/profiler/formats/html/page/records.js';
import {
    GAME,
    Program,
    Puppet,
    SCENE,
    WEFT,
    afterwards,
    check,
    finish,
    gameOptions,
    until,
    visit,
} from './suite.js';
/** @import {Socket} from 'node:net' */

const UPGRADE = {
    connection: 'Upgrade',
    upgrade: 'websocket',
    'sec-websocket-version': '13',
    'sec-websocket-key': 'dGhlIHNhbXBsZSBub25jZQ==',
};
const ROUTES = [
    '/',
    '/live',
    '/ping',
    '/table',
    '/frames',
    '/count',
    '/next',
    '/previous',
    '/worst',
    '/explanation',
    '/image',
    '/zones',
    '/capture.weft',
    '/capture.html',
    '/command',
    '/completion',
];

/**
 * @param {URL} address
 * @param {string} path
 * @param {{method?: string, headers?: Record<string, string>, body?: string}} options
 * @returns {Promise<{status?: number, socket?: Socket}>} with a socket that is not being read, if it upgraded
 */
function send({ hostname, port }, path, { method, headers, body } = {}) {
    return new Promise((resolve, reject) => {
        request({ hostname, port, path, method, headers, agent: false })
            .on('response', (response) => resolve({ status: response.resume().statusCode }))
            .on('upgrade', (response, socket, head) => {
                socket
                    .on('error', () => {})
                    .pause()
                    .unshift(head);
                afterwards(() => socket.destroy());
                resolve({ status: response.statusCode, socket });
            })
            .on('error', reject)
            .end(body);
    });
}

/** @type {(...words: Parameters<typeof send>) => Promise<number | undefined>} */
const statusOf = async (...words) => (await send(...words)).status;

/**
 * Reads a WebSocket's binary messages into a recording.
 * @param {Socket} socket
 */
function listen(socket) {
    const recording = new Recording();
    let bytes = Buffer.alloc(0);
    socket.resume().on('data', (more) => {
        for (bytes = Buffer.concat([bytes, more]); bytes.length >= 10; ) {
            const start = bytes[1] === 127 ? 10 : bytes[1] === 126 ? 4 : 2;
            const end =
                start +
                (start === 10
                    ? bytes.readUInt32BE(6)
                    : start === 4
                      ? bytes.readUInt16BE(2)
                      : bytes[1]);
            if (end > bytes.length) {
                break;
            }
            readPacket(recording, bytes.subarray(start, bytes[0] === 0x82 ? end : start));
            bytes = bytes.subarray(end);
        }
    });
    return recording;
}

/**
 * The addresses that a process listens on, as the kernel writes them.
 * @param {Puppet} game
 */
function listeningAddresses({ child }) {
    const folder = `/proc/${child.pid}/fd`;
    const held = readdirSync(folder).map((name) => readlinkSync(`${folder}/${name}`));
    const rows = readFileSync(`/proc/${child.pid}/net/tcp`, 'utf8')
        .trim()
        .split('\n')
        .map((row) => row.trim().split(/ +/));
    return rows
        .filter((row) => held.includes(`socket:[${row[9]}]`))
        .map((row) => row[1].split(':')[0]);
}

await check('nothing listens until it is asked to, and then only on loopback', async () => {
    const game = new Puppet();
    await game.run('frames 3');
    assert.deepEqual(listeningAddresses(game), []);
    const address = await game.serve();
    assert.deepEqual(listeningAddresses(game), ['0100007F']);
    assert.match(address.href, /^http:\/\/127.0.0.1:\d+\/\?token=[0-9a-f]{32}$/);
    assert.notEqual((await new Puppet().serve()).search, address.search);
    await game.run('stop');
    assert.deepEqual(listeningAddresses(game), []);
});

await check('every route needs the token, its own Host and its own Origin', async () => {
    const game = new Puppet();
    await game.run('frames 3');
    const address = await game.serve({ commands: true });
    const { search } = address;
    for (const path of ROUTES) {
        const [method, body] = path.startsWith('/com') ? ['POST', 'refused'] : [];
        const usual = path === '/live' ? UPGRADE : {};
        const attempt = (/** @type {string} */ query, headers = {}) =>
            statusOf(address, path + query, { method, body, headers: { ...usual, ...headers } });
        for (const query of [
            '',
            '?token=',
            search.slice(0, -1),
            `${search}0`,
            `${search.slice(0, -1)}x`,
        ]) {
            assert.equal(await attempt(query), 403, path + query);
        }
        assert.equal(await attempt(search, { host: `rebound.test:${address.port}` }), 403, path);
        assert.equal(await attempt(search, { origin: 'http://127.0.0.1:1' }), 403, path);
        assert.equal(await game.ask('commands'), '');
        // A live page searches its own frames, and this game offers no completions.
        const status = {
            '/live': 101,
            '/count': 404,
            '/next': 404,
            '/previous': 404,
            '/completion': 503,
        }[path];
        assert.equal(await attempt(search, { origin: address.origin }), status ?? 200, path);
        await game.ask('commands');
    }
});

await check('in Chromium, another site gets nowhere even with the token', async () => {
    const game = new Puppet();
    const address = await game.serve({ commands: true });
    const site = createServer((_, response) =>
        response.setHeader('content-type', 'text/html').end('<p>elsewhere'),
    );
    await once(site.listen(0, '127.0.0.1'), 'listening');
    afterwards(() => {
        site.close();
        site.closeAllConnections();
    });
    const { port } = /** @type {import('node:net').AddressInfo} */ (site.address());
    const { page } = await visit(`http://127.0.0.1:${port}/`);
    const probe = () =>
        page.evaluate(
            async ({ host, search }) => {
                await fetch(`http://${host}/command${search}`, {
                    method: 'POST',
                    mode: 'no-cors',
                    body: 'hello',
                }).catch(() => {});
                const socket = new WebSocket(`ws://${host}/live${search}`);
                return new Promise(
                    (resolve) => (socket.onopen = socket.onerror = ({ type }) => resolve(type)),
                );
            },
            { host: address.host, search: address.search },
        );
    assert.deepEqual([await probe(), await game.ask('commands')], ['error', '']);
    assert.equal(
        (await page.goto(address.href.replace('127.0.0.1', 'rebound.test')))?.status(),
        403,
    );
    assert.equal((await page.goto(address.origin))?.status(), 403);
    await page.getByText('The token is missing').waitFor();
    await page.goto(address.href);
    assert.deepEqual([await probe(), await game.ask('commands')], ['open', '[hello]']);
});

await check('no file is served, and bad requests are refused', async () => {
    const address = await new Puppet().serve();
    for (const path of [
        '/LICENSE',
        '/../LICENSE',
        '/%2e%2e/LICENSE',
        '/tests/',
        '/live',
        '/live/x',
    ]) {
        assert.equal(await statusOf(address, path + address.search), 404, path);
    }
    assert.equal(await statusOf(address, `/${address.search}`, { method: 'PUT', body: 'x' }), 405);
    assert.equal(await statusOf(address, `/command${address.search}`), 405);
    for (const query of ['frame=x', 'frame=-1', 'frame=5&last=4', `frame=${'9'.repeat(19)}`]) {
        assert.equal(await statusOf(address, `/table${address.search}&${query}`), 400, query);
    }
    assert.equal(await statusOf(address, `/zones${address.search}&frame=7`), 404);
});

await check(
    "a capture's routes are guarded too, and outlive numbers and names that fit nothing",
    async () => {
        const address = new URL(await new Program(WEFT, ['view', SCENE]).read());
        const far = 2 ** 52;
        for (const path of ['/table', '/frames', '/zones', '/count', '/next', '/previous']) {
            assert.equal(await statusOf(address, path), 403, path);
            assert.equal(
                await statusOf(address, path + address.search, { method: 'POST' }),
                405,
                path,
            );
            assert.equal(await statusOf(address, `${path}${address.search}&zone=x`), 400, path);
            for (const query of [
                `last=${far}&time=${far}&reach=${far}`,
                `frame=${far}`,
                `zone=${far}&sites=${far}`,
                'lower=%ff%e2&upper=&sort=-',
            ]) {
                const status = await statusOf(address, `${path}${address.search}&${query}`);
                assert.ok(status === 200 || status === 404, `${path} ${query}: ${status}`);
            }
            assert.equal(await statusOf(address, path + address.search), 200, path);
        }
        assert.equal(await statusOf(address, `/table${address.search}&name=../LICENSE`), 404);
        assert.equal(
            await statusOf(address, `/completion${address.search}`, { method: 'POST', body: 'x' }),
            403,
        );
    },
);

await check(
    'commands are off until the game opts in, and then capped in size and number',
    async () => {
        const game = new Puppet();
        let address = await game.serve();
        const post = (/** @type {string} */ body, headers = {}) =>
            statusOf(address, `/command${address.search}`, { method: 'POST', body, headers });
        assert.equal(await post('off'), 403);
        assert.equal(await game.ask('commands'), '');
        await game.run('stop');
        address = await game.serve({ commands: true });
        assert.equal(await post('', { 'content-length': '4096' }), 413);
        assert.equal(await post('a\0b'), 400);
        const lines = Array.from({ length: 16 }, (_, index) =>
            index ? `line ${index}` : 'x'.repeat(4095),
        );
        for (const line of lines) {
            assert.equal(await post(line), 200);
        }
        assert.equal(await post('one too many'), 429);
        assert.equal(await game.ask('commands'), `[${lines.join('][')}]`);
    },
);

await check('a viewer past the limit is told, and gets in when another leaves', async () => {
    const game = new Puppet();
    const address = await game.serve({ viewers: 1 });
    const { socket } = await send(address, `/live${address.search}`, { headers: UPGRADE });
    await until(async () => (await game.ask('viewers')) === '1 true');
    const viewer = await visit(address.href);
    await viewer.waitFor('#banner', 'Too many viewers are connected: the limit is 1.');
    socket?.destroy();
    await viewer.waitFor('#connection', 'Live');
    assert.equal(await viewer.text('#banner'), '');
});

await check('a client that stops reading, or sends a huge message, holds nothing up', async () => {
    const game = new Puppet(4);
    const address = await game.serve();
    const { socket } = await send(address, `/live${address.search}`, { headers: UPGRADE });
    assert.ok(socket);
    await game.run('frames 1');
    await until(() => socket.readableLength > 0);
    socket.write(Buffer.from([0x82, 0xff, 0, 0, 0, 0, 0x40, 0, 0, 0, 1, 2, 3, 4])); // claims 1 GiB
    socket.write(Buffer.alloc(64 << 20));
    await game.run('frames 10 100000', 'frames 1 1'); // each is more than a page may be behind by
    const recording = listen(socket);
    await until(() => recording.frames.at(-1)?.number === 11);
    assert.ok(socket.writableLength > 0, 'what it sends is not read');
    assert.ok(recording.framesLost > 0);
    assert.ok(
        recording.frames.length + recording.framesLost >= 12,
        'no frame goes unaccounted for',
    );
});

await check('a port in use is a clear error, from C, Lua and the command', async () => {
    const { port } = await new Puppet().serve();
    const cause = new RegExp(`cannot serve on 127.0.0.1:${port}: the port is in use`);
    assert.match(await new Puppet().ask(`serve ${port}`), cause);
    const view = spawnSync(WEFT, ['view', SCENE, '--port', port], {
        encoding: 'utf8',
        timeout: 60000,
    });
    assert.match(view.stderr, cause);
    assert.equal(view.status, 2);
    const game = spawnSync(
        GAME,
        gameOptions('--frames', '1', '--exec', `prof.serve{port = ${port}}`),
        { encoding: 'utf8' },
    );
    assert.match(game.stdout, cause);
    assert.equal(game.status, 1);
});

await check('bad settings are refused', async () => {
    const game = new Puppet();
    assert.match(await game.ask('serve 70000'), /at most 65535/);
    assert.match(await game.ask('serve 0 0 33'), /at most 32/);
    assert.match(await game.ask('serve 0 0 0 short'), /a token is 16 to 64/);
    assert.match(
        spawnSync(WEFT, ['view', SCENE, '--host', 'no address'], { encoding: 'utf8' }).stderr,
        /IPv4 address/,
    );
    await game.serve();
    assert.match(await game.ask('serve'), /already being served/);
});

await finish();
