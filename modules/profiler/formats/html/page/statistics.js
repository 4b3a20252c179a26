// The table of zones. The figures come whole from C; this sorts and filters them.
import { List, Watch, barred, button, byId, element, swatch } from './dom.js';
import { showCount, showCounted, showTime } from './format.js';
import { causeOf } from './link.js';
import { USE, byName } from './recording.js';
/** @import {Statistics, ZoneFigures} from './recording.js' */
/** @import {State} from './state.js' */

const FIGURES = /** @type {const} */ ([
    'count',
    'total',
    'self',
    'suspended',
    'min',
    'average',
    'p50',
    'p95',
    'p99',
    'max',
]);
const LIVE_FRAMES = 120;
const REFRESH_MS = 500;
const OWN_CHANNEL = 'weft';

/** @typedef {(typeof FIGURES)[number] | 'zone'} Column */

/** @param {Column} column */
function classOfColumn(column) {
    const wide = column === 'count' || column === 'suspended' ? ' wide' : '';
    const bar = column === 'total' || column === 'self' ? ' barred' : '';
    return column === 'zone' ? 'grow' : `figure${wide}${bar}`;
}

/** @param {{first: number, last: number}} range */
function showRange({ first, last }) {
    return first === last ? `Frame ${first}` : `Frames ${first}–${last}`;
}

export class StatisticsView {
    /** @type {Column} */
    #column = 'self';
    #reversed = false;
    #longest = { total: 0, self: 0 };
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
        const { channel, name, color, place } = state.recording.site(row.site);
        const aside = element('span', 'faint', row.gpu ? ' GPU' : '');
        const title = element(
            'span',
            'grow cut',
            swatch(color),
            element('span', 'faint', `${channel}/`),
            name,
            aside,
        );
        title.title = `${channel}/${name}\n${place}`;
        const cells = FIGURES.map((column) => {
            const text =
                column === 'count'
                    ? showCount(row.count)
                    : row[column]
                      ? showTime(row[column])
                      : '–';
            return column === 'total' || column === 'self'
                ? barred(text, row[column] / this.#longest[column])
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
        const headings = /** @type {Column[]} */ (['zone', ...FIGURES]).map((column) => {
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
                column + (chosen ? (rising ? ' ↑' : ' ↓') : ''),
            );
            heading.role = 'columnheader';
            heading.ariaSort = chosen ? (rising ? 'ascending' : 'descending') : null;
            return heading;
        });
        byId('statistics-head', HTMLElement).replaceChildren(...headings);
    }

    /** @param {ZoneFigures[]} all */
    #buildRows(all) {
        const { recording, search } = this.state;
        const column = this.#column;
        const path = (/** @type {ZoneFigures} */ { site }) =>
            `${recording.site(site).channel}/${recording.site(site).name}`;
        const isOwn = (/** @type {ZoneFigures} */ row) =>
            Number(recording.site(row.site).channel === OWN_CHANNEL);
        const rows = all.filter((row) => search.hasSite(row.site));
        rows.sort(
            (a, b) =>
                isOwn(a) - isOwn(b) ||
                (this.#reversed ? -1 : 1) *
                    (column === 'zone' ? byName(path(a), path(b)) : b[column] - a[column]),
        );
        this.#longest = {
            total: rows.reduce((most, row) => Math.max(most, row.total), 0),
            self: rows.reduce((most, row) => Math.max(most, row.self), 0),
        };
        this.list.set(
            rows,
            this.#trouble || (all.length ? 'No zone matches the search.' : 'No zones.'),
        );
    }

    /** The selection, or live the latest frames; null for every frame. */
    #wantedRange() {
        const { recording, selection } = this.state;
        const ended = recording.ended();
        if (selection || !this.state.isLive() || !ended) {
            return selection;
        }
        return {
            first: recording.frames[Math.max(ended - LIVE_FRAMES, 0)].number,
            last: recording.frames[ended - 1].number,
        };
    }

    /** @param {{first: number, last: number}} range */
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

    /** @returns {Statistics | undefined} */
    #choose() {
        const { recording } = this.state;
        const range = this.#wantedRange();
        if (recording.use === USE.file || !range) {
            const exact = recording.statistics.find(
                ({ first, last }) => first === range?.first && last === range.last,
            );
            this.#trouble = '';
            this.#asked.changed(null);
            return exact ?? recording.statistics.at(0);
        }
        if (
            this.state.canAsk() &&
            !this.#asking &&
            this.#asked.changed(recording, range.first, range.last)
        ) {
            this.#ask(range);
        }
        return this.#trouble ? undefined : recording.statistics.at(-1);
    }

    /** @returns what the toolbar says */
    draw() {
        const { recording, search, selection } = this.state;
        const shown = this.#choose();
        if (this.#headed.changed(this.#column, this.#reversed)) {
            this.#buildHead();
        }
        if (this.#built.changed(shown, search, this.#column, this.#reversed, this.#trouble)) {
            this.#buildRows(shown?.rows ?? []);
        }
        this.list.draw();
        if (!shown) {
            return { summary: '', hint: '' };
        }
        const { p50, p99, max } = shown.frameTime;
        const pace =
            shown.frames > 1
                ? `; median ${showTime(p50)}, p99 ${showTime(p99)}, max ${showTime(max)}`
                : '';
        const gaps = shown.gaps ? `; ${showCounted(shown.gaps, 'frame')} lost events` : '';
        const lacks =
            recording.use === USE.file &&
            selection &&
            (selection.first !== shown.first || selection.last !== shown.last);
        return {
            summary: `${showRange(shown)}: ${showCounted(shown.zones, 'zone')}${pace}${gaps}`,
            hint: lacks
                ? 'This file has no figures for the selection alone'
                : 'Click a zone to find it',
        };
    }
}
