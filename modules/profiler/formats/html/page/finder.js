// Counts the search's matches and steps through them, in all of the recording or in the selection.
import { showCount, showCounted, showFrames } from './format.js';
import { causeOf } from './link.js';
import { Question } from './questions.js';
import { USE } from './recording.js';
import { callInPlace } from './search.js';
/** @import {Call} from './search.js' */
/** @import {State} from './state.js' */
/** @import {FrameRange} from './types.js' */

const GPU_LAG_FRAMES = 16; // a frame's work on the GPU may begin this many frames later

export class Finder {
    #stepping = Promise.resolve(); // one at a time, since each starts where the last one ended

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.question = new Question(state);
    }

    /** @returns {FrameRange | null} null for everything */
    #range() {
        const { state } = this;
        return (state.searchesSelection && (state.selection ?? state.section())) || null;
    }

    /** @param {FrameRange | null} range */
    #query(range) {
        const { search, recording } = this.state;
        const { first, last } = range ?? { first: 0, last: recording.frames.at(-1)?.number ?? 0 };
        return {
            frame: first,
            last,
            ...(search.zone ? { zone: search.zone } : search.inBothCases()),
        };
    }

    /** How many matches there are, and in what. */
    describe() {
        const { search, recording } = this.state;
        const range = this.#range();
        const matches = (/** @type {number} */ count) =>
            count === 1 ? '1 match' : `${showCount(count)} matches`;
        const scope = (/** @type {string} */ all) => `in ${range ? showFrames(range) : all}`;
        if (recording.use !== USE.capture) {
            const held = `the ${showCounted(recording.ended(), 'frame')} that this page has`;
            return `${matches(search.count(range))} ${scope(this.state.isLive() ? held : 'the whole file')}`;
        }
        const { answer, trouble } = this.question.answer('/count', this.#query(range));
        if (answer) {
            return `${matches(answer.count)} ${scope('the whole capture')}`;
        }
        return trouble
            ? `${matches(search.count(range))} in the loaded zones alone: ${trouble}`
            : `Searching ${scope('the whole capture')}…`;
    }

    /**
     * A served capture's server is asked for what lies past the zones that are loaded.
     * @param {Call | number} from
     * @param {1 | -1} step
     */
    async #next(from, step) {
        const { state } = this;
        const { search, recording, link } = state;
        const { window } = recording;
        const range = this.#range();
        const near = search.next(from, step, range);
        if (recording.use !== USE.capture || !link || !state.canAsk()) {
            return near;
        }
        let time = typeof from === 'number' ? from : from.begin + Number(step > 0);
        if (window && time >= window.begin && time <= window.end) {
            if (near && near.begin < window.end) {
                return near;
            }
            time = step > 0 ? window.end : window.begin;
        }
        const query = { ...this.#query(range), time: Math.min(time, 2 ** 53) };
        const around = recording.framesAround(time);
        if (step > 0) {
            query.frame = Math.max(query.frame, around.first - GPU_LAG_FRAMES);
        } else {
            query.last = Math.min(query.last, around.last);
        }
        const found =
            query.frame <= query.last && (await link.ask(step > 0 ? '/next' : '/previous', query));
        if (!found?.count) {
            return undefined;
        }
        await state.load({ first: found.frame, last: found.frame }, found.time);
        return callInPlace(recording, found);
    }

    /** @param {1 | -1} step */
    async #go(step) {
        const { state } = this;
        const { search, marked } = state;
        const { begin, span } = state.camera.goal;
        const inView = marked && marked.end >= begin && marked.begin <= begin + span;
        const from = inView ? marked : step > 0 ? begin : begin + span;
        if (!search.active || !state.recording.frames.length) {
            return;
        }
        const call = (await this.#next(from, step)) ?? (await this.#next(-step * Infinity, step));
        if (call && search === state.search) {
            state.mark(call);
        }
    }

    /**
     * Goes to the next match or the previous, round the end if need be.
     * @param {1 | -1} step
     */
    step(step) {
        const { state } = this;
        this.#stepping = this.#stepping
            .then(() => this.#go(step))
            .catch((error) => state.tell(`The search failed: ${causeOf(error)}`));
        return state.waitFor(this.#stepping, true);
    }

    /**
     * Goes to the calls of one zone, in the frames that tables are about.
     * @param {number} site
     */
    findZone(site) {
        const { state } = this;
        state.setPaused(true);
        state.setSearch(state.search.text, state.recording.site(site).canonical);
        state.searchesSelection = true;
        state.marked = null;
        state.show('timeline');
        this.step(1);
    }
}
