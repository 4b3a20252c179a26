// The frame strip: a column for each frame's length and GPU time, and the way to select frames.
import { Watch, byId } from './dom.js';
import { clamp, roundUp, showRoundTime, showTime } from './format.js';
import { Sampler } from './questions.js';
import { GPU_STATE } from './recording.js';
import { firstIndex } from './rows.js';
import { LINE_HEIGHT, PAD, Surface } from './surface.js';
import { INK, mix, paceColor } from './theme.js';
import { frameTip } from './tips.js';
/** @import {Series} from './rows.js' */
/** @import {State} from './state.js' */

const SLOT_PIXELS = 5;
const FEWEST_SLOTS = 20;
const TOP_STEPS = [1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8, 10];

export class Strip {
    #chosenSlots = 0; // or 0 for as many as suit
    #behind = 0; // how many frames are past its right end
    #tops = [0, 0];
    #dragFrom = 0;
    #anchor = 0; // the end of a selection that stays while keys move the other
    #focus = new Watch();
    #recording = new Watch();
    // As last drawn:
    #slots = FEWEST_SLOTS;
    #first = 0; // a slot
    #count = 0;
    #x1 = 0;

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.sampler = new Sampler(state);
        this.surface = new Surface(byId('strip', HTMLCanvasElement), {
            press: ({ button }) => {
                if (this.#count) {
                    state.setPaused(true);
                    this.#dragFrom = button ? this.#behind : this.#frameUnder().number;
                    this.#drag(button, this.surface.x);
                }
            },
            drag: ({ button, x }) => this.#count && this.#drag(button, x),
            click: () => {},
            wheel: (notches, across) => this.#zoom(notches, across),
            move: state.changed,
        });
        this.surface.canvas.onkeydown = (event) => {
            if (
                this.#count &&
                !event.ctrlKey &&
                !event.altKey &&
                !event.metaKey &&
                this.#key(event)
            ) {
                event.preventDefault();
                state.changed();
            }
        };
    }

    /**
     * @param {KeyboardEvent} event
     * @returns {boolean} whether it was one of the strip's
     */
    #key({ key, shiftKey }) {
        const { state } = this;
        const { recording, selection } = state;
        const page = Math.ceil(this.#count / 10);
        /** @type {Record<string, number>} */
        const steps = {
            ArrowLeft: -1,
            ArrowRight: 1,
            PageUp: -page,
            PageDown: page,
            Home: -Infinity,
            End: Infinity,
        };
        if (key === '+' || key === '=' || key === '-') {
            this.#zoom(key === '-' ? -2 : 2, 0);
            this.#focus.changed(null);
            return true;
        }
        if (!(key in steps)) {
            return false;
        }
        const here = recording.framesAround(
            state.camera.goal.begin + state.camera.goal.span / 2,
        ).last;
        const { first, last } = selection ?? { first: here, last: here };
        const [anchor, moving] = this.#anchor === last ? [last, first] : [first, last];
        const reached = recording.numberInSlot(recording.slotOf(moving) + steps[key]);
        this.#anchor = shiftKey ? anchor : reached;
        state.select(this.#anchor, reached);
        return true;
    }

    /** @returns {[number, number]} the first slot, and one past the last whose frame has ended */
    #allSlots() {
        const { recording } = this.state;
        const ended = recording.ended();
        return ended ? [recording.frames[0].slot, recording.frames[ended - 1].slot + 1] : [0, 0];
    }

    /**
     * The indices of the frames that the page has in some slots.
     * @param {number} first
     * @param {number} end
     * @returns {[number, number]}
     */
    #indices(first, end) {
        const { recording } = this.state;
        return [recording.slotIndex(first), recording.slotIndex(end)];
    }

    #width() {
        return Math.max(this.#x1 - this.surface.gutter, 1);
    }

    /**
     * @param {number} button
     * @param {number} fromX
     */
    #drag(button, fromX) {
        if (button) {
            this.#behind =
                this.#dragFrom + ((this.surface.x - fromX) * this.#slots) / this.#width();
        } else {
            this.state.select(this.#dragFrom, this.#frameUnder().number);
        }
    }

    /**
     * @param {number} notches
     * @param {number} across
     */
    #zoom(notches, across) {
        const slots = this.#slots;
        const [oldest, end] = this.#allSlots();
        const most = Math.max(end - oldest, FEWEST_SLOTS);
        this.#chosenSlots = clamp(
            (this.#chosenSlots || slots) * 0.8 ** notches,
            FEWEST_SLOTS,
            most,
        );
        const share = (this.#x1 - this.surface.x) / this.#width() || 0.5;
        this.#behind += (slots - Math.round(this.#chosenSlots)) * share - (across * slots) / 10;
        this.state.setPaused(true);
    }

    /** @param {number} slot */
    #xOf(slot) {
        const place = slot - this.#first + this.#slots - this.#count;
        return this.surface.gutter + clamp(place / this.#slots, 0, 1) * this.#width();
    }

    #framesInColumn() {
        return Math.ceil(this.#slots / Math.max(this.#width() / 2, 1));
    }

    /** The slowest of the column nearest to the pointer. */
    #frameUnder() {
        const { frames, cpuTimes } = this.state.recording;
        const slot = ((this.surface.x - this.surface.gutter) / this.#width()) * this.#slots;
        const offset = clamp(slot - this.#slots + this.#count, 0, this.#count - 1);
        const size = this.#framesInColumn();
        const column = this.#first + Math.floor(offset / size) * size;
        const [first, end] = this.#indices(
            column,
            Math.min(column + size, this.#first + this.#count),
        );
        const slowest = cpuTimes.extremes(first, end)[1];
        return frames[
            firstIndex(first, end - 1, (last) => cpuTimes.extremes(first, last + 1)[1] === slowest)
        ];
    }

    /** @returns {[number, number] | null} the slots of the first frame in focus and the last */
    #framesInFocus() {
        const { recording, selection, camera, view } = this.state;
        const { frames } = recording;
        if (!frames.length) {
            return null;
        }
        if (view === 'timeline' && !this.state.isFollowing()) {
            const { begin, span } = camera.goal;
            return [
                frames[recording.frameAt(begin + span / 45)].slot,
                frames[recording.frameAt(begin + span - span / 45)].slot,
            ];
        }
        return selection && [recording.slotOf(selection.first), recording.slotOf(selection.last)];
    }

    /** @param {[number, number] | null} focus is scrolled to, when it moves out of sight */
    #layOut(focus) {
        const { state, surface } = this;
        const [oldest, ended] = this.#allSlots();
        this.#x1 = surface.width - 9 * surface.cell;
        if (this.#recording.changed(state.recording) || state.isFollowing()) {
            this.#chosenSlots = this.#behind = 0;
        }
        const usual = state.isLive() ? this.#width() / SLOT_PIXELS : ended - oldest;
        this.#slots = Math.max(Math.round(this.#chosenSlots || usual), FEWEST_SLOTS);
        this.#count = Math.min(this.#slots, ended - oldest);
        const middle = focus ? Math.floor((focus[0] + focus[1]) / 2) : -1;
        const end = ended - this.#behind;
        if (this.#focus.changed(middle) && focus && (middle < end - this.#count || middle > end)) {
            this.#behind = ended - middle - this.#count / 2;
        }
        this.#behind = clamp(this.#behind, 0, ended - oldest - this.#count);
        this.#first = ended - this.#count - Math.floor(this.#behind);
    }

    /**
     * A round height that fits the usual frames, and does not change for a little.
     * @param {Series} times
     * @param {number} graph
     */
    #chooseTop(times, graph) {
        const { reference } = this.state;
        const [first, end] = this.#indices(this.#first, this.#first + this.#count);
        const samples = Math.min(end - first, 101);
        const usual =
            Float64Array.from(
                { length: samples },
                (_, index) => times.values[first + Math.floor((index * (end - first)) / samples)],
            ).sort()[samples >> 1] ?? 0;
        const slowest = times.extremes(first, end)[1];
        const fitting = Math.max(1.3 * usual, Math.min(slowest, 2.5 * usual || Infinity), 1000);
        const wanted =
            !graph && (reference < 6 * usual || !samples)
                ? Math.max(fitting, 1.15 * reference)
                : fitting;
        const previous = this.#tops[graph];
        return (this.#tops[graph] =
            wanted <= previous && wanted > 0.6 * previous ? previous : roundUp(wanted, TOP_STEPS));
    }

    /**
     * @param {number} graph 0 for the frames' lengths, 1 for the GPU
     * @param {number} y0
     * @param {number} y1
     */
    #drawGraph(graph, y0, y1) {
        const { surface } = this;
        const { recording, reference } = this.state;
        const [times, ink] = graph ? [recording.gpuTimes, INK.gpu] : [recording.cpuTimes, INK.cpu];
        const top = this.#chooseTop(times, graph);
        const lineY = y1 - (reference / top) * (y1 - y0);
        surface.fill(PAD, y0 + 5, PAD + 8, y0 + 13, ink);
        surface.write(graph ? 'GPU' : 'Frame', 3 * PAD, y0, surface.gutter, INK.muted);
        surface.write(showRoundTime(top), this.#x1 + 4, y0 - 3, surface.width, INK.faint);
        if (reference < top) {
            surface.fill(surface.gutter, lineY, this.#x1, lineY + 1, INK.faint);
        }
        if (lineY > y0 + LINE_HEIGHT && lineY < y1 - 6) {
            surface.write(
                showRoundTime(reference),
                this.#x1 + 4,
                lineY - 9,
                surface.width,
                INK.muted,
            );
        }
        const gap = this.#width() >= 3 * this.#slots ? 1 : 0;
        const last = this.#first + this.#count;
        for (let first = this.#first, end; first < last; first = end) {
            end = Math.min(first + this.#framesInColumn(), last);
            const [from, to] = this.#indices(first, end);
            // A sample may have no frame in a column.
            const ns =
                from < to ? times.extremes(from, to)[1] : times.extremes(from - 1, to + 1)[0];
            const [x0, x1] = [this.#xOf(first), this.#xOf(end) - gap];
            const color = paceColor(ns, reference, ink);
            if (from < to && recording.lostBetween(from, to, Boolean(graph))) {
                surface.fill(x0, y0, x1, y1, INK.border);
                surface.fill(x0, y0, x1, y0 + 3, INK.error);
            } else if (ns > top) {
                surface.fill(x0, y0, x1, y1, color);
                surface.fill(x0, y0, x1, y0 + 3, INK.bright);
            } else if (ns) {
                surface.fill(x0, y1 - (ns / top) * (y1 - y0), x1, y1, mix(color, INK.panel, 22));
            }
        }
    }

    /**
     * The times of one frame: the first in focus, or else the latest.
     * @param {number} index
     * @param {number} gpuY
     */
    #drawFigures(index, gpuY) {
        const { surface } = this;
        const { recording, reference } = this.state;
        const frame = recording.frames[index];
        const right = surface.gutter - PAD;
        if (frame && surface.gutter > 16 * surface.cell) {
            const ns = frame.end - frame.begin;
            surface.writeUpTo(showTime(ns), right, 5, paceColor(ns, reference, INK.bright));
            surface.writeUpTo(`frame ${frame.number}`, right, 5 + LINE_HEIGHT, INK.faint);
            if (frame.gpuState === GPU_STATE.complete) {
                surface.writeUpTo(
                    showTime(frame.gpu),
                    right,
                    gpuY,
                    paceColor(frame.gpu, reference, INK.bright),
                );
            }
        }
    }

    /**
     * @param {number} first
     * @param {number} last
     * @returns {[number, number] | null}
     */
    #extentOf(first, last) {
        const visible = first < this.#first + this.#count && last >= this.#first;
        return visible
            ? [this.#xOf(first), Math.max(this.#xOf(last + 1), this.#xOf(first) + 2)]
            : null;
    }

    /** @param {number} bottom */
    #drawSections(bottom) {
        const { surface, state } = this;
        const { recording } = state;
        for (const section of recording.hasSections() ? recording.sections() : []) {
            const first = recording.slotOf(section.first);
            const [x0, x1] = this.#extentOf(first, recording.slotOf(section.last)) ?? [0, 0];
            if (x1 - x0 < PAD) {
                continue;
            }
            if (first > this.#first) {
                surface.fill(x0 - 1, 0, x0, bottom, INK.text);
            }
            const end = Math.min(x0 + (section.name.length + 1) * surface.cell, x1);
            if (section.name && end - x0 > 2 * surface.cell) {
                const ink = section === state.section() ? INK.accent : INK.muted;
                surface.fill(x0, 0, end, LINE_HEIGHT, INK.panel, 0.8);
                surface.write(section.name, x0 + 3, 0, x1, ink);
            }
        }
    }

    /** @returns the tooltip, if the pointer is on a frame */
    draw() {
        const { surface, state } = this;
        const { recording } = state;
        surface.clear();
        const focus = this.#framesInFocus();
        this.#layOut(focus);
        if (this.#count) {
            const [first, end] = [this.#first, this.#first + this.#count];
            this.sampler.want(recording.numberInSlot(first), recording.numberInSlot(end - 1));
        }
        const bottom = surface.height - 4;
        const hasGpu = recording.gpuTimes.extremes(0, recording.gpuTimes.count)[1] > 0;
        this.#drawGraph(0, 5, hasGpu ? bottom - 25 : bottom);
        if (hasGpu) {
            this.#drawGraph(1, bottom - 21, bottom);
        }
        this.#drawFigures(
            focus
                ? recording.slotIndex(focus[0])
                : recording.frameAt(state.camera.begin + state.camera.span / 45),
            bottom - 21,
        );
        this.#drawSections(bottom);
        const chosen = focus && this.#extentOf(...focus);
        if (chosen) {
            surface.fill(chosen[0], 5, chosen[1], bottom, INK.accent, 0.27);
            surface.stroke(chosen[0] - 1, 4, chosen[1] + 1, bottom + 1, INK.accent);
        }
        const { selection } = state;
        const selected =
            selection &&
            this.#count &&
            this.#extentOf(recording.slotOf(selection.first), recording.slotOf(selection.last));
        if (selected) {
            surface.fill(selected[0], bottom + 1, selected[1], surface.height, INK.bright);
        }
        if (!this.#count || !surface.hovers(surface.gutter, 0, this.#x1, surface.height)) {
            return null;
        }
        const frame = this.#frameUnder();
        const [x0, x1] = this.#extentOf(frame.slot, frame.slot) ?? [0, 0];
        surface.fill(x0, 5, x1, bottom, INK.bright, 0.35);
        return frameTip(state, frame);
    }
}
