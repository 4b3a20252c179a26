// Elements, tooltips and long lists. Every string that goes in here stays text.
import { cssColor } from './theme.js';

const LIST_ROW_HEIGHT = 22;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function byId(id, kind) {
    const found = document.getElementById(id);
    if (!(found instanceof kind)) {
        throw new Error(`the page has no ${id}`);
    }
    return found;
}

/**
 * @param {string} tag
 * @param {string} classes
 * @param {(Node | string)[]} children
 */
export function element(tag, classes, ...children) {
    const made = document.createElement(tag);
    made.className = classes;
    made.append(...children);
    return made;
}

/**
 * @param {HTMLElement} made
 * @param {number} color
 */
export function colored(made, color) {
    made.style.color = cssColor(color);
    return made;
}

/**
 * @param {string} classes
 * @param {() => void} press
 * @param {(Node | string)[]} children
 */
export function button(classes, press, ...children) {
    const made = element('button', classes, ...children);
    made.onclick = press;
    return made;
}

/** @param {number} color */
export function swatch(color) {
    const made = element('span', 'swatch');
    made.style.background = cssColor(color);
    return made;
}

/**
 * A figure on a bar.
 * @param {string} text
 * @param {number} share of the bar's full length
 */
export function barred(text, share) {
    const made = element('span', 'figure barred', text);
    made.style.setProperty('--share', `${100 * (share || 0)}%`);
    return made;
}

/**
 * Leaves equal text alone, so that a selection in it lasts.
 * @param {HTMLElement} target
 * @param {string} text
 */
export function setText(target, text) {
    if (target.textContent !== text) {
        target.textContent = text;
    }
}

/** Tells when what something was built from has changed. */
export class Watch {
    /** @type {unknown[] | null} */
    #seen = null;

    /** @param {unknown[]} values */
    changed(...values) {
        const same = this.#seen?.every((value, index) => value === values[index]);
        this.#seen = values;
        return !same;
    }
}

/**
 * A line with no value is left out, and one with no name takes the whole width.
 * @typedef {{title: string, aside?: string, color?: number, image?: HTMLElement,
 *     lines: [name: string, value: string, color?: number][]}} Tip
 */

/**
 * @param {HTMLElement} box
 * @param {Tip | null} tip
 * @param {number} x in the window
 * @param {number} y
 */
export function showTip(box, tip, x = 0, y = 0) {
    box.hidden = !tip;
    if (!tip) {
        return;
    }
    const lines = element('dl', '');
    for (const [name, value, color] of tip.lines.filter((line) => line[1])) {
        const shown = element('dd', name ? '' : 'whole', value);
        lines.append(name && element('dt', '', name), color ? colored(shown, color) : shown);
    }
    const mark = tip.color === undefined ? '' : swatch(tip.color);
    const aside = element('span', 'faint', ` ${tip.aside ?? ''}`);
    box.replaceChildren(
        element('div', '', mark, element('b', '', tip.title), aside),
        tip.image ?? '',
        lines,
    );
    const left = x + 14 + box.offsetWidth < innerWidth ? x + 14 : x - 8 - box.offsetWidth;
    const top = y + 18 + box.offsetHeight < innerHeight ? y + 18 : y - 8 - box.offsetHeight;
    box.style.translate = `${Math.round(Math.max(left, 0))}px ${Math.round(Math.max(top, 0))}px`;
}

/**
 * Builds only the rows that are in sight.
 * @template T
 */
export class List {
    /** @type {T[]} */
    #items = [];
    #spacer = element('div', '');
    #rows = element('div', 'rows');
    #shown = new Watch();
    #version = 0;
    #empty = '';
    #atEnd = true;

    /**
     * @param {HTMLElement} box
     * @param {(item: T) => HTMLElement} build
     * @param {boolean} followsEnd whether it stays at the end as it grows, unless scrolled away
     */
    constructor(box, build, followsEnd) {
        this.box = box;
        this.build = build;
        this.followsEnd = followsEnd;
        box.append(this.#spacer, this.#rows);
        box.onscroll = () => {
            this.#atEnd =
                box.scrollTop + box.clientHeight >= box.scrollHeight - LIST_ROW_HEIGHT / 2;
            this.draw();
        };
    }

    /**
     * @param {T[]} items
     * @param {string} empty what to say if there are none
     */
    set(items, empty) {
        this.#items = items;
        this.#empty = empty;
        this.#version++;
        this.#spacer.style.height = `${items.length * LIST_ROW_HEIGHT}px`;
        this.#rows.style.top = '0';
        if (this.followsEnd && this.#atEnd) {
            this.box.scrollTop = items.length * LIST_ROW_HEIGHT;
        }
    }

    draw() {
        const first = Math.floor(this.box.scrollTop / LIST_ROW_HEIGHT);
        const end = first + Math.ceil(this.box.clientHeight / LIST_ROW_HEIGHT) + 1;
        if (this.#shown.changed(this.#version, first, end)) {
            const rows = this.#items.slice(first, end).map(this.build);
            this.#rows.style.top = `${first * LIST_ROW_HEIGHT}px`;
            this.#rows.replaceChildren(
                ...(rows.length ? rows : [element('p', 'empty', this.#empty)]),
            );
        }
    }
}
