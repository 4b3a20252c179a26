// Reads the records of packet.h into a recording.
import { readBlocks } from './blocks.js';
import { Reader } from './reader.js';
import { USE } from './recording.js';
/** @import {Recording} from './recording.js' */

const MOST_IMAGES = 500;
const MOST_SERVED_STATISTICS = 16;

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
            signature: record.string(),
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
        const [kind, ended] = [record.number(), record.number() > 0 || track.ended];
        const [group, name] = [record.signed(), record.string()];
        const same = kind === track.kind && group === track.group && name === track.name;
        if (!same || ended !== track.ended) {
            Object.assign(track, { kind, ended, group, name });
            recording.tracksChanged();
        }
    }
}

/** @type {RecordReader} */
function readFrames(recording, record) {
    let [number, end] = [0, 0];
    let section = { start: 0, name: '' };
    const frames = record.rest(() => {
        number += record.number();
        const begin = end + record.signed();
        const [flags, dropped] = [record.number(), record.number()];
        const [open, gap] = [Boolean(flags & 4), Boolean(flags & 8)];
        end = begin + record.number();
        const gpu = record.number();
        if (flags & 16) {
            section = { start: record.number(), name: record.string() };
        }
        return { number, section, begin, end, gpu, gpuState: flags & 3, open, gap, dropped };
    });
    recording.setFrames(frames);
}

/** @type {RecordReader} */
function readLog(recording, record) {
    recording.messagesLeftOut += record.number();
    while (record.hasMore()) {
        const time = record.signed();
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
    recording.hitches = record.rows();
    if (recording.use === USE.live) {
        recording.worst = new Map();
    }
}

/** @type {RecordReader} */
function readWorst(recording, record) {
    const [section, frame] = [record.number(), record.number()];
    recording.worst.set(section, frame);
    if (record.number()) {
        recording.opening = frame;
    }
}

/** @type {RecordReader} */
function readStatistics(recording, record) {
    const { statistics, use } = recording;
    statistics.push({
        first: record.number(),
        last: record.number(),
        frames: record.number(),
        gaps: record.number(),
        median: record.signed(),
        p99: record.signed(),
        max: record.signed(),
        rows: record.rows(),
    });
    if (use !== USE.file) {
        statistics.splice(0, statistics.length - (use === USE.live ? 1 : MOST_SERVED_STATISTICS));
    }
}

/** @type {RecordReader} */
function readExplanation(recording, record) {
    const [findings] = record.rows();
    recording.explanations.set(findings.frame, {
        ...findings,
        causes: record.rows().map((cause) => ({
            ...cause,
            shown: record.string(),
            detail: record.string(),
            place: {
                track: record.number(),
                depth: record.number(),
                begin: record.signed(),
                end: record.signed(),
            },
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
    readWorst,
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
