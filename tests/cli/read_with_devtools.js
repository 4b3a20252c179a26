// Reads a trace with Chrome DevTools' engine, and prints what that found as JSON: each thread's
// tree of slices, and how many slices are in the trees.
// Usage: node read_with_devtools.js TRACE.json
import { readFileSync } from 'node:fs';
import process from 'node:process';
import '@paulirish/trace_engine/analyze-trace.mjs'; // for the browser features that it supplies
import * as Trace from '@paulirish/trace_engine';

const { Meta, Renderer, Samples, NetworkRequests } = Trace.Handlers.ModelHandlers;
const model = new Trace.TraceModel.Model({ Meta, Renderer, Samples, NetworkRequests });
await model.parse(JSON.parse(readFileSync(process.argv[2], 'utf8')).traceEvents);
const { data } = model.parsedTrace();

let slices = 0;

function describe(nodes) {
    const calls = [...nodes].filter((node) => node.entry.ph === 'X');
    slices += calls.length;
    return calls.map((node) => {
        const inner = describe(node.children);
        return inner.length > 0 ? [node.entry.name, inner] : node.entry.name;
    });
}

const threads = {};
for (const { threads: threadsOfProcess } of data.Renderer.processes.values()) {
    for (const thread of threadsOfProcess.values()) {
        const tree = describe(thread.tree?.roots ?? []);
        if (tree.length > 0) {
            threads[thread.name] = tree;
        }
    }
}
process.stdout.write(JSON.stringify({ threads, slices }));
