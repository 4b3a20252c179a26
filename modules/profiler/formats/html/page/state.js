// What the user has chosen, and the actions that more than one view offers.
import { Camera } from './camera.js';
import { causeOf } from './link.js';
import { Recording, USE } from './recording.js';
import { Search, callAt } from './search.js';
/** @import {Link} from './link.js' */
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
    /** @type {{first: number, last: number} | null} frames, by number */
    selection = null;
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
            this.selection = this.marked = this.explained = null;
            this.setSearch(this.search.text);
            this.#lookAtStart();
        }
        if (recording.use === USE.live) {
            recording.trim(this.paused && recording === this.recording);
        }
        this.changed();
    }

    /** The frame that a capture was saved for, or else its worst hitch, or else its last frames. */
    #lookAtStart() {
        const { recording } = this;
        const saved = Number(recording.details.get('hitch_frame') ?? this.worstHitch()?.frame);
        const frame = this.isLive() ? undefined : recording.frame(saved);
        this.camera.follow(recording);
        if (frame) {
            this.select(frame.number, frame.number);
        } else if (!this.isLive() && recording.frames.length) {
            const { begin, span } = this.camera;
            const last = recording.frames[recording.frames.length - 1];
            this.camera.fit(
                Math.max(begin, recording.frames[0].begin),
                Math.min(begin + span, last.end),
            );
        }
        this.camera.arrive();
    }

    worstHitch() {
        return [...this.recording.hitches].sort((a, b) => b.excess - a.excess).at(0);
    }

    /** @param {boolean} paused */
    setPaused(paused) {
        if (!this.isLive() || paused === this.paused) {
            return;
        }
        this.paused = paused;
        if (!paused) {
            this.selection = this.marked = null;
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
     * @param {number} first the number of a frame that the page has
     * @param {number} last
     */
    select(first, last) {
        const [from, to] = [this.recording.frame(first), this.recording.frame(last)];
        if (from && to) {
            this.setPaused(true);
            this.selection = { first, last };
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
