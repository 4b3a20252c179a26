// Finding the page's zones by name or by label, and stepping through their calls.
import { FACT } from './blocks.js';
import { TRACK } from './recording.js';
import { Row, SPAN, firstIndex } from './rows.js';
/** @import {Recording, Track} from './recording.js' */
/** @import {FrameRange} from './types.js' */

/**
 * One call. `key` is its index plus the row's `dropped`.
 * @typedef {{track: Track, depth: number, key: number, begin: number, end: number}} Call
 * @typedef {{track: number, depth: number, time: number}} Place of a call, in any copy of its frame
 */

/**
 * @param {Track} track
 * @param {number} depth
 * @param {number} index
 * @returns {Call}
 */
export function callAt(track, depth, index) {
    const row = track.rows[depth];
    return {
        track,
        depth,
        key: row.dropped + index,
        begin: row.begins[index],
        end: row.ends[index],
    };
}

/**
 * The call that begins at the time, or else the one that is open then.
 * @param {Recording} recording
 * @param {Place} place
 */
export function callInPlace({ tracks }, { track: id, depth, time }) {
    const track = tracks.get(id);
    const row = track?.rows[depth];
    if (!track || !row) {
        return null;
    }
    const next = firstIndex(0, row.count, (index) => row.begins[index] >= time);
    if (next < row.count && row.begins[next] === time) {
        return callAt(track, depth, next);
    }
    return next && row.ends[next - 1] >= time ? callAt(track, depth, next - 1) : null;
}

/**
 * @param {Call} a
 * @param {Call} b
 */
function compareCalls(a, b) {
    return a.begin - b.begin || a.track.id - b.track.id || a.depth - b.depth || a.key - b.key;
}

export class Search {
    /** @type {boolean[]} by site */
    #sites = [];
    /** @type {WeakMap<Row, {found: Row, read: number}>} */
    #rows = new WeakMap();

    /**
     * @param {Recording} recording
     * @param {string} text
     * @param {number} zone a canonical site whose calls are wanted in place of the text's, or 0
     */
    constructor(recording, text, zone = 0) {
        this.recording = recording;
        this.text = text;
        this.zone = zone;
        this.active = Boolean(text || zone);
        this.wanted = text.toLowerCase();
    }

    /** @param {string} text */
    hasText(text) {
        return text.toLowerCase().includes(this.wanted);
    }

    /** For a server, which knows no alphabet's cases: the text in both, character for character. */
    inBothCases() {
        const inCase = (/** @type {(letter: string) => string} */ change) =>
            [...this.text].map((each) => ([...change(each)].length === 1 ? change(each) : each));
        return {
            lower: inCase((letter) => letter.toLowerCase()).join(''),
            upper: inCase((letter) => letter.toUpperCase()).join(''),
        };
    }

    /** @param {number} site */
    hasName(site) {
        const { channel, name, signature } = this.recording.site(site);
        return this.hasText(`${channel}/${name}`) || this.hasText(signature);
    }

    /** @param {number} site */
    hasSite(site) {
        return (this.#sites[site] ??= this.zone
            ? this.recording.site(site).canonical === this.zone
            : this.hasName(site));
    }

    /**
     * @param {Row} row
     * @param {number} index
     */
    hasCall(row, index) {
        if (this.hasSite(row.whats[index] & SPAN.id)) {
            return true;
        }
        const facts = this.zone ? undefined : row.facts?.get(row.dropped + index);
        return Boolean(facts?.some(({ kind, text }) => kind === FACT.label && this.hasText(text)));
    }

    /**
     * A row of only the matches, whose `selves` hold their keys. Each span is looked at once.
     * @param {Row} row
     */
    within(row) {
        const entry = this.#rows.get(row) ?? { found: new Row(), read: 0 };
        const { found } = entry;
        this.#rows.set(row, entry);
        if (found.count && found.selves[0] < row.dropped) {
            found.dropBefore(row.count ? row.ends[0] : Infinity);
        }
        if (found.count) {
            found.ends[found.count - 1] = row.ends[found.selves[found.count - 1] - row.dropped];
        }
        // The last call to be read may have been open, and have got its label since.
        const again = found.selves[found.count - 1] === entry.read - 1 ? 0 : 1;
        for (
            let index = Math.max(entry.read - again - row.dropped, 0);
            index < row.count;
            index++
        ) {
            if (this.hasCall(row, index)) {
                const at = found.push(row.begins[index], row.ends[index], row.whats[index]);
                found.selves[at] = row.dropped + index;
            }
        }
        entry.read = row.dropped + row.count;
        return found;
    }

    /**
     * The indices of the first match that is of these frames, and of the first past them.
     * @param {Track} track
     * @param {Row} found
     * @param {FrameRange | null} range null for all
     */
    #bounds({ kind, issued }, found, range) {
        const { recording } = this;
        if (!range) {
            return [0, found.count];
        }
        return [range.first, range.last + 1].map((number) => {
            const block = firstIndex(0, issued.count, (index) => issued.values[index] >= number);
            const onGpu = block < issued.count ? issued.times[block] : Infinity;
            const onCpu = recording.frames[recording.frameIndex(number)]?.begin ?? Infinity;
            const time = kind === TRACK.gpu ? onGpu : onCpu;
            return firstIndex(0, found.count, (index) => found.begins[index] >= time);
        });
    }

    /** @param {FrameRange | null} range */
    count(range = null) {
        let count = 0;
        for (const track of this.recording.tracks.values()) {
            for (const row of track.rows) {
                const [first, end] = this.#bounds(track, this.within(row), range);
                count += end - first;
            }
        }
        return count;
    }

    /**
     * The next or previous match, from a call or a time.
     * @param {Call | number} from
     * @param {1 | -1} step
     * @param {FrameRange | null} range
     */
    next(from, step, range = null) {
        /** @type {Call | undefined} */
        let best;
        for (const track of this.recording.tracks.values()) {
            track.rows.forEach((row, depth) => {
                const found = this.within(row);
                const [first, end] = this.#bounds(track, found, range);
                const at = (/** @type {number} */ index) =>
                    callAt(track, depth, found.selves[index] - row.dropped);
                const order = (/** @type {number} */ index) =>
                    typeof from === 'number'
                        ? found.begins[index] - from || step
                        : compareCalls(at(index), from);
                const index =
                    step > 0
                        ? firstIndex(first, end, (each) => order(each) > 0)
                        : firstIndex(first, end, (each) => order(each) >= 0) - 1;
                if (
                    index >= first &&
                    index < end &&
                    (!best || step * compareCalls(at(index), best) < 0)
                ) {
                    best = at(index);
                }
            });
        }
        return best;
    }
}
