// The one table: any report's rows, sorted and searched, of which only those in sight are built.
import { Watch, button, element, roam, setText } from './dom.js';
import { clamp, showBytes, showClock, showCount, showTime, showValue } from './format.js';
import { FIELD } from './reader.js';
import { byName } from './recording.js';
/** @import {Field, Rows, TableRow} from './reader.js' */
/** @import {State} from './state.js' */

/**
 * @typedef {object} TableOptions
 * @property {string} label
 * @property {(row: TableRow) => void} [open] for a click or Enter
 * @property {(row: TableRow) => void} [visit] for the arrow keys
 * @property {(cell: HTMLElement, row: TableRow, key: string) => void} [decorate]
 * @property {string} [order] that the rows come in, as in State.sorts
 * @property {string[]} [bars] the keys whose figures lie on bars
 * @property {boolean} [bare] it has no headings, and ignores the search
 */

const ROW_HEIGHT = 22;
const MEASURED_ROWS = 5000; // for the widths of columns
const WIDEST_COLUMN = 1000; // characters

/**
 * @param {Field} field
 * @param {any} value
 */
function spellCell({ key, type }, value) {
    if (value === null || typeof value === 'string') {
        return value ?? '–';
    }
    if (typeof value === 'boolean') {
        return value ? 'yes' : 'no';
    }
    if (type === FIELD.duration) {
        return /^(time|time_ns|begin_ns)$/.test(key) ? showClock(value) : showTime(value);
    }
    if (type === FIELD.count) {
        return /(^|_)frame$/.test(key) ? String(value) : showCount(value);
    }
    return type === FIELD.bytes ? showBytes(value) : showValue(value);
}

/** @param {Field} field */
function headingOf({ key, heading }) {
    return heading === key ? key.replace(/_ns$/, '').replaceAll('_', ' ') : heading;
}

/**
 * What is absent comes before any value.
 * @param {any} a
 * @param {any} b
 */
function compareCells(a, b) {
    if (a === null || b === null) {
        return Number(a !== null) - Number(b !== null);
    }
    return typeof a === 'string' ? byName(a, b) : a - b;
}

export class Table {
    followsEnd = false; // whether it stays at the end as it grows, unless it is scrolled away
    /** @type {TableRow[]} as they are shown */
    rows = [];
    #name = '';
    /** @type {Rows | undefined} */
    #data;
    /** @type {Field[]} */
    #fields = [];
    /** @type {number[]} */
    #widths = [];
    /** @type {Record<string, number>} */
    #longest = {};
    #active = -1;
    #atEnd = true;
    #head = element('div', 'row head');
    #body = element('div', 'body');
    #empty = element('p', 'empty');
    #grid = element('div', 'grid', this.#head, this.#body);
    #headed = new Watch();
    #chosen = new Watch();
    #painted = new Watch();

    /**
     * @param {State} state
     * @param {HTMLElement} box
     * @param {TableOptions} options
     */
    constructor(state, box, options) {
        const grid = this.#grid;
        this.state = state;
        this.box = box;
        this.options = options;
        Object.assign(grid, { role: 'grid', tabIndex: 0, ariaLabel: options.label });
        this.#head.role = 'row';
        this.#body.role = 'rowgroup';
        this.#empty.role = 'status';
        box.classList.add('table');
        box.append(grid, this.#empty);
        roam(this.#head, ['ArrowLeft', 'ArrowRight'], false);
        grid.onscroll = () => {
            this.#atEnd = grid.scrollTop + grid.clientHeight >= grid.scrollHeight - ROW_HEIGHT / 2;
            this.#paint();
        };
        grid.onkeydown = (event) => {
            if (
                event.target === grid &&
                !event.altKey &&
                this.rows.length &&
                this.#key(event.key)
            ) {
                event.preventDefault();
            }
        };
    }

    #sort() {
        return this.state.sorts.get(this.#name) ?? this.options.order ?? '';
    }

    /**
     * @param {TableRow} row
     * @param {Field} field
     */
    #text(row, field) {
        return this.#data?.shown.get(row)?.[field.key] ?? spellCell(field, row[field.key]);
    }

    /** @param {string} key */
    #key(key) {
        const grid = this.#grid;
        const room = grid.clientHeight - this.#head.offsetHeight;
        const page = Math.max(Math.floor(room / ROW_HEIGHT) - 1, 1);
        /** @type {Record<string, number>} */
        const steps = {
            ArrowUp: -1,
            ArrowDown: 1,
            PageUp: -page,
            PageDown: page,
            Home: -Infinity,
            End: Infinity,
            Enter: 0,
        };
        if (!(key in steps)) {
            return false;
        }
        const start = Math.ceil(grid.scrollTop / ROW_HEIGHT) - Number(steps[key] > 0);
        this.#active = clamp(
            (this.#active < 0 ? start : this.#active) + steps[key],
            0,
            this.rows.length - 1,
        );
        const top = this.#active * ROW_HEIGHT;
        grid.scrollTop = clamp(grid.scrollTop, top + ROW_HEIGHT - room, top);
        this.#paint();
        (key === 'Enter' ? this.options.open : this.options.visit)?.(this.rows[this.#active]);
        return true;
    }

    /** @param {Field} field */
    #buildHeading(field, /** @type {number} */ column) {
        const usual = field.type === FIELD.text ? field.key : `-${field.key}`;
        const reversed = field.type === FIELD.text ? `-${field.key}` : field.key;
        const sort = () => {
            this.state.sorts.set(this.#name, this.#sort() === usual ? reversed : usual);
            this.#grid.scrollTop = 0;
            this.#active = -1;
            this.state.changed();
        };
        const sorter = button('', sort, headingOf(field));
        sorter.tabIndex = column ? -1 : 0;
        const made = element('div', field.type > FIELD.flag ? 'figure' : '', sorter);
        made.role = 'columnheader';
        return made;
    }

    /** Columns only widen while it is the same table, so that a live one keeps still. */
    #layOut() {
        const { rows } = this;
        const sample = this.followsEnd
            ? rows.slice(-MEASURED_ROWS / 10)
            : rows.slice(0, MEASURED_ROWS);
        this.#widths = this.#fields.map((field, column) => {
            const heading = Math.max(
                ...headingOf(field)
                    .split('\n')
                    .map(({ length }) => length + 1),
            );
            const least = Math.max(this.options.bare ? 0 : heading, this.#widths[column] ?? 0);
            const widest = sample.reduce(
                (most, row) => Math.max(most, this.#text(row, field).length),
                least,
            );
            return Math.min(widest, WIDEST_COLUMN);
        });
        const sizes = this.#widths.map((width, column) =>
            column ? `calc(${width}ch + 16px)` : `min(${width}ch + 32px, 45vw)`,
        );
        this.#grid.style.setProperty('--columns', sizes.join(' '));
        for (const key of this.options.bars ?? []) {
            this.#longest[key] = rows.reduce(
                (most, row) => Math.max(most, row.idle ? 0 : row[key]),
                0,
            );
        }
        const sort = this.#sort();
        this.#fields.forEach(({ key }, column) => {
            const order = sort === key ? 'ascending' : 'descending';
            this.#head.children[column].ariaSort = sort.replace(/^-/, '') === key ? order : null;
        });
    }

    /** @param {Rows} data */
    #chooseRows({ fields, rows }) {
        const { search } = this.state;
        const texts = fields.filter(({ type }) => type === FIELD.text);
        const matches = (/** @type {TableRow} */ row) =>
            texts.some(({ key }) => search.hasText(row[key] ?? '')) ||
            (row.site && search.hasName(row.site));
        const chosen = search.text && !this.options.bare ? rows.filter(matches) : [...rows];
        const sort = this.#sort();
        const [key, sign] = sort.startsWith('-') ? [sort.slice(1), -1] : [sort, 1];
        if (sort !== this.options.order && fields.some((field) => field.key === key)) {
            // Waiting, and Weft's own work, come last as they do in the command.
            const rank = (/** @type {TableRow} */ row) => (row.idle ? 2 : 0) + (row.own ? 1 : 0);
            chosen.sort((a, b) => rank(a) - rank(b) || sign * compareCells(a[key], b[key]));
        }
        return chosen;
    }

    /** @param {number} index */
    #buildRow(index) {
        const row = this.rows[index];
        const cells = this.#fields.map((field) => {
            const [text, value] = [this.#text(row, field), row[field.key]];
            const faint = value || this.#data?.shown.get(row)?.[field.key] ? '' : ' faint';
            const cell = element('div', (field.type > FIELD.flag ? 'figure' : 'cut') + faint, text);
            cell.role = 'gridcell';
            cell.title = field.type === FIELD.text ? (value ?? '') : '';
            if (field.key in this.#longest) {
                cell.classList.add('barred');
                cell.style.setProperty(
                    '--share',
                    `${row.idle ? 0 : (100 * value) / this.#longest[field.key] || 0}%`,
                );
            }
            this.options.decorate?.(cell, row, field.key);
            return cell;
        });
        const made = element('div', this.options.open ? 'row opens' : 'row', ...cells);
        Object.assign(made, { role: 'row', id: `${this.box.id}-${index}` });
        made.ariaRowIndex = String(index + (this.options.bare ? 1 : 2));
        made.ariaSelected = String(index === this.#active);
        made.onclick = () => {
            if (getSelection()?.isCollapsed ?? true) {
                this.#active = index;
                this.#paint();
                this.options.open?.(row);
            }
        };
        return made;
    }

    #paint() {
        const grid = this.#grid;
        const first = Math.min(Math.floor(grid.scrollTop / ROW_HEIGHT), this.rows.length);
        const end = Math.min(
            first + Math.ceil(grid.clientHeight / ROW_HEIGHT) + 1,
            this.rows.length,
        );
        if (this.#painted.changed(this.rows, first, end, this.#active)) {
            this.#body.style.paddingTop = `${first * ROW_HEIGHT}px`;
            this.#body.replaceChildren(
                ...Array.from({ length: end - first }, (_, offset) =>
                    this.#buildRow(first + offset),
                ),
            );
            const active = this.#body.querySelector('[aria-selected=true]');
            grid.setAttribute('aria-activedescendant', active?.id ?? '');
        }
    }

    /** @param {TableRow | undefined} row becomes the one that the keys move from */
    choose(row) {
        this.#active = row ? this.rows.indexOf(row) : -1;
        this.#paint();
    }

    /**
     * @param {string} name keeps its order apart from that of other tables
     * @param {Rows | undefined} data
     * @param {string} excuse for having no rows
     */
    draw(name, data, excuse) {
        const { search } = this.state;
        const before = this.rows[this.#active];
        this.#name = name;
        // The headings stay while new rows are awaited, and so does the focus.
        if (data && this.#headed.changed(name)) {
            this.#fields = data.fields.filter(({ heading }) => heading);
            this.#head.replaceChildren(
                ...this.#fields.map((field, column) => this.#buildHeading(field, column)),
            );
            this.#head.dataset.table = name;
            this.#widths = [];
            this.#grid.scrollTo(0, 0);
        }
        this.#head.hidden = Boolean(this.options.bare) || this.#head.dataset.table !== name;
        if (this.#chosen.changed(data, search.text, this.#sort())) {
            const key = this.#fields[0]?.key;
            this.#data = data;
            this.rows = data ? this.#chooseRows(data) : [];
            if (before && this.rows[this.#active]?.[key] !== before[key]) {
                this.#active = this.rows.findIndex((row) => row[key] === before[key]);
            }
            this.#layOut();
            this.#body.style.height = `${this.rows.length * ROW_HEIGHT}px`;
            this.#body.style.paddingTop = '0';
            this.#body.replaceChildren();
            this.#grid.ariaRowCount = String(this.rows.length + (this.options.bare ? 0 : 1));
        }
        if (this.followsEnd && this.#atEnd) {
            this.#grid.scrollTop = this.rows.length * ROW_HEIGHT;
        }
        const unmatched = data && search.text && !this.options.bare;
        setText(
            this.#empty,
            this.rows.length ? '' : unmatched ? 'No row matches the search.' : excuse,
        );
        this.#paint();
    }
}
