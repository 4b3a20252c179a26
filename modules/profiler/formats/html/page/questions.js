// What views ask a server as they are drawn. An answer is only ever shown for its own question.
import { showCount, showFrames } from './format.js';
import { causeOf } from './link.js';
import { USE } from './recording.js';
import { keepLatest } from './rows.js';
/** @import {Query} from './link.js' */
/** @import {Recording} from './recording.js' */
/** @import {State} from './state.js' */
/** @import {Figures, FrameRange} from './types.js' */

const MOST_ANSWERS = 16;
const LIVE_FRAMES = 120;
const LIVE_REFRESH_MS = 500;
const FRAMES_WANTED_IN_VIEW = 1500;

/** @type {(path: string, query: Query) => string} */
const keyOfQuestion = (path, query) => path + JSON.stringify(query);

/** Asks one thing at a time, and each thing once on a connection. */
export class Question {
    #busy = false;
    /** @type {{key: string, connection?: number, recording?: Recording, trouble: string}} */
    #last = { key: '', trouble: '' };

    /** @param {State} state */
    constructor(state) {
        this.state = state;
    }

    /** @param {string} key */
    #isLast(key) {
        const { link, recording } = this.state;
        const last = this.#last;
        return (
            key === last.key &&
            link?.connections === last.connection &&
            recording === last.recording
        );
    }

    /**
     * Why it was refused, or ''.
     * @param {string} key
     */
    trouble(key) {
        return this.#isLast(key) ? this.#last.trouble : '';
    }

    /** Lets the last one be asked again, unless it was refused. */
    forget() {
        if (!this.#busy && !this.#last.trouble) {
            this.#last.key = '';
        }
    }

    /**
     * Call it on each drawing, since it does nothing while an earlier one is unanswered.
     * @param {string} key tells it from others
     * @param {string} path
     * @param {Query} query
     * @param {(answer: any) => void} [take]
     */
    async ask(key, path, query, take) {
        const { state } = this;
        const { link, recording } = state;
        if (this.#busy || !link || !state.canAsk() || this.#isLast(key)) {
            return;
        }
        const last = (this.#last = { key, connection: link.connections, recording, trouble: '' });
        this.#busy = true;
        try {
            const answer = await state.waitFor(link.ask(path, query));
            take?.(answer);
        } catch (error) {
            last.trouble = causeOf(error);
        }
        if (state.isFollowing()) {
            await new Promise((done) => setTimeout(done, LIVE_REFRESH_MS));
        }
        this.#busy = false;
        state.changed();
    }

    /**
     * The answer, if the page has it. If not, it asks.
     * @param {string} path
     * @param {Query} query
     * @returns {{answer: any, trouble: string}}
     */
    answer(path, query) {
        const { answers } = this.state.recording;
        const key = keyOfQuestion(path, query);
        if (!answers.has(key)) {
            this.forget();
            this.ask(key, path, query, (answer) => {
                answers.set(key, answer);
                keepLatest(answers, MOST_ANSWERS);
            });
        }
        return {
            answer: answers.get(key),
            trouble: this.state.whyNoAnswers() || this.trouble(key),
        };
    }
}

/** Fetches more of a served capture's frames, where a view has room for more than the page has. */
export class Sampler {
    /** @param {State} state */
    constructor(state) {
        this.question = new Question(state);
    }

    /**
     * @param {number} first
     * @param {number} last
     */
    want(first, last) {
        const { use, samples } = this.question.state.recording;
        const count = last - first + 1;
        if (
            use === USE.capture &&
            !samples.cover({ first, last }, Math.ceil(count / FRAMES_WANTED_IN_VIEW))
        ) {
            const margin = Math.floor(count / 2);
            this.question.ask(`${first} ${last}`, '/frames', {
                frame: first - margin,
                last: last + margin,
            });
        }
    }
}

/** @typedef {{table?: Figures, excuse: string, summary: string, warning: string}} Finding */

/** Finds the table that a view shows, in the file or from the server. */
export class TableFinder {
    /** @type {Set<string>} the tables that have had too many rows to send */
    #long = new Set();

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.question = new Question(state);
    }

    /**
     * The selection, or else the section, or live its latest frames.
     * @returns {FrameRange | undefined}
     */
    #range() {
        const { recording, selection } = this.state;
        const section = this.state.section();
        if (selection || !section || !this.state.isLive()) {
            return selection ?? section;
        }
        const first = recording.frameIndex(section.first);
        const end = Math.min(recording.frameIndex(section.last) + 1, recording.ended());
        if (end <= first) {
            return section;
        }
        return {
            first: recording.frames[Math.max(end - LIVE_FRAMES, first)].number,
            last: recording.frames[end - 1].number,
        };
    }

    /**
     * @param {string} name
     * @param {FrameRange | null} range null for a table that is not of frames
     */
    #inFile(name, range) {
        const { state } = this;
        const { recording, selection } = state;
        const named = recording.tables.filter((each) => each.name === name);
        const exact = named.find(
            (each) => !range || (each.first === range.first && each.last === range.last),
        );
        const table =
            exact ??
            named.find(
                (each) => each.isSection && recording.sectionOf(each.first) === state.section(),
            );
        const lacks = `This file has no such figures for ${range && showFrames(range)}`;
        return {
            table,
            excuse: `${lacks}. Open the capture with \`weft view\`.`,
            warning:
                table && !exact && selection
                    ? `${lacks} alone, so these are of the whole section.`
                    : '',
        };
    }

    /**
     * The server sorts and searches only what has too many rows to send.
     * @param {string} name
     * @param {FrameRange} range
     */
    #fromServer(name, range) {
        const { state, question } = this;
        const { recording, search } = state;
        const sort = state.sorts.get(name) ?? '';
        const query = { name, frame: range.first, last: range.last };
        const plain = recording.answers.get(keyOfQuestion('/table', query));
        const isWhole = plain && plain.total === plain.rows.length;
        const narrows = (sort || search.text) && this.#long.has(name) && !isWhole;
        const narrowed = narrows ? { ...query, sort, ...search.inBothCases() } : query;
        const { answer, trouble } = question.answer('/table', narrowed);
        if (answer?.total > answer?.rows.length && !this.#long.has(name)) {
            this.#long.add(name);
            state.changed();
        }
        // While the game runs on, each answer is a little behind. Its caption names its frames.
        const { start = 0 } = state.section() ?? {};
        const latest = [...recording.answers.values()]
            .reverse()
            .find((each) => each?.name === name);
        const stands =
            state.isLive() &&
            !state.selection &&
            latest &&
            (!latest.last || (latest.first >= start && latest.last <= range.last));
        return {
            table: answer ?? (trouble ? plain : undefined) ?? (stands ? latest : undefined),
            excuse: trouble ? `There are no figures: ${trouble}` : 'Adding up the frames…',
            warning: '',
        };
    }

    /**
     * @param {string} name
     * @returns {Finding}
     */
    find(name) {
        const { state } = this;
        const { recording } = state;
        const range = this.#range();
        if (!range) {
            return { excuse: 'There are no frames yet.', summary: '', warning: '' };
        }
        const listed = recording.tableList.find((each) => each.name === name);
        const ofFrames = listed?.ofFrames ?? name === 'statistics';
        const anyFrames = state.isLive() ? range : { first: 0, last: 0 };
        const { table, excuse, warning } = state.link
            ? this.#fromServer(name, ofFrames ? range : anyFrames)
            : this.#inFile(name, ofFrames ? range : null);
        if (!table) {
            return { excuse, summary: '', warning: '' };
        }
        const some = `Only ${showCount(table.rows.length)} of ${showCount(table.total)} rows are here`;
        const covered = state.canAsk()
            ? 'sort and search cover them all'
            : 'sort and search cover only these';
        const cut = table.total > table.rows.length ? `${some}; ${covered}.` : '';
        return {
            table,
            excuse: '',
            summary: table.caption,
            warning: [warning, table.warning, cut].filter(Boolean).join(' '),
        };
    }
}
