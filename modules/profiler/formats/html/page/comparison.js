// Two runs side by side: the verdicts of `weft compare`, and how one row went through each run.
import { Watch, byId, colored, setOptions, setText } from './dom.js';
import { roundUp, showCounted, showRoundTime, showSection, showTime } from './format.js';
import { LINE_HEIGHT, PAD, Surface } from './surface.js';
import { Table } from './table.js';
import { INK } from './theme.js';
/** @import {Rows, TableRow} from './reader.js' */
/** @import {State} from './state.js' */
/** @import {ComparedSection, Course} from './types.js' */

/** @param {string} word a row's result, or an outcome */
function inkOfVerdict(word) {
    /** @type {Record<string, number>} */
    const inks = {
        slower: INK.error,
        failed: INK.error,
        faster: INK.gpu,
        passed: INK.gpu,
        same: INK.muted,
    };
    return inks[word] ?? INK.warning;
}

/**
 * @param {Surface} surface
 * @param {Course[]} courses one for each run of the side
 * @param {number} top the time at the top of both sides' graphs
 * @param {number} ink
 */
function drawCourses(surface, courses, top, ink) {
    const [x0, x1] = [PAD + 7 * surface.cell, surface.width - PAD];
    const [y0, y1] = [4, surface.height - LINE_HEIGHT];
    const length = Math.max(...courses.map(({ step, times }) => step * times.length));
    if (!length) {
        surface.write('It has no times here.', PAD, y0, x1, INK.muted);
        return;
    }
    surface.writeUpTo(showRoundTime(top), x0 - 4, y0 - 4, INK.muted);
    surface.writeUpTo('0', x0 - 4, y1 - 12, INK.muted);
    surface.fill(x0, y0, x1, y0 + 1, INK.line);
    surface.fill(x0, y1, x1, y1 + 1, INK.border);
    let caption = `frames ${courses[0].first}–${courses[0].first + length - 1}`;
    for (const { first, step, times } of courses) {
        const width = ((x1 - x0) * step) / length;
        times.forEach((ns, bin) => {
            const [x, y] = [x0 + bin * width, y1 - (ns / top) * (y1 - y0)];
            if (ns >= 0) {
                surface.fill(x, y, x + width, y1, ink, 0.3 / courses.length);
                surface.fill(x, y - 1, x + width, y + 1, ink);
            }
            if (ns >= 0 && times === courses[0].times && surface.hovers(x, 0, x + width, y1)) {
                caption = `from frame ${first + bin * step}: ${showTime(ns)} a frame`;
            }
        });
    }
    surface.write(caption, x0, y1, x1, INK.muted);
}

export class ComparisonView {
    #list = byId('compared-section', HTMLSelectElement);
    #all = byId('compared-all', HTMLElement);
    #chosen = new Watch();
    /** @type {Rows | undefined} */
    #rows;

    /** @param {State} state */
    constructor(state) {
        const choose = (/** @type {TableRow} */ row) => {
            state.compared.row = row.zone;
            state.changed();
        };
        const still = () => {};
        const gestures = { press: still, drag: still, click: still, move: state.changed };
        this.state = state;
        this.surfaces = [0, 1].map(
            (side) => new Surface(byId(`course-${side}`, HTMLCanvasElement), gestures),
        );
        this.differences = new Table(state, byId('differences', HTMLElement), {
            label: 'Details that differ',
        });
        this.table = new Table(state, byId('compared-rows', HTMLElement), {
            label: 'Changes',
            open: choose,
            visit: choose,
            decorate: (cell, row, key) =>
                key === 'result' && colored(cell, inkOfVerdict(row.result)),
        });
        this.#list.onchange = () => {
            state.compared.section = Number(this.#list.value);
            state.changed();
        };
        this.#all.onclick = () => {
            state.compared.all = !state.compared.all;
            state.changed();
        };
    }

    /** @param {ComparedSection} section */
    #drawSides({ table, courses }) {
        const { recording, compared } = this.state;
        const index = Math.max(
            table.rows.findIndex(({ zone }) => zone === compared.row),
            0,
        );
        const row = table.rows[index];
        const sides = courses[index] ?? [];
        const longest = Math.max(1, ...sides.flat().map(({ times }) => Math.max(...times)));
        this.table.choose(row);
        recording.comparison?.sides.forEach(({ name, runs }, side) => {
            const surface = this.surfaces[side];
            const ns = side ? row.after_ns : row.before_ns;
            const title = `${side ? 'After' : 'Before'}: ${name}${runs > 1 ? `, ${showCounted(runs, 'run')}` : ''}`;
            const figure = `${row.zone}: ${ns === null ? 'absent' : `${showTime(ns)} a frame`}`;
            setText(byId(`side-${side}`, HTMLElement), title);
            setText(byId(`figure-${side}`, HTMLElement), figure);
            surface.canvas.ariaLabel = `${title}; ${figure}`;
            surface.clear();
            if (sides[side]) {
                drawCourses(
                    surface,
                    sides[side],
                    roundUp(longest, [1, 1.5, 2, 3, 4, 6, 8, 10]),
                    side ? INK.accent : INK.muted,
                );
            } else {
                surface.write(
                    `Only the first ${courses.length} rows are drawn.`,
                    PAD,
                    4,
                    surface.width,
                    INK.muted,
                );
            }
        });
    }

    /** @returns what the toolbar says */
    draw() {
        const { recording, compared, search } = this.state;
        if (!recording.comparison) {
            return { summary: '', hint: '' };
        }
        const { sections, deciding, outcome, verdict, differences } = recording.comparison;
        const section =
            sections.find(({ start }) => start === compared.section) ?? sections.at(deciding);
        setText(colored(byId('verdict', HTMLElement), inkOfVerdict(outcome)), verdict.trim());
        this.differences.box.hidden = !differences.rows.length;
        this.differences.box.style.height = `${40 + 22 * Math.min(differences.rows.length, 5)}px`;
        this.differences.draw('differences', differences, '');
        byId('sides', HTMLElement).hidden = !section;
        this.#list.hidden = sections.length < 2 && !section?.name;
        setOptions(
            this.#list,
            sections.map((each) => [
                String(each.start),
                `${showSection(each.name)}: ${each.outcome.replace('_', ' ')}`,
            ]),
            String(section?.start),
        );
        this.#all.ariaPressed = String(compared.all);
        const all = compared.all || Boolean(search.text);
        if (this.#chosen.changed(section, all) && section) {
            const { fields, rows } = section.table;
            const [result, zone, ...figures] = fields;
            const listed = rows.filter(({ notable }) => all || notable);
            this.#rows = { ...section.table, fields: [zone, result, ...figures], rows: listed };
        }
        this.table.draw('comparison', this.#rows, 'No frames could be compared.');
        if (section) {
            this.#drawSides(section);
        }
        return { summary: section?.caption ?? '', hint: 'Choose a row to see it in both runs' };
    }
}
