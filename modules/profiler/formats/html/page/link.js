// Where the records come from: the end of this very file, or the server that sent it.
import { Recording } from './recording.js';
import { readPacket } from './records.js';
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

export class Link {
    connected = false;
    trouble = ''; // why not, where that is known
    #token = new URLSearchParams(location.search).get('token') ?? '';

    /** @param {State} state */
    constructor(state) {
        this.state = state;
    }

    /**
     * @param {string} path
     * @param {Record<string, number>} numbers
     */
    address(path, numbers = {}) {
        const address = new URL(path, location.href);
        address.searchParams.set('token', this.#token);
        for (const [name, number] of Object.entries(numbers)) {
            address.searchParams.set(name, String(Math.max(0, Math.round(number))));
        }
        return address.href;
    }

    /**
     * Throws the server's own words if it refuses.
     * @param {string} path
     * @param {Record<string, number>} [numbers]
     * @param {string} [body]
     */
    async request(path, numbers, body) {
        const options = body === undefined ? {} : { method: 'POST', body };
        const response = await fetch(this.address(path, numbers), options).catch(() => {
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
     * @param {Record<string, number>} numbers
     * @param {() => boolean} isWanted
     */
    async ask(path, numbers, isWanted = () => true) {
        const { recording } = this.state;
        const response = await this.request(path, { ...numbers, sites: recording.sites.length });
        const packet = new Uint8Array(await response.arrayBuffer());
        if (isWanted()) {
            readPacket(recording, packet);
        }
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
            this.trouble = recording.refusal;
            this.state.changed();
            setTimeout(() => this.#retry(), RETRY_MS);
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
        if (!recording.refusal) {
            this.connected = true;
            this.trouble = '';
            state.take(recording);
        }
    }

    // A socket does not say why it was refused, and a plain request does.
    async #retry() {
        try {
            await this.request('/ping');
            this.connect();
        } catch (error) {
            const refused = error instanceof Error && error.cause === 403;
            this.trouble = refused
                ? 'The server has a new token. Open the address that it printed.'
                : '';
            this.state.changed();
            setTimeout(() => this.#retry(), RETRY_MS);
        }
    }
}
