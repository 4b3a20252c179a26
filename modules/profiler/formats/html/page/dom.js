// Elements and tooltips. Every string that goes in here stays text.
import { cssColor, readable } from './theme.js';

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
    made.style.color = cssColor(readable(color));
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

/**
 * Leaves the list alone unless it has changed, so that it can stay open.
 * @param {HTMLSelectElement} list
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 */
export function setOptions(list, options, chosen) {
    const same = (/** @type {[string, string]} */ [value, text], /** @type {number} */ index) =>
        list.options[index].value === value && list.options[index].textContent === text;
    if (list.options.length !== options.length || !options.every(same)) {
        list.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
    }
    if (list.value !== chosen) {
        list.value = chosen;
    }
}

/**
 * Replaces what a box holds. The focus stays with the element that has the same `data-key`.
 * @param {HTMLElement} box
 * @param {(Node | string)[]} children
 */
export function refill(box, children) {
    const focused = document.activeElement;
    const inside = focused instanceof HTMLElement && focused !== box && box.contains(focused);
    box.replaceChildren(...children);
    if (inside) {
        const heir = [...box.querySelectorAll('button')].find(
            ({ dataset }) => dataset.key === focused.dataset.key,
        );
        (heir ?? box).focus({ preventScroll: true });
    }
}

/**
 * Makes a box's buttons one stop for Tab, and moves among them with these keys.
 * @param {HTMLElement} box
 * @param {[string, string]} keys for the previous and the next
 * @param {boolean} presses whether a button is pressed on arrival
 */
export function roam(box, keys, presses) {
    box.addEventListener('keydown', (event) => {
        const buttons = [...box.querySelectorAll('button')].filter(({ hidden }) => !hidden);
        const here = buttons.findIndex((each) => each === event.target);
        const places = { [keys[0]]: here - 1, [keys[1]]: here + 1, Home: 0, End: -1 };
        if (here >= 0 && event.key in places && !event.altKey) {
            const next = buttons.at(
                /** @type {Record<string, number>} */ (places)[event.key] % buttons.length,
            );
            event.preventDefault();
            buttons.forEach((each) => (each.tabIndex = each === next ? 0 : -1));
            next?.focus();
            if (presses) {
                next?.click();
            }
        }
    });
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
