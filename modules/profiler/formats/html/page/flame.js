// Stacks as a flame graph. C adds them up, and gives a row for each box, parents first.
import { Watch, byId, element, setOptions, setText } from './dom.js';
import { TableFinder } from './questions.js';
import { INK, cssColor, inkOn, mix } from './theme.js';
/** @import {Rows, TableRow} from './reader.js' */
/** @import {State} from './state.js' */

/**
 * @typedef {object} Box
 * @property {TableRow} row
 * @property {Box | undefined} parent
 * @property {Box[]} children
 * @property {number} start the weight to its left
 */

const BOX_HEIGHT = 20;
const NARROWEST_BOX_PIXELS = 3;
const FUNCTION_COLORS = [0xe0a458, 0xd98e5f, 0xdcb865, 0xcf9a6e, 0xe3ad7a];

/** @param {TableRow[]} rows */
function boxesOfRows(rows) {
    /** @type {Box[]} */
    const open = [];
    return rows.map((row) => {
        const parent = open[row.depth - 1];
        const elder = parent?.children.at(-1);
        const start = elder ? elder.start + elder.row.total : (parent?.start ?? 0);
        const box = (open[row.depth] = { row, parent, children: [], start });
        parent?.children.push(box);
        return box;
    });
}

/** @returns {Box[]} from the root's child down to it @param {Box} box */
function pathToBox(box) {
    return box.parent ? [...pathToBox(box.parent), box] : [];
}

/** @param {TableRow} row */
function colorOfBox({ kind, name, color }) {
    const sum = [...name].reduce((total, letter) => total + letter.charCodeAt(0), 0);
    return (
        color ?? (kind === 'function' ? FUNCTION_COLORS[sum % FUNCTION_COLORS.length] : INK.border)
    );
}

export class FlameView {
    #list = byId('stacks', HTMLSelectElement);
    #graph = byId('flame-graph', HTMLElement);
    #line = byId('flame-line', HTMLElement);
    /** @type {Rows | undefined} */
    #table;
    /** @type {Box[]} */
    #boxes = [];
    /** @type {string[]} the names down to the box that the keys move from */
    #activePath = [];
    /** @type {string[]} */
    #zoomedTo = [];
    #moved = new Watch();
    #built = new Watch();

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.tables = new TableFinder(state);
        this.#list.onchange = () => {
            state.stacks = this.#list.value;
            state.flamePath = this.#activePath = [];
            state.changed();
        };
        this.#graph.onkeydown = (event) => {
            if (this.#boxes.length && !event.altKey && this.#key(event.key)) {
                event.preventDefault();
                state.changed();
            }
        };
    }

    /**
     * The box at the end of a path, or the last on the way to it.
     * @param {string[]} path
     */
    #follow(path) {
        let box = this.#boxes[0];
        for (const step of path) {
            const child = box.children.find((each) => this.#stepTo(each) === step);
            if (!child) {
                break;
            }
            box = child;
        }
        return box;
    }

    /** Its name, and a number if an elder sibling has the same. @param {Box} box */
    #stepTo(box) {
        const alike = box.parent?.children.filter(({ row }) => row.name === box.row.name) ?? [];
        return alike.indexOf(box) > 0 ? `${box.row.name} #${alike.indexOf(box) + 1}` : box.row.name;
    }

    /**
     * @param {Box} box
     * @param {boolean} zooms
     */
    #goTo(box, zooms) {
        const { state } = this;
        const top = this.#follow(state.flamePath);
        const path = pathToBox(box);
        const shows =
            !top.parent || path.includes(top) || !box.parent || pathToBox(top).includes(box);
        this.#activePath = path.map((each) => this.#stepTo(each));
        state.flamePath = zooms || !shows ? this.#activePath : state.flamePath;
        state.changed();
    }

    /** @param {string} key */
    #key(key) {
        const box = this.#follow(this.#activePath);
        const siblings = box.parent?.children ?? [];
        /** @type {Record<string, Box | undefined>} */
        const places = {
            ArrowUp: box.parent,
            ArrowDown: box.children[0],
            ArrowLeft: siblings[siblings.indexOf(box) - 1],
            ArrowRight: siblings[siblings.indexOf(box) + 1],
            Enter: box,
            Escape: this.#boxes[0],
        };
        const place = places[key];
        if (place) {
            this.#goTo(place, key === 'Enter' || key === 'Escape');
        }
        return key in places;
    }

    /** @param {Box} box */
    #describe({ row }) {
        const { total, self } = this.#table?.shown.get(row) ?? {};
        return `${row.name}: ${total}; in itself ${self}${row.place ? `; in ${row.place}` : ''}`;
    }

    /**
     * @param {Box} box
     * @param {Box} top fills the width, as do those above it
     */
    #buildBox(box, top) {
        const { row } = box;
        const { search } = this.state;
        const dimmed = search.text && !search.hasText(row.name);
        const color = mix(colorOfBox(row), INK.panel, dimmed ? 80 : 0);
        const made = element('div', 'box cut', row.name);
        Object.assign(made.style, {
            left: `${(100 * Math.max(box.start - top.start, 0)) / top.row.total}%`,
            width: `${100 * Math.min(row.total / top.row.total, 1)}%`,
            top: `${row.depth * BOX_HEIGHT}px`,
            backgroundColor: cssColor(color),
            color: cssColor(inkOn(color)),
        });
        made.role = 'treeitem';
        made.ariaLevel = String(row.depth + 1);
        made.title = made.ariaLabel = this.#describe(box);
        made.onclick = () => this.#goTo(box, true);
        made.onpointerenter = () => setText(this.#line, this.#describe(box));
        return made;
    }

    #build() {
        const graph = this.#graph;
        const top = this.#follow(this.state.flamePath);
        const active = this.#follow(this.#activePath);
        const least = (top.row.total * NARROWEST_BOX_PIXELS) / graph.clientWidth;
        const kept = new Set([this.#boxes[0], ...pathToBox(top), ...pathToBox(active)]);
        const inTop = new Set([top]);
        const made = document.createDocumentFragment();
        for (const box of this.#boxes) {
            const below =
                box.parent && inTop.has(box.parent) && (box.row.total >= least || kept.has(box));
            if (below) {
                inTop.add(box);
            }
            if (below || (kept.has(box) && box.row.depth <= top.row.depth)) {
                const shown = made.appendChild(this.#buildBox(box, top));
                shown.ariaSelected = String(box === active);
                shown.id = box === active ? 'active-box' : '';
            }
        }
        graph.replaceChildren(made);
        setText(this.#line, this.#describe(active));
    }

    /** @returns what the toolbar says */
    draw() {
        const { recording, stacks, search, flamePath } = this.state;
        const kinds = recording.tableList.filter(({ name }) => name.startsWith('stacks/'));
        setOptions(
            this.#list,
            kinds.map(({ name, help }) => [name.split('/')[1], help]),
            stacks,
        );
        const { table, excuse, summary, warning } = this.tables.find(`stacks/${stacks}`);
        if (table !== this.#table) {
            this.#table = table;
            this.#boxes = boxesOfRows(table?.rows ?? []);
        }
        const any = this.#boxes.length > 0;
        this.#graph.hidden = !any;
        if (flamePath !== this.#zoomedTo) {
            this.#activePath = this.#zoomedTo = flamePath;
        }
        const moved = this.#moved.changed(this.#activePath);
        if (
            this.#built.changed(
                table,
                search,
                flamePath,
                this.#activePath,
                this.#graph.clientWidth,
            ) &&
            any
        ) {
            this.#build();
        }
        if (moved) {
            document.getElementById('active-box')?.scrollIntoView({ block: 'nearest' });
        }
        if (!any) {
            setText(this.#line, excuse || 'No stacks of this kind were recorded here.');
        }
        return { summary, warning, hint: any ? 'Choose a box to zoom to it' : '' };
    }
}
