// Plays one block's steps into the builder. Nothing reaches the builder that breaks its rules.
#include "capture/block_replay.h"

#include "history/sighting_queue.h"

// What an event's site must be, unless it is 0.
static const uint8_t site_kind_of_event[WEFT_EVENT_KINDS] = {
    [WEFT_EVENT_COUNT] = WEFT_SITE_COUNTER,      [WEFT_EVENT_PLOT] = WEFT_SITE_PLOT,
    [WEFT_EVENT_INSTANT] = WEFT_SITE_INSTANT,    [WEFT_EVENT_FRAME_SET] = WEFT_SITE_FRAME_SET,
    [WEFT_EVENT_FLOW_BEGIN] = WEFT_SITE_FLOW,    [WEFT_EVENT_FLOW_END] = WEFT_SITE_FLOW,
    [WEFT_EVENT_ALLOC] = WEFT_SITE_POOL,         [WEFT_EVENT_FREE] = WEFT_SITE_POOL,
    [WEFT_EVENT_LOCK_WAIT] = WEFT_SITE_LOCK,     [WEFT_EVENT_LOCK_ACQUIRED] = WEFT_SITE_LOCK,
    [WEFT_EVENT_LOCK_SHARED] = WEFT_SITE_LOCK,   [WEFT_EVENT_LOCK_FAILED] = WEFT_SITE_LOCK,
    [WEFT_EVENT_LOCK_RELEASED] = WEFT_SITE_LOCK, [WEFT_EVENT_JOB_SUBMIT] = WEFT_SITE_ZONE,
    [WEFT_EVENT_JOB_START] = WEFT_SITE_ZONE,     [WEFT_EVENT_JOB_FINISH] = WEFT_SITE_ZONE,
    [WEFT_EVENT_JOB_WAIT_END] = WEFT_SITE_ZONE,  [WEFT_EVENT_STACK] = WEFT_SITE_POOL,
    [WEFT_EVENT_SIGHTING] = WEFT_SITE_CALL,      [WEFT_EVENT_ALLOCS] = WEFT_SITE_POOL,
    [WEFT_EVENT_FREES] = WEFT_SITE_POOL,
};

// More than any block lasts, if the time is missing or malformed.
WEFT_ALWAYS_INLINE uint64_t replay_wait(weft_block_replay *replay, uint32_t context) {
    weft_cursor *buckets = &replay->parts[WEFT_PART_BUCKETS];
    const weft_cursor *bits = &replay->parts[WEFT_PART_BITS];
    if (WEFT_UNLIKELY(buckets->at == buckets->end)) {
        return UINT32_MAX;
    }
    uint16_t *mean = &replay->model.buckets[context];
    const unsigned bucket = (*buckets->at++ + weft_model_expected(*mean)) & 0x7f;
    const unsigned count = weft_bucket_noise_bits(bucket);
    const uint64_t first = replay->bits_taken;
    if (WEFT_UNLIKELY(bucket > WEFT_LAST_BUCKET ||
                      first + count > 8 * (uint64_t)(bits->end - bits->at))) {
        return UINT32_MAX;
    }
    *mean = weft_model_learn(*mean, bucket);
    replay->bits_taken += count;
    return weft_bucket_start(bucket) +
           (weft_load_64(bits->at + first / 8) >> first % 8 & ((1u << count) - 1));
}

static bool is_valid_event(weft_block_replay *replay, const weft_event *event, int64_t now) {
    const weft_catalog *catalog = replay->history->catalog;
    const uint8_t wanted = site_kind_of_event[event->kind];
    if (event->site && wanted && weft_catalog_site(catalog, event->site)->kind != wanted) {
        return false;
    }
    if (weft_event_ends_lock_span(event->kind) || event->kind == WEFT_EVENT_GAP_END) {
        replay->time_bound += (double)event->b;
        return now >= 0 && event->b <= (uint64_t)now;
    }
    if ((event->kind == WEFT_EVENT_GPU_ISSUED || event->kind == WEFT_EVENT_GPU_SUBMITTED) &&
        event->a > WEFT_CAPTURE_MAX_NUMBER) {
        return false;
    }
    if (event->kind == WEFT_EVENT_SIGHTING && !(uint32_t)event->b) {
        return false; // it is of no thread
    }
    return weft_event_has_text(event->kind) ? event->b <= WEFT_MAX_TEXT
                                            : event->other < weft_catalog_count(catalog);
}

static bool replay_parking(weft_block_replay *replay, const weft_replayed_track *track,
                           uint64_t ns) {
    weft_open_track *open = track->open;
    if (track->info.kind != WEFT_TRACK_FIBER || open->info.parked_ns ||
        ns > (uint64_t)replay->builder->begin) {
        return weft_block_replay_reject(replay, "a fiber's time away is not valid");
    }
    replay->time_bound += (double)ns * open->depth;
    if (replay->time_bound > WEFT_MOST_REPLAYED_NS) {
        return weft_block_replay_reject(replay, "its times add up to more than a century");
    }
    weft_builder_charge_parking(replay->builder, open, (int64_t)ns);
    return true;
}

static bool replay_event(weft_block_replay *replay, weft_replayed_track *track, uint64_t argument) {
    weft_cursor *values = &replay->parts[WEFT_PART_VALUES];
    if (argument >> 10 >= weft_catalog_count(replay->history->catalog)) {
        return weft_block_replay_reject(replay, "an event has a name that is not in the file");
    }
    weft_event read = {.site = (uint32_t)(argument >> 10), .kind = argument >> 4 & 63};
    uint64_t *previous = &replay->model.values[read.site % WEFT_VALUE_CONTEXTS];
    const uint32_t depth = track->open->depth;
    const uint64_t outward = argument & WEFT_FIELD_OUTWARD ? weft_take_at_most(values, depth) : 0;
    *previous += argument & WEFT_FIELD_A ? weft_unzigzag(weft_take_number(values)) : 0;
    read.a = weft_event_has_number(read.kind) ? weft_model_swap_whole(*previous) : *previous;
    read.b = weft_model_swap_expected(
        argument & WEFT_FIELD_B ? weft_take_number(values) : 0,
        weft_event_ends_lock_span(read.kind) ? track->time - track->lock_time : 0);
    read.other = argument & WEFT_FIELD_OTHER ? (uint32_t)weft_take_at_most(values, UINT32_MAX) : 0;
    track->lock_time = weft_event_is_of_lock(read.kind) ? track->time : track->lock_time;
    if (!values->failed && read.kind == WEFT_STORED_EVENT_PARKED) {
        return replay_parking(replay, track, read.b);
    }
    const bool is_unknown_doing = read.kind == WEFT_EVENT_SIGHTING && read.a >> 32 >= WEFT_DOINGS;
    if (!values->failed && (read.kind >= WEFT_EVENT_KINDS || is_unknown_doing)) {
        return true; // from a later release
    }
    const int64_t now = replay->builder->begin + track->time;
    const bool has_text = weft_event_has_text(read.kind);
    const weft_cursor text = weft_take_bytes(&replay->parts[WEFT_PART_TEXT], has_text ? read.b : 0);
    if (values->failed || text.failed || !is_valid_event(replay, &read, now)) {
        return weft_block_replay_reject(replay, "an event is not valid");
    }
    if (weft_event_is_not_finite(&read)) {
        return true; // release 1.0 kept them
    }
    weft_event *event =
        weft_builder_event(replay->builder, track->open, now, read.kind, depth - (uint32_t)outward);
    if (!event) {
        return false;
    }
    replay->builder->has_sightings |= read.kind == WEFT_EVENT_SIGHTING;
    event->site = read.site;
    event->a = read.a;
    event->b = read.b;
    event->other = read.other;
    if (has_text) {
        weft_builder_event_text(replay->builder, (const char *)text.at, read.b);
    }
    return true;
}

// For a zone that may have begun before the capture did, whose length is then not known.
static WEFT_NOINLINE void end_continued_zone(weft_builder *builder, weft_open_track *open,
                                             int64_t now) {
    const weft_open_level *level = &open->levels.items[open->depth];
    weft_total *total = weft_total_at(builder->totals.items, level->total_at);
    const weft_total before = *total;
    weft_builder_end(builder, open, now, 0);
    if (level->carried < 0) {
        total->min_call_ns = before.min_call_ns;
        total->max_call_ns = before.max_call_ns;
    }
}

// The steps that change the current track. Returns the new one, or NULL if the step is not valid.
static weft_replayed_track *replay_switch(weft_block_replay *replay, weft_replayed_track *track,
                                          weft_step_kind kind, uint64_t index) {
    weft_replayed_track *tracks = replay->tracks.items;
    const int64_t now = replay->builder->begin + track->time;
    if (kind == WEFT_STEP_LEAVE) {
        if (!track->peer) {
            return NULL;
        }
        weft_replayed_track *thread = &tracks[track->peer - 1];
        weft_builder_leave(replay->builder, track->open, now);
        thread->peer = track->peer = 0;
        thread->time = track->time;
        return thread;
    }
    weft_replayed_track *other = index < replay->tracks.count ? &tracks[index] : NULL;
    if (!other || kind == WEFT_STEP_TRACK) {
        return other;
    }
    if (track->info.kind != WEFT_TRACK_THREAD || other->info.kind != WEFT_TRACK_FIBER ||
        other->peer || other->time > track->time) {
        return NULL;
    }
    weft_builder_enter(replay->builder, track->open, other->open, now);
    track->peer = (uint32_t)index + 1;
    other->peer = (uint32_t)(track - tracks) + 1;
    other->time = track->time;
    return other;
}

// Plays begins and ends on one track, and returns the first other step, with its time taken in.
// On damage, that is 0.
static uint64_t replay_zones(weft_block_replay *replay, weft_replayed_track *track) {
    weft_builder *builder = replay->builder;
    weft_open_track *open = track->open;
    weft_cursor steps = replay->parts[WEFT_PART_STEPS];
    const uint64_t site_count = weft_catalog_count(replay->history->catalog);
    const uint64_t limit = (uint64_t)WEFT_MIN(replay->length, WEFT_BLOCK_MAX_NS);
    const bool suspended = track->info.kind == WEFT_TRACK_FIBER && !track->peer;
    const bool hosting = track->info.kind == WEFT_TRACK_THREAD && track->peer;
    uint32_t context = replay->model.context;
    uint64_t time = track->time, step;
    for (;;) {
        step = weft_take_number(&steps);
        context = weft_model_context(context, step);
        time += step & 1 ? replay_wait(replay, context) : 0;
        // A thread does nothing of its own while it is in a fiber.
        if (WEFT_UNLIKELY(
                steps.failed || time > limit ||
                (hosting && (step & 15) != WEFT_STEP_TRACK << 1 && step != WEFT_STEP_STOP << 1))) {
            return 0;
        }
        const int64_t now = builder->begin + (int64_t)time;
        if (WEFT_UNLIKELY(suspended)) {
            weft_builder_settle(open, now);
        }
        const unsigned kind = step >> 1 & 7;
        if (kind == WEFT_STEP_BEGIN && step >> 4 < site_count) {
            weft_builder_begin(builder, open, (uint32_t)(step >> 4), now, 0);
        } else if (kind != WEFT_STEP_END || !open->depth) {
            break;
        } else if (WEFT_UNLIKELY(open->levels.items[open->depth].carried)) {
            end_continued_zone(builder, open, now);
        } else {
            weft_builder_end(builder, open, now, 0);
        }
    }
    replay->parts[WEFT_PART_STEPS] = steps;
    replay->model.context = context;
    track->time = (uint32_t)time;
    return step;
}

static bool replay_empty_block(weft_block_replay *replay) {
    const uint64_t step = weft_take_number(&replay->parts[WEFT_PART_STEPS]);
    replay->model.context = weft_model_context(replay->model.context, step);
    return step == WEFT_STEP_STOP << 1 ||
           weft_block_replay_reject(replay, "something happens in a block with no tracks");
}

bool weft_block_replay_steps(weft_block_replay *replay) {
    if (!replay->tracks.count) {
        return replay_empty_block(replay);
    }
    weft_builder *builder = replay->builder;
    for (weft_replayed_track *track = replay->tracks.items; track;) {
        const uint64_t step = replay_zones(replay, track), argument = step >> 4;
        const weft_step_kind kind = step >> 1 & 7;
        if (builder->failed || builder->dropped || track->open->lost_depth) {
            return track->open->levels.count >= UINT16_MAX &&
                   weft_block_replay_reject(replay, "zones are nested too deeply");
        }
        if (kind == WEFT_STEP_STOP) {
            return true;
        }
        if (kind == WEFT_STEP_EVENT) {
            if (!replay_event(replay, track, argument)) {
                return false;
            }
        } else if (kind == WEFT_STEP_BEGIN_FLAGGED &&
                   argument >> 2 < weft_catalog_count(replay->history->catalog)) {
            weft_builder_begin(
                builder, track->open, (uint32_t)(argument >> 2), builder->begin + track->time,
                (argument & 1 ? WEFT_SPAN_BROKEN : 0) | (argument & 2 ? WEFT_SPAN_UNCOUNTED : 0));
        } else if (kind >= WEFT_STEP_ENTER && kind <= WEFT_STEP_TRACK) {
            track = replay_switch(replay, track, kind, argument);
        } else {
            break;
        }
    }
    return weft_block_replay_reject(replay, "a zone or a fiber's run is not valid");
}
