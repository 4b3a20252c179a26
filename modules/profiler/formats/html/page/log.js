// The game's messages as a list, and the console line under them.
import { List, Watch, byId, colored, element } from './dom.js';
import { clamp, showClock, showCount, showCounted } from './format.js';
import { causeOf } from './link.js';
/** @import {Message} from './recording.js' */
/** @import {State} from './state.js' */

/** @typedef {{message: Message, text: string, first: boolean}} LogLine */

export class LogView {
    #built = new Watch();
    #count = 0;

    /**
     * @param {State} state
     * @param {HTMLElement} box
     * @param {boolean} full whether it shows where each message is from, and obeys the search
     */
    constructor(state, box, full) {
        this.state = state;
        this.full = full;
        this.list = new List(box, (/** @type {LogLine} */ line) => this.#buildLine(line), true);
    }

    /** @param {LogLine} line */
    #buildLine({ message, text, first }) {
        const { time, frame, track, color } = message;
        const words = colored(element('span', 'grow cut', text), color);
        words.title = text;
        const origin = [
            element('span', 'frame faint', first ? String(frame) : ''),
            element('span', 'track muted cut', first ? track : ''),
        ];
        const made = element(
            'div',
            'row',
            element('span', 'clock faint', first ? showClock(time) : ''),
            ...(this.full ? origin : []),
            words,
        );
        made.ondblclick = this.full ? () => this.state.goTo(frame, { begin: time }) : null;
        return made;
    }

    /** @returns what the toolbar says */
    draw() {
        const { recording, search } = this.state;
        const { messages, messagesLeftOut } = recording;
        if (this.#built.changed(messages, messages.length, this.full && search)) {
            const shown =
                this.full && search.text
                    ? messages.filter(({ text }) => search.hasText(text))
                    : messages;
            const lines = shown.flatMap((message) =>
                message.text.split('\n').map((text, index) => ({ message, text, first: !index })),
            );
            this.#count = shown.length;
            this.list.followsEnd = this.state.isLive();
            this.list.set(
                lines,
                messages.length ? 'No message matches the search.' : 'No messages.',
            );
        }
        this.list.draw();
        const leftOut = messagesLeftOut ? `; ${showCount(messagesLeftOut)} more were left out` : '';
        return {
            summary: showCounted(this.#count, 'message') + leftOut,
            hint: 'Double-click one to go to its frame',
        };
    }
}

export class ConsoleLine {
    /** @type {string[]} */
    #history = [];
    #place = 0;
    #sending = Promise.resolve(); // one at a time, so that they run in order
    #input = byId('command', HTMLInputElement);

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.#input.onkeydown = (event) => {
            if (event.key === 'Enter' && !event.isComposing) {
                this.#send(this.#input.value);
            } else if (event.key === 'ArrowUp' || event.key === 'ArrowDown') {
                event.preventDefault();
                this.#place = clamp(
                    this.#place + (event.key === 'ArrowUp' ? -1 : 1),
                    0,
                    this.#history.length,
                );
                this.#input.value = this.#history[this.#place] ?? '';
            }
        };
    }

    /** @param {string} line */
    #send(line) {
        const { state } = this;
        if (!line.trim()) {
            return;
        }
        this.#place = this.#history.push(line);
        this.#input.value = '';
        this.#sending = this.#sending
            .then(async () => void (await state.link?.request('/command', {}, line)))
            .catch((error) => state.tell(`The command was not run. ${causeOf(error)}`));
    }

    draw() {
        const { commands } = this.state.recording;
        this.#input.disabled = !commands;
        this.#input.placeholder = commands
            ? 'Runs in the game'
            : 'Commands are off. The game can turn them on with prof.serve{commands = true}';
    }
}
