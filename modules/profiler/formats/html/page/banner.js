// Says at once whatever could make the page mislead.
import { byId, setText } from './dom.js';
import { showCounted } from './format.js';
/** @import {State} from './state.js' */

export class Banner {
    #token = byId('token', HTMLInputElement);

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        // It takes the whole address too.
        this.#token.oninput = () => {
            if (state.link) {
                state.link.token =
                    /(?:token=|^\s*)([\w-]*)(?:[#&].*)?\s*$/.exec(this.#token.value)?.[1] ?? '';
            }
        };
        byId('explain-death', HTMLElement).onclick = () => {
            state.explained = state.recording.death.frame;
            state.show('hitches');
        };
    }

    #connection() {
        const { state } = this;
        const { link } = state;
        if (!link || link.connected) {
            return '';
        }
        const kept = 'The page keeps what it has, but can get no other zones or figures.';
        return link.connections
            ? `${link.trouble || 'The server has gone.'} ${kept}`
            : link.trouble;
    }

    #agedOut() {
        const { state } = this;
        const { recording, selection, camera } = state;
        if (!state.paused || !state.canAsk() || !recording.frames.length) {
            return '';
        }
        const first =
            selection?.first ??
            recording.framesAround(camera.goal.begin + camera.goal.span / 2).last;
        if (first >= (state.latest?.oldest ?? 0)) {
            return '';
        }
        const some =
            selection && selection.last >= (state.latest?.oldest ?? 0) ? 'Some of these' : 'These';
        return `${some} frames have left the game's history. The page keeps what it has of them, but only a kept hitch gets new figures.`;
    }

    draw() {
        const { state } = this;
        const { recording, link, notice } = state;
        const { framesLost, death } = recording;
        const restarted =
            'The game has restarted. These frames are of its earlier run, which can give no more figures; Resume shows the new one.';
        const text = [
            notice,
            this.#connection(),
            state.isOfEarlierRun() && restarted,
            this.#agedOut(),
            recording.warning,
            framesLost &&
                `This page fell behind the game, and ${showCounted(framesLost, 'frame')} did not reach it. The log shows where messages may be missing.`,
        ]
            .filter(Boolean)
            .join(' ');
        byId('banner', HTMLElement).hidden = !text;
        setText(byId('banner', HTMLElement), text);
        byId('token-line', HTMLElement).hidden = !link?.lacksToken;
        const explained = state.view === 'hitches' && state.frameToExplain() === death.frame;
        byId('death', HTMLElement).hidden = !death.text || explained;
        setText(byId('death-text', HTMLElement), death.text);
    }
}
