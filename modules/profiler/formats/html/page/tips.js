// What the tooltips of frames and zones say.
import { FACT } from './blocks.js';
import { showBytes, showClock, showCount, showTime, showValue } from './format.js';
import { imageCanvas, imageOfFrame } from './images.js';
import { GPU_STATE } from './recording.js';
import { SPAN } from './rows.js';
import { INK, paceColor } from './theme.js';
/** @import {Tip} from './dom.js' */
/** @import {Recording} from './recording.js' */
/** @import {Frame} from './types.js' */
/** @import {Fact} from './rows.js' */
/** @import {Call} from './search.js' */
/** @import {State} from './state.js' */

/**
 * @param {State} state
 * @param {Frame} frame
 * @returns {Tip}
 */
export function frameTip(state, frame) {
    const { recording, reference } = state;
    const image = imageOfFrame(state, frame.number);
    const ns = frame.end - frame.begin;
    const gpu = ['', 'pending', showTime(frame.gpu), 'results lost'][frame.gpuState];
    const lost = frame.gpuState === GPU_STATE.lost;
    const hitch = recording.hitches.find((each) => each.frame === frame.number);
    return {
        title: `Frame ${frame.number}`,
        aside: showClock(frame.begin),
        image: image && imageCanvas(image),
        lines: [
            [
                'image',
                image && image.frame !== frame.number ? `of frame ${image.frame}` : '',
                INK.muted,
            ],
            ['section', frame.section.name, INK.muted],
            ['length', showTime(ns), paceColor(ns, reference, INK.text)],
            ['GPU', gpu, lost ? INK.error : paceColor(frame.gpu, reference, INK.text)],
            ['hitch', hitch?.text ?? '', INK.warning],
            ['gap', frame.gap ? `${showCount(frame.dropped)} zones lost` : '', INK.error],
            ['', frame.afterHole ? 'Frames just before it are missing' : '', INK.error],
            ['', frame.open ? 'It had not ended' : '', INK.warning],
        ],
    };
}

/**
 * @param {Recording} recording
 * @param {Fact} fact
 * @returns {Tip['lines'][0]}
 */
function factLine(recording, { kind, site, value, text }) {
    const { name } = recording.site(site);
    switch (kind) {
        case FACT.label:
            return ['label', text, INK.accent];
        case FACT.value:
            return ['value', showValue(value), INK.accent];
        case FACT.integer:
            return ['value', text, INK.accent];
        case FACT.waitedFor:
            return ['waited for', name];
        case FACT.issuedIn:
            return ['issued in', name];
        case FACT.allocated:
            return ['allocated', showBytes(value)];
        case FACT.lockWait:
            return ['lock waits', showTime(value), INK.warning];
        default:
            return [name, showValue(value)];
    }
}

/** @param {number} what */
function spanWarning(what) {
    if (what & SPAN.broken) {
        return 'Its true start or end is not known';
    }
    if (what & SPAN.continues) {
        return 'Still open';
    }
    return what & SPAN.continued ? 'Began before the oldest frame here' : '';
}

/**
 * @param {Recording} recording
 * @param {Call} call
 * @returns {Tip}
 */
export function callTip(recording, { track, depth, key, begin, end }) {
    const row = track.rows[depth];
    const index = key - row.dropped;
    const site = recording.site(row.whats[index] & SPAN.id);
    const [self, suspended] = [row.selves[index], row.suspensions[index]];
    const running = end - begin - suspended;
    return {
        title: site.signature || site.name,
        aside: site.channel,
        color: site.color,
        lines: [
            [suspended ? 'running' : 'time', showTime(running), INK.bright],
            ['self', self === running ? '' : showTime(self)],
            ['suspended', suspended ? showTime(suspended) : ''],
            ...(row.facts?.get(key) ?? []).map((fact) => factLine(recording, fact)),
            ['on', track.name, INK.muted],
            ['source', site.place, INK.muted],
            ['', spanWarning(row.whats[index]), INK.warning],
        ],
    };
}

/**
 * @param {string} title
 * @param {number} ns
 * @param {string} first its name
 * @returns {Tip}
 */
export function crowdTip(title, ns, first) {
    return {
        title,
        lines: [
            ['across', showTime(ns)],
            ['the first', first],
            ['', 'Zoom in to tell them apart', INK.faint],
        ],
    };
}
