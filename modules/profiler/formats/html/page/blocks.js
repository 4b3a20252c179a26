// Reads the blocks that packet_blocks.c writes into a recording's tracks and plots.
import { Reader } from './reader.js';
import { TRACK } from './recording.js';
import { Row, SPAN, Series } from './rows.js';
/** @import {Recording, Track} from './recording.js' */

const STEP = { stop: 0, begin: 1, end: 2, enter: 3, leave: 4, plot: 5, instant: 6, held: 7 };
const ENDING = { continues: 1, suspended: 2, hosted: 4 };
export const FACT = {
    label: 0,
    value: 1,
    integer: 2,
    waitedFor: 3,
    issuedIn: 4,
    count: 5,
    allocated: 6,
    lockWait: 7,
};

/**
 * @param {Row} runs
 * @param {number} begin
 * @param {number} end
 * @param {number} id
 * @param {number} blockBegin where a run may go on from the block before
 */
function addRun(runs, begin, end, id, blockBegin) {
    if (begin === blockBegin && runs.endsWith(begin, id)) {
        runs.ends[runs.count - 1] = end;
    } else {
        runs.push(begin, end, id);
    }
}

const TIME_CONTEXTS = 4093;
const POWERS_OF_TWO = Array.from({ length: 64 }, (_, exponent) => 2 ** exponent);

class BlockReader {
    lastWidths = new Uint8Array(TIME_CONTEXTS);
    lastStep = 0;
    waitingBits = 0;
    waitingBitCount = 0;
    begin = 0;
    end = 0;
    frame = 0;
    parked = 0; // how long the fiber in hand was left out of blocks
    /** @type {{thread: Track, fiber: Track, begin: number, end: number}[]} in this block */
    runs = [];
    /** @type {number[]} for each depth of the track in hand, where this block's spans start */
    firsts = [];

    /**
     * @param {Recording} recording
     * @param {Reader} record
     */
    constructor(recording, record) {
        const section = () => new Reader(record.take(record.number()));
        this.recording = recording;
        this.heads = section();
        this.steps = section();
        this.widths = section();
        this.bits = section();
        this.facts = section();
    }

    /**
     * @param {number} kind of step
     * @param {number} site
     */
    readTime(kind, site) {
        const { widths, bits } = this;
        const step = (site << 3) | kind;
        const context = ((this.lastStep % TIME_CONTEXTS) * 61 + step) % TIME_CONTEXTS;
        this.lastStep = step;
        const width = (this.lastWidths[context] + widths.bytes[widths.at++]) & 255;
        let time = width ? POWERS_OF_TWO[width - 1] : 0;
        this.lastWidths[context] = width;
        for (let done = 0, part; done + 1 < width; done += part) {
            part = Math.min(width - 1 - done, 16);
            for (; this.waitingBitCount < part; this.waitingBitCount += 8) {
                this.waitingBits |= bits.bytes[bits.at++] << this.waitingBitCount;
            }
            time += (this.waitingBits & ((1 << part) - 1)) * POWERS_OF_TWO[done];
            this.waitingBits >>= part;
            this.waitingBitCount -= part;
        }
        return time;
    }

    /**
     * A call that goes on from the block before stays one span.
     * @param {Row} row
     * @param {number} argument
     * @param {number} time
     */
    beginSpan(row, argument, time) {
        const site = argument >> 2;
        const broken = argument & 1 ? SPAN.broken : 0;
        const last = row.count - 1;
        const { parked } = this;
        if (argument & 2 && row.endsWith(time - parked, site) && row.whats[last] & SPAN.continues) {
            row.suspensions[last] += parked;
            row.whats[last] = (row.whats[last] & ~SPAN.continues) | broken;
        } else {
            row.push(time, time, site | broken | (argument & 2 ? SPAN.continued : 0));
            this.recording.items++;
        }
    }

    /** @param {Track} track */
    readZones(track) {
        const { steps, facts } = this;
        /** @type {number[]} */
        const starts = [];
        const inChildren = [0];
        let time = this.begin;
        let depth = 0;
        this.firsts.length = 0;
        for (let step; (step = steps.number()) !== STEP.stop; ) {
            const kind = step % 8;
            const argument = (step - kind) / 8;
            if (kind === STEP.begin) {
                const row = (track.rows[depth] ??= new Row());
                this.beginSpan(row, argument, (time += this.readTime(kind, argument >> 2)));
                this.firsts[depth] ??= row.count - 1;
                starts[depth++] = time;
                inChildren[depth] = 0;
            } else if (kind === STEP.end) {
                const row = track.rows[--depth];
                const index = row.count - 1;
                const end =
                    argument & ENDING.continues
                        ? this.end
                        : (time += this.readTime(kind, row.whats[index] & SPAN.id));
                const suspended =
                    argument & ENDING.suspended
                        ? this.readTime(STEP.stop, row.whats[index] & SPAN.id)
                        : 0;
                const hosted = argument & ENDING.hosted ? facts.signed() : 0;
                const running = end - starts[depth] - suspended;
                row.ends[index] = end;
                row.whats[index] |= argument & ENDING.continues ? SPAN.continues : 0;
                row.suspensions[index] += suspended;
                row.selves[index] += running - inChildren[depth + 1] - hosted;
                inChildren[depth] += running;
            } else if (kind === STEP.enter) {
                const thread = this.recording.track(argument);
                time += this.readTime(kind, 0);
                this.runs.push({ thread, fiber: track, begin: time, end: time });
            } else {
                this.runs[this.runs.length - 1].end = time += this.readTime(kind, 0);
            }
        }
    }

    /** @param {Track} track */
    readFacts(track) {
        for (let depth, span = 0; (depth = this.facts.number()); ) {
            span += this.facts.signed();
            const what = this.facts.number();
            const [kind, site] = [what & 7, what >> 3];
            const isText = kind === FACT.label || kind === FACT.integer;
            const text = isText ? this.facts.string() : '';
            const value = isText ? 0 : this.facts.double();
            const row = track.rows[depth - 1];
            if (this.firsts[depth - 1] === undefined) {
                continue;
            }
            const key = row.dropped + this.firsts[depth - 1] + span;
            row.facts ??= new Map();
            const facts = row.facts.get(key) ?? [];
            const sum = kind >= FACT.count && facts.find((f) => f.kind === kind && f.site === site);
            if (sum) {
                sum.value += value;
            } else if (facts.length < 32) {
                row.facts.set(key, [...facts, { kind, site, value, text }]);
                this.recording.items++;
            }
        }
    }

    fileRuns() {
        for (const { thread, fiber, begin, end } of this.runs) {
            addRun(fiber.runs, begin, end, thread.id, this.begin);
            thread.hostedDepth = Math.max(thread.hostedDepth, fiber.rows.length);
        }
        this.runs.sort((a, b) => a.begin - b.begin || a.end - b.end);
        for (const { thread, fiber, begin, end } of this.runs) {
            addRun(thread.runs, begin, end, fiber.id, this.begin);
        }
        this.recording.items += 2 * this.runs.length;
        this.runs.length = 0;
    }

    readPlotsAndInstants() {
        const { plots, instants } = this.recording;
        for (let step, time = this.begin; (step = this.steps.number()) !== STEP.stop; ) {
            const site = step >> 3;
            const held = (step & 7) === STEP.held;
            time += held ? 0 : this.readTime(step & 7, site);
            this.recording.items++;
            if ((step & 7) === STEP.instant) {
                instants.push(time, site);
                continue;
            }
            const series = plots.get(site) ?? new Series();
            plots.set(site, series);
            const value = this.facts.double();
            if (!held || series.values[series.count - 1] !== value) {
                series.push(time, value);
            }
        }
    }

    readBlock() {
        this.begin = this.end + this.heads.signed();
        this.end = this.begin + this.readTime(STEP.stop, 0);
        this.frame += this.heads.signed();
        for (let tracks = this.heads.number(); tracks > 0; tracks--) {
            const track = this.recording.track(this.heads.number());
            if (track.ended || track.begin > this.begin) {
                this.recording.tracksChanged();
            }
            track.begin = Math.min(track.begin, this.begin);
            track.end = Math.max(track.end, this.end);
            if (track.kind === TRACK.gpu) {
                track.issued.push(this.begin, this.frame);
            }
            this.parked = this.heads.number();
            this.readZones(track);
            this.readFacts(track);
        }
        this.fileRuns();
        this.readPlotsAndInstants();
    }
}

/**
 * @param {Recording} recording
 * @param {Reader} record
 */
export function readBlocks(recording, record) {
    for (const reader = new BlockReader(recording, record); reader.heads.hasMore(); ) {
        reader.readBlock();
    }
}
