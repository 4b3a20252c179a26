// Figures as text, the same in every locale. Each step is that of base/text.c and base/show.c, so
// that even a half rounds alike.

// The top byte of a style in <weft/base.h>.
export const STYLE = { idle: 1, unit: 12, bytes: 4, percent: 8, watts: 12, step: 16, fill: 32 };

const MOST_DECIMALS = 9;

/**
 * @param {number} signed gives the sign
 * @param {number} scaled the size, times ten for each decimal
 * @param {number} decimals
 */
function withDecimals(signed, scaled, decimals) {
    const rounded = Math.floor(scaled + 0.5);
    const digits = String(BigInt(rounded)).padStart(decimals + 1, '0');
    const point = digits.length - decimals;
    const fraction = decimals ? `.${digits.slice(point)}` : '';
    return `${signed < 0 && rounded ? '-' : ''}${digits.slice(0, point)}${fraction}`;
}

/** @param {number} value finite, and not 0 */
function withExponent(value) {
    let [scaled, exponent] = [Math.abs(value), 0];
    for (; scaled >= 9.995; exponent++) {
        scaled /= 10;
    }
    for (; scaled < 0.9995; exponent--) {
        scaled *= 10;
    }
    return `${withDecimals(value, scaled * 100, 2)}e${exponent}`;
}

/**
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
    if (!Number.isFinite(value)) {
        return Number.isNaN(value) ? 'nan' : value < 0 ? '-inf' : 'inf';
    }
    let scaled = Math.abs(value);
    for (let done = 0; done < decimals; done++) {
        scaled *= 10;
    }
    return scaled < 1e18 ? withDecimals(value, scaled, decimals) : withExponent(value);
}

/** @param {number} value */
function threeDigits(value) {
    const size = Math.abs(value);
    return fixed(value, size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
}

/** @param {number} value between -1 and 1, and not 0 */
function smallFraction(value) {
    let [scaled, decimals] = [Math.abs(value) * 100, 2];
    for (; scaled < 99.95 && decimals <= MOST_DECIMALS; decimals++) {
        scaled *= 10;
    }
    if (decimals > MOST_DECIMALS) {
        return withExponent(value);
    }
    return withDecimals(value, scaled, decimals).replace(/(\.\d\d\d*?)0+$/, '$1');
}

/** @param {number} value */
function plainValue(value) {
    if (Number.isFinite(value) && Math.abs(value) > 2 ** 53) {
        return withExponent(value);
    }
    if (value === Math.floor(value)) {
        return fixed(value, 0);
    }
    return Math.abs(value) < 1 ? smallFraction(value) : threeDigits(value);
}

/**
 * @param {number} value
 * @param {number} base
 * @param {string[]} units
 */
function inFittingUnit(value, base, units) {
    let unit = 0;
    for (; unit < units.length - 1 && Math.abs(value) >= base - 0.5; unit++) {
        value /= base;
    }
    return `${unit ? threeDigits(value) : fixed(value, 0)} ${units[unit]}`;
}

/** @param {number} ns */
export function showTime(ns) {
    return inFittingUnit(Math.sign(ns) * Math.round(Math.abs(ns)), 1000, ['ns', 'µs', 'ms', 's']);
}

/**
 * With no zeros at the end of the fraction.
 * @param {number} ns
 */
export function showRoundTime(ns) {
    return showTime(ns)
        .replace(/(\.\d*?)0+ /, '$1 ')
        .replace('. ', ' ');
}

/** @param {number} bytes */
export function showBytes(bytes) {
    return inFittingUnit(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
}

/** @param {number} count */
export function showCount(count) {
    return fixed(count, 0).replace(/\B(?=(\d{3})+$)/g, ',');
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function showCounted(count, noun) {
    return `${showCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * @param {number} value
 * @param {number} style
 */
export function showValue(value, style = 0) {
    const unit = style & STYLE.unit;
    if (unit === STYLE.bytes) {
        return showBytes(value);
    }
    const number = !unit && value >= 1000 && value < 1e15 ? showCount(value) : plainValue(value);
    return number + (unit === STYLE.percent ? '%' : unit === STYLE.watts ? ' W' : '');
}

/** @param {string} name empty for the frames before the first weft_section */
export function showSection(name) {
    return name || '(no section)';
}

/** @param {{first: number, last: number}} range */
export function showFrames({ first, last }) {
    return first === last ? `frame ${first}` : `frames ${first}–${last}`;
}

/**
 * "1:02.345"
 * @param {number} ns since recording began
 */
export function showClock(ns) {
    const ms = Math.floor(Math.max(ns, 0) / 1e6);
    return `${Math.floor(ms / 60000)}:${((ms % 60000) / 1000).toFixed(3).padStart(6, '0')}`;
}

/**
 * The next round number at or above a positive value.
 * @param {number} value
 * @param {number[]} steps from 1 to 10
 */
export function roundUp(value, steps = [1, 2, 5, 10]) {
    const power = 10 ** Math.floor(Math.log10(value));
    return (steps.find((step) => step * power >= value) ?? 10) * power;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
    return Math.max(low, Math.min(value, high));
}
