// Prints the hitches, explanations and zones that an HTML file would show, as JSON.
// Usage: node page_figures.js FILE.html
import process from 'node:process';
import { decodePage } from '../viewer/decode.js';

const recording = decodePage(process.argv[2]);
const { hitches } = recording;
const zones = recording.statistics.flatMap(({ first, rows }) => {
    const section = recording.sections().find((candidate) => candidate.first === first)?.name;
    return rows.map((row) => ({ ...row, section, name: recording.site(row.site).name }));
});
const explanations = hitches.map(({ frame }) => recording.explanations.get(frame));
process.stdout.write(JSON.stringify({ hitches, zones, explanations }));
