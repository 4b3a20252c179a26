// Reads a trace with Chrome DevTools' engine, and prints what that found as JSON: each thread's
// tree of slices, and how many slices are in the trees.
// Usage: node read_with_devtools.js TRACE.json
import { readFileSync } from 'node:fs';
import process from 'node:process';
import '@paulirish/trace_engine/analyze-trace.mjs'; // for the browser features that it supplies
import * as Trace from '@paulirish/trace_engine';

const { Meta, Renderer, Samples, NetworkRequests } = Trace.Handlers.ModelHandlers;
// The other handlers expect a trace of a browser.
const handlers = /** @type {typeof Trace.Handlers.ModelHandlers} */ ({
    Meta,
    Renderer,
    Samples,
    NetworkRequests,
});
const model = new Trace.TraceModel.Model(handlers);
await model.parse(JSON.parse(readFileSync(process.argv[2], 'utf8')).traceEvents);
const processes = model.parsedTrace()?.data.Renderer.processes.values() ?? [];

let slices = 0;

/**
 * @param {Iterable<Trace.Helpers.TreeHelpers.TraceEntryNode>} nodes
 * @returns {unknown[]}
 */
function describe(nodes) {
    const calls = [...nodes].filter((node) => node.entry.ph === 'X');
    slices += calls.length;
    return calls.map((node) => {
        const inner = describe(node.children);
        return inner.length > 0 ? [node.entry.name, inner] : node.entry.name;
    });
}

/** @type {Record<string, unknown[]>} */
const threads = {};
for (const { threads: threadsOfProcess } of processes) {
    for (const thread of threadsOfProcess.values()) {
        const tree = describe(thread.tree?.roots ?? []);
        if (tree.length > 0) {
            threads[String(thread.name)] = tree;
        }
    }
}
process.stdout.write(JSON.stringify({ threads, slices }));
