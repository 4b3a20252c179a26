// The game's messages as a table, and the console line under them.
import { Watch, byId, colored, setText } from './dom.js';
import { clamp, showCount, showCounted } from './format.js';
import { causeOf } from './link.js';
import { TableFinder } from './questions.js';
import { FIELD } from './reader.js';
import { USE } from './recording.js';
import { Table } from './table.js';
/** @import {Rows, TableRow} from './reader.js' */
/** @import {State} from './state.js' */

const CONSOLE_MESSAGES = 500;
const TALLEST_CONSOLE_LINE = 6; // lines

/**
 * A row for each line. Every one has its whole message, so that a search finds them together.
 * @param {TableRow[]} messages
 * @param {boolean} full whether to say where each is from
 * @returns {Rows}
 */
function rowsOfMessages(messages, full) {
    const types = {
        time: FIELD.duration,
        ...(full && { frame: FIELD.count, track: FIELD.text }),
        text: FIELD.text,
    };
    const shown = new Map();
    const rows = messages.flatMap((message) => {
        if (!message.text.includes('\n')) {
            return [message];
        }
        return message.text
            .split('\n')
            .map((/** @type {string} */ text, /** @type {number} */ index) => {
                const row = { ...message };
                shown.set(row, index ? { time: '', frame: '', track: '', text } : { text });
                return row;
            });
    });
    const fields = Object.entries(types).map(([key, type]) => ({ key, type, heading: key }));
    return { fields, rows, shown, total: rows.length };
}

export class LogView {
    #built = new Watch();
    /** @type {Rows | undefined} */
    #rows;

    /**
     * @param {State} state
     * @param {HTMLElement} box
     * @param {boolean} full false for the console's, which is always of the game that is connected
     */
    constructor(state, box, full) {
        this.state = state;
        this.full = full;
        this.tables = new TableFinder(state);
        this.table = new Table(state, box, {
            label: full ? 'Messages' : 'Latest messages',
            bare: !full,
            order: 'time',
            open: full ? ({ frame, time }) => state.goTo(frame, { begin: time }) : undefined,
            decorate: (cell, row, key) =>
                key === 'text' ? colored(cell, row.color) : cell.classList.add('faint'),
        });
    }

    /** @returns what the toolbar says */
    draw() {
        const { state, full } = this;
        const recording = full ? state.recording : (state.latest ?? state.recording);
        const served = recording.use === USE.capture ? this.tables.find('messages') : undefined;
        const messages = served ? served.table?.rows : recording.messages;
        if (this.#built.changed(messages, messages?.length)) {
            this.#rows =
                messages &&
                rowsOfMessages(full ? messages : messages.slice(-CONSOLE_MESSAGES), full);
        }
        const name = full ? 'messages' : 'console';
        this.table.followsEnd = state.isLive() && !state.sorts.has(name);
        this.table.draw(name, this.#rows, served?.excuse || 'No messages.');
        const leftOut = served ? 0 : recording.messagesLeftOut;
        const notes = recording.use === USE.live ? messages?.filter(({ loss }) => loss).length : 0;
        const total = served?.table?.total ?? (messages?.length ?? 0) - (notes ?? 0);
        const isCut = total > (messages?.length ?? 0);
        const count = state.search.text
            ? showCounted(isCut ? total : this.table.rows.length, 'matching line')
            : showCounted(total, 'message');
        const scope = served?.summary ?? (state.isLive() ? 'On this page' : 'The whole file');
        return {
            summary: messages ? `${scope}: ${count}` : '',
            warning: leftOut ? `${showCount(leftOut)} more were left out.` : served?.warning,
            hint: 'Choose one to go to its frame',
        };
    }
}

export class ConsoleLine {
    /** @type {string[]} */
    #history = [];
    #place = 0;
    #sending = Promise.resolve(); // one at a time, so that they run in order
    #input = byId('command', HTMLTextAreaElement);
    #choices = byId('completions', HTMLElement);

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.#input.oninput = () => this.#edited();
        this.#input.onkeydown = (event) => {
            if (!event.isComposing && !event.shiftKey && this.#key(event.key)) {
                event.preventDefault();
            }
        };
    }

    #edited() {
        this.#input.rows = Math.min(this.#input.value.split('\n').length, TALLEST_CONSOLE_LINE);
        setText(this.#choices, '');
        this.state.changed();
    }

    /**
     * With nothing typed, Tab leaves as usual.
     * @param {string} key
     */
    #key(key) {
        const { value, selectionStart: cursor } = this.#input;
        const past = key === 'ArrowUp' ? value.slice(0, cursor) : value.slice(cursor);
        if (key === 'Enter') {
            this.#send(value);
        } else if (key === 'Tab' && value) {
            this.#complete(value, cursor);
        } else if ((key === 'ArrowUp' || key === 'ArrowDown') && !past.includes('\n')) {
            this.#place = clamp(
                this.#place + (key === 'ArrowUp' ? -1 : 1),
                0,
                this.#history.length,
            );
            this.#input.value = this.#history[this.#place] ?? '';
            this.#edited();
        } else {
            return false;
        }
        return true;
    }

    /**
     * @param {string} text
     * @param {number} cursor
     */
    async #complete(text, cursor) {
        const typed = text.slice(0, cursor);
        try {
            const answer = await this.state.link?.request('/completion', {}, typed);
            const [kept, replacement, ...choices] = ((await answer?.text()) ?? '').split('\n');
            const stays = new TextDecoder().decode(
                new TextEncoder().encode(typed).slice(0, Number(kept)),
            );
            if (this.#input.value === text) {
                this.#input.setRangeText(replacement, stays.length, cursor, 'end');
                setText(this.#choices, choices.join('\n'));
            }
        } catch (error) {
            setText(this.#choices, causeOf(error));
        }
        this.state.changed();
    }

    /** @param {string} line */
    #send(line) {
        const { state } = this;
        if (!line.trim()) {
            return;
        }
        this.#place = this.#history.push(line);
        this.#input.value = '';
        this.#edited();
        this.#sending = this.#sending
            .then(async () => void (await state.link?.request('/command', {}, line)))
            .catch((error) => state.tell(`The command was not run. ${causeOf(error)}`));
    }

    draw() {
        const { state } = this;
        const commands = state.latest?.commands;
        const runs = state.isOfEarlierRun()
            ? 'Runs in the new run, whose messages these are'
            : 'Runs in the game';
        this.#input.disabled = !commands;
        this.#input.placeholder = commands
            ? runs
            : 'Commands are off. The game can turn them on with prof.serve{commands = true}';
    }
}
