// What the user has chosen, and the actions that more than one view offers.
import { Camera } from './camera.js';
import { clamp } from './format.js';
import { causeOf } from './link.js';
import { Recording, USE } from './recording.js';
import { Search, callAt } from './search.js';
/** @import {Link} from './link.js' */
/** @import {Section} from './recording.js' */
/** @import {Call} from './search.js' */

const NOTICE_MS = 8000;

export class State {
    recording = new Recording();
    /** @type {Link | null} none for a file */
    link = null;
    view = 'timeline';
    paused = false;
    reference = 1e9 / 60;
    camera = new Camera();
    /** @type {{first: number, last: number} | null} frames of one section, by number */
    selection = null;
    /** @type {number | null} a frame of the chosen section; null for the latest */
    #home = null;
    /** @type {Call | null} */
    marked = null;
    revealsMarked = false;
    /** @type {number | null} the frame whose explanation is wanted */
    explained = null;
    search = new Search(this.recording, '');
    fibersApart = false;
    notice = '';
    /** @type {Recording | null} a new connection's, which waits while the page is paused */
    #waiting = null;
    #loading = Promise.resolve();
    #loads = 0;

    /** @param {() => void} changed asks for the page to be drawn again */
    constructor(changed) {
        this.changed = changed;
    }

    isLive() {
        return this.recording.use === USE.live;
    }

    isFollowing() {
        return this.isLive() && !this.paused;
    }

    /**
     * Call it whenever a recording has grown.
     * @param {Recording} recording
     */
    take(recording) {
        if (recording !== this.recording && this.paused) {
            this.#waiting = recording;
        } else if (recording !== this.recording) {
            this.recording = recording;
            this.selection = this.marked = this.explained = this.#home = null;
            this.setSearch(this.search.text);
            this.#lookAtStart();
        }
        if (recording.use === USE.live) {
            recording.trim(this.paused && recording === this.recording);
        }
        this.changed();
    }

    #lookAtStart() {
        const { recording } = this;
        const frame = recording.frame(recording.opening ?? -1);
        this.camera.follow(recording);
        if (frame) {
            this.#home = frame.number;
            this.camera.fit(frame.begin, frame.end);
        }
        if (frame && recording.hitches.some((hitch) => hitch.frame === frame.number)) {
            this.select(frame.number, frame.number);
        }
        this.camera.arrive();
    }

    /** The one that statistics and F4 are about. There is none without frames. */
    section() {
        return this.recording.sectionOf(this.#home ?? Infinity);
    }

    /**
     * Goes to its worst frame.
     * @param {Section} section
     */
    async chooseSection({ start, first }) {
        const { recording } = this;
        this.setPaused(true);
        this.selection = this.marked = this.explained = null;
        this.#home = first;
        this.changed();
        await this.askForWorst();
        const frame = recording.frame(recording.worst.get(start) ?? -1) ?? recording.frame(first);
        if (frame && recording === this.recording && this.#home === first && !this.selection) {
            this.camera.fit(frame.begin, frame.end);
            this.changed();
        }
    }

    /** Has the server say which frame of the section F4 explains, unless that is settled. */
    async askForWorst() {
        const section = this.section();
        const settled = section && !this.isLive() && this.recording.worst.has(section.start);
        if (!section || settled || !this.canAsk()) {
            return;
        }
        try {
            await this.link?.ask('/worst', { frame: section.last });
        } catch (error) {
            this.tell(`The worst frame cannot be found: ${causeOf(error)}`);
        }
        this.changed();
    }

    /** The one that the user asked about, or else the section's worst if that is known. */
    frameToExplain() {
        return this.explained ?? this.recording.worst.get(this.section()?.start ?? -1) ?? null;
    }

    explainWorst() {
        this.explained = null;
        if (this.isLive()) {
            this.recording.worst = new Map();
        }
        this.show('hitches');
    }

    /** @param {boolean} paused */
    setPaused(paused) {
        if (!this.isLive() || paused === this.paused) {
            return;
        }
        this.paused = paused;
        if (!paused) {
            this.selection = this.marked = this.#home = null;
            this.recording.forgetFrames();
            this.take(this.#waiting ?? this.recording);
            this.#waiting = null;
        }
        this.changed();
    }

    /** Whether the server can be asked about what is shown. */
    canAsk() {
        return Boolean(this.link?.connected) && !this.#waiting;
    }

    /** @param {string} view */
    show(view) {
        this.view = view;
        this.changed();
    }

    /** @param {string} text shown for a few seconds */
    tell(text) {
        this.notice = text;
        this.changed();
        setTimeout(() => {
            this.notice = this.notice === text ? '' : this.notice;
            this.changed();
        }, NOTICE_MS);
    }

    /** @param {string} text */
    setSearch(text) {
        this.search = new Search(this.recording, text);
        this.changed();
    }

    /**
     * Selects from one frame towards another, as far as the first one's section goes.
     * @param {number} anchor the number of a frame that the page has
     * @param {number} other
     */
    select(anchor, other) {
        const section = this.recording.sectionOf(anchor);
        const reach = section ? clamp(other, section.first, section.last) : other;
        const [first, last] = [Math.min(anchor, reach), Math.max(anchor, reach)];
        const [from, to] = [this.recording.frame(first), this.recording.frame(last)];
        if (from && to) {
            this.setPaused(true);
            if (section !== this.section() && this.explained !== anchor) {
                this.explained = null;
            }
            this.selection = { first, last };
            this.#home = anchor;
            this.camera.fit(from.begin, to.end);
            this.changed();
        }
    }

    /** @param {Call} call */
    mark(call) {
        this.marked = call;
        this.revealsMarked = true;
        this.camera.centre(call.begin, call.end);
        this.show('timeline');
    }

    /** @param {1 | -1} step */
    stepToMatch(step) {
        const { search, marked } = this;
        const { begin, span } = this.camera.goal;
        const inView = marked && marked.end >= begin && marked.begin <= begin + span;
        const from = inView ? marked : step > 0 ? begin : begin + span;
        const call =
            search.text && (search.next(from, step) ?? search.next(-step * Infinity, step));
        if (call) {
            this.setPaused(true);
            this.mark(call);
        }
    }

    /**
     * Whether the page has the zones of a frame at this time.
     * @param {number} frame
     * @param {number} time
     */
    hasZones(frame, time) {
        const { use, window } = this.recording;
        const covered = window ? time >= window.begin && time <= window.end : use !== USE.capture;
        return covered && Boolean(this.recording.frame(frame));
    }

    isLoading() {
        return this.#loads > 0;
    }

    /**
     * Fetches the zones around a time, unless the page has them.
     * @param {number} frame
     * @param {number} time
     */
    load(frame, time) {
        this.#loads++;
        this.#loading = this.#loading
            .then(async () => {
                if (!this.hasZones(frame, time) && this.canAsk()) {
                    await this.link?.ask('/zones', { frame, time }, () => !this.isFollowing());
                    this.marked = null;
                }
            })
            .catch((error) => this.tell(`The zones cannot be shown: ${causeOf(error)}`))
            .finally(() => {
                this.#loads--;
                this.changed();
            });
        return this.#loading;
    }

    /**
     * Goes to a frame on the timeline, and to one of its calls if that is given.
     * @param {number} frame
     * @param {{begin: number, end?: number, track?: number, depth?: number}} place
     */
    async goTo(frame, { begin, end, track = 0, depth = 0 }) {
        this.setPaused(true);
        await this.load(frame, begin);
        if (!this.recording.frame(frame)) {
            return;
        }
        this.select(frame, frame);
        const found = this.recording.tracks.get(track);
        const row = found?.rows[depth - 1];
        const index = row?.firstEndingFrom((begin + (end ?? begin)) / 2) ?? 0;
        this.marked = found && row && index < row.count ? callAt(found, depth - 1, index) : null;
        this.revealsMarked = true;
        this.show('timeline');
    }
}
