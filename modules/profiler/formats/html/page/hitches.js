// The list of hitches, and why one frame was slow.
import { Watch, barred, button, byId, colored, element } from './dom.js';
import { showClock, showTime } from './format.js';
import { imageCanvas } from './images.js';
import { causeOf } from './link.js';
import { INK, paceColor } from './theme.js';
/** @import {Cause, Explanation, Hitch} from './recording.js' */
/** @import {State} from './state.js' */

export class HitchesView {
    #listed = new Watch();
    #revealed = new Watch();
    #explained = new Watch();
    #asked = new Watch();
    #trouble = '';

    /** @param {State} state */
    constructor(state) {
        this.state = state;
    }

    /** @param {Hitch} hitch */
    #buildHitch({ frame, begin, duration, text }) {
        const { state } = this;
        const choose = () => {
            state.explained = frame;
            if (!state.isFollowing()) {
                state.select(frame, frame);
            }
            state.changed();
        };
        const time = colored(
            element('span', '', showTime(duration)),
            paceColor(duration, state.reference, INK.text),
        );
        const made = button(
            'hitch',
            choose,
            element('span', '', element('span', 'grow cut', `Frame ${frame}`), time),
            element('span', 'muted', element('span', 'grow cut', text), showClock(begin)),
        );
        made.title = text;
        made.ariaPressed = String(frame === state.explained);
        return made;
    }

    /**
     * @param {Explanation} explanation
     * @param {Cause} cause
     */
    #buildCause({ frame, causes }, cause) {
        const title = element(
            'span',
            '',
            element('span', 'faint', cause.channel && `${cause.channel}/`),
            colored(element('span', '', cause.name), INK.bright),
        );
        const made = button(
            'cause',
            () => this.state.goTo(frame, cause),
            barred(`+${showTime(cause.extra)}`, cause.extra / causes[0].extra),
            title,
            element('span', '', cause.text),
            element('span', 'muted', cause.detail),
        );
        made.title = 'Show it on the timeline';
        return made;
    }

    /** @param {Explanation} explanation */
    #buildExplanation(explanation) {
        const { state } = this;
        const { frame, begin, headline, causes, lines, caveats } = explanation;
        const showFigures = async () => {
            await state.goTo(frame, { begin });
            state.show('statistics');
        };
        const image = state.recording.image(frame);
        return [
            image ? imageCanvas(image) : '',
            element('h2', '', headline),
            element(
                'div',
                'choices',
                button('button', () => state.goTo(frame, { begin }), 'Show on the timeline'),
                button('button', showFigures, 'Show its statistics'),
            ),
            ...causes.map((cause) => this.#buildCause(explanation, cause)),
            ...lines.map((line) => element('p', 'muted', line)),
            ...caveats.map((line) => element('p', 'warning', line)),
        ];
    }

    /** @param {number} frame */
    async #ask(frame) {
        this.#trouble = '';
        try {
            await this.state.link?.ask('/explanation', { frame });
        } catch (error) {
            this.#trouble = `Frame ${frame} cannot be explained: ${causeOf(error)}`;
        }
        this.state.changed();
    }

    /** @returns what the toolbar says */
    draw() {
        const { state } = this;
        const { recording, search } = state;
        const longest = () =>
            [...recording.explanations.values()]
                .sort((a, b) => b.end - b.begin - (a.end - a.begin))
                .at(0);
        const frame = (state.explained ??= state.worstHitch()?.frame ?? longest()?.frame ?? null);
        if (frame !== null && state.canAsk() && this.#asked.changed(recording, frame)) {
            this.#ask(frame);
        }
        if (this.#listed.changed(recording.hitches, frame, state.reference, search)) {
            const list = byId('hitch-list', HTMLElement);
            const hitches = recording.hitches.filter((hitch) =>
                search.hasText(`Frame ${hitch.frame} ${hitch.text}`),
            );
            const none = element(
                'p',
                'empty',
                recording.hitches.length ? 'No hitch matches the search.' : 'No hitches.',
            );
            list.replaceChildren(
                ...(hitches.length ? hitches.map((hitch) => this.#buildHitch(hitch)) : [none]),
            );
        }
        if (this.#revealed.changed(frame)) {
            state.changed(); // the toolbar depends on it, and has been drawn
            document
                .querySelector('.hitch[aria-pressed=true]')
                ?.scrollIntoView({ block: 'nearest' });
        }
        const explanation = recording.explanations.get(frame ?? -1);
        if (this.#explained.changed(explanation, this.#trouble, frame)) {
            const advice =
                frame === null ? 'Select a frame in the strip to explain it.' : 'Explaining…';
            const parts = explanation
                ? this.#buildExplanation(explanation)
                : [element('p', 'empty', this.#trouble || advice)];
            byId('explanation', HTMLElement).replaceChildren(...parts);
        }
        return {
            summary: '',
            hint: explanation?.causes.length ? 'Click a cause to see it on the timeline' : '',
        };
    }
}
