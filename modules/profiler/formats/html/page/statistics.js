// The table of zones. The rows come from C, in the order of `weft stats`, until a heading is clicked.
import { byId, element, swatch } from './dom.js';
import { TableFinder } from './questions.js';
import { Table } from './table.js';
/** @import {TableRow} from './reader.js' */
/** @import {State} from './state.js' */

export class StatisticsView {
    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.tables = new TableFinder(state);
        this.table = new Table(state, byId('statistics', HTMLElement), {
            label: 'Zones',
            order: '-total_ns',
            bars: ['total_ns', 'self_ns'],
            open: (row) => state.finder.findZone(row.site),
            decorate: (cell, row, key) => key === 'zone' && this.#nameZone(cell, row),
        });
    }

    /**
     * @param {HTMLElement} cell
     * @param {TableRow} row
     */
    #nameZone(cell, row) {
        const { channel, name, signature, color, place } = this.state.recording.site(row.site);
        const aside = element('span', 'faint', (row.gpu ? ' GPU' : '') + (row.idle ? ' idle' : ''));
        cell.replaceChildren(swatch(color), element('span', 'faint', `${channel}/`), name, aside);
        cell.title = `${channel}/${signature || name}\n${place}`;
    }

    /** @returns what the toolbar says */
    draw() {
        const { table, excuse, summary, warning } = this.tables.find('statistics');
        this.table.draw('statistics', table, excuse || 'No zones.');
        return { summary, warning, hint: table ? 'Choose a zone to find its calls' : '' };
    }
}
