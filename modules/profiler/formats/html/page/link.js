// Where the records come from: the end of this very file, or the server that sent it.
import { Recording } from './recording.js';
import { noteHowFar, readPacket } from './records.js';
/** @import {State} from './state.js' */

const RETRY_MS = 1000;
const SILENCE_MS = 5000; // the server sends twenty packets a second, if only empty ones

/** @param {unknown} error */
export function causeOf(error) {
    return error instanceof Error ? error.message : String(error);
}

/**
 * Reads the base 85 that inlay.c writes.
 * @param {string} text
 */
export function bytesOfInlay(text) {
    const groups = new DataView(new ArrayBuffer(4 * Math.ceil(text.length / 5)));
    for (let at = 0; at < text.length; at += 5) {
        let group = 0;
        for (let index = at; index < at + 5; index++) {
            const code = text.charCodeAt(index);
            group = 85 * group + (index < text.length ? code - (code > 60 ? 36 : 35) : 84);
        }
        groups.setUint32((at / 5) * 4, group);
    }
    return new Uint8Array(groups.buffer, 0, Math.floor((4 * text.length) / 5));
}

/**
 * @param {HTMLElement} holder
 * @returns {Promise<Recording>}
 */
export async function readEmbedded(holder) {
    let bytes = bytesOfInlay(holder.textContent ?? '');
    if (holder.dataset.codec === 'deflate') {
        const plain = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
        bytes = new Uint8Array(await new Response(plain).arrayBuffer());
    }
    holder.remove();
    const recording = new Recording();
    readPacket(recording, bytes);
    if (!recording.complete) {
        throw new Error('its end is missing');
    }
    return recording;
}

/** @typedef {Record<string, number | string>} Query */

/**
 * The browser keeps the token for this host and port, so that the page's address needs none.
 * @param {string} [token] to keep
 */
function keptToken(token) {
    try {
        if (token) {
            localStorage.setItem('token', token);
        }
        return localStorage.getItem('token') ?? '';
    } catch {
        return ''; // its user has turned storage off
    }
}

export class Link {
    connected = false;
    connections = 0; // that have been made
    trouble = ''; // why there is none, where that is known
    lacksToken = false;
    token = new URLSearchParams(location.search).get('token') ?? keptToken();
    #failures = 0;

    /** @param {State} state */
    constructor(state) {
        this.state = state;
    }

    /**
     * @param {string} path
     * @param {Query} query
     */
    address(path, query = {}) {
        const address = new URL(path, location.href);
        address.searchParams.set('token', this.token);
        for (const [name, value] of Object.entries(query)) {
            const text = typeof value === 'number' ? Math.max(0, Math.round(value)) : value;
            address.searchParams.set(name, String(text));
        }
        return address.href;
    }

    /**
     * Throws the server's own words if it refuses.
     * @param {string} path
     * @param {Query} [query]
     * @param {string} [body]
     */
    async request(path, query, body) {
        const options = body === undefined ? {} : { method: 'POST', body };
        const response = await fetch(this.address(path, query), options).catch(() => {
            throw new Error('The server cannot be reached.');
        });
        if (!response.ok) {
            throw new Error(await response.text(), { cause: response.status });
        }
        return response;
    }

    /**
     * Adds the answer to the recording, unless it has ceased to be wanted.
     * @param {string} path
     * @param {Query} query
     * @param {() => boolean} isWanted
     */
    async ask(path, query, isWanted = () => true) {
        const { recording } = this.state;
        const response = await this.request(path, { ...query, sites: recording.sites.length });
        const packet = new Uint8Array(await response.arrayBuffer());
        return isWanted() ? readPacket(recording, packet) : undefined;
    }

    connect() {
        const socket = new WebSocket(this.address('/live').replace(/^http/, 'ws'));
        socket.binaryType = 'arraybuffer';
        // The game may be another run by now, so each connection starts afresh.
        const recording = new Recording();
        let heard = true;
        const watch = setInterval(() => (heard ? (heard = false) : lose()), SILENCE_MS);
        const lose = () => {
            clearInterval(watch);
            socket.onmessage = socket.onclose = null;
            socket.close();
            this.connected = false;
            this.trouble = recording.refusal || this.trouble;
            this.state.changed();
            setTimeout(() => this.#retry(), this.#failures++ ? RETRY_MS : 0);
        };
        socket.onclose = lose;
        socket.onmessage = (event) => {
            heard = true;
            if (event.data.byteLength) {
                this.#take(recording, new Uint8Array(event.data));
            }
        };
    }

    /**
     * @param {Recording} recording
     * @param {Uint8Array} packet
     */
    #take(recording, packet) {
        const { state } = this;
        readPacket(recording, packet, state.paused && state.recording === recording);
        if (recording.refusal) {
            return;
        }
        noteHowFar(recording, packet);
        if (!this.connected) {
            this.connected = true;
            this.connections++;
            this.trouble = '';
            keptToken(this.token);
            history.replaceState(null, '', location.pathname + location.hash);
        }
        state.take(recording);
    }

    // A socket does not say why it was refused, and a plain request does.
    async #retry() {
        try {
            await this.request('/ping');
            this.lacksToken = false;
            this.connect();
        } catch (error) {
            this.lacksToken = error instanceof Error && error.cause === 403;
            this.trouble = this.connections ? '' : causeOf(error);
            if (this.lacksToken && this.connections) {
                this.trouble = 'The server has a new token.';
            }
            this.state.changed();
            setTimeout(() => this.#retry(), RETRY_MS);
        }
    }
}
