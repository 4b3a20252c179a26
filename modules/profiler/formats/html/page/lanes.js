// The timeline's lanes of zones: threads with the fibers that they ran, fibers, and GPU queues.
import { STYLE, showCount, showCounted, showTime } from './format.js';
import { TRACK } from './recording.js';
import { SPAN, firstIndex } from './rows.js';
import { callAt } from './search.js';
import { LINE_HEIGHT, PAD } from './surface.js';
import { INK, inkOn, mix, readable } from './theme.js';
import { callTip, crowdTip } from './tips.js';
/** @import {Lane} from './lane_plan.js' */
/** @import {Track} from './recording.js' */
/** @import {Row} from './rows.js' */
/** @import {Sheet} from './sheet.js' */

const HOSTED_GAP = 3;

/** One depth of one track, between two times. */
class ZoneRow {
    /**
     * @param {Sheet} sheet
     * @param {Track} track
     * @param {number} depth
     * @param {number} y
     * @param {[number, number] | null} run to cut it to, for a fiber under its thread
     */
    constructor(sheet, track, depth, y, run) {
        this.sheet = sheet;
        this.track = track;
        this.depth = depth;
        this.row = track.rows[depth];
        this.y = y;
        this.hosted = Boolean(run);
        this.from = Math.max(sheet.begin, run ? run[0] : -Infinity);
        this.to = Math.min(sheet.end, run ? run[1] : Infinity);
    }

    /**
     * @param {Row} row
     * @param {number} first
     * @param {number} count
     * @returns {[number, number]}
     */
    extent(row, first, count) {
        const x0 = this.sheet.xOf(Math.max(row.begins[first], this.from));
        const x1 = this.sheet.xOf(Math.min(row.ends[first + count - 1], this.to));
        return [x0, x1 - x0 > 2 ? x1 - 1 : Math.max(x1, x0 + 1)];
    }

    /**
     * Solid where the fiber ran, and hollow where it was suspended.
     * @param {number} index
     * @param {number} x0
     * @param {number} x1
     * @param {number} solid
     * @returns {[number, number, number]} the widest stretch of either, and its colour
     */
    fillSuspended(index, x0, x1, solid) {
        const { sheet, y } = this;
        const { runs } = this.track;
        const hollow = mix(solid, INK.panel, 86);
        /** @type {[number, number, number]} */
        let widest = [x0, x0, hollow];
        let reached = x0;
        const passTo = (/** @type {number} */ x, /** @type {number} */ color) => {
            widest = x - reached > widest[1] - widest[0] ? [reached, x, color] : widest;
            reached = x;
        };
        sheet.surface.fill(x0, y, x1, y + LINE_HEIGHT - 1, hollow);
        sheet.surface.fill(
            x0,
            y + LINE_HEIGHT - 3,
            x1,
            y + LINE_HEIGHT - 1,
            mix(solid, hollow, 45),
        );
        const [from, to] = [
            Math.max(this.row.begins[index], this.from),
            Math.min(this.row.ends[index], this.to),
        ];
        runs.pieces(from, to, sheet.grain, (first, count) => {
            const [left, right] = this.extent(runs, first, count);
            passTo(Math.max(left, x0), hollow);
            sheet.surface.fill(reached, y, Math.min(right, x1), y + LINE_HEIGHT - 1, solid);
            passTo(Math.min(right, x1), solid);
        });
        passTo(x1, hollow);
        return widest;
    }

    /**
     * @param {number} index
     * @param {number} count
     * @param {[number, number, number]} box its ends, and its colour
     */
    label(index, count, [x0, x1, background]) {
        const { surface, recording } = this.sheet;
        const { row, y } = this;
        const ink = inkOn(background);
        if (count > 1) {
            const text = `${showCount(count)} zones`;
            if (text.length * surface.cell < x1 - x0 - 6 && !this.sheet.state.search.active) {
                surface.write(text, x0 + 3, y, x1, ink);
            }
            return;
        }
        const { name } = recording.site(row.whats[index] & SPAN.id);
        const x = surface.write(name, x0 + 3, y, x1 - 3, ink) + surface.cell;
        const whole = !(row.whats[index] & (SPAN.continued | SPAN.continues));
        if (x1 - x > 7 * surface.cell + 3 && whole && !(this.hosted && row.suspensions[index])) {
            surface.write(
                showTime(row.ends[index] - row.begins[index]),
                x,
                y,
                x1,
                readable(mix(ink, background, 32), background),
            );
        }
    }

    /**
     * Zones that are not of interest just now are dimmed, and the hovered zone's calls are lit.
     * @param {number} first
     * @param {number} count
     */
    colorOf(first, count) {
        const { recording, state, litSite } = this.sheet;
        const { color, canonical, style } = recording.site(this.row.whats[first] & SPAN.id);
        if (state.search.active && (count > 1 || !state.search.hasCall(this.row, first))) {
            return mix(color, INK.panel, 80);
        }
        if (count > 1) {
            return mix(color, INK.panel, 30);
        }
        return canonical === litSite ? mix(color, INK.bright, style & STYLE.idle ? 15 : 45) : color;
    }

    /**
     * @param {number} first
     * @param {number} count
     */
    drawPiece(first, count) {
        const { sheet, row, y } = this;
        const { surface, recording } = sheet;
        const site = row.whats[first] & SPAN.id;
        const [x0, x1] = this.extent(row, first, count);
        /** @type {[number, number, number]} */
        let box = [x0, x1, this.colorOf(first, count)];
        if (count === 1 && !this.hosted && row.suspensions[first] && x1 - x0 > 2) {
            box = this.fillSuspended(first, ...box);
        } else {
            surface.fill(x0, y, x1, y + LINE_HEIGHT - 1, box[2]);
        }
        if (box[1] - box[0] > 4 * surface.cell) {
            this.label(first, count, box);
        }
        if (count === 1 && row.whats[first] & SPAN.broken) {
            surface.stroke(x0, y, x1, y + LINE_HEIGHT - 1, INK.error);
        }
        sheet.offer(x0, y, x1, () => {
            /** @type {[number, number]} */
            const extent = [row.begins[first], row.ends[first + count - 1]];
            const call = count === 1 ? callAt(this.track, this.depth, first) : undefined;
            const { name } = recording.site(site);
            const tip = call
                ? callTip(recording, call)
                : crowdTip(showCounted(count, 'zone'), extent[1] - extent[0], name);
            return { tip, extent, call };
        });
    }

    /** Matches stand out even from a crowd. */
    drawMatches() {
        const { sheet, y } = this;
        const found = sheet.state.search.within(this.row);
        found.pieces(this.from, this.to, sheet.grain, (first, count) => {
            if (found.ends[first] - found.begins[first] < sheet.grain) {
                const [x0, x1] = this.extent(found, first, count);
                const { color } = sheet.recording.site(found.whats[first] & SPAN.id);
                sheet.surface.fill(x0, y, x1, y + LINE_HEIGHT - 1, color);
            }
        });
    }

    draw() {
        const { sheet, row, y } = this;
        const { marked, search } = sheet.state;
        if (sheet.shows(y, LINE_HEIGHT)) {
            row.pieces(this.from, this.to, sheet.grain, (first, count) =>
                this.drawPiece(first, count),
            );
            if (search.active) {
                this.drawMatches();
            }
        }
        if (
            marked?.track === this.track &&
            marked.depth === this.depth &&
            marked.end >= this.from &&
            marked.begin <= this.to
        ) {
            const [x0, x1] = this.extent(row, marked.key - row.dropped, 1);
            sheet.surface.stroke(x0 - 1, y - 1, x1 + 1, y + LINE_HEIGHT, INK.bright, 2);
            sheet.markedAt ??= [x0, y];
        }
    }
}

/**
 * Runs that are too short to tell apart are drawn as one, after the zones of the first.
 * @param {Sheet} sheet
 * @param {Track} thread
 * @param {number} y
 * @param {number} depths
 */
function drawHosted(sheet, { runs }, y, depths) {
    const { recording, surface } = sheet;
    runs.pieces(sheet.begin, sheet.end, sheet.grain, (first, count) => {
        const fiber = recording.tracks.get(runs.whats[first]);
        /** @type {[number, number]} */
        const extent = [runs.begins[first], runs.ends[first + count - 1]];
        if (fiber && count === 1) {
            for (let depth = 0; depth < Math.min(depths, fiber.rows.length); depth++) {
                new ZoneRow(sheet, fiber, depth, y + depth * LINE_HEIGHT, extent).draw();
            }
        } else if (fiber?.rows.length) {
            const row = fiber.rows[0];
            const site =
                row.whats[Math.min(row.firstEndingFrom(extent[0]), row.count - 1)] & SPAN.id;
            const { color, name } = recording.site(site);
            const [x0, x1] = extent.map((time) => sheet.xOf(time));
            const { search } = sheet.state;
            const dimming = search.active && !search.hasSite(site) ? 80 : 30;
            surface.fill(x0, y, x1, y + LINE_HEIGHT - 1, mix(color, INK.panel, dimming));
            sheet.offer(x0, y, x1, () => ({
                tip: crowdTip(showCounted(count, 'fiber run'), extent[1] - extent[0], name),
                extent,
            }));
        }
    });
}

/**
 * @param {Sheet} sheet
 * @param {number} y
 * @param {boolean} folded
 * @param {number} color
 */
function drawFoldMark({ surface }, y, folded, color) {
    for (let step = 0; step < 4; step++) {
        if (folded) {
            surface.fill(PAD + 2 + step, y + 5 + step, PAD + 3 + step, y + 12 - step, color);
        } else {
            surface.fill(PAD + step, y + 7 + step, PAD + 7 - step, y + 8 + step, color);
        }
    }
}

/**
 * The lane's tracks that are in view. Of those that lie within one grain, the first stands for all.
 * @param {Sheet} sheet
 * @param {Track[]} tracks
 */
function tracksInView({ begin, end, grain, state }, tracks) {
    if (tracks.length === 1) {
        return tracks;
    }
    const shown = [];
    let at = firstIndex(0, tracks.length, (index) => tracks[index].end >= begin);
    while (at < tracks.length && tracks[at].begin <= end) {
        const next = tracks[at].begin + grain / 2;
        shown.push(tracks[at]);
        at = firstIndex(at + 1, tracks.length, (index) => tracks[index].end >= next);
    }
    const marked = state.marked?.track;
    return marked && !shown.includes(marked) && tracks.includes(marked)
        ? [...shown, marked]
        : shown;
}

/**
 * @param {Sheet} sheet
 * @param {Lane} lane
 * @param {{own: number, hosted: number}} depths
 * @param {boolean} folded
 */
function drawLane(sheet, lane, { own, hosted }, folded) {
    const { surface } = sheet;
    const { kind } = lane.tracks[0];
    const gap = own && hosted ? HOSTED_GAP : 0;
    const height = (own + hosted) * LINE_HEIGHT + gap;
    const ink = [INK.text, INK.muted, INK.gpu][kind];
    const y = sheet.lane(height, lane.name, ink);
    const hostedY = y + own * LINE_HEIGHT + gap;
    if (!sheet.shows(y, height) && !sheet.state.revealsMarked) {
        return;
    }
    drawFoldMark(sheet, y, folded, ink);
    if (hosted) {
        const labelled = own && hostedY > sheet.top + LINE_HEIGHT;
        surface.write(labelled ? 'fibers' : '', 3 * PAD, hostedY, sheet.x0, INK.faint);
    }
    for (const track of tracksInView(sheet, lane.tracks)) {
        for (let depth = 0; depth < Math.min(own, track.rows.length); depth++) {
            new ZoneRow(sheet, track, depth, y + depth * LINE_HEIGHT, null).draw();
        }
        if (hosted) {
            drawHosted(sheet, track, hostedY, hosted);
        }
    }
    if (surface.hovers(0, Math.max(y, sheet.top), sheet.x0, y + height)) {
        const aside = ['thread', 'fiber', 'gpu'][kind];
        const count = lane.tracks.length;
        const advice = `Click to ${folded ? 'unfold' : 'fold'} it`;
        sheet.target = {
            tip: {
                title: lane.name,
                aside,
                lines: [
                    ['shared by', count > 1 ? `${showCount(count)}, one after another` : ''],
                    ['', advice, INK.faint],
                ],
            },
            title: lane,
        };
    }
}

/**
 * @param {Sheet} sheet
 * @param {Set<number | string>} folded keys of lanes
 */
export function drawTracks(sheet, folded) {
    const { fibersApart } = sheet.state;
    for (const lane of sheet.recording.lanes()) {
        if (lane.tracks[0].kind === TRACK.fiber && !fibersApart) {
            continue;
        }
        const isFolded = folded.has(lane.key);
        const most = isFolded ? 1 : Infinity;
        const last = lane.tracks[lane.tracks.length - 1]; // only it can still grow
        const own = Math.min(Math.max(lane.depth, last.rows.length), most);
        const hosted = Math.min(Math.max(lane.hostedDepth, last.hostedDepth), most);
        if (own || (hosted && !fibersApart)) {
            drawLane(sheet, lane, { own, hosted: fibersApart ? 0 : hosted }, isFolded);
        }
    }
}
