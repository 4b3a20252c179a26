// The shapes of what the page is told. Times are nanoseconds since recording began.
/** @import {Rows} from './reader.js' */

/**
 * @typedef {{channel: string, name: string, signature: string, place: string, color: number,
 *     style: number, canonical: number}} Site `signature` is the whole name, where `name` is short
 * @typedef {{first: number, last: number}} FrameRange by number
 * @typedef {{start: number, name: string}} SectionName no two sections have the same `start`
 * @typedef {SectionName & FrameRange} Section with the frames that the page has
 * @typedef {{number: number, slot: number, section: SectionName, begin: number, end: number,
 *     gpu: number, gpuState: number, open: boolean, gap: boolean, afterHole: boolean,
 *     dropped: number}} Frame `slot` is its place in the strip
 * @typedef {{time: number, frame: number, color: number, track: string, text: string,
 *     isReply?: boolean, loss?: {unit: string, count: number}}} Message with a `loss`, it is the
 *     page's own note
 * @typedef {{frame: number, begin_ns: number, duration_ns: number, median_ns: number, text: string,
 *     section: string, section_first_frame: number}} Hitch
 * @typedef {{name: string, help: string, ofFrames: boolean}} ListedTable
 * @typedef {Rows & FrameRange & {name: string, isSection: boolean, warning: string,
 *     caption: string}} Figures a table, and what it covers
 * @typedef {{frame: number, last: number, width: number, height: number,
 *     tiles: Uint8Array}} FrameImage it stands for the frames up to `last`
 * @typedef {{extra_ns: number, channel: string, name: string, shown: string, text: string,
 *     detail: string, source: string, changed: string, observed: string, inferred: string,
 *     place: {track: number, depth: number, begin: number, end: number}}} Cause
 * @typedef {{frame: number, begin_ns: number, median_ns: number, summary: string, causes: Cause[],
 *     lines: string[], caveats: string[]}} Explanation
 * @typedef {{first: number, step: number, times: number[]}} Course a row's time a frame in one run,
 *     for each `step` frames; -1 where there are none
 * @typedef {{name: string, start: number, outcome: string, caption: string, table: Rows,
 *     courses: Course[][][]}} ComparedSection the courses are by row, side and run
 * @typedef {{sides: {name: string, runs: number}[], outcome: string, verdict: string,
 *     deciding: number, differences: Rows, sections: ComparedSection[]}} Comparison
 * @typedef {{summary: string, hint: string, warning?: string}} Words what the toolbar says of a view
 */

export {};
