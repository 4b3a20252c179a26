// Reads the records of packet.h into a recording.
import { readBlocks } from './blocks.js';
import { addLogged, addReply, noteLoss } from './live_log.js';
import { Reader } from './reader.js';
import { USE } from './recording.js';
import { keepLatest } from './rows.js';
/** @import {Recording} from './recording.js' */

const MOST_IMAGES = 500;
const MOST_SERVED_EXPLANATIONS = 100;
const MOST_BACKLOG_BYTES = 8 << 20;

/** @typedef {(recording: Recording, record: Reader) => object | void} RecordReader gives any answer */

/** @type {RecordReader} */
function readAbout(recording, record) {
    recording.use = record.number();
    recording.commands = Boolean(record.number());
    recording.hasImages = Boolean(record.number());
    recording.name = record.string();
    recording.warning = record.string();
    recording.death = { text: record.string(), frame: record.number() };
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

/** @param {Reader} record */
function framesOfRecord(record) {
    let [number, end] = [0, 0];
    let section = { start: 0, name: '' };
    return record.rest(() => {
        number += record.number();
        const begin = end + record.signed();
        const [flags, dropped] = [record.number(), record.number()];
        const [open, gap] = [Boolean(flags & 4), Boolean(flags & 8)];
        end = begin + record.number();
        const gpu = record.number();
        if (flags & 16) {
            section = { start: record.number(), name: record.string() };
        }
        const [gpuState, afterHole] = [flags & 3, Boolean(flags & 32)];
        return {
            number,
            slot: 0,
            section,
            begin,
            end,
            gpu,
            gpuState,
            open,
            gap,
            afterHole,
            dropped,
        };
    });
}

/** @type {RecordReader} */
function readFrames(recording, record) {
    const frames = framesOfRecord(record);
    if (recording.use === USE.capture) {
        recording.replaceFrames(recording.samples.withWindow(frames));
    } else {
        recording.setFrames(frames);
    }
}

/** @type {RecordReader} */
function readSample(recording, record) {
    const [first, last, step] = [record.number(), record.number(), record.number()];
    const frames = framesOfRecord(record);
    recording.replaceFrames(recording.samples.withSample({ first, last, step, frames }));
}

/** @param {Reader} record */
function messageOfRecord(record) {
    const [time, frame, color] = [record.signed(), record.number(), record.number()];
    return { time, frame, color, track: record.string(), text: record.string() };
}

/** @type {RecordReader} */
function readLog(recording, record) {
    const leftOut = record.number();
    const logged = record.rest(() => messageOfRecord(record));
    recording.messagesLeftOut += leftOut;
    if (recording.use !== USE.live) {
        recording.messages = recording.messages.concat(logged);
        return;
    }
    if (leftOut) {
        noteLoss(recording, logged[0], 'message', leftOut);
    }
    addLogged(recording, logged);
}

/** @type {RecordReader} */
function readReply(recording, record) {
    addReply(recording, { ...messageOfRecord(record), isReply: true });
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
function readTable(recording, record) {
    const table = {
        name: record.string(),
        first: record.number(),
        last: record.number(),
        isSection: Boolean(record.number()),
        warning: record.string(),
        ...record.table(),
        caption: record.restAsText(),
    };
    if (recording.use === USE.file) {
        recording.tables.push(table);
    }
    return table;
}

/** @type {RecordReader} */
function readTableList(recording, record) {
    recording.tableList = record.rest(() => ({
        name: record.string(),
        help: record.string(),
        ofFrames: Boolean(record.number()),
    }));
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
    if (recording.use !== USE.file) {
        keepLatest(recording.explanations, MOST_SERVED_EXPLANATIONS);
    }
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
        recording.setAside();
    } else {
        recording.messages = [];
        recording.forgetZones();
    }
    recording.window = { begin: record.signed(), end: record.signed() };
}

/** @type {RecordReader} */
function readLoss(recording, record) {
    const [count, frame, time] = [record.number(), record.number(), record.signed()];
    recording.framesLost += count;
    noteLoss(recording, { frame, time }, 'frame', count);
}

/** @type {RecordReader} */
function readRefusal(recording, record) {
    recording.refusal = record.restAsText();
}

/** @type {RecordReader} */
function readEnd(recording) {
    recording.complete = true;
}

/** @type {RecordReader} */
function readOldest(recording, record) {
    recording.oldest = record.number();
}

/** @type {RecordReader} */
function readMatches(_, record) {
    const [count, frame, time] = [record.number(), record.number(), record.signed()];
    return { count, frame, time, track: record.number(), depth: record.number() - 1 };
}

/** @type {RecordReader} */
function readComparison(recording, record) {
    recording.comparison = {
        sides: [0, 1].map(() => ({ name: record.string(), runs: record.number() })),
        outcome: record.string(),
        verdict: record.string(),
        deciding: record.number(),
        differences: record.table(),
        sections: [],
    };
}

/** @type {RecordReader} */
function readComparedSection({ comparison }, record) {
    const readCourse = () => ({
        first: record.number(),
        step: record.number(),
        times: Array.from({ length: record.number() }, () => record.number() - 1),
    });
    comparison?.sections.push({
        name: record.string(),
        start: record.number(),
        outcome: record.string(),
        caption: record.string(),
        table: record.table(),
        courses: record.rest(() =>
            comparison.sides.map(({ runs }) => Array.from({ length: runs }, readCourse)),
        ),
    });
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
    readTable,
    readExplanation,
    readImage,
    readWindow,
    readLoss,
    readRefusal,
    readEnd,
    readTableList,
    readSample,
    readOldest,
    readMatches,
    readComparison,
    readComparedSection,
    readReply,
];
const TIMELINE_READERS = new Set([readTracks, readFrames, readBlocks]);

/**
 * @param {Uint8Array} packet
 * @returns {Generator<[RecordReader, Reader]>}
 */
function* recordsOf(packet) {
    for (const reader = new Reader(packet); reader.hasMore(); ) {
        const read = RECORD_READERS[reader.take(1)[0] - 1];
        const record = new Reader(reader.take(reader.view(4).getUint32(0, true)));
        if (!read) {
            throw new Error('it has a record of an unknown kind');
        }
        yield [read, record];
    }
}

/**
 * Keeps a packet's frames for later. Past a limit the oldest are dropped, which leaves a hole.
 * @param {Recording} recording
 * @param {Uint8Array} packet
 */
function addToBacklog({ backlog }, packet) {
    backlog.packets.push(packet);
    backlog.bytes += packet.length;
    while (backlog.bytes > MOST_BACKLOG_BYTES) {
        const dropped = backlog.packets.shift() ?? packet;
        backlog.bytes -= dropped.length;
        for (const [read, record] of recordsOf(dropped)) {
            if (read === readFrames) {
                backlog.droppedUpTo = framesOfRecord(record).at(-1)?.number ?? backlog.droppedUpTo;
            }
        }
    }
}

/**
 * Adds the frames that came while the recording was frozen.
 * @param {Recording} recording
 */
export function readBacklog(recording) {
    const { packets, droppedUpTo } = recording.backlog;
    recording.backlog = { packets: [], bytes: 0, droppedUpTo: -1 };
    recording.takeBack();
    if (droppedUpTo >= 0) {
        recording.missed = {
            first: (recording.frames.at(-1)?.number ?? -1) + 1,
            last: droppedUpTo,
        };
    }
    for (const packet of packets) {
        for (const [read, record] of recordsOf(packet)) {
            if (TIMELINE_READERS.has(read)) {
                read(recording, record);
            }
        }
    }
}

/**
 * @param {Recording} recording
 * @param {Uint8Array} packet that a running game sent unasked
 */
export function noteHowFar(recording, packet) {
    for (const [read, record] of recordsOf(packet)) {
        const last = read === readFrames ? framesOfRecord(record).at(-1) : undefined;
        if (last) {
            recording.reached = { frame: last.number + (last.open ? 0 : 1), time: last.end };
        }
    }
}

/**
 * @param {Recording} recording
 * @param {Uint8Array} packet
 * @param {boolean} frozen whether to leave the frames and their zones as they are, for now
 * @returns {any} the answer, if it is one that the recording does not keep
 */
export function readPacket(recording, packet, frozen = false) {
    let answer;
    for (const [read, record] of recordsOf(packet)) {
        if (!(frozen && TIMELINE_READERS.has(read))) {
            answer = read(recording, record) ?? answer;
        }
    }
    if (frozen) {
        addToBacklog(recording, packet);
    }
    return answer;
}
