// The timeline: its gestures, which are the overlay's, and the order in which it is drawn.
import { Watch, byId, showTip } from './dom.js';
import { clamp, showTime } from './format.js';
import { drawTracks } from './lanes.js';
import { drawFrames, drawNotes, drawPlots, drawRuler } from './marks.js';
import { Sampler } from './questions.js';
import { USE } from './recording.js';
import { SPAN } from './rows.js';
import { Sheet } from './sheet.js';
import { LINE_HEIGHT, PAD, Surface } from './surface.js';
import { INK } from './theme.js';
import { callTip } from './tips.js';
import { callAcross, callAlong, callInMiddle } from './walk.js';
/** @import {Call} from './search.js' */
/** @import {State} from './state.js' */
/** @import {Press} from './surface.js' */

export class Timeline {
    moving = false;
    #scroll = 0;
    /** @type {Set<number | string>} */
    #folded = new Set();
    #litSite = 0;
    #dragFrom = { time: 0, scroll: 0 };
    #pin = byId('pinned', HTMLElement);
    #pinned = new Watch();
    /** @type {{connection: number, time: number, reach: number, window?: unknown}} */
    #asked = { connection: 0, time: 0, reach: 0 }; // for the zones of a served capture

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.sampler = new Sampler(state);
        this.surface = new Surface(byId('timeline', HTMLCanvasElement), {
            press: ({ x }) => {
                state.setPaused(state.paused || x >= this.sheet.x0);
                state.camera.goal = { begin: state.camera.begin, span: state.camera.span };
                this.#dragFrom = { time: this.sheet.timeAt(x), scroll: this.#scroll };
            },
            drag: (press) => this.#drag(press),
            click: (press) => this.#click(press),
            wheel: (notches, across, shift) => {
                if (shift || this.surface.x < this.sheet.x0) {
                    this.#scroll -= 3 * LINE_HEIGHT * (notches || -across);
                } else {
                    this.#move(notches, across / 10);
                }
            },
            move: state.changed,
        });
        this.sheet = new Sheet(state, this.surface, 0);
    }

    /**
     * @param {number} notches
     * @param {number} shift
     */
    #move(notches, shift) {
        const { sheet, state } = this;
        const share = (this.surface.x - sheet.x0) / (sheet.x1 - sheet.x0);
        state.setPaused(true);
        state.camera.move(state.recording, notches, share >= 0 && share <= 1 ? share : 0.5, shift);
    }

    /** @param {Press} press */
    #drag({ button, shift, x, y }) {
        const { sheet, surface } = this;
        const { camera } = this.state;
        if (button === 2 || (button === 0 && (shift || y < LINE_HEIGHT))) {
            const time = sheet.timeAt(clamp(surface.x, sheet.x0, sheet.x1));
            this.state.measured = [
                Math.min(time, this.#dragFrom.time),
                Math.max(time, this.#dragFrom.time),
            ];
            return;
        }
        if (x >= sheet.x0) {
            const begin = this.#dragFrom.time - (surface.x - sheet.x0) / sheet.pixelsPerNs;
            this.#move(0, (begin - camera.goal.begin) / camera.goal.span);
            camera.arrive();
        }
        this.#scroll = this.#dragFrom.scroll + y - surface.y;
    }

    /** @param {Press} press */
    #click({ button }) {
        this.#paint(); // the pointer may have moved since the last drawing
        const { target } = this.sheet;
        if (target?.title) {
            this.#fold(target.title.key);
        } else if (button === 2 && target?.extent) {
            this.state.camera.fit(...target.extent);
        } else if (button === 0) {
            this.state.marked = target?.call ?? null;
            this.state.measured = target?.call ? this.state.measured : null;
        }
    }

    /** @param {number} step */
    #stepFrames(step) {
        const { recording, camera } = this.state;
        const here = recording.frames[recording.frameAt(camera.goal.begin + camera.goal.span / 2)];
        const number = recording.numberInSlot(here.slot + step);
        this.state.select(number, number);
    }

    /**
     * Measures the pinned zone, or with none from the middle of the view.
     * @param {boolean} stretches what is measured already, to take that in
     */
    #measureByKey(stretches) {
        const { state } = this;
        const middle = state.camera.goal.begin + state.camera.goal.span / 2;
        const { begin, end } = state.marked ?? { begin: middle, end: middle };
        const [from, to] = (stretches && state.measured) || [begin, end];
        state.setPaused(true);
        state.measured = [Math.min(from, begin), Math.max(to, end)];
    }

    /** @returns {Record<string, () => unknown>} what keys do while a zone is pinned */
    #actionsOfMarked() {
        const { state } = this;
        const { marked, recording, camera } = state;
        if (!marked) {
            return {};
        }
        const go = (/** @type {Call | null} */ call) => call && state.mark(call, true);
        return {
            ArrowLeft: () => go(callAlong(marked, -1)),
            ArrowRight: () => go(callAlong(marked, 1)),
            ArrowUp: () => go(callAcross(recording, camera.goal, marked, -1)),
            ArrowDown: () => go(callAcross(recording, camera.goal, marked, 1)),
            KeyF: () => camera.fit(marked.begin, marked.end),
            KeyC: () => {
                const lane = recording.lanes().find(({ tracks }) => tracks.includes(marked.track));
                this.#fold(lane?.key ?? marked.track.id);
            },
        };
    }

    /** @param {number | string} key of a lane, which is unfolded if it was folded */
    #fold(key) {
        if (!this.#folded.delete(key)) {
            this.#folded.add(key);
        }
    }

    /**
     * Letters go by their place on the keyboard.
     * @param {KeyboardEvent} event
     * @returns {boolean} whether it was one of the timeline's
     */
    key({ code, shiftKey, target }) {
        const { state } = this;
        const { frames } = state.recording;
        /** @type {Record<string, () => unknown>} */
        const actions = {
            KeyA: () => this.#move(0, -0.1),
            KeyD: () => this.#move(0, 0.1),
            ArrowLeft: () => this.#move(0, -0.1),
            ArrowRight: () => this.#move(0, 0.1),
            KeyW: () => this.#move(1, 0),
            KeyS: () => this.#move(-1, 0),
            ArrowUp: () => (this.#scroll -= 3 * LINE_HEIGHT),
            ArrowDown: () => (this.#scroll += 3 * LINE_HEIGHT),
            PageUp: () => this.#stepFrames(-1),
            PageDown: () => this.#stepFrames(1),
            End: () => this.#stepFrames(Infinity),
            Home: () => {
                state.setPaused(true);
                state.camera.fit(frames[0].begin, frames[frames.length - 1].end);
            },
            KeyN: () => state.finder.step(shiftKey ? -1 : 1),
            KeyM: () => this.#measureByKey(shiftKey),
            Escape: () => (state.marked = state.measured = null),
            ...this.#actionsOfMarked(),
        };
        if (!(target instanceof HTMLButtonElement)) {
            actions.Enter = () => {
                const call = state.marked ?? callInMiddle(state.recording, state.camera.goal);
                return call && state.mark(call, true);
            };
        }
        if (frames.length) {
            actions[code]?.();
        }
        return code in actions;
    }

    #drawMeasure() {
        const { sheet, surface } = this;
        const [begin, end] = this.state.measured ?? [Infinity, Infinity];
        if (begin < sheet.end && end > sheet.begin) {
            const [x0, x1] = [sheet.xOf(begin), sheet.xOf(end)];
            const text = showTime(end - begin);
            const width = text.length * surface.cell + PAD;
            const x = clamp((x0 + x1 - width) / 2, sheet.x0, sheet.x1 - width);
            surface.fill(x0, 0, x1, surface.height, INK.accent, 0.14);
            surface.stroke(x0, -1, x1 + 1, surface.height + 1, INK.accent);
            surface.fill(x, 0, x + width, LINE_HEIGHT, INK.accent);
            surface.write(text, x + PAD / 2, 0, x + width, INK.panel);
        }
    }

    /** A large capture is fetched a part at a time, around the middle of the view. */
    #drawUnloaded() {
        const { sheet, surface, state } = this;
        const { frames, window } = state.recording;
        const [first, last] = [frames[0].begin, frames[frames.length - 1].end];
        for (const [begin, end] of window
            ? [
                  [first, window.begin],
                  [window.end, last],
              ]
            : [[first, last]]) {
            const [x0, x1] = [sheet.xOf(begin), sheet.xOf(end)];
            if (x1 > x0) {
                const advice = state.canAsk()
                    ? 'Move here to load these zones'
                    : 'These zones were not loaded';
                const text = state.isLoading() ? 'Loading…' : advice;
                const x = (x0 + x1 - text.length * surface.cell) / 2;
                surface.fill(x0, sheet.top, x1, surface.height, INK.raised, 0.6);
                surface.write(x > x0 ? text : '', x, sheet.top + 2 * PAD, x1, INK.muted);
            }
        }
    }

    /** Asks for more, unless the view is covered or the answer would be much the same. */
    async #loadView() {
        const { state } = this;
        const { recording, camera } = state;
        const { frames, window } = recording;
        const [from, time, to] = [0, 0.5, 1].map((share) =>
            clamp(
                camera.goal.begin + share * camera.goal.span,
                frames[0].begin,
                frames[frames.length - 1].end,
            ),
        );
        this.sampler.want(recording.framesAround(from).first, recording.framesAround(to).last);
        const [reach, connection] = [camera.goal.span, state.link?.connections ?? 0];
        const covers = (/** @type {number} */ at) =>
            window && at >= window.begin && at <= window.end;
        const asked = this.#asked;
        const slack = window && covers(time) ? (window.end - window.begin) / 4 : 0;
        const same =
            connection === asked.connection &&
            window === asked.window &&
            Math.abs(time - asked.time) <= slack &&
            reach <= 1.5 * asked.reach;
        if (!same && !(covers(from) && covers(to)) && !state.isLoading() && state.canAsk()) {
            this.#asked = { connection, time, reach };
            await state.load(recording.framesAround(time), time, reach);
            this.#asked.window = recording.window;
        }
    }

    #drawScrollBar() {
        const { sheet, surface } = this;
        const room = surface.height - sheet.top;
        const content = sheet.y + this.#scroll - sheet.top;
        if (content > room) {
            const y = sheet.top + (this.#scroll / content) * room;
            surface.fill(
                surface.width - 5,
                y,
                surface.width - 2,
                y + Math.max((room / content) * room, 8),
                INK.border,
            );
        }
    }

    #paint() {
        const { state, surface } = this;
        surface.clear();
        const sheet = (this.sheet = new Sheet(state, surface, this.#litSite));
        if (!state.recording.frames.length) {
            surface.write(
                state.link ? 'Waiting for frames…' : '',
                PAD,
                PAD,
                surface.width,
                INK.faint,
            );
            return;
        }
        drawRuler(sheet);
        const edges = drawFrames(sheet);
        drawNotes(sheet);
        sheet.top = sheet.y;
        sheet.y -= this.#scroll;
        surface.below(sheet.top, () => {
            drawTracks(sheet, this.#folded);
            drawPlots(sheet);
            surface.fill(0, sheet.y, surface.width, sheet.y + 1, INK.line);
            edges.forEach((x) => surface.fill(x, sheet.top, x + 1, sheet.y, INK.muted, 0.35));
        });
        surface.fill(0, sheet.top, surface.width, sheet.top + 1, INK.line);
        if (state.recording.use === USE.capture) {
            this.#loadView();
            this.#drawUnloaded();
        }
        this.#drawMeasure();
        this.#drawScrollBar();
    }

    /**
     * Some things are known only once it has been drawn.
     * @param {boolean} moving
     * @returns {boolean} whether they call for drawing it again
     */
    #settle(moving) {
        const { sheet, state, surface } = this;
        const before = [this.#scroll, this.#litSite];
        const y = sheet.markedAt?.[1];
        const overflow = Math.max(sheet.y + this.#scroll - surface.height + 1, 0);
        if (
            state.revealsMarked &&
            y !== undefined &&
            (y < sheet.top || y > surface.height - 2 * LINE_HEIGHT)
        ) {
            this.#scroll += y - (sheet.top + surface.height) / 2;
        }
        this.#scroll = Math.round(clamp(this.#scroll, 0, overflow));
        state.revealsMarked &&= moving;
        const call = sheet.target?.call;
        const row = call?.track.rows[call.depth];
        this.#litSite =
            call && row
                ? state.recording.site(row.whats[call.key - row.dropped] & SPAN.id).canonical
                : 0;
        return before[0] !== this.#scroll || before[1] !== this.#litSite;
    }

    hide() {
        this.moving = false;
        this.#pinned.changed(null);
        showTip(this.#pin, null);
    }

    /**
     * @param {number} now in milliseconds
     * @returns the tooltip, if the pointer is on something
     */
    draw(now) {
        const { state, surface } = this;
        if (state.isFollowing()) {
            state.camera.follow(state.recording);
            this.state.measured = null;
        }
        if (state.revealsMarked) {
            this.#folded.clear();
        }
        const moving = state.camera.ease(now);
        this.#paint();
        if (this.#settle(moving)) {
            this.#paint();
        }
        const { markedAt, target, top } = this.sheet;
        const marked =
            markedAt && markedAt[1] >= top && markedAt[1] < surface.height ? state.marked : null;
        const [x, y] = surface.inWindow(...(markedAt ?? [0, 0]));
        if (this.#pinned.changed(marked, x, y)) {
            showTip(this.#pin, marked && callTip(state.recording, marked), x - 14, y + 3);
        }
        this.moving = moving;
        if (moving) {
            state.changed();
        }
        const call = target?.call;
        const isMarked =
            marked &&
            call?.track === marked.track &&
            call.depth === marked.depth &&
            call.key === marked.key;
        return isMarked ? null : (target?.tip ?? null);
    }
}
