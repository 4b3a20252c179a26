// Keeps the view in the address, after its #, so that a reload, Back and a copied link restore it.
import { SHORTEST_SPAN } from './camera.js';
import { byId } from './dom.js';
import { USE } from './recording.js';
/** @import {State} from './state.js' */

// A change to only these takes the place of the latest entry in the browser's history.
const GLIDING_KEYS = ['zoom', 'near', 'measure', 'search', 'call', 'explain'];
const ADDRESS_PAUSE_MS = 100; // browsers refuse more than 200 changes in 10 seconds
export const FRAME_RATES = [30, 60, 90, 120, 144];

/** @param {State} state */
function describeView(state) {
    const { recording, selection, camera, search, markedPlace: call, compared } = state;
    const still = recording.frames.length > 0 && !state.isFollowing();
    const { begin, span } = camera.goal;
    const whole = (/** @type {number[]} */ ...numbers) => numbers.map(Math.round).join();
    const values = {
        tab: state.view,
        report: state.view === 'reports' && state.report,
        stacks: state.view === 'flame' && state.stacks,
        box: state.view === 'flame' && state.flamePath,
        section: recording.comparison
            ? compared.section
            : still && recording.hasSections() && state.section()?.start,
        frames: selection && [...new Set([selection.first, selection.last])].join('-'),
        zoom: still && whole(begin, begin + span),
        near: still && state.isLive() && recording.framesAround(begin + span / 2).last,
        call: call && whole(call.track, call.depth, call.time),
        measure: still && state.measured && whole(...state.measured),
        explain: state.explained,
        search: search.text || null,
        zone: search.zone || null,
        in: state.searchesSelection && 'selection',
        sort: [...state.sorts].map((pair) => pair.join(':')),
        row: compared.row || null,
        rows: compared.all && 'all',
        fps: state.fps !== 60 && state.fps,
        fibers: state.fibersApart && 'apart',
        run: ((still || search.zone > 0 || state.explained !== null) && recording.run()) || null,
    };
    const pairs = Object.entries(values).flatMap(([key, value]) =>
        [value]
            .flat()
            .filter((each) => each !== false && each !== null && each !== undefined)
            .map((each) => [key, String(each)]),
    );
    return new URLSearchParams(pairs).toString().replace(/%2C|%3A|%2F/g, decodeURIComponent);
}

/** What makes an entry of its own in the browser's history. @param {string} text */
function stopOf(text) {
    const values = new URLSearchParams(text);
    const present = ['search', 'call'].map((key) => values.has(key));
    GLIDING_KEYS.forEach((key) => values.delete(key));
    return `${values} ${present}`;
}

/** Reads an address's values, and notes those that make no sense. */
class AddressReader {
    /** @type {string[]} */
    bad = [];

    /** @param {string} text */
    constructor(text) {
        this.values = new URLSearchParams(text);
    }

    /**
     * @template T
     * @param {string} key
     * @param {(text: string) => T | false | undefined} parse
     */
    read(key, parse) {
        const text = this.values.get(key);
        const value = text === null ? undefined : parse(text);
        if (text !== null && (value === false || value === undefined)) {
            this.bad.push(`${key}=${text.slice(0, 40)}`);
        }
        return value === false ? undefined : value;
    }

    /**
     * @param {string} key
     * @param {number} count
     * @param {(numbers: number[]) => unknown} fits
     */
    numbers(key, count, fits = () => true) {
        return this.read(key, (text) => {
            const numbers = text
                .split(',')
                .map((part) => (/^-?\d{1,16}$/.test(part) ? Number(part) : NaN));
            return (
                numbers.length === count &&
                !numbers.includes(NaN) &&
                Boolean(fits(numbers)) &&
                numbers
            );
        });
    }

    /**
     * @param {string} key
     * @param {string[]} choices
     */
    choice(key, choices) {
        return this.read(key, (text) => choices.includes(text) && text);
    }
}

/**
 * "120", or "120-180" with any dash or two dots, in either order.
 * @param {string} text
 */
export function parseFrames(text) {
    const [, from, to = from] =
        /^\s*(\d{1,15})(?:\s*(?:[-–—]|\.\.)\s*(\d{1,15}))?\s*$/.exec(
            text.replace(/,(?=\d{3}\b)/g, ''),
        ) ?? [];
    return from === undefined
        ? undefined
        : { first: Math.min(+from, +to), last: Math.max(+from, +to) };
}

export class Address {
    /** @type {string | null} null until the view has been restored */
    #written = null;
    #waiting = ''; // for the pause after the last change to end
    #pausing = false;
    #restores = 0;
    #dialog = byId('share', HTMLDialogElement);
    #link = byId('share-link', HTMLInputElement);
    #withToken = byId('share-token', HTMLInputElement);

    /**
     * @param {State} state
     * @param {() => string[]} tabs
     */
    constructor(state, tabs) {
        this.state = state;
        this.tabs = tabs;
        addEventListener('popstate', () => state.latest && this.restore());
        byId('link', HTMLElement).onclick = () => {
            this.#withToken.checked = false;
            byId('share-access', HTMLElement).hidden = !state.link;
            this.#dialog.showModal();
            this.#showLink();
        };
        this.#withToken.onchange = () => this.#showLink();
        byId('share-close', HTMLElement).onclick = () => this.#dialog.close();
        byId('share-copy', HTMLElement).onclick = () => {
            this.#link.select();
            // navigator.clipboard is not there for a page that another machine serves.
            if (document.execCommand('copy')) {
                this.#dialog.close();
                state.tell('The link has been copied.');
            }
        };
    }

    #showLink() {
        const link = new URL(location.href);
        link.hash = describeView(this.state);
        if (this.state.link) {
            link.search = this.#withToken.checked ? `token=${this.state.link.token}` : '';
        }
        this.#link.value = link.href;
    }

    /** @param {AddressReader} reader */
    #restoreChoices(reader) {
        const { state } = this;
        const { values } = reader;
        const names = state.recording.tableList.map(({ name }) => name);
        const stacks = names.flatMap((name) => name.split('stacks/').slice(1));
        state.view = reader.choice('tab', this.tabs()) ?? this.tabs()[0];
        state.report =
            reader.choice(
                'report',
                names.filter((name) => !name.includes('/')),
            ) ?? state.report;
        state.stacks = reader.choice('stacks', stacks) ?? state.stacks;
        state.flamePath = values.getAll('box');
        state.fps = Number(reader.choice('fps', FRAME_RATES.map(String)) ?? 60);
        state.fibersApart = values.get('fibers') === 'apart';
        state.sorts = new Map(
            values.getAll('sort').map((text) => [text.split(':')[0], text.split(':')[1] ?? '']),
        );
        state.setSearch(values.get('search')?.slice(0, 200) ?? '');
        state.searchesSelection = values.get('in') === 'selection';
        const sections = state.recording.comparison?.sections;
        const section =
            sections &&
            reader.numbers('section', 1, ([start]) =>
                sections.some((each) => each.start === start),
            );
        state.compared = {
            section: section?.[0] ?? null,
            row: values.get('row') ?? '',
            all: values.has('rows'),
        };
    }

    /** @param {AddressReader} reader */
    async #restoreMoment(reader) {
        const { state } = this;
        const { recording } = state;
        const zoom = reader.numbers('zoom', 2, ([begin, end]) => end > begin);
        const range = reader.read('frames', parseFrames);
        const [near] = reader.numbers('near', 1, ([frame]) => frame >= 0) ?? [range?.first];
        const [zone] = reader.numbers('zone', 1, ([site]) => recording.sites[site]) ?? [0];
        state.setSearch(state.search.text, zone);
        state.setPaused(Boolean(zoom || range));
        state.lookAtStart();
        const gone =
            state.isLive() &&
            near !== undefined &&
            !(await state.loadFrame(near, zoom ? (zoom[0] + zoom[1]) / 2 : 0));
        const section = reader.numbers(
            'section',
            1,
            ([start]) => gone || recording.sections().some((each) => each.start === start),
        );
        if (zoom || section) {
            state.selection = null;
            state.home = section
                ? Math.max(section[0], recording.frames[0]?.number ?? 0)
                : state.home;
        }
        if (range && state.isLive()) {
            // The game may have these frames though the page does not.
            state.home = range.first;
            state.selection = range;
        } else if (range && !state.hasFrame(range.first)) {
            reader.bad.push(`frames=${reader.values.get('frames')}`);
        }
        if (range && state.hasFrame(range.first)) {
            await state.select(range.first, range.last);
        }
        if (range && state.isLive()) {
            state.selection = range;
        }
        const [oldest, newest] = [recording.frames[0]?.begin, recording.frames.at(-1)?.end ?? 0];
        if (zoom && zoom[1] >= oldest && zoom[0] <= newest) {
            state.camera.goal = {
                begin: zoom[0],
                span: Math.max(zoom[1] - zoom[0], SHORTEST_SPAN),
            };
        } else if (zoom && !gone) {
            reader.bad.push(`zoom=${zoom}`);
        }
        state.camera.arrive();
        const [track, depth, time] = reader.numbers('call', 3) ?? [];
        state.markedPlace = track === undefined ? null : { track, depth, time };
        state.revealsMarked = true;
        const measure = reader.numbers('measure', 2, ([begin, end]) => end >= begin);
        state.measured = measure ? [measure[0], measure[1]] : null;
        state.explained = reader.numbers('explain', 1, ([frame]) => frame >= 0)?.[0] ?? null;
    }

    async restore() {
        const { state } = this;
        const reader = new AddressReader(location.hash.slice(1));
        const run = reader.values.get('run') ?? state.recording.run();
        this.#restores++;
        this.#written = null;
        this.#waiting = '';
        this.#restoreChoices(reader);
        if (run !== state.recording.run() && run === state.earlier?.run()) {
            state.showEarlierRun();
        } else if (run === state.latest?.run() && state.isOfEarlierRun()) {
            state.setPaused(false);
        }
        if (run !== state.recording.run()) {
            state.tell('The link is to another run than this one, so its frames are not shown.');
        } else if (state.recording.use !== USE.comparison) {
            await state.waitFor(this.#restoreMoment(reader), true);
        }
        if (reader.bad.length) {
            state.tell(
                `This recording has nothing that fits the link's ${reader.bad.join(' and ')}.`,
            );
        }
        this.#restores--;
        state.changed();
    }

    #flush() {
        if (this.#waiting) {
            history.replaceState(null, '', `#${this.#waiting}`);
            this.#waiting = '';
            this.#pausing = true;
            setTimeout(() => {
                this.#pausing = false;
                this.#flush();
            }, ADDRESS_PAUSE_MS);
        }
    }

    /** Call it when the view has come to rest. */
    save() {
        if (!this.state.latest || this.#restores) {
            return;
        }
        const [before, text] = [this.#written, describeView(this.state)];
        this.#written = text;
        if (before !== null && stopOf(before) !== stopOf(text)) {
            this.#flush();
            history.pushState(null, '', `#${text}`);
        } else if (before !== text) {
            this.#waiting = text;
            if (!this.#pausing) {
                this.#flush();
            }
        }
    }
}
