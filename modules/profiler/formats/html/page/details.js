// Where the recording came from, and the page's keys.
import { Watch, byId, element } from './dom.js';
/** @import {State} from './state.js' */

/** @type {[string, string][]} */
const GESTURES = [
    ['wheel, W, S', 'zoom at the pointer'],
    ['drag, A, D, arrows', 'pan'],
    ['Shift+wheel', 'scroll the lanes'],
    ['click', "pin a zone's tooltip, or fold a lane by its name"],
    [
        'Enter, then arrows',
        'pin a zone, and go from zone to zone; F fits it, C folds its lane, Escape lets go',
    ],
    ['right-click', 'fit a zone or a frame'],
    ['right-drag, Shift+drag', 'measure'],
    ['M, Shift+M', 'measure the pinned zone; stretch the measure to it'],
    ['Page Up, Page Down', 'the previous frame, the next'],
    ['Home, End', 'every frame, the last'],
    [
        '/, then Enter or N',
        'search names and labels, and go to the next match; with Shift, the previous',
    ],
    ['G', 'type the frames to select, such as 120-180'],
    [
        'in the strip',
        'click, drag or arrows select frames, and Shift extends; the wheel, + and - zoom; right-drag pans',
    ],
    ['in a table', 'arrows choose a row, and Enter goes to it; a heading sorts'],
    ['in a flame graph', 'arrows choose a box; click or Enter zooms to it, and Escape zooms out'],
    ['`', 'the console line, where Tab completes, Shift+Enter adds a line and Escape leaves'],
    ['F2, F3, F4', "next view; pause; explain the section's worst hitch"],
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
        const { recording } = this.state;
        const details = [...recording.details];
        if (recording.death.text) {
            details.unshift(['how it ended', recording.death.text]);
        }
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
