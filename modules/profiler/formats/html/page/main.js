// Starts the page, and draws it whenever something has changed.
import { Bars } from './bars.js';
import { DetailsView } from './details.js';
import { byId, showTip } from './dom.js';
import { HitchesView } from './hitches.js';
import { Link, readEmbedded } from './link.js';
import { ConsoleLine, LogView } from './log.js';
import { State } from './state.js';
import { StatisticsView } from './statistics.js';
import { Strip } from './strip.js';
import { Timeline } from './timeline.js';

class Page {
    #scheduled = false;
    state = new State(() => this.#schedule());
    bars = new Bars(this.state);
    strip = new Strip(this.state);
    timeline = new Timeline(this.state);
    /** @type {Record<string, {draw: () => {summary: string, hint: string}}>} */
    views = {
        statistics: new StatisticsView(this.state),
        hitches: new HitchesView(this.state),
        messages: new LogView(this.state, byId('message-rows', HTMLElement), true),
        details: new DetailsView(this.state),
    };
    recentLog = new LogView(this.state, byId('console-rows', HTMLElement), false);
    consoleLine = new ConsoleLine(this.state);
    viewNames = ['timeline', ...Object.keys(this.views)];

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
    #draw(now) {
        const { state, strip, timeline } = this;
        const view = this.views[state.view];
        for (const name of this.viewNames) {
            byId(name, HTMLElement).hidden = name !== state.view;
        }
        byId('console', HTMLElement).hidden = !state.isLive();
        this.recentLog.list.box.hidden = state.view === 'messages';
        this.bars.draw();
        if (view) {
            timeline.hide();
        }
        if (view && state.isFollowing()) {
            state.camera.follow(state.recording);
        }
        const timelineTip = view ? null : timeline.draw(now);
        this.bars.say(view ? view.draw() : null);
        const stripTip = strip.draw();
        const { surface } = stripTip ? strip : timeline;
        showTip(
            byId('tip', HTMLElement),
            stripTip ?? timelineTip,
            ...surface.inWindow(surface.x, surface.y),
        );
        if (state.isLive() && state.view !== 'messages') {
            this.recentLog.draw();
        }
        this.consoleLine.draw();
    }

    /**
     * @param {KeyboardEvent} event
     * @returns {boolean} whether it was one of the page's
     */
    key(event) {
        const { state, viewNames } = this;
        const { key, target } = event;
        if (event.ctrlKey || event.metaKey || event.altKey) {
            return false;
        }
        if (key === 'F2') {
            state.show(viewNames[(viewNames.indexOf(state.view) + 1) % viewNames.length]);
        } else if (key === 'F3' || (key === ' ' && target === document.body && state.isLive())) {
            state.setPaused(!state.paused);
        } else if (key === 'F4') {
            state.explainWorst();
        } else if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
            if (key === 'Escape') {
                target.blur();
            }
            return key === 'Escape';
        } else if (key === '/' || event.code === 'Backquote') {
            (key === '/' ? this.bars.search : byId('command', HTMLElement)).focus();
        } else {
            return state.view === 'timeline' && this.timeline.key(event);
        }
        return true;
    }

    async start() {
        const { state } = this;
        const data = document.getElementById('data');
        addEventListener('resize', state.changed);
        addEventListener('keydown', (event) => {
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
