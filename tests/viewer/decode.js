// Reads an HTML file's data with the page's own code, and no browser.
import { readFileSync } from 'node:fs';
import { inflateSync } from 'node:zlib';
import { bytesOfInlay } from '../../modules/profiler/formats/html/page/link.js';
import { Recording } from '../../modules/profiler/formats/html/page/recording.js';
import { readPacket } from '../../modules/profiler/formats/html/page/records.js';

/** @param {string} path */
export function decodePage(path) {
    const [, data] = /data-codec="deflate">([^<]*)/.exec(readFileSync(path, 'utf8')) ?? [];
    const recording = new Recording();
    readPacket(recording, inflateSync(bytesOfInlay(data)));
    return recording;
}
