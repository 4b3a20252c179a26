// Which tracks share a lane, by the rule of query/lane_plan.h.
/** @import {Track} from './recording.js' */

/**
 * @typedef {object} Lane
 * @property {Track[]} tracks in order of time
 * @property {string} name
 * @property {number | string} key stays the same while tracks come and go
 * @property {number} depth the most that any of its tracks had when it was planned
 * @property {number} hostedDepth
 */

/** @param {string} name */
const withoutNumbers = (name) => name.replace(/[0-9]+/g, '#');

/** @param {Track[]} tracks that share a lane */
function laneName(tracks) {
    const { name } = tracks[0];
    if (tracks.every((track) => track.name === name)) {
        return name;
    }
    const stem = withoutNumbers(name);
    return stem === 'Thread #' || stem === 'Fiber #' ? stem.replace(' #', 's') : stem;
}

/**
 * @param {Track[]} alike in the order that they begin
 * @returns {Track[][]}
 */
function shareLanes(alike) {
    /** @type {Track[][]} */
    const lanes = [];
    /** @type {Track[][]} */
    const left = []; // by a track that ends
    for (const track of alike) {
        const free = left.findIndex((lane) => lane[lane.length - 1].end <= track.begin);
        const lane = free < 0 ? [] : left.splice(free, 1)[0];
        if (free < 0) {
            lanes.push(lane);
        }
        lane.push(track);
        if (track.ended) {
            left.push(lane);
        }
    }
    return lanes;
}

/**
 * @param {Track[]} ordered as they are to be shown
 * @returns {Lane[]}
 */
export function planLanes(ordered) {
    /** @type {Map<string, Track[]>} */
    const kinds = new Map();
    for (const track of ordered.filter(({ begin, end }) => begin <= end)) {
        const key = `${track.kind} ${track.group} ${withoutNumbers(track.name)}`;
        const alike = kinds.get(key) ?? [];
        alike.push(track);
        kinds.set(key, alike);
    }
    /** @type {Map<Track, Lane>} */
    const byFirstTrack = new Map();
    for (const [kind, alike] of kinds) {
        shareLanes(alike.sort((a, b) => a.begin - b.begin)).forEach((tracks, index) =>
            byFirstTrack.set(tracks[0], {
                tracks,
                name: laneName(tracks),
                key: tracks.length > 1 ? `${index} ${kind}` : tracks[0].id,
                depth: tracks.reduce((most, track) => Math.max(most, track.rows.length), 0),
                hostedDepth: tracks.reduce((most, track) => Math.max(most, track.hostedDepth), 0),
            }),
        );
    }
    return ordered.flatMap((track) => byFirstTrack.get(track) ?? []);
}
