// Going from zone to zone with the keyboard.
import { callAt } from './search.js';
/** @import {Recording, Track} from './recording.js' */
/** @import {Call} from './search.js' */

/** @typedef {{begin: number, span: number}} View */

/**
 * The row's call in view that is nearest to a time.
 * @param {{track: Track, depth: number}} place
 * @param {View} view
 * @param {number} time
 */
function nearestCall({ track, depth }, { begin, span }, time) {
    const row = track.rows[depth];
    const next = row.firstEndingFrom(time);
    const distance = (/** @type {Call} */ call) => Math.max(call.begin - time, time - call.end, 0);
    const [nearest] = [next, next - 1]
        .filter((index) => index >= 0 && index < row.count)
        .map((index) => callAt(track, depth, index))
        .filter((call) => call.end >= begin && call.begin <= begin + span)
        .sort((a, b) => distance(a) - distance(b));
    return nearest ?? null;
}

/** @param {Recording} recording */
function rowsInOrder(recording) {
    const tracks = recording.orderedTracks();
    return tracks.flatMap((track) => track.rows.map((_, depth) => ({ track, depth })));
}

/**
 * @param {{track: Track, depth: number}[]} rows the first that has a call in view gives it
 * @param {View} view
 * @param {number} time
 */
function firstCallInView(rows, view, time) {
    const place = rows.find((each) => nearestCall(each, view, time));
    return place ? nearestCall(place, view, time) : null;
}

/**
 * @param {Recording} recording
 * @param {View} view
 */
export function callInMiddle(recording, view) {
    return firstCallInView(rowsInOrder(recording), view, view.begin + view.span / 2);
}

/**
 * The next in its row, or the previous.
 * @param {Call} call
 * @param {1 | -1} step
 */
export function callAlong({ track, depth, key }, step) {
    const row = track.rows[depth];
    const index = key - row.dropped + step;
    return index >= 0 && index < row.count ? callAt(track, depth, index) : null;
}

/**
 * The nearest in a row below it, or above.
 * @param {Recording} recording
 * @param {View} view
 * @param {Call} call
 * @param {1 | -1} step
 */
export function callAcross(recording, view, call, step) {
    const rows = rowsInOrder(recording);
    const here = rows.findIndex(({ track, depth }) => track === call.track && depth === call.depth);
    const time =
        (Math.max(call.begin, view.begin) + Math.min(call.end, view.begin + view.span)) / 2;
    return firstCallInView(
        step > 0 ? rows.slice(here + 1) : rows.slice(0, here).reverse(),
        view,
        time,
    );
}
