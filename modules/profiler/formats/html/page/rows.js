// Spans and series in typed arrays, with ways to read them that cost pixels, not items.

/**
 * The first index from `low` up to `high` that has been reached, or else `high`.
 * @param {number} low
 * @param {number} high
 * @param {(index: number) => boolean} reached stays true once it is
 */
export function firstIndex(low, high, reached) {
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (reached(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

/**
 * The same for the first value at or above `limit`, and quicker when that is near `low`.
 * @param {Float64Array} values
 * @param {number} low
 * @param {number} high
 * @param {number} limit
 */
export function gallop(values, low, high, limit) {
    let step = 1;
    for (; low + step < high && values[low + step] < limit; step *= 2) {
        low += step;
    }
    return firstIndex(low, Math.min(low + step, high), (index) => values[index] >= limit);
}

/**
 * @param {Map<unknown, unknown>} map loses its oldest entries
 * @param {number} most
 */
export function keepLatest(map, most) {
    [...map.keys()].slice(0, -most).forEach((key) => map.delete(key));
}

/**
 * @template {Float64Array<ArrayBuffer> | Uint32Array<ArrayBuffer>} T
 * @param {T} array
 * @returns {T}
 */
function grown(array) {
    const Kind = /** @type {new (length: number) => T} */ (array.constructor);
    const larger = new Kind(Math.ceil(array.length * 1.5) + 4);
    larger.set(array);
    return larger;
}

// A span's `what` is a site, or for a run a track's id, and these flags.
export const SPAN = { id: 0x0fffffff, broken: 1 << 28, continued: 1 << 29, continues: 1 << 30 };

/** @typedef {{kind: number, site: number, value: number, text: string}} Fact */

/** Spans in order that do not overlap, such as one track's zones at one depth. */
export class Row {
    count = 0;
    dropped = 0; // from the front; a span's index plus this never changes
    begins = new Float64Array(0);
    ends = new Float64Array(0);
    whats = new Uint32Array(0);
    selves = new Float64Array(0);
    suspensions = new Float64Array(0);
    /** @type {Map<number, Fact[]> | undefined} by index plus `dropped` */
    facts;

    /**
     * @param {number} begin
     * @param {number} end
     * @param {number} what
     */
    push(begin, end, what) {
        if (this.count === this.begins.length) {
            this.begins = grown(this.begins);
            this.ends = grown(this.ends);
            this.whats = grown(this.whats);
            this.selves = grown(this.selves);
            this.suspensions = grown(this.suspensions);
        }
        const index = this.count++;
        this.begins[index] = begin;
        this.ends[index] = end;
        this.whats[index] = what;
        this.selves[index] = this.suspensions[index] = 0;
        return index;
    }

    /**
     * Whether the last span stops at `time` and has this id.
     * @param {number} time
     * @param {number} id
     */
    endsWith(time, id) {
        const last = this.count - 1;
        return last >= 0 && this.ends[last] === time && (this.whats[last] & SPAN.id) === id;
    }

    /** @param {number} time */
    firstEndingFrom(time) {
        return firstIndex(0, this.count, (index) => this.ends[index] >= time);
    }

    /** @param {number} time */
    dropBefore(time) {
        const count = this.firstEndingFrom(time);
        for (const array of [this.begins, this.ends, this.whats, this.selves, this.suspensions]) {
            array.copyWithin(0, count, this.count);
        }
        this.count -= count;
        this.dropped += count;
        this.facts?.forEach((_, key, facts) => key < this.dropped && facts.delete(key));
    }

    /**
     * Visits the spans between two times. Those shorter than `grain` come merged with neighbours
     * that are as short and as near, and each step passes over a grain's worth of them unread.
     * @param {number} from
     * @param {number} to
     * @param {number} grain
     * @param {(first: number, count: number) => void} visit
     */
    pieces(from, to, grain, visit) {
        const { begins, ends, count } = this;
        const isShort = (/** @type {number} */ index) => ends[index] - begins[index] < grain;
        for (let first = this.firstEndingFrom(from); first < count && begins[first] <= to; ) {
            let end = first + 1;
            while (isShort(first) && end < count && begins[end] <= to) {
                if (!isShort(end) || begins[end] - ends[end - 1] >= grain) {
                    break;
                }
                end = gallop(begins, end + 1, count, begins[end] + grain);
                end -= isShort(end - 1) ? 0 : 1;
            }
            visit(first, end - first);
            first = end;
        }
    }
}

const SERIES_FAN = 8;

/** Values in order of time. Level n has the extremes of each 8^(n+1) of them. */
export class Series {
    count = 0;
    times = new Float64Array(0);
    values = new Float64Array(0);
    /** @type {{lows: number[], highs: number[]}[]} */
    levels = [];

    /**
     * @param {number} time
     * @param {number} value
     */
    push(time, value) {
        if (this.count === this.times.length) {
            this.times = grown(this.times);
            this.values = grown(this.values);
        }
        this.times[this.count] = time;
        this.values[this.count++] = value;
        for (
            let level = 0, size = SERIES_FAN;
            this.count % size === 0;
            level++, size *= SERIES_FAN
        ) {
            const [low, high] = this.extremes(this.count - size, this.count);
            this.levels[level] ??= { lows: [], highs: [] };
            this.levels[level].lows.push(low);
            this.levels[level].highs.push(high);
        }
    }

    /**
     * @param {number} first
     * @param {number} end
     * @returns {[number, number]} the lowest and highest value
     */
    extremes(first, end) {
        let low = Infinity;
        let high = -Infinity;
        while (first < end) {
            let level = 0;
            let size = 1;
            for (
                let next = SERIES_FAN;
                first % next === 0 && first + next <= end;
                next *= SERIES_FAN
            ) {
                if (first / next >= (this.levels[level]?.lows.length ?? 0)) {
                    break;
                }
                level++;
                size = next;
            }
            const summary = level ? this.levels[level - 1] : null;
            low = Math.min(low, summary ? summary.lows[first / size] : this.values[first]);
            high = Math.max(high, summary ? summary.highs[first / size] : this.values[first]);
            first += size;
        }
        return [low, high];
    }

    /** @param {number} count how many to keep */
    truncate(count) {
        this.count = count;
        this.levels.forEach((level, index) => {
            level.lows.length = level.highs.length = Math.floor(count / SERIES_FAN ** (index + 1));
        });
    }

    /** @param {number} first the index of the first to keep */
    dropFirst(first) {
        const end = this.count;
        this.truncate(0);
        for (let index = first; index < end; index++) {
            this.push(this.times[index], this.values[index]);
        }
    }

    /** @param {number} time */
    firstFrom(time) {
        return firstIndex(0, this.count, (index) => this.times[index] >= time);
    }
}
