// Reads the records that packet.c writes into a recording.
import { readBlocks } from './blocks.js';
import { Reader } from './reader.js';
import { USE } from './recording.js';
/** @import {Recording, Spread} from './recording.js' */

const MOST_IMAGES = 500;

/** @typedef {(recording: Recording, record: Reader) => void} RecordReader */

/** @type {RecordReader} */
function readAbout(recording, record) {
    recording.use = record.number();
    recording.commands = Boolean(record.number());
    recording.hasImages = Boolean(record.number());
    recording.name = record.string();
    recording.warning = record.string();
    recording.details = new Map(record.rest(() => [record.string(), record.string()]));
}

/** @type {RecordReader} */
function readSites(recording, record) {
    for (let index = record.number(); record.hasMore(); index++) {
        recording.sites[index] = {
            channel: record.string(),
            name: record.string(),
            place: record.string(),
            color: record.number(),
            style: record.number(),
            canonical: index - record.number(),
        };
    }
}

/** @type {RecordReader} */
function readTracks(recording, record) {
    while (record.hasMore()) {
        const track = recording.track(record.number());
        const [kind, group, name] = [record.number(), record.signed(), record.string()];
        if (kind !== track.kind || group !== track.group || name !== track.name) {
            Object.assign(track, { kind, group, name });
            recording.tracksChanged();
        }
    }
}

/** @type {RecordReader} */
function readFrames(recording, record) {
    let [number, end] = [0, 0];
    const frames = record.rest(() => {
        number += record.number();
        const begin = end + record.signed();
        const [flags, dropped] = [record.number(), record.number()];
        const [open, gap] = [Boolean(flags & 4), Boolean(flags & 8)];
        end = begin + record.number();
        return {
            number,
            begin,
            end,
            gpu: record.number(),
            gpuState: flags & 3,
            open,
            gap,
            dropped,
        };
    });
    recording.setFrames(frames);
}

/** @type {RecordReader} */
function readLog(recording, record) {
    recording.messagesLeftOut += record.number();
    for (let time = 0; record.hasMore(); ) {
        time += record.signed();
        const [frame, color] = [record.number(), record.number()];
        recording.messages.push({
            time,
            frame,
            color,
            track: record.string(),
            text: record.string(),
        });
    }
}

/** @type {RecordReader} */
function readHitches(recording, record) {
    recording.hitches = record.rest(() => ({
        frame: record.number(),
        begin: record.signed(),
        duration: record.signed(),
        excess: record.signed(),
        text: record.string(),
    }));
}

/**
 * @param {Reader} record
 * @returns {Spread}
 */
function readSpread(record) {
    const [min, average, p50, p95, p99, max] = Array.from({ length: 6 }, () => record.signed());
    return { min, average, p50, p95, p99, max };
}

/** @type {RecordReader} */
function readStatistics(recording, record) {
    // A server's answer takes the place of the one before.
    if (recording.use !== USE.file) {
        recording.statistics.splice(recording.use === USE.capture ? 1 : 0);
    }
    recording.statistics.push({
        first: record.number(),
        last: record.number(),
        frames: record.number(),
        gaps: record.number(),
        zones: record.number(),
        frameTime: readSpread(record),
        rows: record.rest(() => ({
            site: record.number(),
            gpu: Boolean(record.number()),
            count: record.number(),
            total: record.signed(),
            self: record.signed(),
            suspended: record.signed(),
            ...readSpread(record),
        })),
    });
}

/** @type {RecordReader} */
function readExplanation(recording, record) {
    const frame = record.number();
    recording.explanations.set(frame, {
        frame,
        begin: record.signed(),
        end: record.signed(),
        headline: record.string(),
        causes: Array.from({ length: record.number() }, () => ({
            extra: record.signed(),
            channel: record.string(),
            name: record.string(),
            text: record.string(),
            detail: record.string(),
            track: record.number(),
            depth: record.number(),
            begin: record.signed(),
            end: record.signed(),
        })),
        lines: [record.string(), record.string()].filter(Boolean),
        caveats: record.rest(() => record.string()),
    });
}

/** @type {RecordReader} */
function readImage(recording, record) {
    const [frame, last, width, height] = Array.from({ length: 4 }, () => record.number());
    recording.images.push({ frame, last, width, height, tiles: record.bytes.slice(record.at) });
    recording.images.splice(0, recording.images.length - MOST_IMAGES);
}

/** @type {RecordReader} */
function readWindow(recording, record) {
    if (recording.use === USE.live) {
        recording.forgetFrames();
    } else {
        recording.forgetZones();
    }
    recording.window = { begin: record.signed(), end: record.signed() };
}

/** @type {RecordReader} */
function readLoss(recording, record) {
    recording.framesLost += record.number();
}

/** @type {RecordReader} */
function readRefusal(recording, record) {
    recording.refusal = new TextDecoder().decode(record.bytes);
}

/** @type {RecordReader} */
function readEnd(recording) {
    recording.complete = true;
}

// In the order of weft_record_tag, from 1.
const RECORD_READERS = [
    readAbout,
    readSites,
    readTracks,
    readFrames,
    readBlocks,
    readLog,
    readHitches,
    readStatistics,
    readExplanation,
    readImage,
    readWindow,
    readLoss,
    readRefusal,
    readEnd,
];
const TIMELINE_READERS = new Set([readTracks, readFrames, readBlocks]);

/**
 * @param {Recording} recording
 * @param {Uint8Array} packet
 * @param {boolean} frozen whether to leave the frames and their zones as they are
 */
export function readPacket(recording, packet, frozen = false) {
    for (const reader = new Reader(packet); reader.hasMore(); ) {
        const read = RECORD_READERS[reader.take(1)[0] - 1];
        const record = new Reader(reader.take(reader.view(4).getUint32(0, true)));
        if (!read) {
            throw new Error('it has a record of an unknown kind');
        }
        if (!(frozen && TIMELINE_READERS.has(read))) {
            read(recording, record);
        }
    }
}
