// Reads the numbers and strings that capture/wire.h writes.

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

const CELL = { absent: 0, text: 1, flag: 2 }; // weft_cell_kind; the others are numbers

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

    #cell() {
        const kind = this.number();
        if (kind === CELL.absent) {
            return null;
        }
        if (kind === CELL.text) {
            return this.string();
        }
        return kind === CELL.flag ? Boolean(this.number()) : this.double();
    }

    /** @returns {any[]} a report's rows, with the keys that they have in the command's JSON */
    rows() {
        const keys = Array.from({ length: this.number() }, () => this.string());
        const rows = [];
        while (this.number()) {
            rows.push(Object.fromEntries(keys.map((key) => [key, this.#cell()])));
        }
        return rows;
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
