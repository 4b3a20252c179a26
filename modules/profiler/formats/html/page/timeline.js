// The timeline: its gestures, which are the overlay's, and the order in which it is drawn.
import { Watch, byId, showTip } from './dom.js';
import { clamp, showTime } from './format.js';
import { drawTracks } from './lanes.js';
import { drawFrames, drawNotes, drawPlots, drawRuler } from './marks.js';
import { USE } from './recording.js';
import { SPAN } from './rows.js';
import { Sheet } from './sheet.js';
import { LINE_HEIGHT, PAD, Surface } from './surface.js';
import { INK } from './theme.js';
import { callTip } from './tips.js';
/** @import {State} from './state.js' */
/** @import {Press} from './surface.js' */

export class Timeline {
    #scroll = 0;
    /** @type {Set<number | string>} */
    #folded = new Set();
    /** @type {[number, number] | null} */
    #measured = null;
    #litSite = 0;
    #dragFrom = { time: 0, scroll: 0 };
    #pin = byId('pinned', HTMLElement);
    #pinned = new Watch();
    #asked = new Watch();

    /** @param {State} state */
    constructor(state) {
        this.state = state;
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
            this.#measured = [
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
            if (!this.#folded.delete(target.title.key)) {
                this.#folded.add(target.title.key);
            }
        } else if (button === 2 && target?.extent) {
            this.state.camera.fit(...target.extent);
        } else if (button === 0) {
            this.state.marked = target?.call ?? null;
            this.#measured = target?.call ? this.#measured : null;
        }
    }

    /** @param {number} step */
    #stepFrames(step) {
        const { recording, camera } = this.state;
        const here = recording.frameAt(camera.goal.begin + camera.goal.span / 2);
        const { number } =
            recording.frames[clamp(here + step, 0, Math.max(recording.ended() - 1, 0))];
        this.state.select(number, number);
    }

    /**
     * Letters go by their place on the keyboard.
     * @param {KeyboardEvent} event
     * @returns {boolean} whether it was one of the timeline's
     */
    key({ code, shiftKey }) {
        const { state } = this;
        const { frames } = state.recording;
        /** @type {Record<string, () => void>} */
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
            KeyN: () => state.stepToMatch(shiftKey ? -1 : 1),
            Escape: () => (state.marked = this.#measured = null),
        };
        if (frames.length) {
            actions[code]?.();
        }
        return code in actions;
    }

    #drawMeasure() {
        const { sheet, surface } = this;
        const [begin, end] = this.#measured ?? [Infinity, Infinity];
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
                const text = state.isLoading() ? 'Loading…' : 'Move here to load these zones';
                const x = (x0 + x1 - text.length * surface.cell) / 2;
                surface.fill(x0, sheet.top, x1, surface.height, INK.raised, 0.6);
                surface.write(x > x0 ? text : '', x, sheet.top + 2 * PAD, x1, INK.muted);
            }
        }
        const time = clamp(state.camera.goal.begin + state.camera.goal.span / 2, first, last);
        const { number } = frames[state.recording.frameAt(time)];
        if (
            !state.hasZones(number, time) &&
            !state.isLoading() &&
            this.#asked.changed(state.recording, time)
        ) {
            state.load(number, time);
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
        this.surface.canvas.ariaBusy = 'false';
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
            this.#measured = null;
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
        surface.canvas.ariaBusy = String(moving || state.isLoading());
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
