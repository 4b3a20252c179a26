// Colours, as in overlay/theme.c. They are numbers, 0xRRGGBB, until they are drawn.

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

/**
 * Dark or light, whichever reads better.
 * @param {number} background
 */
export function inkOn(background) {
    const brightness = 2 * (background >> 16) + 7 * ((background >> 8) & 255) + (background & 255);
    return brightness > 1100 ? 0x0a0c11 : brightness > 750 ? INK.text : INK.muted;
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
