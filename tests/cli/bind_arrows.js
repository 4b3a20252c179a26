// Binds a trace's arrows by the rules of Perfetto's flow_tracker.cc and slice_tracker.cc: an arrow
// takes the slice that began last on its thread, and a slice leaves the stack only when a later one
// begins. Prints as JSON how many arrows there are, and how many of their ends took no slice, or
// one that had ended, or one that makes the arrow run backwards.
// Usage: node bind_arrows.js TRACE.json
import { readFileSync } from 'node:fs';
import process from 'node:process';

/** @type {{ ph: string, tid: number, ts: number, dur?: number, s?: string, id: number }[]} */
const events = JSON.parse(readFileSync(process.argv[2], 'utf8')).traceEvents;
/** @type {Map<number, { begin: number, end: number }[]>} */
const stacks = new Map();
/** @type {Map<number, number>} When the slice began that each arrow leaves. */
const starts = new Map();
let wrong = 0;

for (const event of events.sort((a, b) => a.ts - b.ts)) {
    const stack = stacks.get(event.tid) ?? [];
    stacks.set(event.tid, stack);
    if (event.ph === 'X' || event.s === 't') {
        while (stack.length > 0 && stack[stack.length - 1].end <= event.ts) {
            stack.pop();
        }
        stack.push({ begin: event.ts, end: event.ts + (event.dur ?? 0) });
    } else if (event.ph === 's' || event.ph === 'f') {
        const { begin, end } = stack.at(-1) ?? { begin: -1, end: -1 };
        const start = starts.get(event.id) ?? begin;
        starts.set(event.id, start);
        wrong += end < event.ts || begin < start ? 1 : 0;
    }
}
process.stdout.write(JSON.stringify({ arrows: starts.size, wrong }));
