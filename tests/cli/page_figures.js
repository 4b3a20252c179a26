// Prints the hitches, explanations and zones that an HTML file would show, as JSON.
// Usage: node page_figures.js FILE.html
import process from 'node:process';
import { decodePage } from '../viewer/decode.js';

const recording = decodePage(process.argv[2]);
const { hitches } = recording;
const statistics = recording.tables.filter(({ name }) => name === 'statistics');
const zones = statistics.flatMap(({ first, isSection, rows }) => {
    const section = isSection ? recording.sectionOf(first)?.name : undefined;
    return rows.map((row) => ({ ...row, section, name: recording.site(row.site).name }));
});
const explanations = hitches.map(({ frame }) => recording.explanations.get(frame));
process.stdout.write(JSON.stringify({ hitches, zones, explanations }));
