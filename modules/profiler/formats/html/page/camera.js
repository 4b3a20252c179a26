// Where the timeline looks: following live frames, zooming and panning.
import { clamp } from './format.js';
import { GPU_STATE } from './recording.js';
/** @import {Recording} from './recording.js' */

export const SHORTEST_SPAN = 50;
const FIT_MARGIN = 0.02;
const ZOOM_PER_NOTCH = 0.72;
const EASING_PER_SECOND = 16;

export class Camera {
    // What is shown, and what it is easing towards.
    begin = 0;
    span = 1e7;
    goal = { begin: 0, span: 1e7 };
    #easedAt = 0;

    /**
     * @param {number} begin
     * @param {number} end
     */
    fit(begin, end) {
        const length = Math.max(end - begin, SHORTEST_SPAN);
        this.goal = { begin: begin - FIT_MARGIN * length, span: (1 + 2 * FIT_MARGIN) * length };
    }

    /**
     * Keeps the zoom if the call can be read at it.
     * @param {number} begin
     * @param {number} end
     */
    centre(begin, end) {
        const length = Math.max(end - begin, SHORTEST_SPAN);
        const legible = length > this.goal.span / 100 && length < 0.9 * this.goal.span;
        const span = legible ? this.goal.span : 5 * length;
        this.goal = { begin: begin + (length - span) / 2, span };
    }

    /**
     * Moves only if none of the call is in view, or it is too short to see.
     * @param {number} begin
     * @param {number} end
     */
    reveal(begin, end) {
        const { goal } = this;
        if (end < goal.begin || begin > goal.begin + goal.span || end - begin < goal.span / 300) {
            this.centre(begin, end);
        }
    }

    /**
     * Keeps some of the recording in view.
     * @param {Recording} recording
     * @param {number} notches of the wheel, inwards
     * @param {number} anchor the share of the way across that stays still
     * @param {number} shift in spans
     */
    move({ frames }, notches, anchor, shift) {
        if (frames.length) {
            const [first, last] = [frames[0].begin, frames[frames.length - 1].end];
            const { goal } = this;
            const longest = Math.max(1.1 * (last - first), goal.span);
            const span = clamp(goal.span * ZOOM_PER_NOTCH ** notches, SHORTEST_SPAN, longest);
            const begin = goal.begin + anchor * (goal.span - span) + shift * span;
            this.goal = { begin: clamp(begin, first - 0.9 * span, last - 0.1 * span), span };
        }
    }

    /**
     * Starts with a frame, so that zones stay in place, and keeps back from those that the GPU has
     * not finished.
     * @param {Recording} recording
     */
    follow(recording) {
        const { frames } = recording;
        const ended = recording.ended();
        if (!ended) {
            this.fit(frames[0]?.begin ?? 0, frames[0]?.end ?? 1e7);
        } else {
            const median =
                recording.cpuTimes.values
                    .slice(Math.max(ended - 30, 0), ended)
                    .sort()
                    .at(Math.min(ended, 30) >> 1) ?? 0;
            const wanted = Math.max(2.1 * median, SHORTEST_SPAN);
            const steady = this.goal.span > 0.85 * wanted && this.goal.span < 1.3 * wanted;
            const span = steady ? this.goal.span : wanted;
            let last = ended - 1;
            while (last > Math.max(ended - 9, 0) && frames[last].gpuState === GPU_STATE.pending) {
                last--;
            }
            const first = Math.min(recording.frameAt(frames[last].end - span + median / 2), last);
            this.goal = { begin: frames[first].begin - (FIT_MARGIN * span) / 2, span };
        }
        this.arrive();
    }

    arrive() {
        ({ begin: this.begin, span: this.span } = this.goal);
        this.#easedAt = 0;
    }

    /**
     * The span changes by equal ratios and both edges keep in step, so the point being zoomed at
     * stays still.
     * @param {number} now in milliseconds
     * @returns {boolean} whether it has further to go
     */
    ease(now) {
        const { goal } = this;
        const seconds = this.#easedAt ? (now - this.#easedAt) / 1000 : 1 / 60;
        const ratio = goal.span / this.span;
        let share = 1 - Math.exp(-EASING_PER_SECOND * seconds);
        share = Math.abs(ratio - 1) > 1e-6 ? (ratio ** share - 1) / (ratio - 1) : share;
        this.begin += share * (goal.begin - this.begin);
        this.span += share * (goal.span - this.span);
        this.#easedAt = now;
        const left = Math.abs(goal.begin - this.begin) + Math.abs(goal.span - this.span);
        if (left < goal.span / 2000 || matchMedia('(prefers-reduced-motion)').matches) {
            this.arrive();
        }
        return this.#easedAt !== 0;
    }
}
