// Every report of `weft report`. The page knows none of them by name.
import { byId, setOptions, setText } from './dom.js';
import { TableFinder } from './questions.js';
import { Table } from './table.js';
/** @import {TableRow} from './reader.js' */
/** @import {State} from './state.js' */

export class ReportsView {
    #list = byId('report', HTMLSelectElement);

    /** @param {State} state */
    constructor(state) {
        this.state = state;
        this.tables = new TableFinder(state);
        this.table = new Table(state, byId('report-rows', HTMLElement), {
            label: 'Report',
            open: (row) => this.#open(row),
        });
        this.#list.onchange = () => {
            state.report = this.#list.value;
            state.changed();
        };
    }

    /**
     * Goes to the row's frames, or else to a zone that it names.
     * @param {TableRow} row
     */
    #open(row) {
        const { state } = this;
        const frame = row.frame ?? row.first_frame ?? row.longest_frame ?? null;
        const named = row.holder_zone || row.waiter_zone || row.from_zone || row.zone;
        const site = state.recording.sites.findIndex(
            ({ channel, name }) => `${channel}/${name}` === named,
        );
        if (frame !== null) {
            state.goTo(frame, { last: row.last_frame ?? frame });
        } else if (site > 0) {
            state.finder.findZone(site);
        }
    }

    /** @returns what the toolbar says */
    draw() {
        const { recording, report } = this.state;
        const reports = recording.tableList.filter(({ name }) => !name.includes('/'));
        setOptions(
            this.#list,
            reports.map(({ name }) => [name, name.replaceAll('_', ' ')]),
            report,
        );
        setText(
            byId('report-help', HTMLElement),
            reports.find(({ name }) => name === report)?.help ?? '',
        );
        const { table, excuse, summary, warning } = this.tables.find(report);
        this.table.draw(report, table, excuse || 'Nothing of this kind was recorded here.');
        return { summary, warning, hint: '' };
    }
}
