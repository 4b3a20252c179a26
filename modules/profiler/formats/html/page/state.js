// What the user has chosen, and the actions that more than one view offers.
import { Camera } from './camera.js';
import { Finder } from './finder.js';
import { clamp } from './format.js';
import { causeOf } from './link.js';
import { carryLogOver } from './live_log.js';
import { Recording, USE } from './recording.js';
import { readBacklog } from './records.js';
import { Search, callInPlace } from './search.js';
/** @import {Link} from './link.js' */
/** @import {Call, Place} from './search.js' */
/** @import {FrameRange, Section} from './types.js' */

const NOTICE_MS = 8000;

export class State {
    recording = new Recording();
    /** @type {Recording | null} the connection's, which waits if the page is paused on another */
    latest = null;
    /** @type {Recording | null} the run before a restart */
    earlier = null;
    /** @type {Link | null} none for a file */
    link = null;
    view = 'timeline';
    paused = false;
    fps = 60;
    camera = new Camera();
    /** @type {FrameRange | null} frames of one section */
    selection = null;
    /** @type {number | null} a frame of the chosen section; null for the latest */
    home = null;
    /** @type {Place | null} of the marked call, whose zones the page may not have just now */
    markedPlace = null;
    /** @type {Call | null} */
    #marked = null;
    revealsMarked = false;
    /** @type {[number, number] | null} */
    measured = null;
    /** @type {number | null} the frame whose explanation is wanted */
    explained = null;
    search = new Search(this.recording, '');
    searchesSelection = false;
    finder = new Finder(this);
    /** @type {Map<string, string>} by table, a field's key, after a minus for the largest first */
    sorts = new Map();
    report = 'sections';
    stacks = 'samples';
    /** @type {string[]} the names down to the flame graph's box that fills its width */
    flamePath = [];
    /** @type {{section: number | null, row: string, all: boolean}} */
    compared = { section: null, row: '', all: false };
    fibersApart = false;
    notice = '';
    #loading = Promise.resolve();
    #waits = 0;
    #moves = 0;

    /**
     * @param {() => void} changed asks for the page to be drawn again
     * @param {() => void} opened is called when the first recording has come
     */
    constructor(changed, opened) {
        this.changed = changed;
        this.opened = opened;
    }

    /** The length of a frame that keeps to the reference rate. */
    get reference() {
        return 1e9 / this.fps;
    }

    get marked() {
        const { markedPlace: place, recording } = this;
        const call = this.#marked;
        const stands =
            call &&
            recording.tracks.get(call.track.id) === call.track &&
            call.key >= call.track.rows[call.depth].dropped;
        return place && (stands ? call : (this.#marked = callInPlace(recording, place)));
    }

    set marked(call) {
        this.#marked = call;
        this.markedPlace = call && { track: call.track.id, depth: call.depth, time: call.begin };
    }

    isLive() {
        return this.recording.use === USE.live;
    }

    isFollowing() {
        return this.isLive() && !this.paused;
    }

    /** Whether what is shown is of another run than the server has now. */
    isOfEarlierRun() {
        return Boolean(this.latest) && this.latest?.run() !== this.recording.run();
    }

    /** Why the server cannot be asked about what is shown, or ''. */
    whyNoAnswers() {
        if (this.isOfEarlierRun()) {
            return 'the run that these frames are of has ended.';
        }
        return this.link?.connected ? '' : 'the server has gone.';
    }

    canAsk() {
        return !this.whyNoAnswers();
    }

    /**
     * Call it whenever a recording has grown.
     * @param {Recording} recording
     */
    take(recording) {
        const before = this.latest;
        const same = before?.run() === recording.run() && before.name === recording.name;
        if (recording.use === USE.live) {
            if (same && recording !== before) {
                carryLogOver(recording, before);
            }
            recording.trim(this.paused && recording === this.recording);
        }
        // A capture is the same on each connection, so the page keeps its place in it.
        if (recording !== before && !(same && recording.use !== USE.live)) {
            this.latest = recording;
            if (!this.paused) {
                this.#showLatest();
            }
            if (!before) {
                this.opened();
            } else if (!same && !this.paused) {
                this.tell(
                    this.isLive()
                        ? 'The game has restarted, and this is its new run.'
                        : 'The server has another recording now, and this is it.',
                );
            }
        }
        this.changed();
    }

    #showLatest() {
        const { recording, latest } = this;
        if (latest && latest !== recording) {
            this.earlier = this.isLive() && this.isOfEarlierRun() ? recording : this.earlier;
            this.#showRecording(latest);
        }
    }

    /** @param {Recording} recording */
    #showRecording(recording) {
        this.recording = recording;
        this.setSearch(this.search.text);
        this.lookAtStart();
    }

    showEarlierRun() {
        if (this.earlier) {
            this.#showRecording(this.earlier);
            this.paused = true;
        }
    }

    lookAtStart() {
        const { recording } = this;
        const frame = recording.frame(recording.opening ?? -1);
        this.selection = this.marked = this.measured = this.explained = null;
        this.home = recording.opening;
        this.camera.follow(recording);
        if (frame) {
            this.camera.fit(frame.begin, frame.end);
        }
        if (frame && recording.hitches.some((hitch) => hitch.frame === frame.number)) {
            this.selection = { first: frame.number, last: frame.number };
        }
        this.camera.arrive();
    }

    /** The one that statistics and F4 are about. There is none without frames. */
    section() {
        return this.recording.sectionOf(this.home ?? Infinity);
    }

    /**
     * Goes to its worst frame.
     * @param {Section} section
     */
    async chooseSection({ start, first }) {
        const { recording } = this;
        this.setPaused(true);
        this.selection = this.marked = this.explained = null;
        this.home = first;
        await this.waitFor(this.askForWorst(), true);
        const worst = recording.worst.get(start) ?? first;
        await this.#fit(
            { first: worst, last: worst },
            () => this.home === first && !this.selection,
        );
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
        if (this.isLive() && this.canAsk()) {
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
            this.selection = this.marked = this.home = null;
            readBacklog(this.recording);
            this.#showLatest();
        }
        this.changed();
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

    /**
     * @param {string} text
     * @param {number} zone as for a Search
     */
    setSearch(text, zone = 0) {
        this.searchesSelection &&= Boolean(zone) || !this.search.zone;
        this.search = new Search(this.recording, text, zone);
        this.changed();
    }

    /**
     * Shows the page as busy until it has settled.
     * @template T
     * @param {Promise<T>} work
     * @param {boolean} moves whether it is part of going somewhere
     */
    async waitFor(work, moves = false) {
        this.#waits++;
        this.#moves += Number(moves);
        this.changed();
        try {
            return await work;
        } finally {
            this.#waits--;
            this.#moves -= Number(moves);
            this.changed();
        }
    }

    isBusy() {
        return this.#waits > 0;
    }

    isLoading() {
        return this.#moves > 0;
    }

    /**
     * Fits frames in the timeline. A served capture's may have to be fetched first.
     * @param {FrameRange} range
     * @param {() => boolean} isWanted
     */
    async #fit({ first, last }, isWanted) {
        const { recording, link } = this;
        for (const frame of recording.use === USE.capture ? [first, last] : []) {
            if (!recording.frame(frame) && link && this.canAsk()) {
                await this.waitFor(link.ask('/frames', { frame }), true).catch((error) =>
                    this.tell(`Frame ${frame} cannot be shown: ${causeOf(error)}`),
                );
            }
        }
        const [from, to] = [first, last].map(
            (number) =>
                recording.frames[
                    Math.min(recording.frameIndex(number), recording.frames.length - 1)
                ],
        );
        if (from && recording === this.recording && isWanted()) {
            this.camera.fit(from.begin, to.end);
            this.changed();
        }
    }

    /** @param {number} number of a frame, which the page has or can fetch */
    hasFrame(number) {
        const { recording } = this;
        const section = recording.sectionOf(number);
        const inSection = section && section.first <= number && number <= section.last;
        return Boolean(recording.use === USE.capture ? inSection : recording.frame(number));
    }

    /**
     * Selects from one frame towards another, as far as the first one's section goes.
     * @param {number} anchor
     * @param {number} other
     */
    async select(anchor, other) {
        const section = this.recording.sectionOf(anchor);
        if (!section || !this.hasFrame(anchor)) {
            return;
        }
        const reach = clamp(other, section.first, section.last);
        const selection = { first: Math.min(anchor, reach), last: Math.max(anchor, reach) };
        this.setPaused(true);
        if (section !== this.section() && this.explained !== anchor) {
            this.explained = null;
        }
        this.selection = selection;
        this.home = anchor;
        await this.#fit(selection, () => this.selection === selection);
    }

    /**
     * @param {Call} call
     * @param {boolean} gently whether to leave the view where it is, if the call shows in it
     */
    mark(call, gently = false) {
        this.setPaused(true);
        this.marked = call;
        this.revealsMarked = true;
        this.camera[gently ? 'reveal' : 'centre'](call.begin, call.end);
        this.show('timeline');
    }

    /**
     * Fetches the zones around a time.
     * @param {FrameRange} range of frames, one of which has that time
     * @param {number} time
     * @param {number} reach how far to each side they are wanted
     */
    load({ first, last }, time, reach = 0) {
        const query = { frame: first, last, time, reach };
        this.#loading = this.#loading
            .then(() => this.link?.ask('/zones', query, () => !this.isFollowing()))
            .catch((error) => this.tell(`The zones cannot be shown: ${causeOf(error)}`));
        return this.waitFor(this.#loading, true);
    }

    /**
     * Fetches a frame's zones, unless the page has them.
     * @param {number} frame
     * @param {number} time in it
     * @returns {Promise<boolean>} whether the page has that frame; if not, it has said why
     */
    async loadFrame(frame, time) {
        const { recording } = this;
        if (recording.aside?.frames.some(({ number }) => number === frame)) {
            recording.takeBack();
        }
        const { use, window } = recording;
        const covered = window ? time >= window.begin && time <= window.end : use !== USE.capture;
        if (covered && recording.frame(frame)) {
            return true;
        }
        if (this.canAsk()) {
            await this.load({ first: frame, last: frame }, time);
        } else if (!this.hasFrame(frame)) {
            this.tell(
                `The page does not have frame ${frame}${this.link ? `, and ${this.whyNoAnswers()}` : '.'}`,
            );
        }
        return this.hasFrame(frame);
    }

    /**
     * Goes to frames on the timeline, and to one of their calls if that is given.
     * @param {number} frame
     * @param {{begin?: number, end?: number, track?: number, depth?: number, last?: number}} place
     */
    async goTo(frame, { begin, end = begin, track = 0, depth = 0, last = frame }) {
        this.setPaused(true);
        const fetchesLater =
            begin === undefined && this.recording.use === USE.capture && this.hasFrame(frame);
        const time = begin ?? this.recording.frame(frame)?.begin ?? 0;
        if (!fetchesLater && !(await this.loadFrame(frame, time))) {
            return;
        }
        await this.select(frame, last);
        this.marked = callInPlace(this.recording, {
            track,
            depth: depth - 1,
            time: (time + (end ?? time)) / 2,
        });
        this.revealsMarked = true;
        this.show('timeline');
    }
}
