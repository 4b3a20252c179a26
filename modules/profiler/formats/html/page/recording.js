// Everything that the page has been told. Times are nanoseconds since recording began.
import { planLanes } from './lane_plan.js';
import { Row, Series, firstIndex } from './rows.js';
/** @import {Lane} from './lane_plan.js' */

/**
 * @typedef {{channel: string, name: string, signature: string, place: string, color: number,
 *     style: number, canonical: number}} Site `signature` is the whole name, where `name` is short
 * @typedef {{start: number, name: string}} SectionName no two sections have the same `start`
 * @typedef {SectionName & {first: number, last: number}} Section with the frames that the page has
 * @typedef {{number: number, section: SectionName, begin: number, end: number, gpu: number,
 *     gpuState: number, open: boolean, gap: boolean, dropped: number}} Frame
 * @typedef {{time: number, frame: number, color: number, track: string, text: string}} Message
 * @typedef {{frame: number, begin_ns: number, duration_ns: number, median_ns: number, text: string,
 *     section: string, section_first_frame: number}} Hitch
 * @typedef {'count' | 'total_ns' | 'self_ns' | 'suspended_ns' | 'min_ns' | 'average_ns' | 'p50_ns' |
 *     'p95_ns' | 'p99_ns' | 'max_ns' | 'frame_average_ns' | 'self_average_ns' |
 *     'frame_max_ns'} Figure
 * @typedef {{site: number, gpu: boolean, idle: boolean, own: boolean} &
 *     Record<Figure, number>} ZoneFigures
 * @typedef {{first: number, last: number, frames: number, gaps: number, median: number, p99: number,
 *     max: number, rows: ZoneFigures[]}} Statistics of frames in one section
 * @typedef {{frame: number, last: number, width: number, height: number,
 *     tiles: Uint8Array}} FrameImage it stands for the frames up to `last`
 * @typedef {{extra_ns: number, channel: string, name: string, shown: string, text: string,
 *     detail: string, source: string, changed: string, observed: string, inferred: string,
 *     place: {track: number, depth: number, begin: number, end: number}}} Cause
 * @typedef {{frame: number, begin_ns: number, median_ns: number, summary: string, causes: Cause[],
 *     lines: string[], caveats: string[]}} Explanation
 */

export const USE = { file: 0, live: 1, capture: 2 };
export const TRACK = { thread: 0, fiber: 1, gpu: 2 };
export const GPU_STATE = { none: 0, pending: 1, complete: 2, lost: 3 };

// What a live page holds before it lets the oldest third go.
const LIVE_LIMITS = { items: 3e6, frames: 20000, messages: 10000 };

/** @type {Site} */
const UNKNOWN_SITE = {
    channel: '',
    name: '?',
    signature: '',
    place: '',
    color: 0x6f7990,
    style: 0,
    canonical: 0,
};

export const byName = new Intl.Collator('en', { numeric: true }).compare;

export class Track {
    kind = TRACK.thread;
    group = 0;
    name = '';
    ended = false;
    begin = Infinity; // of the first block that has it,
    end = -Infinity; // and the end of the last
    /** @type {Row[]} by depth, from 0 */
    rows = [];
    runs = new Row(); // a fiber's, with the ids of threads; or a thread's, with those of fibers
    hostedDepth = 0;

    /** @param {number} id */
    constructor(id) {
        this.id = id;
    }
}

export class Recording {
    use = USE.file;
    commands = false;
    name = '';
    warning = '';
    /** @type {Map<string, string>} */
    details = new Map();
    /** @type {Site[]} */
    sites = [];
    /** @type {Frame[]} in order; numbers may be missing */
    frames = [];
    cpuTimes = new Series(); // of each frame
    gpuTimes = new Series();
    /** @type {[number[], number[]]} the numbers of frames that lost events, and GPU results */
    #losses = [[], []];
    /** @type {Map<number, Track>} */
    tracks = new Map();
    /** @type {Map<number, Series>} by site */
    plots = new Map();
    instants = new Series(); // the values are sites
    items = 0; // zones, facts and points that are held
    /** @type {{begin: number, end: number} | null} what the tracks cover, if not every frame */
    window = null;
    /** @type {Message[]} */
    messages = [];
    messagesLeftOut = 0;
    /** @type {Hitch[]} */
    hitches = [];
    /** @type {Map<number, number>} by a section's start, the frame that F4 explains */
    worst = new Map();
    /** @type {number | null} the frame to open on */
    opening = null;
    /** @type {Statistics[]} */
    statistics = [];
    /** @type {Map<number, Explanation>} by frame */
    explanations = new Map();
    /** @type {FrameImage[]} */
    images = [];
    hasImages = false; // on the server
    framesLost = 0;
    refusal = '';
    complete = false;
    /** @type {Track[] | null} */
    #ordered = null;
    /** @type {Lane[] | null} */
    #lanes = null;
    /** @type {Section[] | null} */
    #sections = null;

    /** @param {number} index */
    site(index) {
        return this.sites[index] ?? UNKNOWN_SITE;
    }

    /** @param {number} id */
    track(id) {
        let track = this.tracks.get(id);
        if (!track) {
            this.tracks.set(id, (track = new Track(id)));
            this.tracksChanged();
        }
        return track;
    }

    tracksChanged() {
        this.#ordered = this.#lanes = null;
    }

    /** In the order of their first tracks. */
    lanes() {
        return (this.#lanes ??= planLanes(this.orderedTracks()));
    }

    /** Threads, GPU queues, then fibers, of which there may be many. */
    orderedTracks() {
        const rank = [0, 2, 1];
        this.#ordered ??= [...this.tracks.values()].sort(
            (a, b) => rank[a.kind] - rank[b.kind] || a.group - b.group || byName(a.name, b.name),
        );
        return this.#ordered;
    }

    /**
     * The index of the frame with this number, or of the next there is.
     * @param {number} number
     */
    frameIndex(number) {
        return firstIndex(0, this.frames.length, (index) => this.frames[index].number >= number);
    }

    /** @param {number} number */
    frame(number) {
        const found = this.frames[this.frameIndex(number)];
        return found?.number === number ? found : undefined;
    }

    /**
     * The index of the frame at this time, or of the nearest.
     * @param {number} time
     */
    frameAt(time) {
        return firstIndex(0, this.frames.length - 1, (index) => this.frames[index].end > time);
    }

    /** In order. */
    sections() {
        const { frames } = this;
        if (!this.#sections) {
            this.#sections = [];
            for (let first = 0, end; first < frames.length; first = end) {
                const { start } = frames[first].section;
                end = firstIndex(first, frames.length, (at) => frames[at].section.start !== start);
                const { section, number: last } = frames[end - 1];
                this.#sections.push({ ...section, first: frames[first].number, last });
            }
        }
        return this.#sections;
    }

    /**
     * The section that has this frame, or else the nearest.
     * @param {number} number
     */
    sectionOf(number) {
        const sections = this.sections();
        return sections.at(firstIndex(0, sections.length - 1, (at) => sections[at].last >= number));
    }

    /** Whether the program divided it into sections. */
    hasSections() {
        const sections = this.sections();
        return sections.length > 1 || Boolean(sections[0]?.name);
    }

    /**
     * The nearest image that stands for a frame.
     * @param {number} number
     */
    image(number) {
        const images = this.images.filter(({ frame, last }) => frame <= number && number <= last);
        return images.sort((a, b) => b.frame - a.frame).at(0);
    }

    /** How many frames have ended. */
    ended() {
        return this.frames.length - (this.frames.at(-1)?.open ? 1 : 0);
    }

    /**
     * These take the place of the frames from the first of them on.
     * @param {Frame[]} frames
     */
    setFrames(frames) {
        const kept = frames.length ? this.frameIndex(frames[0].number) : this.frames.length;
        this.frames.length = kept;
        this.#sections = null;
        this.cpuTimes.truncate(kept);
        this.gpuTimes.truncate(kept);
        const last = this.frames.at(-1)?.number ?? -1;
        for (const numbers of this.#losses) {
            numbers.length = firstIndex(0, numbers.length, (index) => numbers[index] > last);
        }
        for (const frame of frames) {
            const before = this.frames.at(-1);
            // Between sections, frames may have been left out on purpose.
            const skips =
                before?.section.start === frame.section.start && before.number < frame.number - 1;
            if (frame.gap || skips) {
                this.#losses[0].push(frame.number);
            }
            if (frame.gpuState === GPU_STATE.lost) {
                this.#losses[1].push(frame.number);
            }
            this.frames.push(frame);
            this.cpuTimes.push(frame.begin, frame.end - frame.begin);
            this.gpuTimes.push(frame.begin, frame.gpu);
        }
    }

    /**
     * Whether anything was lost in, or just before, the frames between two indices.
     * @param {number} first
     * @param {number} end
     * @param {boolean} gpu
     */
    lostBetween(first, end, gpu) {
        const numbers = this.#losses[gpu ? 1 : 0];
        const next = firstIndex(
            0,
            numbers.length,
            (index) => numbers[index] >= this.frames[first].number,
        );
        return numbers[next] <= this.frames[end - 1].number;
    }

    forgetZones() {
        this.tracks.clear();
        this.tracksChanged();
        this.plots.clear();
        this.instants = new Series();
        this.items = 0;
        this.window = null;
    }

    forgetFrames() {
        this.forgetZones();
        this.frames = [];
        this.#sections = null;
        this.cpuTimes = new Series();
        this.gpuTimes = new Series();
    }

    /**
     * Keeps a live page within its limits.
     * @param {boolean} frozen whether to leave the frames and their zones as they are
     */
    trim(frozen) {
        if (this.messages.length > LIVE_LIMITS.messages) {
            this.messages = this.messages.slice(-Math.floor((2 * LIVE_LIMITS.messages) / 3));
        }
        const { frames } = this;
        if (
            frozen ||
            !frames.length ||
            (this.items < LIVE_LIMITS.items && frames.length < LIVE_LIMITS.frames)
        ) {
            return;
        }
        const first = Math.floor(frames.length / 3);
        const time = first ? frames[first].begin : (2 * frames[0].begin + frames[0].end) / 3;
        frames.splice(0, first);
        this.#sections = null;
        this.cpuTimes.dropFirst(first);
        this.gpuTimes.dropFirst(first);
        this.items = 0;
        for (const series of [this.instants, ...this.plots.values()]) {
            const stays = series === this.instants ? 0 : 1; // a plot's value at that time
            series.dropFirst(Math.max(series.firstFrom(time) - stays, 0));
            this.items += series.count;
        }
        for (const track of this.tracks.values()) {
            const before = this.items;
            for (const row of [track.runs, ...track.rows]) {
                row.dropBefore(time);
                this.items += row.count + (row.facts?.size ?? 0);
            }
            if (this.items === before) {
                this.tracks.delete(track.id);
                this.tracksChanged();
            }
        }
    }
}
