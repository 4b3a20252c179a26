// The list of hitches, and why one frame was slow.
import { Watch, barred, button, byId, colored, element, refill, roam } from './dom.js';
import { showClock, showSection, showTime } from './format.js';
import { imageCanvas } from './images.js';
import { Question } from './questions.js';
import { INK, paceColor } from './theme.js';
/** @import {Cause, Explanation, Hitch} from './types.js' */
/** @import {State} from './state.js' */

export class HitchesView {
    #listed = new Watch();
    #revealed = new Watch();
    #explained = new Watch();
    #askedForWorst = new Watch();
    #list = byId('hitch-list', HTMLElement);

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.question = new Question(state);
        roam(this.#list, ['ArrowUp', 'ArrowDown'], true);
    }

    /** @param {Hitch} hitch */
    #buildHitch({ frame, begin_ns: begin, duration_ns: duration, median_ns: median, text }) {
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
        made.title = median ? `${text}\nThe running median was ${showTime(median)}` : text;
        made.dataset.key = String(frame);
        made.ariaPressed = String(frame === state.frameToExplain());
        return made;
    }

    /** Each section's come under its name. */
    #buildList() {
        const { recording, search } = this.state;
        const hitches = recording.hitches.filter(({ frame, text, section }) =>
            search.hasText(`Frame ${frame} ${text} ${section}`),
        );
        if (!hitches.length) {
            const why = recording.hitches.length ? 'No hitch matches the search.' : 'No hitches.';
            return [element('p', 'empty', why)];
        }
        return hitches.flatMap((hitch, index) => {
            const start = hitch.section_first_frame;
            const headed =
                (recording.hasSections() || start > 0) &&
                start !== hitches[index - 1]?.section_first_frame;
            const heading = `${showSection(hitch.section)}, from frame ${start}`;
            return [...(headed ? [element('h2', 'cut', heading)] : []), this.#buildHitch(hitch)];
        });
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
            colored(element('span', '', cause.shown), INK.bright),
        );
        const made = button(
            'cause',
            () => this.state.goTo(frame, cause.place),
            barred(`+${showTime(cause.extra_ns)}`, cause.extra_ns / causes[0].extra_ns),
            title,
            element('span', '', `${cause.text} [${cause.source}]`),
            element('span', 'muted', cause.detail),
            ...Object.entries({
                marked: cause.changed,
                observed: cause.observed,
                inferred: cause.inferred,
            })
                .filter(([, claims]) => claims)
                .map(([basis, claims]) => element('span', 'muted', `${basis}: ${claims}`)),
        );
        made.title = 'Show it on the timeline';
        made.dataset.key = `${cause.channel}/${cause.name}`;
        return made;
    }

    /** @param {Explanation} explanation */
    #buildExplanation(explanation) {
        const { state } = this;
        const { frame, begin_ns: begin, summary, causes, lines, caveats } = explanation;
        const showFigures = async () => {
            await state.goTo(frame, { begin });
            state.show('statistics');
        };
        const image = state.recording.image(frame);
        return [
            image ? imageCanvas(image) : '',
            element('h2', '', summary),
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

    /** A running game's worst frame changes, and the view follows it until it is a hitch. */
    #chooseFrame() {
        const { state } = this;
        const { recording } = state;
        if (
            state.explained === null &&
            state.canAsk() &&
            this.#askedForWorst.changed(recording.worst, state.section()?.start)
        ) {
            state.askForWorst();
        }
        const frame = state.frameToExplain();
        if (recording.hitches.some((hitch) => hitch.frame === frame)) {
            state.explained = frame;
        }
        return frame;
    }

    /** @param {number | null} frame that has no explanation */
    #excuse(frame) {
        const { state, question } = this;
        if (!state.link) {
            return 'This file has no explanation here. Open the capture with `weft view`.';
        }
        const trouble = state.whyNoAnswers() || question.trouble(String(frame));
        if (trouble) {
            return `${frame === null ? 'No frame can' : `Frame ${frame} cannot`} be explained: ${trouble}`;
        }
        return frame === null ? 'Select a frame in the strip to explain it.' : 'Explaining…';
    }

    /** @returns what the toolbar says */
    draw() {
        const { state } = this;
        const { recording, search } = state;
        const frame = this.#chooseFrame();
        if (frame !== null) {
            this.question.ask(String(frame), '/explanation', { frame });
        }
        const divided = recording.hasSections();
        if (this.#listed.changed(recording.hitches, frame, state.reference, search, divided)) {
            refill(this.#list, this.#buildList());
            const buttons = [...this.#list.querySelectorAll('button')];
            const stop = buttons.find(({ ariaPressed }) => ariaPressed === 'true') ?? buttons[0];
            buttons.forEach((each) => (each.tabIndex = each === stop ? 0 : -1));
        }
        if (this.#revealed.changed(frame)) {
            state.changed(); // the toolbar depends on it, and has been drawn
            this.#list.querySelector('[aria-pressed=true]')?.scrollIntoView({ block: 'nearest' });
        }
        const explanation = recording.explanations.get(frame ?? -1);
        const excuse = explanation ? '' : this.#excuse(frame);
        if (this.#explained.changed(explanation, excuse)) {
            refill(
                byId('explanation', HTMLElement),
                explanation ? this.#buildExplanation(explanation) : [element('p', 'empty', excuse)],
            );
        }
        return {
            summary: '',
            hint: explanation?.causes.length ? 'Choose a cause to see it on the timeline' : '',
        };
    }
}
