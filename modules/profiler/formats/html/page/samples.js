// The frames that the page has of a served capture, which do not grow in number with it.
/** @import {Frame, FrameRange} from './types.js' */

/** @typedef {FrameRange & {step: number, frames: Frame[]}} Sample a few of every `step` frames */

const MOST_SAMPLES = 6;

export class Samples {
    /** @type {Sample[]} of the whole capture, and then the latest of its parts */
    #samples = [];
    /** @type {Frame[]} those whose zones the page has */
    #window = [];

    #merge() {
        /** @type {Map<number, Frame>} */
        const byNumber = new Map();
        for (const frames of [...this.#samples.map((each) => each.frames), this.#window]) {
            for (const frame of frames) {
                if (!byNumber.get(frame.number)?.afterHole) {
                    byNumber.set(frame.number, frame);
                }
            }
        }
        return [...byNumber.values()].sort((a, b) => a.number - b.number);
    }

    /**
     * @param {Sample} sample
     * @returns every frame, in order
     */
    withSample(sample) {
        this.#samples.push(sample);
        this.#samples.splice(1, this.#samples.length - MOST_SAMPLES);
        return this.#merge();
    }

    /** @param {Frame[]} frames */
    withWindow(frames) {
        this.#window = frames;
        return this.#merge();
    }

    /**
     * Whether one of them covers these frames, with steps no longer than this.
     * @param {FrameRange} range
     * @param {number} step
     */
    cover({ first, last }, step) {
        const window = {
            first: this.#window[0]?.number,
            last: this.#window.at(-1)?.number ?? -1,
            step: 1,
        };
        return [...this.#samples, window].some(
            (each) => each.first <= first && each.last >= last && each.step <= step,
        );
    }
}
