// Colours, from style.css. They are numbers, 0xRRGGBB, until they are drawn.

const pageStyle = getComputedStyle(document.documentElement);

/** @param {string} name */
function inkNamed(name) {
    return parseInt(pageStyle.getPropertyValue(`--${name}`).trim().slice(1), 16);
}

export const INK = {
    panel: inkNamed('panel'),
    raised: inkNamed('raised'),
    hover: inkNamed('hover'),
    line: inkNamed('line'),
    border: inkNamed('border'),
    faint: inkNamed('faint'),
    muted: inkNamed('muted'),
    text: inkNamed('text'),
    bright: inkNamed('bright'),
    accent: inkNamed('accent'),
    warning: inkNamed('warning'),
    error: inkNamed('error'),
    cpu: inkNamed('cpu'),
    gpu: inkNamed('gpu'),
};

/** @type {Map<number, string>} */
const colorTexts = new Map();

/** @param {number} color */
export function cssColor(color) {
    let text = colorTexts.get(color);
    if (!text) {
        colorTexts.set(color, (text = `#${color.toString(16).padStart(6, '0')}`));
    }
    return text;
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} percent of the way from one to the other
 */
export function mix(from, to, percent) {
    let color = 0;
    for (let shift = 0; shift < 24; shift += 8) {
        const start = (from >> shift) & 255;
        color |= (start + ((((to >> shift) & 255) - start) * percent) / 100) << shift;
    }
    return color;
}

/** @param {number} color */
function luminance(color) {
    const [red, green, blue] = [16, 8, 0].map((shift) => {
        const part = ((color >> shift) & 255) / 255;
        return part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4;
    });
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/**
 * As WCAG 2 defines it, from 1 to 21.
 * @param {number} a
 * @param {number} b
 */
function contrast(a, b) {
    const ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
    return Math.max(ratio, 1 / ratio);
}

const READABLE_CONTRAST = 4.6;
/** @type {Map<number, number>} by ink and background */
const readableInks = new Map();

/**
 * The ink, moved towards black or white until it can be read.
 * @param {number} ink
 * @param {number} background
 */
export function readable(ink, background = INK.hover) {
    const key = ink * 2 ** 24 + background;
    let found = readableInks.get(key);
    if (found === undefined) {
        const far = contrast(0, background) > contrast(INK.bright, background) ? 0 : INK.bright;
        found = ink;
        for (let percent = 10; percent <= 100; percent += 10) {
            if (contrast(found, background) < READABLE_CONTRAST) {
                found = mix(ink, far, percent);
            }
        }
        readableInks.set(key, found);
    }
    return found;
}

/**
 * Dark or light, whichever reads better.
 * @param {number} background
 */
export function inkOn(background) {
    const brightness = 2 * (background >> 16) + 7 * ((background >> 8) & 255) + (background & 255);
    const ink = brightness > 1100 ? 0x0a0c11 : brightness > 750 ? INK.text : INK.muted;
    return readable(ink, background);
}

/**
 * @param {number} ns
 * @param {number} reference
 * @param {number} within the colour of a time that keeps to the reference
 */
export function paceColor(ns, reference, within) {
    const slack = reference / 20;
    return ns > 2 * reference + slack ? INK.error : ns > reference + slack ? INK.warning : within;
}
