// Where the recording came from, and the page's keys.
import { Watch, byId, element } from './dom.js';
/** @import {State} from './state.js' */

/** @type {[string, string][]} */
const GESTURES = [
    ['wheel, W, S', 'zoom at the pointer'],
    ['drag, A, D, arrows', 'pan'],
    ['Shift+wheel', 'scroll the lanes'],
    ['click', "pin a zone's tooltip, or fold a lane by its name"],
    ['right-click', 'fit a zone or a frame'],
    ['right-drag, Shift+drag', 'measure'],
    ['Page Up, Page Down', 'the previous frame, the next'],
    ['Home, End', 'every frame, the last'],
    ['/, then Enter or N', 'search, and go to the next match; with Shift, the previous'],
    ['in the strip', 'click or drag selects frames; the wheel zooms; right-drag pans'],
    ['F2, F3, F4', 'next view; pause; explain the section's worst hitch'],
];

/** @param {[string, string][]} pairs */
function definitions(pairs) {
    return element(
        'dl',
        '',
        ...pairs.flatMap(([name, text]) => [element('dt', '', name), element('dd', '', text)]),
    );
}

export class DetailsView {
    #built = new Watch();

    /** @param {State} state */
    constructor(state) {
        this.state = state;
    }

    /** @returns what the toolbar says */
    draw() {
        const details = [...this.state.recording.details];
        if (this.#built.changed(details.join())) {
            byId('details', HTMLElement).replaceChildren(
                element('h2', '', 'Recording'),
                definitions(details),
                element('h2', '', 'Keys and gestures'),
                definitions(GESTURES),
            );
        }
        return { summary: '', hint: '' };
    }
}
