// A live page's messages: the history's, replies to commands, and notes of what did not come.
import { showCounted } from './format.js';
import { firstIndex } from './rows.js';
/** @import {Recording} from './recording.js' */
/** @import {Message} from './types.js' */

const MOST_MESSAGES = 10000;
const MOST_OLD_REPLIES = 1000; // that outlast other messages
const NOTE_COLOR = 0xf0c05a;

/**
 * Where it belongs, in order of time.
 * @param {Message[]} messages
 * @param {{time: number, frame: number}} message
 */
function placeOf(messages, { time, frame }) {
    return firstIndex(0, messages.length, (index) => {
        const other = messages[index];
        return (other.time - time || other.frame - frame) > 0;
    });
}

/**
 * @param {Recording} recording
 * @param {Message} reply
 */
export function addReply(recording, reply) {
    recording.messages.splice(placeOf(recording.messages, reply), 0, reply);
    recording.awaitedReplies.push(reply);
}

/**
 * The history has a reply too, which comes later if at all, and says whose it is.
 * @param {Recording} recording
 * @param {Message[]} logged in order
 */
export function addLogged(recording, logged) {
    const { awaitedReplies: awaited } = recording;
    const messages = [...recording.messages]; // a new list, so that views see a reply change
    for (const message of logged) {
        const twin = awaited.findIndex(
            ({ time, text }) => time === message.time && text === message.text,
        );
        if (twin >= 0) {
            messages.splice(messages.lastIndexOf(awaited.splice(twin, 1)[0]), 1);
            message.isReply = true;
        }
        messages.splice(placeOf(messages, message), 0, message);
    }
    recording.messages = messages;
    recording.awaitedReplies = awaited.filter(({ time }) => time >= (logged.at(-1)?.time ?? 0));
}

/**
 * Notes with no message between them become one.
 * @param {Recording} recording
 * @param {{time: number, frame: number}} place
 * @param {'frame' | 'message'} unit
 * @param {number} lost
 */
export function noteLoss(recording, { time, frame }, unit, lost) {
    const at = placeOf(recording.messages, { time, frame });
    const before = recording.messages[at - 1];
    const joined = before?.loss?.unit === unit ? before : undefined;
    const count = lost + (joined?.loss?.count ?? 0);
    const also = unit === 'frame' ? ', nor did any messages of that time' : '';
    const note = {
        ...(joined ?? { time, frame, color: NOTE_COLOR, track: '' }),
        text: `[${showCounted(count, unit)} did not reach this page${also}.]`,
        loss: { unit, count },
    };
    recording.messages = [...recording.messages];
    recording.messages.splice(joined ? at - 1 : at, joined ? 1 : 0, note);
}

/**
 * A new connection to the same run starts with the latest frames, so the log goes on from the old.
 * @param {Recording} recording as its first packet left it
 * @param {Recording} before
 */
export function carryLogOver(recording, before) {
    const [first] = recording.frames;
    const resent = recording.messages.find(({ isReply }) => isReply)?.time ?? Infinity;
    const kept = before.messages.filter(
        ({ time, frame, isReply }) => frame < (first?.number ?? 0) && !(isReply && time >= resent),
    );
    recording.messages = [...kept, ...recording.messages].sort((a, b) => a.time - b.time);
    recording.framesLost += before.framesLost;
    recording.messagesLeftOut += before.messagesLeftOut;
    const lost = first && before.reached ? first.number - before.reached.frame : 0;
    if (before.reached && lost > 0) {
        recording.framesLost += lost;
        noteLoss(recording, before.reached, 'frame', lost);
    }
}

/**
 * Lets the oldest third go if there are too many.
 * @param {Recording} recording
 */
export function trimLog(recording) {
    const { messages } = recording;
    if (messages.length > MOST_MESSAGES) {
        const first = messages.length - Math.floor((2 * MOST_MESSAGES) / 3);
        const replies = messages.slice(0, first).filter(({ isReply }) => isReply);
        recording.messages = [...replies.slice(-MOST_OLD_REPLIES), ...messages.slice(first)];
        recording.awaitedReplies = recording.awaitedReplies.filter((reply) =>
            recording.messages.includes(reply),
        );
    }
}
