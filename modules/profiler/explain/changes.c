// A figure has changed if it lies well outside all that it was in the usual frames, however noisy
// those were. It belongs to the cause that it was set in, or else to the first on its thread.
#include "explain/changes.h"

#include "base/text.h"
#include "query/events.h"

#include <math.h>

enum { FEWEST_FRAMES_COMPARED = 5, FIGURES_TOLD = 2, MOST_NEW_MESSAGES = 64, MESSAGE_BYTES = 160 };

static const double least_ratio = 1.5;

// A counter's sum in a frame, or the largest of a plot's values or of a zone's.
typedef struct figure {
    uint32_t site;
    weft_event_kind kind;
    size_t cause;
    bool inside;   // it was set while the cause's zone was open
    bool later;    // it was last set after that zone had ended
    double value;  // in the slow frame
    double latest; // in the usual frame being read, if `is_set`
    bool is_set;
    double low, high, sum;
    size_t frames;
    double strength; // how far it moved, or 0 if it did not change
} figure;

typedef struct new_message {
    const char *text;
    uint64_t shape;
    size_t cause;
    int rank; // 0 once it is found in a usual frame
    uint32_t style;
} new_message;

typedef struct change_search {
    const weft_findings *findings;
    const weft_clues *clues;
    weft_whole_call calls[WEFT_MAX_CAUSES];
    weft_map figures;
    size_t message_count;
    new_message messages[MOST_NEW_MESSAGES];
} change_search;

static weft_map_key key_of_figure(const weft_catalog *catalog, const weft_event *event) {
    const uint32_t site = event->kind == WEFT_EVENT_VALUE ? event->zone : event->site;
    return (weft_map_key){weft_catalog_canonical(catalog, site), event->kind + UINT64_C(1)};
}

static bool is_figure(const weft_event *event) {
    return event->kind == WEFT_EVENT_COUNT || event->kind == WEFT_EVENT_PLOT ||
           event->kind == WEFT_EVENT_VALUE;
}

// The number of causes if the event is on none of their threads, nor the frame's.
static size_t cause_of_event(const change_search *search, const weft_event_walk *walk,
                             bool *inside) {
    const weft_findings *findings = search->findings;
    const weft_catalog *catalog = search->clues->snapshot->catalog;
    const uint32_t zone = weft_catalog_canonical(catalog, walk->event->zone);
    size_t first_on_track = walk->track == findings->path.track ? 0 : findings->cause_count;
    *inside = true;
    for (size_t i = findings->cause_count; i-- > 0;) {
        const weft_whole_call *call = &search->calls[i];
        const bool same_track = findings->places[i].span.track == walk->track;
        const bool within = same_track && walk->event->depth > call->first.depth &&
                            walk->time >= call->begin && walk->time <= call->end;
        if (call->site && (within || zone == weft_catalog_canonical(catalog, call->site))) {
            return i;
        }
        first_on_track = same_track ? WEFT_MIN(first_on_track, i) : first_on_track;
    }
    *inside = false;
    return first_on_track;
}

static double add_to_figure(weft_event_kind kind, bool is_set, double so_far, double number) {
    return !is_set ? number : kind == WEFT_EVENT_COUNT ? so_far + number : fmax(so_far, number);
}

// Two messages that differ only in their digits are the same message.
static uint64_t shape_of_text(const char *text) {
    uint64_t shape = 0;
    for (; *text; text++) {
        shape = *text >= '0' && *text <= '9' ? shape : shape * 131 + (unsigned char)*text;
    }
    return shape;
}

// A warning counts anywhere on the thread, and any other message only inside the zone.
static void note_message(change_search *search, const weft_event_walk *walk) {
    bool inside;
    const size_t cause = cause_of_event(search, walk, &inside);
    const uint32_t style = (uint32_t)walk->event->a;
    const int rank = 2 * ((style & WEFT_WARNING) != 0) + inside;
    if (cause == search->findings->cause_count || !rank) {
        return;
    }
    const char *text = weft_event_text(walk->block, walk->event);
    const new_message message = {text, shape_of_text(text), cause, rank, style};
    for (size_t i = 0; i < search->message_count; i++) {
        if (search->messages[i].shape == message.shape && search->messages[i].cause == cause) {
            return;
        }
    }
    if (search->message_count < MOST_NEW_MESSAGES) {
        search->messages[search->message_count++] = message;
    }
}

static bool note_figure(change_search *search, const weft_event_walk *walk) {
    const weft_event *event = walk->event;
    const weft_map_key key = key_of_figure(search->clues->snapshot->catalog, event);
    figure *known = weft_map_insert(&search->figures, key);
    if (!known) {
        return false;
    }
    const bool first = !known->site;
    known->value = add_to_figure(event->kind, !first, known->value, event->number);
    known->site = (uint32_t)key.id;
    known->kind = event->kind;
    if (first || !known->inside) {
        bool inside;
        const size_t cause = cause_of_event(search, walk, &inside);
        known->cause = first || inside ? cause : WEFT_MIN(cause, known->cause);
        known->inside = inside;
    }
    known->later = known->cause < search->findings->cause_count &&
                   walk->time >= search->findings->places[known->cause].end;
    return true;
}

static const weft_block *last_block_of(const weft_snapshot *snapshot, size_t frame) {
    const weft_frame_info *info = &snapshot->frames.items[frame];
    return snapshot->blocks.items[info->first_block + info->block_count - 1];
}

// A step plot that the frame does not set may still have changed since the usual frames.
static bool note_held_plots(change_search *search) {
    const weft_block *block = last_block_of(search->clues->snapshot, search->clues->index);
    for (const weft_held_plot *held = block->held; held < block->held + block->held_count; held++) {
        figure *known =
            weft_map_insert(&search->figures, (weft_map_key){held->site, WEFT_EVENT_PLOT + 1});
        if (!known) {
            return false;
        }
        if (!known->site) {
            *known = (figure){.site = held->site, .kind = WEFT_EVENT_PLOT, .value = held->value};
        }
    }
    return true;
}

static bool read_slow_frame(change_search *search) {
    const weft_frames frame = {search->clues->snapshot, search->clues->index, 1};
    for (weft_event_walk walk = weft_events_of(frame); weft_events_next(&walk);) {
        if (walk.event->kind == WEFT_EVENT_MESSAGE) {
            note_message(search, &walk);
        } else if (is_figure(walk.event) && !note_figure(search, &walk)) {
            return false;
        }
    }
    return note_held_plots(search);
}

static void rule_out_message(change_search *search, const char *text) {
    const uint64_t shape = shape_of_text(text);
    for (size_t i = 0; i < search->message_count; i++) {
        search->messages[i].rank =
            search->messages[i].shape == shape ? 0 : search->messages[i].rank;
    }
}

// A counter that a frame does not add to is 0 there.
static void close_usual_frame(change_search *search, const weft_block *last) {
    for (const weft_held_plot *held = last->held; held < last->held + last->held_count; held++) {
        figure *known =
            weft_map_find(&search->figures, (weft_map_key){held->site, WEFT_EVENT_PLOT + 1});
        if (known && !known->is_set) {
            known->latest = held->value;
            known->is_set = true;
        }
    }
    figure *known;
    weft_map_key key;
    for (size_t cursor = 0; (known = weft_map_next(&search->figures, &cursor, &key));) {
        if (known->is_set || known->kind == WEFT_EVENT_COUNT) {
            const double value = known->is_set ? known->latest : 0;
            known->low = known->frames ? fmin(known->low, value) : value;
            known->high = known->frames ? fmax(known->high, value) : value;
            known->sum += value;
            known->frames++;
        }
        known->is_set = false;
    }
}

static void read_usual_frame(change_search *search, size_t frame) {
    const weft_snapshot *snapshot = search->clues->snapshot;
    for (weft_event_walk walk = weft_events_of((weft_frames){snapshot, frame, 1});
         weft_events_next(&walk);) {
        const weft_event *event = walk.event;
        if (event->kind == WEFT_EVENT_MESSAGE && search->message_count) {
            rule_out_message(search, weft_event_text(walk.block, event));
        }
        figure *known = is_figure(event) ? weft_map_find(&search->figures,
                                                         key_of_figure(snapshot->catalog, event))
                                         : NULL;
        if (known) {
            known->latest = add_to_figure(event->kind, known->is_set, known->latest, event->number);
            known->is_set = true;
        }
    }
    close_usual_frame(search, last_block_of(snapshot, frame));
}

static bool is_about(double a, double b) {
    return fabs(a - b) <= 0.1 * fabs(b);
}

// A plot of the frame's time, in any unit or as a rate, is an effect and not a cause.
static bool only_measures_the_frame(const weft_clues *clues, const figure *known, double usual) {
    const double median = (double)clues->baseline->median_ns;
    bool in_a_unit = is_about(usual, 1e9 / median);
    for (int unit = 1; unit <= 1000000; unit *= 1000) {
        in_a_unit |= is_about(usual, median / unit);
    }
    return known->kind == WEFT_EVENT_PLOT && !known->inside &&
           (in_a_unit || is_about(usual, median / 1e9));
}

// Outside the zone, a figure that moved by one or two says little. One that was set afterwards, and
// grew as the frame did, only follows the time.
static bool is_incidental(const weft_clues *clues, const figure *known, double usual) {
    const bool whole = known->value == round(known->value) && known->high == round(known->high);
    if (known->inside) {
        return false;
    }
    if (whole && known->kind == WEFT_EVENT_COUNT && fabs(known->value - usual) <= 2) {
        return true;
    }
    const double longer = (double)(clues->frame->end - clues->frame->begin) /
                          (double)WEFT_MAX(clues->baseline->median_ns, 1);
    return known->later && known->value > usual * longer / 1.3 &&
           known->value < usual * longer * 1.3;
}

static double strength_of_change(const weft_clues *clues, const figure *known) {
    if (known->frames < FEWEST_FRAMES_COMPARED ||
        (known->kind == WEFT_EVENT_VALUE && !known->inside)) {
        return 0;
    }
    const double usual = known->sum / (double)known->frames, spread = known->high - known->low;
    const bool outside = known->value > known->high + spread || known->value < known->low - spread;
    const double larger = fmax(fabs(known->value), fabs(usual));
    const double smaller = fmin(fabs(known->value), fabs(usual));
    if (!outside || larger < least_ratio * smaller ||
        only_measures_the_frame(clues, known, usual) || is_incidental(clues, known, usual)) {
        return 0;
    }
    return known->inside + 1 - smaller / larger;
}

// A figure that was always whole is told as a whole number.
static void tell_figure(const weft_catalog *catalog, const figure *known, weft_buffer *out) {
    const bool whole = known->low == round(known->low) && known->high == round(known->high);
    const double mean = known->sum / (double)known->frames;
    const double usual = known->low == known->high ? known->low : whole ? round(mean) : mean;
    const bool of_zone = known->kind == WEFT_EVENT_VALUE;
    const uint32_t style = of_zone ? 0 : weft_catalog_site(catalog, known->site)->source.style;
    weft_buffer_printf(out, "%s%s%s went from %s%s to %s", out->bytes.count ? "; " : "",
                       of_zone ? "the value of " : "", weft_catalog_shown(catalog, known->site),
                       known->low == known->high ? "" : "about ",
                       weft_format_value(usual, style).text,
                       weft_format_value(known->value, style).text);
}

// A counter and a plot of one name are told once.
static void tell_figures(change_search *search, size_t cause, weft_buffer *out) {
    const weft_catalog *catalog = search->clues->snapshot->catalog;
    const char *told = NULL;
    for (size_t count = 0; count < FIGURES_TOLD; count++) {
        const figure *best = NULL, *known;
        weft_map_key key;
        for (size_t cursor = 0; (known = weft_map_next(&search->figures, &cursor, &key));) {
            const bool repeats = told && strcmp(told, weft_catalog_name(catalog, known->site)) == 0;
            if (known->cause != cause || known->strength <= 0 || repeats) {
                continue;
            }
            if (!best || known->strength > best->strength ||
                (known->strength == best->strength && known->site < best->site)) {
                best = known;
            }
        }
        if (!best) {
            return;
        }
        tell_figure(catalog, best, out);
        told = weft_catalog_name(catalog, best->site);
    }
}

static void tell_message(const change_search *search, size_t cause, weft_buffer *out) {
    const new_message *best = NULL;
    for (const new_message *message = search->messages;
         message < search->messages + search->message_count; message++) {
        if (message->cause == cause && message->rank > (best ? best->rank : 0)) {
            best = message;
        }
    }
    if (best) {
        weft_buffer_printf(out, "%s%s \"%.*s\"", out->bytes.count ? "; " : "",
                           best->style & WEFT_WARNING ? weft_severity_name(best->style) : "message",
                           (int)weft_text_length_within(best->text, MESSAGE_BYTES), best->text);
    }
}

static bool tell_changes(change_search *search, weft_findings *findings) {
    for (size_t i = 0; i < search->clues->usual_count; i++) {
        read_usual_frame(search, search->clues->usual[i]);
    }
    figure *known;
    weft_map_key key;
    for (size_t cursor = 0; (known = weft_map_next(&search->figures, &cursor, &key));) {
        known->strength = strength_of_change(search->clues, known);
    }
    weft_buffer text = {.memory = search->clues->memory};
    for (size_t i = 0; i < findings->cause_count; i++) {
        weft_cause *cause = &findings->causes[i];
        text.bytes.count = 0;
        tell_figures(search, i, &text);
        tell_message(search, i, &text);
        weft_text_copy(cause->changed, sizeof cause->changed,
                       text.bytes.count ? weft_buffer_text(&text) : "");
    }
    const bool told = !text.failed;
    weft_buffer_release(&text);
    return told;
}

bool weft_findings_add_changes(weft_findings *findings, const weft_inquiry *inquiry) {
    if (!findings->cause_count || !inquiry->clues.usual_count) {
        return true;
    }
    change_search search = {.findings = findings, .clues = &inquiry->clues};
    for (size_t i = 0; i < findings->cause_count; i++) {
        const weft_span_place place = findings->places[i].span;
        if (place.depth && !place.gpu) {
            search.calls[i] = weft_call_at(inquiry->snapshot, place);
        }
    }
    weft_map_init(&search.figures, inquiry->memory, sizeof(figure), SIZE_MAX);
    bool done = read_slow_frame(&search);
    if (done && (search.figures.count || search.message_count)) {
        done = tell_changes(&search, findings);
    }
    weft_map_release(&search.figures);
    return done;
}
