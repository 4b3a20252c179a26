// Runs that more than one suite records.
import { Puppet, scratch } from './suite.js';

// "fields" has frames 0 to 99. "caves" has a busy frame, 100, and a hitch, 140.
export const TWO_LEVELS = [
    'section fields',
    'frames 50 2',
    'frames 1 2 90',
    'frames 49 2',
    'section caves',
    'busy',
    'frames 39 2 20',
    'frames 1 2 60',
    'frames 40 2 20',
];

/** @returns two captures, in the second of which io/load takes 30 ms a frame in place of 20 */
export async function recordTwoSides() {
    const paths = [scratch('before.weft'), scratch('after.weft')];
    for (const [side, path] of paths.entries()) {
        const levels = [
            'section menu',
            'frames 80 2',
            'section caves',
            `frames 80 2 ${20 + 10 * side}`,
        ];
        await new Puppet().run(...levels, `save ${path}`);
    }
    return paths;
}
