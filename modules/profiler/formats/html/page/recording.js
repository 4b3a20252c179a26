// Everything that the page has been told. Times are nanoseconds since recording began.
import { clamp } from './format.js';
import { planLanes } from './lane_plan.js';
import { trimLog } from './live_log.js';
import { Row, Series, firstIndex } from './rows.js';
import { Samples } from './samples.js';
/** @import {Lane} from './lane_plan.js' */
/** @import {Comparison, Explanation, Figures, Frame, FrameImage, Hitch} from './types.js' */
/** @import {ListedTable, Message, Section, Site} from './types.js' */

export const USE = { file: 0, live: 1, capture: 2, comparison: 3 };
export const TRACK = { thread: 0, fiber: 1, gpu: 2 };
export const GPU_STATE = { none: 0, pending: 1, complete: 2, lost: 3 };

// What a live page holds before it lets the oldest third go.
const LIVE_LIMITS = { items: 3e6, frames: 20000 };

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
    issued = new Series(); // a GPU queue's: when the work of each frame began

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
    death = { text: '', frame: 0 };
    /** @type {Map<string, string>} */
    details = new Map();
    /** @type {Site[]} */
    sites = [];
    /** @type {Frame[]} in order; numbers may be missing */
    frames = [];
    samples = new Samples(); // of a served capture, whose `frames` are only these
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
    /** @type {Message[]} those among `messages` that the history has yet to bring */
    awaitedReplies = [];
    /** @type {Hitch[]} */
    hitches = [];
    /** @type {Map<number, number>} by a section's start, the frame that F4 explains */
    worst = new Map();
    /** @type {number | null} the frame to open on */
    opening = null;
    /** @type {ListedTable[]} */
    tableList = [];
    /** @type {Figures[]} a file's */
    tables = [];
    /** @type {Map<string, any>} a server's latest, by question */
    answers = new Map();
    /** @type {Comparison | null} */
    comparison = null;
    /** @type {Map<number, Explanation>} by frame */
    explanations = new Map();
    /** @type {FrameImage[]} */
    images = [];
    hasImages = false; // on the server
    framesLost = 0;
    /** @type {{frame: number, time: number} | null} where the frames that a game has sent end */
    reached = null;
    oldest = 0; // the first frame that a running game still has
    /** @type {{packets: Uint8Array[], bytes: number, droppedUpTo: number}} from a pause */
    backlog = { packets: [], bytes: 0, droppedUpTo: -1 };
    missed = { first: 0, last: -1 }; // frames whose zones a long pause left out
    /** @type {Pick<Recording, 'frames' | 'tracks' | 'plots' | 'instants' | 'items'> | null} */
    aside = null;
    refusal = '';
    complete = false;
    /** @type {Track[] | null} */
    #ordered = null;
    /** @type {Lane[] | null} */
    #lanes = null;
    /** @type {Section[] | null} */
    #sections = null;

    /** Tells one run from another. Captures of 1.0 have no id. */
    run() {
        return this.details.get('run_id')?.slice(-12) ?? '';
    }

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

    /**
     * The numbers of two frames that the page has, between which the time lies.
     * @param {number} time
     */
    framesAround(time) {
        const index = this.frameAt(time);
        const { number, begin } = this.frames[index];
        return {
            first: begin > time && index ? this.frames[index - 1].number : number,
            last: number,
        };
    }

    /**
     * The index of the first frame in this slot or a later one.
     * @param {number} slot
     */
    slotIndex(slot) {
        return firstIndex(0, this.frames.length, (index) => this.frames[index].slot >= slot);
    }

    /** @param {number} number of a frame, which may lie between those of a sample */
    slotOf(number) {
        const frame = this.frames[Math.min(this.frameIndex(number), this.frames.length - 1)];
        return frame.slot - (this.use === USE.capture ? frame.number - number : 0);
    }

    /**
     * The number of its frame, or of the nearest that has ended.
     * @param {number} wanted a slot
     */
    numberInSlot(wanted) {
        const { frames } = this;
        const slot = clamp(wanted, frames[0].slot, frames[Math.max(this.ended() - 1, 0)].slot);
        const next = frames[this.slotIndex(slot)];
        return next.number - (next.slot - slot);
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
     * @param {Frame[]} given
     */
    setFrames(given) {
        const { missed } = this;
        const frames = given.filter(({ number }) => number < missed.first || number > missed.last);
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
            const step =
                before?.section.start === frame.section.start ? frame.number - before.number : 1;
            const sampled = this.use === USE.capture;
            frame.slot = before ? before.slot + (sampled ? step : 1) : 0;
            frame.afterHole ||= !sampled && step > 1;
            if (frame.gap || frame.afterHole) {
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

    /** @param {Frame[]} frames take the place of all */
    replaceFrames(frames) {
        this.frames = [];
        this.setFrames(frames);
    }

    forgetZones() {
        this.tracks = new Map();
        this.tracksChanged();
        this.plots = new Map();
        this.instants = new Series();
        this.items = 0;
        this.window = null;
    }

    /** Makes room on a live page for an old hitch. */
    setAside() {
        const { frames, tracks, plots, instants, items } = this;
        this.aside ??= { frames, tracks, plots, instants, items };
        this.missed = { first: 0, last: -1 };
        this.forgetZones();
        this.replaceFrames([]);
    }

    takeBack() {
        if (this.aside) {
            Object.assign(this, this.aside, { aside: null, window: null });
            this.tracksChanged();
            this.replaceFrames(this.frames);
        }
    }

    /**
     * Keeps a live page within its limits.
     * @param {boolean} frozen whether to leave the frames and their zones as they are
     */
    trim(frozen) {
        trimLog(this);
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
            track.issued.dropFirst(Math.max(track.issued.firstFrom(time) - 1, 0));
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
