// A canvas: rectangles on whole device pixels, text that is cut to fit, and the pointer's gestures.
// Every position is in CSS pixels.
import { INK, cssColor } from './theme.js';

export const LINE_HEIGHT = 18;
export const PAD = 8;
const DRAG_PIXELS = 3;

/**
 * @typedef {{button: number, shift: boolean, x: number, y: number, moved: boolean}} Press
 * @typedef {object} Gestures
 * @property {(press: Press) => void} press
 * @property {(press: Press) => void} drag
 * @property {(press: Press) => void} click
 * @property {(notches: number, across: number, shift: boolean) => void} [wheel] with none, it scrolls
 * @property {() => void} move
 */

export class Surface {
    width = 0;
    height = 0;
    scale = 1;
    cell = 8; // the width of a character
    gutter = 0; // for the names of lanes
    // The pointer:
    x = NaN;
    y = NaN;
    /** @type {Press | null} */
    press = null;
    #font = getComputedStyle(document.body).fontFamily;

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {Gestures} gestures
     */
    constructor(canvas, gestures) {
        this.canvas = canvas;
        this.context = /** @type {CanvasRenderingContext2D} */ (
            canvas.getContext('2d', { alpha: false })
        );
        canvas.oncontextmenu = (event) => event.preventDefault();
        canvas.onpointerdown = (event) => {
            this.#point(event);
            canvas.setPointerCapture(event.pointerId);
            this.press = {
                button: event.button,
                shift: event.shiftKey,
                x: this.x,
                y: this.y,
                moved: false,
            };
            gestures.press(this.press);
            gestures.move();
        };
        canvas.onpointermove = (event) => {
            const { press } = this;
            this.#point(event);
            if (
                press &&
                (press.moved ||= Math.hypot(this.x - press.x, this.y - press.y) > DRAG_PIXELS)
            ) {
                gestures.drag(press);
            }
            gestures.move();
        };
        canvas.onpointerup = canvas.onpointercancel = (event) => {
            const { press } = this;
            this.press = null;
            if (press && !press.moved && event.type === 'pointerup') {
                gestures.click(press);
            }
            gestures.move();
        };
        canvas.onpointerleave = () => {
            this.x = this.y = NaN;
            gestures.move();
        };
        canvas.onwheel = (event) => {
            const notch = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3;
            const pinch = event.ctrlKey && Math.abs(event.deltaY) < 50 ? 5 : 1;
            if (!gestures.wheel) {
                return;
            }
            event.preventDefault();
            this.#point(event);
            gestures.wheel((-pinch * event.deltaY) / notch, event.deltaX / notch, event.shiftKey);
            gestures.move();
        };
    }

    /** @param {MouseEvent} event */
    #point(event) {
        const { left, top } = this.canvas.getBoundingClientRect();
        this.x = event.clientX - left;
        this.y = event.clientY - top;
    }

    /**
     * @param {number} x
     * @param {number} y
     * @returns {[number, number]} the same place in the window
     */
    inWindow(x, y) {
        const { left, top } = this.canvas.getBoundingClientRect();
        return [left + x, top + y];
    }

    /**
     * Whether the pointer is there, and not dragging.
     * @param {number} x0
     * @param {number} y0
     * @param {number} x1
     * @param {number} y1
     */
    hovers(x0, y0, x1, y1) {
        return !this.press?.moved && this.x >= x0 && this.x < x1 && this.y >= y0 && this.y < y1;
    }

    clear() {
        const { canvas, context } = this;
        this.width = canvas.clientWidth;
        this.height = canvas.clientHeight;
        this.scale = devicePixelRatio;
        const [width, height] = [this.width, this.height].map((size) =>
            Math.round(size * this.scale),
        );
        if (canvas.width !== width || canvas.height !== height) {
            canvas.width = width;
            canvas.height = height;
        }
        context.font = `${13 * this.scale}px ${this.#font}`;
        context.textBaseline = 'middle';
        context.textRendering = 'optimizeSpeed'; // no ligatures
        this.cell = context.measureText('0').width / this.scale;
        this.gutter = Math.round(Math.min(19 * this.cell, this.width / 4));
        this.fill(0, 0, this.width, this.height, INK.panel);
    }

    /**
     * Covers at least one pixel.
     * @param {number} x0
     * @param {number} y0
     * @param {number} x1
     * @param {number} y1
     * @param {number} color
     */
    fill(x0, y0, x1, y1, color, alpha = 1) {
        const { context, scale } = this;
        const [left, top] = [Math.round(x0 * scale), Math.round(y0 * scale)];
        const width = Math.max(Math.round(x1 * scale) - left, 1);
        context.fillStyle = cssColor(color);
        context.globalAlpha = alpha;
        context.fillRect(left, top, width, Math.max(Math.round(y1 * scale) - top, 1));
        context.globalAlpha = 1;
    }

    /**
     * @param {number} x0
     * @param {number} y0
     * @param {number} x1
     * @param {number} y1
     * @param {number} color
     */
    stroke(x0, y0, x1, y1, color, width = 1) {
        this.fill(x0, y0, x1, y0 + width, color);
        this.fill(x0, y1 - width, x1, y1, color);
        this.fill(x0, y0, x0 + width, y1, color);
        this.fill(x1 - width, y0, x1, y1, color);
    }

    /**
     * @param {string} text
     * @param {number} x0
     * @param {number} y the top of its line
     * @param {number} x1
     * @param {number} color
     * @returns {number} where it ends
     */
    write(text, x0, y, x1, color) {
        const { context, scale } = this;
        const room = Math.floor((x1 - x0) / this.cell);
        if (room < Math.min(text.length, 2)) {
            return x1;
        }
        const cut =
            text.length > room ? `${text.slice(0, room - 1).replace(/\p{Cs}$/u, '')}…` : text;
        const plain = /^[ -~µ…]*$/.test(cut);
        const shown = plain ? cut : cut.replace(/\p{Cc}/gu, ' ');
        context.fillStyle = cssColor(color);
        context.fillText(
            shown,
            Math.round(x0 * scale),
            Math.round((y + LINE_HEIGHT / 2) * scale),
            (x1 - x0) * scale,
        );
        return x0 + (plain ? shown.length * this.cell : context.measureText(shown).width / scale);
    }

    /**
     * @param {string} text
     * @param {number} x1 where it ends
     * @param {number} y
     * @param {number} color
     */
    writeUpTo(text, x1, y, color) {
        this.write(text, x1 - text.length * this.cell, y, x1 + 1, color);
    }

    /**
     * @param {number} y0
     * @param {() => void} draw nothing of which shows above `y0`
     */
    below(y0, draw) {
        const { context } = this;
        context.save();
        context.beginPath();
        context.rect(0, Math.round(y0 * this.scale), this.canvas.width, this.canvas.height);
        context.clip();
        draw();
        context.restore();
    }
}
