// Starts the page, and draws it whenever something has changed.
import { Address } from './address.js';
import { Banner } from './banner.js';
import { Bars } from './bars.js';
import { ComparisonView } from './comparison.js';
import { DetailsView } from './details.js';
import { byId, showTip } from './dom.js';
import { FlameView } from './flame.js';
import { HitchesView } from './hitches.js';
import { Link, readEmbedded } from './link.js';
import { ConsoleLine, LogView } from './log.js';
import { ReportsView } from './reports.js';
import { State } from './state.js';
import { StatisticsView } from './statistics.js';
import { Strip } from './strip.js';
import { Timeline } from './timeline.js';
/** @import {Words} from './types.js' */

/** Whether it has no use for Space itself. @param {EventTarget | null} target */
function isBackdrop(target) {
    return target instanceof Element && target.matches('body, canvas, #panel');
}

class Page {
    #scheduled = false;
    /** @type {EventTarget | null} what a button of the pointer is down on, or a key repeats in */
    #held = null;
    /** @type {State} */
    state = new State(
        () => this.#schedule(),
        () => this.address.restore(),
    );
    address = new Address(this.state, () => this.#viewNames());
    banner = new Banner(this.state);
    bars = new Bars(this.state);
    strip = new Strip(this.state);
    timeline = new Timeline(this.state);
    /** @type {Record<string, {draw: () => Words}>} */
    views = {
        statistics: new StatisticsView(this.state),
        hitches: new HitchesView(this.state),
        reports: new ReportsView(this.state),
        flame: new FlameView(this.state),
        messages: new LogView(this.state, byId('messages', HTMLElement), true),
        comparison: new ComparisonView(this.state),
        details: new DetailsView(this.state),
    };
    recentLog = new LogView(this.state, byId('console-rows', HTMLElement), false);
    consoleLine = new ConsoleLine(this.state);

    #viewNames() {
        const others = Object.keys(this.views).filter((name) => name !== 'comparison');
        return this.state.recording.comparison
            ? ['comparison', 'details']
            : ['timeline', ...others];
    }

    #schedule() {
        if (!this.#scheduled) {
            this.#scheduled = true;
            requestAnimationFrame((now) => {
                this.#scheduled = false;
                this.#draw(now);
            });
        }
    }

    /** @param {number} now */
    #drawViews(now) {
        const { state, strip, timeline, bars } = this;
        const view = this.views[state.view];
        for (const name of ['timeline', ...Object.keys(this.views)]) {
            byId(name, HTMLElement).hidden = name !== state.view;
        }
        const showsLog = state.isLive() && state.view !== 'messages' && !bars.isFolded('console');
        byId('console', HTMLElement).hidden = !state.isLive();
        this.recentLog.table.box.hidden = !showsLog;
        strip.surface.canvas.hidden = bars.isFolded('strip') || Boolean(state.recording.comparison);
        this.banner.draw();
        bars.draw();
        if (view) {
            timeline.hide();
        }
        if (view && state.isFollowing()) {
            state.camera.follow(state.recording);
        }
        const timelineTip = view ? null : timeline.draw(now);
        bars.say(view ? view.draw() : null);
        const stripTip = strip.surface.canvas.hidden ? null : strip.draw();
        const { surface } = stripTip ? strip : timeline;
        showTip(
            byId('tip', HTMLElement),
            stripTip ?? timelineTip,
            ...surface.inWindow(surface.x, surface.y),
        );
        if (showsLog) {
            this.recentLog.draw();
        }
        this.consoleLine.draw();
    }

    /** @param {number} now */
    #draw(now) {
        const { state } = this;
        const [held, focused] = [this.#held, document.activeElement];
        // What is being clicked must stay where it is, however the game changes it meanwhile.
        if (held instanceof Element && held.closest('button, .row, .box')) {
            return;
        }
        this.#drawViews(now);
        if (focused?.closest('[hidden]')) {
            const heir = byId(state.view, HTMLElement);
            const stops = [heir, ...heir.querySelectorAll('[tabindex="0"]')];
            const stop = stops.find((each) => each.matches('[tabindex]:not([hidden])'));
            (stop instanceof HTMLElement ? stop : byId('panel', HTMLElement)).focus();
        }
        if (!held && !state.isLoading()) {
            this.address.save();
        }
        const waits = state.isBusy() && !state.isFollowing();
        byId('panel', HTMLElement).ariaBusy = String(waits || this.timeline.moving);
    }

    /** @param {EventTarget | null} target */
    #hold(target) {
        if (target !== this.#held) {
            this.#held = target;
            this.state.changed();
        }
    }

    /**
     * @param {KeyboardEvent} event
     * @returns {boolean} whether it was one of the page's
     */
    key(event) {
        const { state } = this;
        const { key, target } = event;
        const viewNames = this.#viewNames();
        if (event.defaultPrevented || (target instanceof Element && target.closest('dialog'))) {
            return false;
        }
        if (event.ctrlKey || event.metaKey || event.altKey) {
            return false;
        }
        if (key === 'F2') {
            state.show(viewNames[(viewNames.indexOf(state.view) + 1) % viewNames.length]);
        } else if (key === 'F3' || (key === ' ' && isBackdrop(target) && state.isLive())) {
            state.setPaused(!state.paused);
        } else if (key === 'F4' && !state.recording.comparison) {
            state.explainWorst();
        } else if (target instanceof HTMLElement && target.matches('input, select, textarea')) {
            if (key === 'Escape') {
                byId(state.view === 'timeline' ? 'timeline' : 'panel', HTMLElement).focus();
            }
            return key === 'Escape';
        } else if (key === '/' || event.code === 'KeyG') {
            const input = key === '/' ? this.bars.search : this.bars.frames;
            input.focus();
            input.select();
        } else if (event.code === 'Backquote') {
            byId('command', HTMLElement).focus();
        } else {
            return state.view === 'timeline' && this.timeline.key(event);
        }
        return true;
    }

    async start() {
        const { state } = this;
        const data = document.getElementById('data');
        addEventListener('resize', state.changed);
        addEventListener('pointerdown', ({ target }) => this.#hold(target), true);
        addEventListener('pointermove', ({ buttons }) => buttons || this.#hold(null));
        for (const type of ['pointerup', 'pointercancel', 'keyup', 'blur']) {
            addEventListener(type, () => this.#hold(null));
        }
        addEventListener('keydown', (event) => {
            if (event.repeat) {
                this.#hold(window);
            }
            if (this.key(event)) {
                event.preventDefault();
                state.changed();
            }
        });
        state.changed();
        if (!data && location.protocol !== 'file:') {
            state.link = new Link(state);
            state.link.connect();
            return;
        }
        try {
            state.take(await readEmbedded(data ?? document.createElement('script')));
        } catch (error) {
            state.recording.warning = 'This file is cut short or damaged, so it cannot be shown.';
            state.changed();
            console.warn(error);
        }
    }
}

new Page().start();
