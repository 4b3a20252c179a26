// The menu bar and the toolbar.
import { FRAME_RATES, parseFrames } from './address.js';
import { Watch, byId, roam, setOptions, setText } from './dom.js';
import { showFrames, showSection, showTime } from './format.js';
import { causeOf } from './link.js';
import { TRACK } from './recording.js';
/** @import {State} from './state.js' */
/** @import {Words} from './types.js' */

const SHORT_WINDOW_PIXELS = 520; // the strip and the console's messages start folded in one

/** @param {string} id */
function part(id) {
    return byId(id, HTMLElement);
}

export class Bars {
    tabs = [...document.querySelectorAll('button')].filter((tab) => tab.dataset.view);
    search = byId('search', HTMLInputElement);
    #section = byId('section', HTMLSelectElement);
    frames = byId('frames', HTMLInputElement);
    #rate = byId('reference', HTMLSelectElement);
    #listed = new Watch();
    #selected = new Watch();
    /** @type {Map<string, boolean>} by id, what the user has folded or unfolded */
    #folded = new Map();

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        for (const tab of this.tabs) {
            tab.onclick = () => state.show(tab.dataset.view ?? '');
        }
        roam(part('tabs'), ['ArrowLeft', 'ArrowRight'], true);
        this.#rate.onchange = () => {
            state.fps = Number(this.#rate.value);
            state.changed();
        };
        this.frames.onkeydown = ({ key }) => void (key === 'Enter' && this.#selectTyped());
        this.frames.onblur = () => {
            this.#selected.changed(undefined);
            state.changed();
        };
        this.#section.onchange = () => {
            const start = Number(this.#section.value);
            const chosen = state.recording.sections().find((section) => section.start === start);
            if (chosen) {
                state.chooseSection(chosen);
            }
        };
        this.search.oninput = () => state.setSearch(this.search.value);
        this.search.onkeydown = ({ key, shiftKey }) => {
            if (key === 'Enter' && state.view === 'timeline') {
                state.finder.step(shiftKey ? -1 : 1);
            }
        };
        /** @type {Record<string, () => unknown>} */
        const actions = {
            pause: () => state.setPaused(!state.paused),
            'save-capture': () => this.#download('save-capture', 'weft'),
            'save-html': () => this.#download('save-html', 'html'),
            'fibers-hosted': () => (state.fibersApart = false),
            'fibers-apart': () => (state.fibersApart = true),
            unselect: () => (state.selection = null),
            within: () => (state.searchesSelection = !state.searchesSelection),
            zone: () => state.setSearch(state.search.text),
            earlier: () => state.showEarlierRun(),
            'fold-strip': () => this.#folded.set('strip', !this.isFolded('strip')),
            'fold-console': () => this.#folded.set('console', !this.isFolded('console')),
            explain: () => {
                state.explained = state.selection?.first ?? null;
                state.show('hitches');
            },
        };
        for (const [id, act] of Object.entries(actions)) {
            part(id).onclick = () => {
                act();
                state.changed();
            };
        }
    }

    /** @param {string} name */
    isFolded(name) {
        return this.#folded.get(name) ?? innerHeight < SHORT_WINDOW_PIXELS;
    }

    async #selectTyped() {
        const { state } = this;
        const { frames } = state.recording;
        const text = this.frames.value.trim();
        const range = parseFrames(text);
        state.notice = '';
        if (!text) {
            state.selection = null;
        } else if (!range) {
            state.tell(`Frames are typed as 120 or 120-180, not as "${text}".`);
        } else if (!state.hasFrame(range.first)) {
            const [first, last] = [frames[0]?.number, frames.at(-1)?.number ?? 0];
            const others = frames.length ? ` It has ${showFrames({ first, last })}.` : '';
            state.tell(`The page does not have frame ${range.first}.${others}`);
        } else {
            await state.select(range.first, range.last);
            if (state.selection && state.selection.last < range.last) {
                state.tell(
                    `The selection stops at frame ${state.selection.last}, where its section ends.`,
                );
            }
        }
        state.changed();
    }

    /**
     * @param {string} id of its button
     * @param {string} extension
     */
    async #download(id, extension) {
        const { link, recording } = this.state;
        const pressed = byId(id, HTMLButtonElement);
        if (pressed.ariaDisabled) {
            return;
        }
        pressed.ariaDisabled = 'true'; // `disabled` would lose the focus
        try {
            const response = await link?.request(`/capture.${extension}`);
            const anchor = document.createElement('a');
            const stamp = new Date()
                .toISOString()
                .slice(0, 19)
                .replace(/[-:]/g, '')
                .replace('T', '-');
            anchor.download =
                recording.name ||
                `${recording.details.get('level') ?? 'capture'}-${stamp}.${extension}`;
            anchor.href = URL.createObjectURL((await response?.blob()) ?? new Blob());
            anchor.click();
            setTimeout(() => URL.revokeObjectURL(anchor.href), 60000);
        } catch (error) {
            this.state.tell(`Nothing was downloaded. ${causeOf(error)}`);
        }
        pressed.ariaDisabled = null;
    }

    #drawMenu() {
        const { state } = this;
        const { recording, link } = state;
        const { details, hitches } = recording;
        for (const tab of this.tabs) {
            const chosen = tab.dataset.view === state.view;
            tab.hidden =
                (tab.dataset.view === 'comparison') !== Boolean(recording.comparison) &&
                tab.dataset.view !== 'details';
            tab.ariaSelected = String(chosen);
            tab.tabIndex = chosen ? 0 : -1;
        }
        part('panel').ariaLabel = state.view;
        const source = details.get('program') ?? details.get('imported from');
        const level = state.section()?.name || details.get('level');
        const title = [recording.name, source, level].filter(Boolean).join(' · ');
        document.title = title ? `${title} – Weft` : 'Weft';
        setText(part('title'), title);
        setText(part('hitch-count'), hitches.length ? ` ${hitches.length}` : '');
        const connected = Boolean(link?.connected);
        const whenConnected = state.isLive() ? (state.paused ? 'Paused' : 'Live') : 'Connected';
        const otherwise = link?.connections ? 'Reconnecting…' : 'Connecting…';
        setText(part('connection'), link ? (connected ? whenConnected : otherwise) : '');
        part('connection').className = connected ? 'good' : '';
        part('save-capture').hidden = !state.canAsk() || Boolean(recording.comparison);
        part('save-html').hidden = !state.canAsk() || !state.isLive();
        part('earlier').hidden = !state.earlier || state.earlier === recording;
        setOptions(
            this.#rate,
            FRAME_RATES.map((rate) => [String(rate), `${rate} fps`]),
            String(state.fps),
        );
        this.#rate.hidden = part('fold-strip').hidden = Boolean(recording.comparison);
        for (const name of ['strip', 'console']) {
            part(`fold-${name}`).ariaExpanded = String(!this.isFolded(name));
        }
        part('pause').hidden = !state.isLive();
        part('pause').classList.toggle('paused', state.paused);
        setText(part('pause'), state.paused ? 'Resume' : 'Pause');
    }

    #drawSections() {
        const { recording } = this.state;
        const sections = recording.sections();
        const [oldest, latest] = [sections.at(0), sections.at(-1)];
        if (this.#listed.changed(recording, oldest?.start, latest?.start, latest?.name)) {
            this.#section.replaceChildren(
                ...sections.map(
                    ({ name, start }) =>
                        new Option(`${showSection(name)}, from frame ${start}`, String(start)),
                ),
            );
        }
        const chosen = String(this.state.section()?.start);
        if (this.#section.value !== chosen) {
            this.#section.value = chosen;
        }
        this.#section.hidden = !recording.hasSections();
    }

    #drawSearch() {
        const { state } = this;
        const { recording, search, selection, view } = state;
        if (this.search.value !== search.text) {
            this.search.value = search.text;
        }
        const { channel, name } = recording.site(search.zone);
        part('zone').hidden = !search.zone || view !== 'timeline';
        part('zone').ariaLabel = `Stop finding ${channel}/${name}`;
        setText(part('zone'), `× ${channel}/${name}`);
        part('within').hidden = !search.active || view !== 'timeline';
        part('within').ariaPressed = String(state.searchesSelection);
        setText(part('within'), selection ? 'In the selection' : 'In the section');
        if (this.#selected.changed(selection)) {
            this.frames.value = selection
                ? [...new Set([selection.first, selection.last])].join('-')
                : '';
        }
        this.frames.hidden = Boolean(recording.comparison);
    }

    /** Call it before the views are drawn, since it can change their room. */
    draw() {
        const { state } = this;
        const { recording, selection, view } = state;
        this.#drawMenu();
        this.#drawSearch();
        this.#drawSections();
        const onTimeline = view === 'timeline';
        const hasFibers = recording.orderedTracks().at(-1)?.kind === TRACK.fiber;
        part('fiber-modes').hidden = !onTimeline || !hasFibers;
        part('fibers-hosted').ariaPressed = String(!state.fibersApart);
        part('fibers-apart').ariaPressed = String(state.fibersApart);
        const frame = selection && selection.first === selection.last ? selection.first : -1;
        const explainable =
            recording.explanations.has(frame) || (frame >= 0 && Boolean(state.link));
        const shown = view === 'hitches' && frame === state.frameToExplain();
        part('explain').hidden = !explainable || shown;
        setText(part('explain'), `Explain frame ${frame}`);
        part('unselect').hidden = !selection || !['statistics', 'reports', 'flame'].includes(view);
        part('compared-choices').hidden = view !== 'comparison';
    }

    /** @param {Words | null} words a view's, or null for the timeline's */
    say(words) {
        const { search, camera, finder, measured } = this.state;
        const gestures = 'Wheel zooms · drag pans · right-drag measures · Enter pins a zone';
        const measure = measured ? `${showTime(measured[1] - measured[0])} measured; ` : '';
        setText(part('summary'), words?.summary ?? (search.active ? finder.describe() : ''));
        setText(part('caveat'), words?.warning ?? '');
        setText(part('hint'), words?.hint ?? (search.active ? 'N goes to the next' : gestures));
        setText(part('across'), words ? '' : `${measure}${showTime(camera.span)} across`);
    }
}
