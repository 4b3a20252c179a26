// One drawing of the timeline: its axis, how far down it has got, and what is under the pointer.
import { clamp } from './format.js';
import { LINE_HEIGHT, PAD } from './surface.js';
import { INK } from './theme.js';
/** @import {Tip} from './dom.js' */
/** @import {Lane} from './lane_plan.js' */
/** @import {Call} from './search.js' */
/** @import {State} from './state.js' */
/** @import {Surface} from './surface.js' */

/**
 * @typedef {object} Target what the pointer is on
 * @property {Tip} tip
 * @property {[number, number]} [extent] what a right-click fits
 * @property {Call} [call]
 * @property {Lane} [title] the lane whose title it is
 */

const LANE_MARGIN = 3;
const NEAR_PIXELS = 3;

export class Sheet {
    y = 0;
    top = 0; // of the lanes that scroll
    /** @type {Target | null} */
    target = null;
    /** @type {[number, number] | null} where the marked call is drawn, or would be */
    markedAt = null;
    #nearest = NEAR_PIXELS;

    /**
     * @param {State} state
     * @param {Surface} surface
     * @param {number} litSite a canonical site whose calls stand out, or 0
     */
    constructor(state, surface, litSite) {
        this.state = state;
        this.recording = state.recording;
        this.surface = surface;
        this.litSite = litSite;
        this.x0 = surface.gutter;
        this.x1 = Math.max(surface.width - PAD, this.x0 + 1);
        this.begin = state.camera.begin;
        this.end = state.camera.begin + state.camera.span;
        this.pixelsPerNs = (this.x1 - this.x0) / state.camera.span;
        this.grain = 2 / this.pixelsPerNs; // what is shorter cannot be told apart
    }

    /** @param {number} time */
    xOf(time) {
        return clamp(this.x0 + (time - this.begin) * this.pixelsPerNs, this.x0, this.x1);
    }

    /** @param {number} x */
    timeAt(x) {
        return this.begin + (x - this.x0) / this.pixelsPerNs;
    }

    /**
     * @param {number} y
     * @param {number} height
     */
    shows(y, height) {
        return y + height > this.top && y < this.surface.height;
    }

    /**
     * Makes something the target, if the pointer is on it or nearer to it than to any other.
     * @param {number} x0
     * @param {number} y
     * @param {number} x1
     * @param {() => Target} describe
     */
    offer(x0, y, x1, describe, height = LINE_HEIGHT) {
        const { surface } = this;
        const distance = Math.max(x0 - surface.x, surface.x - x1, 0);
        if (
            distance <= this.#nearest &&
            surface.hovers(this.x0, Math.max(y, this.top), this.x1, y + height)
        ) {
            this.#nearest = distance;
            this.target = describe();
        }
    }

    /**
     * Starts a lane, whose title stays in sight while any of it is.
     * @param {number} height
     * @param {string} title
     * @param {number} color
     * @returns {number} the top of its contents
     */
    lane(height, title, color) {
        const { surface } = this;
        const y = this.y + 1 + LANE_MARGIN;
        if (this.shows(this.y, height + 2 * LANE_MARGIN)) {
            surface.fill(0, this.y, surface.width, this.y + 1, INK.line);
            const titleY = clamp(this.top, y, y + height - LINE_HEIGHT);
            surface.write(title, 3 * PAD, titleY, this.x0 - PAD / 2, color);
        }
        this.y = y + height + LANE_MARGIN;
        return y;
    }
}
