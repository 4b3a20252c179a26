// Finding zones by name, and stepping through their calls.
import { Row, SPAN, firstIndex } from './rows.js';
/** @import {Recording, Track} from './recording.js' */

/**
 * One call. `key` is its index plus the row's `dropped`.
 * @typedef {{track: Track, depth: number, key: number, begin: number, end: number}} Call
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
     */
    constructor(recording, text) {
        this.recording = recording;
        this.text = text;
        this.wanted = text.toLowerCase();
    }

    /** @param {string} text */
    hasText(text) {
        return text.toLowerCase().includes(this.wanted);
    }

    /** @param {number} site */
    hasSite(site) {
        const { channel, name, signature } = this.recording.site(site);
        return (this.#sites[site] ??=
            this.hasText(`${channel}/${name}`) || this.hasText(signature));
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
        for (let index = Math.max(entry.read - row.dropped, 0); index < row.count; index++) {
            if (this.hasSite(row.whats[index] & SPAN.id)) {
                const at = found.push(row.begins[index], row.ends[index], row.whats[index]);
                found.selves[at] = row.dropped + index;
            }
        }
        entry.read = row.dropped + row.count;
        return found;
    }

    count() {
        const rows = [...this.recording.tracks.values()].flatMap((track) => track.rows);
        return rows.reduce((sum, row) => sum + this.within(row).count, 0);
    }

    /**
     * The next or previous match, from a call or a time.
     * @param {Call | number} from
     * @param {1 | -1} step
     */
    next(from, step) {
        /** @type {Call | undefined} */
        let best;
        for (const track of this.recording.tracks.values()) {
            track.rows.forEach((row, depth) => {
                const found = this.within(row);
                const at = (/** @type {number} */ index) =>
                    callAt(track, depth, found.selves[index] - row.dropped);
                const order = (/** @type {number} */ index) =>
                    typeof from === 'number'
                        ? found.begins[index] - from || step
                        : compareCalls(at(index), from);
                const index =
                    step > 0
                        ? firstIndex(0, found.count, (each) => order(each) > 0)
                        : firstIndex(0, found.count, (each) => order(each) >= 0) - 1;
                if (
                    index >= 0 &&
                    index < found.count &&
                    (!best || step * compareCalls(at(index), best) < 0)
                ) {
                    best = at(index);
                }
            });
        }
        return best;
    }
}
