// Frame images: finding the one for a frame, and drawing its BC1 tiles.
/** @import {FrameImage} from './types.js' */
/** @import {State} from './state.js' */

/** @param {number} color five bits of red, six of green and five of blue */
function tileColor(color) {
    const [red, green, blue] = [color >> 11, (color >> 5) & 63, color & 31];
    return [(red << 3) | (red >> 2), (green << 2) | (green >> 4), (blue << 3) | (blue >> 2)];
}

/**
 * @param {FrameImage} image
 * @returns red, green, blue and alpha for each pixel
 */
export function imagePixels({ width, height, tiles }) {
    const pixels = new Uint8ClampedArray(4 * width * height).fill(255);
    for (let top = 0, at = 0; top < height; top += 4) {
        for (let left = 0; left < width; left += 4, at += 8) {
            const [first, second] = [0, 2].map(
                (byte) => tiles[at + byte] | (tiles[at + byte + 1] << 8),
            );
            const [a, b] = [tileColor(first), tileColor(second)];
            const between = (/** @type {number} */ sixths) =>
                a.map((value, part) => Math.floor((value * (6 - sixths) + b[part] * sixths) / 6));
            const choices =
                first > second ? [a, b, between(2), between(4)] : [a, b, between(3), [0, 0, 0]];
            for (let y = top; y < Math.min(top + 4, height); y++) {
                for (let x = left; x < Math.min(left + 4, width); x++) {
                    pixels.set(
                        choices[(tiles[at + 4 + y - top] >> (2 * (x - left))) & 3],
                        4 * (y * width + x),
                    );
                }
            }
        }
    }
    return pixels;
}

/** @param {FrameImage} image */
export function imageCanvas(image) {
    const canvas = Object.assign(document.createElement('canvas'), {
        width: image.width,
        height: image.height,
        className: 'image',
    });
    canvas.getContext('2d')?.putImageData(new ImageData(imagePixels(image), image.width), 0, 0);
    canvas.role = 'img';
    canvas.ariaLabel = `Frame ${image.frame}`;
    return canvas;
}

let askedImage = { frame: -1, answered: true };

/**
 * A server is asked for one that the page lacks, one at a time.
 * @param {State} state
 * @param {number} frame
 */
export function imageOfFrame(state, frame) {
    const { recording } = state;
    const image = recording.image(frame);
    if (
        !image &&
        recording.hasImages &&
        state.canAsk() &&
        askedImage.answered &&
        askedImage.frame !== frame
    ) {
        askedImage = { frame, answered: false };
        const finish = () => {
            askedImage.answered = true;
            state.changed();
        };
        state.link?.ask('/image', { frame }).then(finish, finish);
    }
    return image;
}
