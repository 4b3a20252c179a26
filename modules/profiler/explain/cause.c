// Puts one cause into words: its zone, label and source line, and the waits that lead to it.
#include "base/text.h"
#include "explain/blame.h"
#include "explain/deadlock.h"

enum { MAX_HOPS_TOLD = 6, MAX_CALLERS_TOLD = 6 };

typedef struct cause_teller {
    const weft_inquiry *inquiry;
    const weft_catalog *catalog;
    const weft_cost_node *node;
    const weft_cost_node *zone; // the node, or for a delay the one above it
    const weft_path_stretch *stretch;
    weft_buffer text;
} cause_teller;

static const weft_block *block_of_place(const weft_snapshot *snapshot, weft_span_place place) {
    return (place.gpu ? snapshot->gpu_blocks.items : snapshot->blocks.items)[place.block];
}

// Empty if the block does not have the track.
static weft_spans column_of_place(const weft_snapshot *snapshot, weft_span_place place) {
    const weft_block *block = block_of_place(snapshot, place);
    const weft_track *track = weft_block_track(block, place.track);
    return track ? weft_block_column(block, track, place.depth) : (weft_spans){block->spans, 0};
}

static const char *name_of_track(const cause_teller *teller, uint32_t id, weft_track_name *room) {
    const weft_block *block = block_of_place(teller->inquiry->snapshot, teller->node->place);
    const weft_track *track = weft_block_track(block, id);
    return track ? weft_track_label(teller->catalog, track, room)
                 : weft_clues_track_name(&teller->inquiry->clues, id, room);
}

static const weft_found_wait *found_wait_of(const cause_teller *teller,
                                            const weft_path_link *link) {
    return link->kind == WEFT_LINK_FOUND ? &teller->inquiry->inference.waits.items[link->id] : NULL;
}

static void keep_label(void *context, const weft_block *block, const weft_event *event) {
    weft_cause *cause = context;
    if (event->kind == WEFT_EVENT_LABEL) {
        weft_text_copy(cause->label, sizeof cause->label, weft_event_text(block, event));
    }
}

static weft_span_place first_part_of_call(const weft_snapshot *snapshot, weft_span_place place) {
    while (!place.gpu && weft_step_to_earlier_part(snapshot, &place)) {
    }
    return place;
}

static void find_label(const weft_snapshot *snapshot, weft_span_place place, int64_t time,
                       weft_cause *cause) {
    for (; place.depth && !cause->label[0]; place.depth--) {
        const weft_spans spans = column_of_place(snapshot, place);
        place.index = weft_spans_find(block_of_place(snapshot, place), spans, time);
        if (place.index < spans.count) {
            const weft_whole_call call = {.first = first_part_of_call(snapshot, place)};
            weft_call_events(snapshot, &call, keep_label, cause);
        }
    }
}

static void tell_call_path(cause_teller *teller) {
    const weft_cost_node *nodes = teller->inquiry->costs.nodes.items, *callers[MAX_CALLERS_TOLD];
    const weft_cost_node *node = teller->zone;
    size_t count = 0;
    for (; node->site && count < MAX_CALLERS_TOLD; node = &nodes[node->parent]) {
        callers[count++] = node;
    }
    weft_buffer_printf(&teller->text, "%s", node->site ? "... > " : "");
    while (count--) {
        weft_buffer_printf(&teller->text, "%s%s",
                           weft_catalog_shown(teller->catalog, callers[count]->site),
                           count ? " > " : "");
    }
}

static void tell_found_hop(cause_teller *teller, const weft_found_wait *wait, const char *track) {
    if (wait->kind == WEFT_FOUND_QUEUE) {
        weft_buffer_printf(&teller->text, "was queued behind %s", track);
        return;
    }
    weft_buffer_printf(&teller->text, "waited");
    if (wait->site) {
        weft_buffer_printf(&teller->text, " in %s/%s",
                           weft_catalog_site(teller->catalog, wait->site)->source.channel,
                           weft_catalog_shown(teller->catalog, wait->site));
    }
    weft_buffer_printf(&teller->text, " for %s%s",
                       wait->kind == WEFT_FOUND_OWNER ? "a mutex held by " : "", track);
}

static void tell_hop(cause_teller *teller, const weft_path_link *link) {
    weft_track_name room;
    const char *name = weft_catalog_shown(teller->catalog, link->site);
    const char *track = name_of_track(teller, link->to, &room);
    switch (link->kind) {
    case WEFT_LINK_JOB:
        weft_buffer_printf(&teller->text, "waited for job %s", name);
        break;
    case WEFT_LINK_LOCK:
        weft_buffer_printf(&teller->text, "waited for lock '%s', held by %s", name, track);
        break;
    case WEFT_LINK_QUEUE:
        weft_buffer_printf(&teller->text, "was queued for %s", track);
        break;
    case WEFT_LINK_SUBMIT:
        weft_buffer_printf(&teller->text, "was submitted late by %s", track);
        break;
    case WEFT_LINK_FLOW:
        weft_buffer_printf(&teller->text, "waited for '%s' from %s", name, track);
        break;
    case WEFT_LINK_FOUND:
        tell_found_hop(teller, found_wait_of(teller, link), track);
        break;
    default:
        weft_buffer_printf(&teller->text, "waited in %s for the GPU", name);
        break;
    }
}

// Returns the last hop, or NULL with none. Of a long chain, the first and the last few are told.
static const weft_path_link *tell_hops(cause_teller *teller) {
    const weft_path_link *links = teller->inquiry->path->links.items, *hops[MAX_HOPS_TOLD];
    size_t count = 0, skipped = 0;
    for (uint32_t at = teller->stretch->link; at; at = links[at].parent) {
        // A job that was queued behind one worker is not also said to be queued for another.
        const weft_found_wait *inner = count ? found_wait_of(teller, hops[count - 1]) : NULL;
        const bool restated =
            links[at].kind == WEFT_LINK_QUEUE && inner && inner->kind == WEFT_FOUND_QUEUE;
        if (links[at].kind != WEFT_LINK_FIBER && !restated) {
            skipped += count == MAX_HOPS_TOLD;
            count += count < MAX_HOPS_TOLD;
            hops[count - 1] = &links[at];
        }
    }
    weft_track_name room;
    weft_buffer_printf(&teller->text, "%s",
                       name_of_track(teller, count ? links[0].to : teller->stretch->track, &room));
    for (size_t i = count; i-- > 0;) {
        weft_buffer_printf(&teller->text, i + 1 == count ? " " : ", which ");
        if (skipped && i + 2 == count) {
            weft_buffer_printf(&teller->text, "by way of %zu more waits ", skipped);
        }
        tell_hop(teller, hops[i]);
    }
    return count ? hops[0] : NULL;
}

static void tell_delay(cause_teller *teller) {
    const char *name = weft_catalog_shown(teller->catalog, teller->node->site);
    switch (teller->node->delay) {
    case WEFT_DELAY_IDLE:
        weft_buffer_printf(&teller->text, ", idle in %s", name);
        break;
    case WEFT_DELAY_LOCK:
        weft_buffer_printf(&teller->text, ", waiting for lock '%s', whose holder was not recorded",
                           name);
        break;
    case WEFT_DELAY_WAKING:
        weft_buffer_printf(&teller->text, ", slow to wake once '%s' was ready", name);
        break;
    case WEFT_DELAY_SUSPENDED:
        weft_buffer_printf(&teller->text, ", suspended in no marked wait");
        break;
    default:
        if (weft_site_is_job_wait(teller->catalog, teller->node->site)) {
            weft_buffer_printf(&teller->text, ", with no record of which job was last");
        }
        break;
    }
}

// The waits between the frame and a marked lock may be unmarked, or their channel off.
static void tell_lock_held_meanwhile(cause_teller *teller, weft_cause *cause) {
    const weft_wait_index *index = &teller->inquiry->path->index;
    const weft_path_stretch *stretch = teller->stretch;
    const weft_wait *longest = NULL;
    int64_t most = (stretch->end - stretch->begin) / 2;
    for (size_t i = 0; i < index->waits.count; i++) {
        const weft_wait *wait = &index->waits.items[i];
        const int64_t ns =
            WEFT_MIN(wait->end, stretch->end) - WEFT_MAX(wait->begin, stretch->begin);
        if (wait->kind == WEFT_WAIT_LOCK && ns > most) {
            longest = wait;
            most = ns;
        }
    }
    weft_signal hold;
    if (!longest || !weft_hold_find(index, longest, WEFT_MIN(longest->end, stretch->end), &hold) ||
        hold.track != stretch->track) {
        return;
    }
    const weft_source *lock = &weft_catalog_site(teller->catalog, hold.site)->source;
    weft_track_name room;
    weft_buffer_printf(&teller->text, ", holding lock '%s', which %s waited for", lock->name,
                       name_of_track(teller, longest->track, &room));
    cause->lock_file = weft_short_path(lock->file);
    cause->lock_line = lock->line;
}

static void tell_sentence(cause_teller *teller, weft_cause *cause, const char *shown) {
    if (teller->node->delay == WEFT_DELAY_DEADLOCK) {
        weft_buffer_printf(&teller->text, "Deadlock: ");
        weft_deadlock_tell(&teller->inquiry->inference, &teller->text);
        return;
    }
    const weft_path_link *last = tell_hops(teller);
    const weft_link_kind kind = last ? last->kind : WEFT_LINK_NONE;
    const char *joint = kind == WEFT_LINK_JOB || kind == WEFT_LINK_FOUND ? ", which was"
                        : kind == WEFT_LINK_QUEUE                        ? ", busy"
                        : kind == WEFT_LINK_GPU                          ? ", busy"
                        : kind == WEFT_LINK_NONE                         ? " was"
                                                                         : "";
    if (teller->node->delay == WEFT_DELAY_QUEUE) {
        weft_buffer_printf(&teller->text, ", which was running nothing that is marked");
    } else if (!teller->zone->site) {
        weft_buffer_printf(&teller->text, "%s outside any zone", joint);
    } else if (kind != WEFT_LINK_JOB ||
               weft_catalog_canonical(teller->catalog, last->site) != teller->zone->site) {
        weft_buffer_printf(&teller->text, "%s in %s/%s", joint, cause->channel, shown);
    }
    if (cause->label[0]) {
        weft_buffer_printf(&teller->text, " (%s)", cause->label);
    }
    tell_delay(teller);
    if (kind == WEFT_LINK_FOUND) {
        tell_lock_held_meanwhile(teller, cause);
    }
}

// Waiting for one's own jobs, or behind others of the same batch, is the CPU's work.
static weft_bound bound_of_cause(const cause_teller *teller) {
    const weft_path_link *links = teller->inquiry->path->links.items;
    const weft_cost_node *outermost = teller->node;
    while (outermost->parent) {
        outermost = &teller->inquiry->costs.nodes.items[outermost->parent];
    }
    bool waiting =
        teller->node->delay || weft_site_is_job_wait(teller->catalog, teller->node->site);
    for (uint32_t at = teller->stretch->link; at; at = links[at].parent) {
        const weft_link_kind kind = links[at].kind;
        waiting |= kind == WEFT_LINK_LOCK || kind == WEFT_LINK_FLOW || kind == WEFT_LINK_SUBMIT ||
                   kind == WEFT_LINK_FOUND ||
                   (kind == WEFT_LINK_QUEUE &&
                    weft_catalog_canonical(teller->catalog, links[at].site) != outermost->site);
    }
    return teller->node->gpu ? WEFT_BOUND_GPU : waiting ? WEFT_BOUND_WAITING : WEFT_BOUND_CPU;
}

// Zones of one name are one node, so the source line comes from the call itself. Outside any zone,
// the place where a lock was taken is the best there is.
static void locate_cause(const cause_teller *teller, weft_cause *cause, weft_cause_place *place) {
    const weft_snapshot *snapshot = teller->inquiry->snapshot;
    const weft_span_place span_place = teller->node->place;
    const weft_path_link *link = &teller->inquiry->path->links.items[teller->stretch->link];
    *place =
        (weft_cause_place){span_place, teller->stretch->begin, teller->stretch->end, NULL, false};
    uint32_t site = teller->node->delay == WEFT_DELAY_QUEUE ? teller->node->site : 0;
    if (span_place.depth) {
        const weft_block *block = block_of_place(snapshot, span_place);
        const weft_span *span = &column_of_place(snapshot, span_place).items[span_place.index];
        site = weft_span_site(span);
        place->begin = WEFT_MAX(place->begin, weft_span_begin(block, span));
        place->end = WEFT_MIN(place->end, weft_span_end(block, span));
        find_label(snapshot, span_place, place->begin, cause);
    }
    const weft_source *source = &weft_catalog_site(teller->catalog, site)->source;
    cause->channel = source->channel;
    cause->name = site ? source->name : "(unmarked)";
    place->shown = site ? weft_catalog_shown(teller->catalog, site) : cause->name;
    const weft_source *lock =
        &weft_catalog_site(teller->catalog, link->kind == WEFT_LINK_LOCK ? link->site : 0)->source;
    cause->lock_file = weft_short_path(lock->file);
    cause->lock_line = lock->line;
    source = !source->line && lock->line ? lock : source;
    cause->file = weft_short_path(source->file);
    cause->line = source->line;
}

bool weft_inquiry_describe(const weft_inquiry *inquiry, uint32_t node, weft_cause *cause,
                           weft_cause_place *place) {
    const weft_cost_node *nodes = inquiry->costs.nodes.items;
    const weft_blame *blame = &inquiry->blames.items[node];
    cause_teller teller = {.inquiry = inquiry,
                           .catalog = inquiry->snapshot->catalog,
                           .node = &nodes[node],
                           .zone = &nodes[nodes[node].delay ? nodes[node].parent : node],
                           .stretch = &inquiry->path->stretches.items[nodes[node].stretch],
                           .text = {.memory = inquiry->memory}};
    *cause = (weft_cause){.change = blame->change,
                          .bound = bound_of_cause(&teller),
                          .extra_ns = blame->extra_ns,
                          .calls = blame->calls,
                          .usual_calls = blame->usual_calls};
    locate_cause(&teller, cause, place);
    weft_track_name room;
    weft_text_copy(cause->track, sizeof cause->track,
                   name_of_track(&teller, teller.stretch->track, &room));
    tell_call_path(&teller);
    weft_text_copy(cause->path, sizeof cause->path, weft_buffer_text(&teller.text));
    teller.text.bytes.count = 0;
    tell_sentence(&teller, cause, place->shown);
    weft_text_copy(cause->text, sizeof cause->text, weft_buffer_text(&teller.text));
    weft_cause_tell_basis(inquiry, teller.stretch, teller.zone->site, cause, &teller.text);
    place->elsewhere = weft_path_link_waits(inquiry->path, teller.stretch->link) &&
                       teller.stretch->track != inquiry->path->track;
    const bool told = !teller.text.failed;
    weft_buffer_release(&teller.text);
    return told;
}
