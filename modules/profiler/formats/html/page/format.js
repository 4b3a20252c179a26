// Figures as text, as the overlay writes them, and the same in every locale.

// The top byte of a style in <weft/base.h>.
export const STYLE = { idle: 1, unit: 12, bytes: 4, percent: 8, watts: 12, step: 16, fill: 32 };

/** @param {number} value */
function threeDigits(value) {
    const size = Math.abs(value);
    return value.toFixed(size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

/**
 * @param {number} value
 * @param {number} base
 * @param {string[]} units
 */
function inFittingUnit(value, base, units) {
    let unit = 0;
    for (; unit < units.length - 1 && Math.abs(value) >= 999.5; unit++) {
        value /= base;
    }
    return `${unit ? threeDigits(value) : value.toFixed(0)} ${units[unit]}`;
}

/** @param {number} ns */
export function showTime(ns) {
    return inFittingUnit(ns, 1000, ['ns', 'µs', 'ms', 's']);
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
    return count.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ',');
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
    const size = Math.abs(value);
    const whole = size >= 1000 || Number.isInteger(value);
    const number = whole ? showCount(value) : size < 0.1 ? value.toFixed(4) : threeDigits(value);
    return number + (unit === STYLE.percent ? '%' : unit === STYLE.watts ? ' W' : '');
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
