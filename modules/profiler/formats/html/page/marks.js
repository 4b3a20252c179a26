// What the timeline shows besides zones: the ruler, frames, messages and plots.
import {
    STYLE,
    roundUp,
    showClock,
    showCounted,
    showRoundTime,
    showTime,
    showValue,
} from './format.js';
import { byName } from './recording.js';
import { firstIndex, gallop } from './rows.js';
import { LINE_HEIGHT, PAD } from './surface.js';
import { INK, mix, paceColor, readable } from './theme.js';
import { frameTip } from './tips.js';
/** @import {Site} from './types.js' */
/** @import {Series} from './rows.js' */
/** @import {Sheet, Target} from './sheet.js' */

const PLOT_HEIGHT = 34;

/**
 * Times count from the first frame in view; from very near, they count from a round time in it.
 * @param {Sheet} sheet
 */
export function drawRuler(sheet) {
    const { surface, recording, y } = sheet;
    const step = roundUp(Math.max((13 * surface.cell) / sheet.pixelsPerNs, 1));
    const start =
        recording.frames[recording.frameAt(sheet.begin + (sheet.end - sheet.begin) / 45)].begin;
    const origin = start + Math.max(Math.floor((sheet.begin - start) / step / 100), 0) * step * 100;
    surface.write(`from ${showClock(origin)}`, PAD, y, sheet.x0, INK.faint);
    const first = Math.ceil((sheet.begin - origin) / step);
    for (let tick = first; tick < first + 200 && origin + tick * step < sheet.end; tick++) {
        const x = sheet.xOf(origin + tick * step);
        const text = tick ? showRoundTime(tick * step) : '0';
        surface.fill(x, y + 4, x + 1, y + LINE_HEIGHT, INK.border);
        if (x + 4 + text.length * surface.cell < surface.width) {
            surface.write(text, x + 4, y, surface.width, INK.muted);
        }
    }
    sheet.y += LINE_HEIGHT + 1;
}

/**
 * @param {Sheet} sheet
 * @returns {number[]} where to rule the edges of frames
 */
export function drawFrames(sheet) {
    const { surface, recording, y } = sheet;
    const { frames, cpuTimes } = recording;
    const { reference } = sheet.state;
    const edges = [];
    surface.write('Frames', PAD, y, sheet.x0, INK.muted);
    for (
        let first = recording.frameAt(sheet.begin), end;
        first < frames.length && frames[first].begin < sheet.end;
        first = end
    ) {
        const frame = frames[first];
        end = gallop(cpuTimes.times, first + 1, frames.length, frame.begin + sheet.grain);
        end -= end > first + 1 && cpuTimes.values[end - 1] > sheet.grain ? 1 : 0;
        const ns = cpuTimes.extremes(first, end)[1];
        const [x0, x1] = [sheet.xOf(frame.begin), sheet.xOf(frames[end - 1].end)];
        const ink = frame.gap ? INK.error : paceColor(ns, reference, INK.cpu);
        surface.fill(
            x0,
            y,
            x1 - (x1 - x0 > 4 ? 1 : 0),
            y + LINE_HEIGHT - 1,
            mix(ink, INK.panel, 76),
        );
        const time = showTime(ns);
        const name = [`Frame ${frame.number}`, `${frame.number}`].find(
            (text) => (text.length + time.length + 2) * surface.cell < x1 - x0,
        );
        if (name) {
            const x = surface.write(name, x0 + 4, y, x1, INK.muted) + surface.cell;
            const after = surface.write(time, x, y, x1, paceColor(ns, reference, INK.text));
            const note = frame.gap ? ' lost events' : frame.open ? ' so far' : '';
            surface.write(note, after, y, x1, frame.gap ? INK.error : INK.faint);
        }
        if (x1 - x0 > 60 && frame.begin > sheet.begin) {
            edges.push(x0);
        }
        sheet.offer(x0, y, x1, () => ({
            tip: frameTip(sheet.state, frame),
            extent: [frame.begin, frame.end],
        }));
    }
    sheet.y += LINE_HEIGHT + 1;
    return edges;
}

/**
 * Of those that share a few pixels, only the first is read.
 * @param {Sheet} sheet
 * @param {number} count
 * @param {(index: number) => number} timeOf
 * @param {(index: number) => {text: string, color: number, track: string}} describe
 */
function notesInView(sheet, count, timeOf, describe) {
    const notes = [];
    let first = firstIndex(0, count, (index) => timeOf(index) >= sheet.begin);
    while (first < count && timeOf(first) <= sheet.end) {
        const time = timeOf(first);
        const end = firstIndex(
            first + 1,
            count,
            (index) => timeOf(index) >= time + 2 * sheet.grain,
        );
        notes.push({ ...describe(first), time, others: end - first - 1 });
        first = end;
    }
    return notes;
}

/** @param {Sheet} sheet */
export function drawNotes(sheet) {
    const { surface, recording, y } = sheet;
    const { messages, instants } = recording;
    if (!messages.length && !instants.count) {
        return;
    }
    const instant = (/** @type {number} */ index) => ({
        text: recording.site(instants.values[index]).name,
        color: INK.accent,
        track: '',
    });
    const notes = [
        ...notesInView(
            sheet,
            messages.length,
            (index) => messages[index].time,
            (index) => messages[index],
        ),
        ...notesInView(sheet, instants.count, (index) => instants.times[index], instant),
    ].sort((a, b) => a.time - b.time);
    surface.write('Messages', PAD, y, sheet.x0, INK.muted);
    notes.forEach(({ text, color, track, time, others }, index) => {
        const x = sheet.xOf(time);
        const next = sheet.xOf(notes[index + 1]?.time ?? Infinity) - 4;
        surface.fill(x, y + 1, x + 2, y + LINE_HEIGHT - 1, color);
        const end =
            next - x > 6 * surface.cell
                ? surface.write(text, x + 6, y, next, readable(color))
                : x + 2;
        const more = others ? `and ${showCounted(others, 'other')} here` : '';
        sheet.offer(x, y, end, () => ({
            tip: {
                title: showClock(time),
                aside: track,
                lines: [
                    ['', text, color],
                    ['', more, INK.faint],
                ],
            },
        }));
    });
    sheet.y += LINE_HEIGHT + 2;
}

/**
 * Each column of pixels spans the values in it, so no spike is missed.
 * @param {Sheet} sheet
 * @param {Site} site
 * @param {Series} series
 * @param {number} y
 */
function drawSeries(sheet, site, series, y) {
    const { surface } = sheet;
    const { times, values, count } = series;
    let first = series.firstFrom(sheet.begin);
    const [least, most] = series.extremes(
        Math.max(first - 1, 0),
        Math.min(series.firstFrom(sheet.end) + 1, count),
    );
    const [low, high] = [Math.min(least, 0), Math.max(most, 0)];
    const yOf = (/** @type {number} */ value) =>
        y +
        PLOT_HEIGHT -
        1 -
        ((value / 2 - low / 2) / (high / 2 - low / 2 || 1)) * (PLOT_HEIGHT - 6);
    /** @type {(next: number, time: number) => number} `next` is the first point after the time */
    const valueAt = (next, time) => {
        const slopes = next < count && !(site.style & STYLE.step);
        const share = slopes ? (time - times[next - 1]) / (times[next] - times[next - 1]) : 0;
        return values[next - 1] + (share ? share * (values[next] - values[next - 1]) : 0);
    };
    const under = mix(site.color, INK.panel, 84);
    const right = sheet.xOf(sheet.recording.window?.end ?? sheet.recording.frames.at(-1)?.end ?? 0);
    let level = { x: sheet.x0, y0: NaN, y1: NaN };
    const finishLevel = (/** @type {number} */ x) => {
        if (level.y0 <= level.y1) {
            if (site.style & STYLE.fill) {
                surface.fill(level.x, level.y1, x, y + PLOT_HEIGHT, under);
            }
            surface.fill(level.x, level.y0, x, level.y1 + 1, site.color);
        }
    };
    for (let x = sheet.x0; x < right; x++) {
        const end = gallop(times, first, count, sheet.timeAt(x + 1));
        const edges = [
            first && valueAt(first, sheet.timeAt(x)),
            end && valueAt(end, sheet.timeAt(x + 1)),
        ].slice(first ? 0 : end ? 1 : 2);
        const [lowest, highest] = series.extremes(first, end);
        const [y0, y1] = [Math.max(highest, ...edges), Math.min(lowest, ...edges)].map((value) =>
            Math.round(yOf(value)),
        );
        if (y0 !== level.y0 || y1 !== level.y1) {
            finishLevel(x);
            level = { x, y0, y1 };
        }
        first = end;
    }
    finishLevel(right);
}

/**
 * @param {Sheet} sheet
 * @param {Site} site
 * @param {Series} series
 */
function drawPlot(sheet, site, series) {
    const { surface } = sheet;
    const y = sheet.lane(PLOT_HEIGHT, site.name, INK.muted);
    if (!sheet.shows(y, PLOT_HEIGHT)) {
        return;
    }
    drawSeries(sheet, site, series, y);
    const latest = series.firstFrom(sheet.end) - 1;
    if (latest >= 0 && y >= sheet.top) {
        surface.write(
            showValue(series.values[latest], site.style),
            3 * PAD,
            y + 16,
            sheet.x0,
            INK.faint,
        );
    }
    const index = series.firstFrom(sheet.timeAt(surface.x)) - 1;
    if (index >= 0) {
        const title = showValue(series.values[index], site.style);
        /** @type {() => Target} */
        const describe = () => ({
            tip: {
                title,
                aside: site.name,
                color: site.color,
                lines: [[index ? 'set at' : 'set by', showClock(series.times[index])]],
            },
        });
        sheet.offer(sheet.x0, y, sheet.x1, describe, PLOT_HEIGHT);
    }
}

/** @param {Sheet} sheet */
export function drawPlots(sheet) {
    const plots = [...sheet.recording.plots].map(([id, series]) => ({
        site: sheet.recording.site(id),
        series,
    }));
    for (const { site, series } of plots.sort((a, b) => byName(a.site.name, b.site.name))) {
        drawPlot(sheet, site, series);
    }
}
