// The table of zones. The rows come from C, in the order of `weft stats`, until a heading is clicked.
import { List, Watch, barred, button, byId, element, swatch } from './dom.js';
import { showCount, showCounted, showSection, showTime } from './format.js';
import { causeOf } from './link.js';
import { byName } from './recording.js';
/** @import {Figure, Statistics, ZoneFigures} from './recording.js' */
/** @import {State} from './state.js' */

/** @typedef {Figure | 'zone'} Column */
/** @typedef {{first: number, last: number}} Range */

/** @type {[Column, string, string][]} the key, and the two lines of the heading */
const COLUMNS = [
    ['zone', '', 'zone'],
    ['count', 'calls', 'in all'],
    ['total_ns', 'time', 'in all'],
    ['self_ns', 'self', 'in all'],
    ['suspended_ns', 'suspended', 'in all'],
    ['min_ns', 'min', '/call'],
    ['average_ns', 'average', '/call'],
    ['p50_ns', 'p50', '/call'],
    ['p95_ns', 'p95', '/call'],
    ['p99_ns', 'p99', '/call'],
    ['max_ns', 'max', '/call'],
    ['frame_average_ns', 'average', '/frame'],
    ['self_average_ns', 'self', '/frame'],
    ['frame_max_ns', 'max', '/frame'],
];
const LIVE_FRAMES = 120;
const REFRESH_MS = 500;

/** @param {Column} column */
function classOfColumn(column) {
    const wide = column === 'count' || column === 'suspended_ns' ? ' wide' : '';
    const bar = column === 'total_ns' || column === 'self_ns' ? ' barred' : '';
    return column === 'zone' ? 'grow' : `figure${wide}${bar}`;
}

/** @param {Range} range */
function showRange({ first, last }) {
    return first === last ? `Frame ${first}` : `Frames ${first}–${last}`;
}

/**
 * @param {Range} a
 * @param {Range} b
 */
function isSameRange(a, b) {
    return a.first === b.first && a.last === b.last;
}

export class StatisticsView {
    /** @type {Column} */
    #column = 'total_ns';
    #reversed = false;
    #longest = { total_ns: 0, self_ns: 0 };
    #built = new Watch();
    #headed = new Watch();
    #asked = new Watch();
    #asking = false;
    #trouble = '';

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.list = new List(
            byId('statistics-rows', HTMLElement),
            (/** @type {ZoneFigures} */ row) => this.#buildRow(row),
            false,
        );
    }

    /** @param {ZoneFigures} row */
    #buildRow(row) {
        const { state } = this;
        const { channel, name, signature, color, place } = state.recording.site(row.site);
        const aside = element('span', 'faint', (row.gpu ? ' GPU' : '') + (row.idle ? ' idle' : ''));
        const title = element(
            'span',
            'grow cut',
            swatch(color),
            element('span', 'faint', `${channel}/`),
            name,
            aside,
        );
        title.title = `${channel}/${signature || name}\n${place}`;
        const cells = COLUMNS.flatMap(([column]) => {
            if (column === 'zone') {
                return [];
            }
            const text =
                column === 'count'
                    ? showCount(row.count)
                    : row[column]
                      ? showTime(row[column])
                      : '–';
            return column === 'total_ns' || column === 'self_ns'
                ? barred(text, row.idle ? 0 : row[column] / this.#longest[column])
                : element('span', classOfColumn(column) + (row[column] ? '' : ' faint'), text);
        });
        const made = element('div', 'row', title, ...cells);
        made.role = 'row';
        [title, ...cells].forEach((cell) => (cell.role = 'cell'));
        made.onclick = () => {
            state.setSearch(`${channel}/${name}`);
            state.stepToMatch(1);
        };
        return made;
    }

    #buildHead() {
        const headings = COLUMNS.map(([column, name, unit]) => {
            const chosen = column === this.#column;
            const rising = (column === 'zone') !== this.#reversed;
            const sort = () => {
                this.#reversed = chosen && !this.#reversed;
                this.#column = column;
                this.state.changed();
            };
            const heading = button(
                classOfColumn(column),
                sort,
                `${name}\n${chosen ? (rising ? '↑' : '↓') : ''}${unit}`,
            );
            heading.role = 'columnheader';
            heading.ariaSort = chosen ? (rising ? 'ascending' : 'descending') : null;
            return heading;
        });
        byId('statistics-head', HTMLElement).replaceChildren(...headings);
    }

    /**
     * @param {ZoneFigures[]} all
     * @param {string} excuse for having none
     */
    #buildRows(all, excuse) {
        const { recording, search } = this.state;
        const column = this.#column;
        const path = (/** @type {ZoneFigures} */ { site }) =>
            `${recording.site(site).channel}/${recording.site(site).name}`;
        const rows = all.filter((row) => search.hasSite(row.site));
        if (column !== 'total_ns' || this.#reversed) {
            const sign = this.#reversed ? -1 : 1;
            rows.sort(
                (a, b) =>
                    Number(a.idle) - Number(b.idle) ||
                    Number(a.own) - Number(b.own) ||
                    sign * (column === 'zone' ? byName(path(a), path(b)) : b[column] - a[column]),
            );
        }
        const busy = rows.filter((row) => !row.idle);
        this.#longest = {
            total_ns: busy.reduce((most, row) => Math.max(most, row.total_ns), 0),
            self_ns: busy.reduce((most, row) => Math.max(most, row.self_ns), 0),
        };
        this.list.set(rows, all.length ? 'No zone matches the search.' : excuse);
    }

    /**
     * The selection, or else the section, or live its latest frames.
     * @returns {Range | undefined}
     */
    #wantedRange() {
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

    /** @param {Range} range */
    async #ask({ first, last }) {
        this.#asking = true;
        try {
            await this.state.link?.ask('/statistics', { frame: first, last });
            this.#trouble = '';
        } catch (error) {
            this.#trouble = `There are no figures: ${causeOf(error)}`;
        }
        this.state.changed();
        setTimeout(
            () => {
                this.#asking = false;
                this.state.changed();
            },
            this.state.isFollowing() ? REFRESH_MS : 0,
        );
    }

    /**
     * @param {Range} range
     * @returns {Statistics | undefined}
     */
    #choose(range) {
        const { state } = this;
        const { statistics } = state.recording;
        const section = state.section() ?? range;
        const exact = statistics.find((each) => isSameRange(each, range));
        if (!state.link || (exact && !state.isLive())) {
            this.#trouble = '';
            this.#asked.changed(null);
            return exact ?? statistics.find((each) => isSameRange(each, section));
        }
        if (
            state.canAsk() &&
            !this.#asking &&
            this.#asked.changed(state.recording, range.first, range.last)
        ) {
            this.#ask(range);
        }
        // A running game's answer is a little behind, or lacks frames that have left its history.
        const latest = state.isLive() && !this.#trouble ? statistics.at(-1) : undefined;
        const from = state.isFollowing() ? (state.section()?.start ?? 0) : range.first;
        return latest && latest.first >= from && latest.last <= range.last ? latest : undefined;
    }

    /** @param {Statistics} shown */
    #describe({ first, last, frames, gaps, median, p99, max, rows }) {
        const { recording } = this.state;
        const name = recording.sectionOf(first)?.name ?? '';
        const section = recording.hasSections() ? ` of ${showSection(name)}` : '';
        const zones = rows.reduce((sum, row) => sum + (row.own ? 0 : row.count), 0);
        const pace =
            frames > 1
                ? `; median frame ${showTime(median)}, p99 ${showTime(p99)}, max ${showTime(max)}`
                : '';
        const lost = gaps ? `; ${showCounted(gaps, 'frame')} lost events` : '';
        return `${showRange({ first, last })}${section}: ${showCounted(zones, 'zone')}${pace}${lost}`;
    }

    /** @returns what the toolbar says */
    draw() {
        const { state } = this;
        const range = this.#wantedRange();
        const shown = range && this.#choose(range);
        const awaited = state.canAsk() ? 'Adding up the frames…' : 'There are no figures.';
        const excuse = shown || !range ? 'No zones.' : this.#trouble || awaited;
        if (this.#headed.changed(this.#column, this.#reversed)) {
            this.#buildHead();
        }
        if (this.#built.changed(shown, state.search, this.#column, this.#reversed, excuse)) {
            this.#buildRows(shown?.rows ?? [], excuse);
        }
        this.list.draw();
        if (!shown) {
            return { summary: '', hint: '' };
        }
        const lacks = !state.link && !isSameRange(shown, range);
        return {
            summary: this.#describe(shown),
            hint: lacks
                ? 'This file has no figures for the selection alone'
                : 'Click a zone to find it',
        };
    }
}
