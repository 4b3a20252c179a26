// Reads the numbers and strings that capture/wire.h writes.

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

const CELL = { absent: 0, text: 1, flag: 2 }; // weft_cell_kind; the others are numbers
const CELL_IS_SHOWN = 8;
export const FIELD = { text: 0, flag: 1, count: 2, integer: 3, number: 4, duration: 5, bytes: 6 };

/**
 * @typedef {{key: string, type: number, heading: string}} Field one with no heading is not shown
 * @typedef {Record<string, any>} TableRow with the keys that it has in the command's JSON
 * @typedef {object} Rows
 * @property {Field[]} fields
 * @property {TableRow[]} rows
 * @property {Map<TableRow, Record<string, string>>} shown what a table shows in place of values
 * @property {number} total how many rows there were, of which these may be only some
 */

export class Reader {
    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        this.bytes = bytes;
        this.at = 0;
    }

    hasMore() {
        return this.at < this.bytes.length;
    }

    /** Exact up to 2^53, which as nanoseconds is 104 days. */
    number() {
        for (let number = 0, scale = 1; this.at < this.bytes.length; scale *= 128) {
            const byte = this.bytes[this.at++];
            number += (byte & 127) * scale;
            if (byte < 128) {
                return number;
            }
        }
        throw new Error('it ends inside a number');
    }

    signed() {
        const number = this.number();
        return number % 2 ? -(number + 1) / 2 : number / 2;
    }

    double() {
        const number = this.number();
        return number === 1 ? this.view(8).getFloat64(0, true) : number / 2;
    }

    /** @param {number} size */
    take(size) {
        if (size > this.bytes.length - this.at) {
            throw new Error('it ends inside a record');
        }
        return this.bytes.subarray(this.at, (this.at += size));
    }

    /** @param {number} size */
    view(size) {
        const bytes = this.take(size);
        return new DataView(bytes.buffer, bytes.byteOffset, size);
    }

    /** Bytes that are not UTF-8 become U+FFFD. */
    string() {
        return utf8.decode(this.take(this.number()));
    }

    /** @param {number} kind */
    #cell(kind) {
        if (kind === CELL.absent) {
            return null;
        }
        if (kind === CELL.text) {
            return this.string();
        }
        return kind === CELL.flag ? Boolean(this.number()) : this.double();
    }

    /** @returns {Rows} as packet_rows.c writes them */
    table() {
        const fields = Array.from({ length: this.number() }, () => ({
            key: this.string(),
            type: this.number(),
            heading: this.string(),
        }));
        const rows = [];
        const shown = new Map();
        while (this.number()) {
            /** @type {TableRow} */
            const row = {};
            for (const { key } of fields) {
                const kind = this.number();
                row[key] = this.#cell(kind % CELL_IS_SHOWN);
                if (kind >= CELL_IS_SHOWN) {
                    shown.set(row, { ...shown.get(row), [key]: this.string() });
                }
            }
            rows.push(row);
        }
        return { fields, rows, shown, total: this.number() };
    }

    /** @returns {any[]} */
    rows() {
        return this.table().rows;
    }

    /** Up to the end. */
    restAsText() {
        return utf8.decode(this.take(this.bytes.length - this.at));
    }

    /**
     * @template T
     * @param {() => T} readOne
     * @returns {T[]} as many as there are up to the end
     */
    rest(readOne) {
        const items = [];
        while (this.hasMore()) {
            items.push(readOne());
        }
        return items;
    }
}
