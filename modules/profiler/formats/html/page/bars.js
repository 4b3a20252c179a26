// The menu bar, the banner and the toolbar.
import { Watch, byId, setText } from './dom.js';
import { showCount, showCounted, showSection, showTime } from './format.js';
import { causeOf } from './link.js';
import { TRACK } from './recording.js';
/** @import {State} from './state.js' */

/** @param {string} id */
function part(id) {
    return byId(id, HTMLElement);
}

export class Bars {
    tabs = [...document.querySelectorAll('button')].filter((tab) => tab.dataset.view);
    search = byId('search', HTMLInputElement);
    #section = byId('section', HTMLSelectElement);
    #listed = new Watch();

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        for (const tab of this.tabs) {
            tab.onclick = () => state.show(tab.dataset.view ?? '');
        }
        const reference = byId('reference', HTMLSelectElement);
        reference.onchange = () => {
            state.reference = 1e9 / Number(reference.value);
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
                state.stepToMatch(shiftKey ? -1 : 1);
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

    /**
     * @param {string} id of its button
     * @param {string} extension
     */
    async #download(id, extension) {
        const { link, recording } = this.state;
        const pressed = byId(id, HTMLButtonElement);
        pressed.disabled = true;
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
        pressed.disabled = false;
    }

    #drawMenu() {
        const { state } = this;
        const { recording, link } = state;
        const { details, hitches } = recording;
        for (const tab of this.tabs) {
            tab.ariaSelected = String(tab.dataset.view === state.view);
        }
        const source = details.get('program') ?? details.get('imported from');
        const level = state.section()?.name || details.get('level');
        const title = [recording.name, source, level].filter(Boolean).join(' · ');
        document.title = title ? `${title} – Weft` : 'Weft';
        setText(part('title'), title);
        setText(part('hitch-count'), hitches.length ? ` ${hitches.length}` : '');
        const connected = Boolean(link?.connected);
        const whenConnected = state.isLive() ? (state.paused ? 'Paused' : 'Live') : 'Connected';
        const otherwise = recording.sites.length ? 'Reconnecting…' : 'Connecting…';
        setText(part('connection'), link ? (connected ? whenConnected : otherwise) : '');
        part('connection').className = connected ? 'good' : '';
        part('save-capture').hidden = !connected;
        part('save-html').hidden = !connected || !state.isLive();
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

    #drawBanner() {
        const { recording, link, notice } = this.state;
        const lost = recording.framesLost
            ? `This page fell behind the game, and ${showCounted(recording.framesLost, 'frame')} did not reach it.`
            : '';
        const text = [notice, link?.trouble, recording.warning, lost].filter(Boolean).join(' ');
        part('banner').hidden = !text;
        setText(part('banner'), text);
    }

    /** Call it before the views are drawn, since it can change their room. */
    draw() {
        const { state } = this;
        const { recording, selection, view, search } = state;
        this.#drawMenu();
        this.#drawBanner();
        this.#drawSections();
        if (this.search.value !== search.text) {
            this.search.value = search.text;
        }
        const onTimeline = view === 'timeline';
        const hasFibers = recording.orderedTracks().at(-1)?.kind === TRACK.fiber;
        part('fiber-modes').hidden = !onTimeline || !hasFibers;
        part('fibers-hosted').ariaPressed = String(!state.fibersApart);
        part('fibers-apart').ariaPressed = String(state.fibersApart);
        const frame = selection && selection.first === selection.last ? selection.first : -1;
        const explainable = recording.explanations.has(frame) || (frame >= 0 && state.canAsk());
        const shown = view === 'hitches' && frame === state.frameToExplain();
        part('explain').hidden = !explainable || shown;
        setText(part('explain'), `Explain frame ${frame}`);
        part('unselect').hidden = !selection || view !== 'statistics';
    }

    /** @param {{summary: string, hint: string} | null} words a view's, or null for the timeline's */
    say(words) {
        const { search, camera } = this.state;
        const matches = !words && search.text ? search.count() : -1;
        const found = matches === 1 ? '1 match' : `${showCount(matches)} matches`;
        const gestures = 'Wheel zooms · drag pans · right-click fits · right-drag measures';
        setText(part('summary'), words?.summary ?? (matches < 0 ? '' : found));
        setText(part('hint'), words?.hint ?? (matches > 0 ? 'Enter goes to the next' : gestures));
        setText(part('across'), words ? '' : `${showTime(camera.span)} across`);
    }
}
