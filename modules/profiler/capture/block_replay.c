// Reads each block's head, checks it, and brings the builder to the state that it describes.
#include "capture/block_replay.h"

#include "capture/system_records.h"

typedef struct known_track {
    weft_open_track *open; // valid while `generation` is its builder's
    uint64_t generation;
    uint64_t block; // the latest that named it
    uint8_t kind;
} known_track;

typedef struct replayed_head {
    uint32_t flags;
    bool has_system;
    uint64_t frame, dropped;
    int64_t begin, end;
} replayed_head;

bool weft_block_replay_init(weft_block_replay *replay, weft_history *history) {
    memset(replay, 0, sizeof *replay);
    replay->history = history;
    replay->draft.memory = history->memory;
    replay->generations[0] = replay->generations[1] = 1;
    weft_map_init(&replay->known_tracks, history->memory, sizeof(known_track), SIZE_MAX);
    const bool cpu_ready = weft_builder_init(&replay->builders[0], history);
    return weft_builder_init(&replay->builders[1], history) && cpu_ready;
}

void weft_block_replay_release(weft_block_replay *replay) {
    weft_builder_release(&replay->builders[0]);
    weft_builder_release(&replay->builders[1]);
    weft_map_release(&replay->known_tracks);
    weft_system_draft_release(&replay->draft);
    weft_array_release(replay->history->memory, &replay->tracks);
    weft_array_release(replay->history->memory, &replay->open_zones);
}

static bool read_block_head(weft_block_replay *replay, replayed_head *head) {
    weft_cursor *in = &replay->parts[WEFT_PART_HEADS];
    weft_capture_model *model = &replay->model;
    const uint64_t flags = weft_take_number(in);
    head->has_system = flags & WEFT_STORED_BLOCK_SYSTEM;
    head->flags = flags & (WEFT_BLOCK_ENDS_FRAME | WEFT_BLOCK_GAP | WEFT_BLOCK_GPU |
                           WEFT_BLOCK_EXCUSED | UINT32_MAX << WEFT_BLOCK_TRACK_SHIFT);
    const bool gpu = head->flags & WEFT_BLOCK_GPU;
    head->frame = model->frame[gpu] += weft_unzigzag(weft_take_number(in));
    const uint64_t begin = model->end[gpu] + weft_unzigzag(weft_take_number(in));
    model->end[gpu] = begin + weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
    head->dropped = weft_take_at_most(in, WEFT_CAPTURE_MAX_NUMBER);
    head->begin = (int64_t)begin;
    head->end = (int64_t)model->end[gpu];
    // A GPU's clock is only estimated, so its first work may seem to come before time 0.
    const int64_t latest = WEFT_CAPTURE_MAX_NUMBER, earliest = gpu ? -latest : replay->next_begin;
    if (in->failed || head->begin < earliest || head->begin > latest || head->end > latest) {
        return weft_block_replay_reject(replay, "a block's times are out of order or range");
    }
    if (head->frame > WEFT_CAPTURE_MAX_NUMBER || (!gpu && head->frame < replay->next_frame)) {
        return weft_block_replay_reject(replay, "its frames are out of order");
    }
    if (!gpu) {
        replay->next_frame = head->frame + ((head->flags & WEFT_BLOCK_ENDS_FRAME) != 0);
        replay->next_begin = head->end;
    }
    replay->length = head->end - head->begin;
    replay->builder = &replay->builders[gpu];
    return true;
}

static bool read_track_head(weft_block_replay *replay, bool gpu, uint32_t track_count) {
    weft_cursor *in = &replay->parts[WEFT_PART_HEADS];
    weft_memory *memory = replay->history->memory;
    const uint32_t last_site = weft_catalog_count(replay->history->catalog) - 1;
    weft_replayed_track track = {.first_zone = (uint32_t)replay->open_zones.count};
    track.info.id = (uint32_t)weft_take_at_most(in, UINT32_MAX);
    const uint64_t kind = weft_take_number(in);
    track.info.kind = kind & WEFT_STORED_TRACK_KIND_MASK;
    track.info.ended = kind & WEFT_STORED_TRACK_ENDED;
    track.info.name = (uint32_t)weft_take_at_most(in, last_site);
    track.info.group = (int32_t)weft_unzigzag(weft_take_at_most(in, UINT32_MAX));
    track.peer = (uint32_t)weft_take_at_most(in, track_count);
    track.depth = (uint32_t)weft_take_at_most(in, UINT16_MAX - 1);
    for (uint32_t i = 0; i < track.depth && !in->failed; i++) {
        const uint32_t zone = (uint32_t)weft_take_at_most(in, last_site << 1 | 1);
        if (!weft_array_append(memory, &replay->open_zones, zone)) {
            return false;
        }
    }
    if (in->failed || !track.info.id || track.info.kind > WEFT_TRACK_GPU ||
        (track.info.kind == WEFT_TRACK_GPU) != gpu ||
        (track.peer && track.info.kind != WEFT_TRACK_THREAD)) {
        return weft_block_replay_reject(replay, "a track's description is not valid");
    }
    known_track *known = weft_map_insert(&replay->known_tracks, (weft_map_key){track.info.id, 1});
    if (!known) {
        return false;
    }
    if (known->block == replay->block_count || (known->block && known->kind != track.info.kind)) {
        return weft_block_replay_reject(replay, "two tracks have one number");
    }
    known->block = replay->block_count;
    known->kind = track.info.kind;
    track.open = known->generation == replay->generations[gpu] ? known->open : NULL;
    return weft_array_append(memory, &replay->tracks, track);
}

static bool read_track_heads(weft_block_replay *replay, bool gpu) {
    weft_cursor *in = &replay->parts[WEFT_PART_HEADS];
    const uint32_t count = (uint32_t)weft_take_at_most(in, WEFT_SPAN_SITE_MASK);
    replay->tracks.count = replay->open_zones.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!read_track_head(replay, gpu, count)) {
            return false;
        }
    }
    weft_replayed_track *tracks = replay->tracks.items;
    for (uint32_t i = 0; i < count; i++) {
        if (tracks[i].info.kind == WEFT_TRACK_THREAD && tracks[i].peer) {
            weft_replayed_track *fiber = &tracks[tracks[i].peer - 1];
            in->failed |= fiber->info.kind != WEFT_TRACK_FIBER || fiber->peer;
            fiber->peer = in->failed ? fiber->peer : i + 1;
        }
    }
    return !in->failed || weft_block_replay_reject(replay, "a block's list of tracks is not valid");
}

// Whether what the previous block left open is what this one says was open. If not, blocks are
// missing in between, or this is the first.
static bool carries_on(const weft_block_replay *replay, int64_t begin) {
    uint32_t open_tracks = 0;
    for (size_t i = 0; i < replay->tracks.count; i++) {
        const weft_replayed_track *track = &replay->tracks.items[i];
        const weft_open_track *open = track->open;
        const bool suspended = track->info.kind == WEFT_TRACK_FIBER && !track->peer;
        // A fiber may have been parked since before the first block.
        if (open ? !track->depth && !track->peer && !open->parked
                 : suspended || (!track->depth && !track->peer)) {
            continue;
        }
        if (!open || open->depth != track->depth || !open->peer != !track->peer ||
            (track->peer && open->peer != replay->tracks.items[track->peer - 1].open)) {
            return false;
        }
        for (uint32_t depth = 0; depth < track->depth; depth++) {
            if ((open->levels.items[depth + 1].what & WEFT_SPAN_SITE_MASK) !=
                replay->open_zones.items[track->first_zone + depth] >> 1) {
                return false;
            }
        }
        open_tracks += !open->parked;
    }
    const weft_builder *builder = replay->builder;
    const bool any_open = open_tracks || builder->parked_count;
    return open_tracks == builder->track_count && (!any_open || begin == builder->begin);
}

static bool open_replayed_track(weft_block_replay *replay, weft_replayed_track *track,
                                bool afresh) {
    weft_builder *builder = replay->builder;
    afresh = afresh || !track->open;
    if (afresh) {
        known_track *known =
            weft_map_find(&replay->known_tracks, (weft_map_key){track->info.id, 1});
        known->open = track->open = weft_builder_track(builder, track->info.kind, track->info.id);
        known->generation = replay->generations[track->info.kind == WEFT_TRACK_GPU];
    }
    weft_open_track *open = track->open;
    weft_builder_describe(builder, open, track->info.name, track->info.group);
    weft_builder_settle(open, builder->begin);
    for (uint32_t depth = 1; depth <= track->depth; depth++) {
        const uint32_t zone = replay->open_zones.items[track->first_zone + depth - 1];
        if (afresh) {
            weft_builder_begin(builder, open, zone >> 1, builder->begin, WEFT_SPAN_CONTINUED);
            if (open->lost_depth) {
                return false;
            }
            open->levels.items[depth].carried = WEFT_CARRIED_UNKNOWN;
        }
        open->levels.items[depth].what |= zone & 1 ? WEFT_SPAN_BROKEN : 0;
    }
    return open->levels.count > 0;
}

static bool restore_builder(weft_block_replay *replay, const replayed_head *head) {
    weft_builder *builder = replay->builder;
    const bool afresh = !carries_on(replay, head->begin);
    if (afresh) {
        weft_builder_release(builder);
        replay->generations[(head->flags & WEFT_BLOCK_GPU) != 0]++;
        if (!weft_builder_init(builder, replay->history)) {
            return false;
        }
    }
    builder->replays = true;
    builder->begin = head->begin;
    weft_replayed_track *tracks = replay->tracks.items;
    for (size_t i = 0; i < replay->tracks.count; i++) {
        if (!open_replayed_track(replay, &tracks[i], afresh)) {
            return false;
        }
    }
    for (size_t i = 0; afresh && i < replay->tracks.count; i++) {
        if (tracks[i].info.kind == WEFT_TRACK_THREAD && tracks[i].peer) {
            weft_open_track *thread = tracks[i].open, *fiber = tracks[tracks[i].peer - 1].open;
            weft_builder_enter(builder, thread, fiber, head->begin);
            thread->levels.items[0].what |= WEFT_SPAN_CONTINUED;
            fiber->levels.items[0].what |= WEFT_SPAN_CONTINUED;
        }
    }
    return true;
}

static bool read_system_data(weft_block_replay *replay, const replayed_head *head) {
    if (!head->has_system) {
        return true;
    }
    if (!weft_take_system_data(&replay->system, replay->history->catalog, head->begin, head->end,
                               &replay->draft)) {
        return false;
    }
    replay->builder->system = &replay->draft;
    replay->time_bound += (double)replay->draft.schedules.count * (double)replay->length;
    return !replay->system.failed ||
           weft_block_replay_reject(replay, "a context switch or a sample is not valid");
}

static bool seal_replayed_block(weft_block_replay *replay, const replayed_head *head) {
    weft_builder *builder = replay->builder;
    for (size_t i = 1; i < builder->totals.count; i++) {
        const uint32_t site = builder->totals.items[i].site;
        const uint8_t kind = weft_catalog_site(replay->history->catalog, site)->kind;
        if (kind != WEFT_SITE_ZONE && kind != WEFT_SITE_GPU_ZONE) {
            return weft_block_replay_reject(replay, "a zone has a name that is not a zone's");
        }
    }
    double open_spans = 1;
    for (size_t i = 0; i < replay->tracks.count; i++) {
        const weft_replayed_track *track = &replay->tracks.items[i];
        open_spans += track->open->depth + (track->peer != 0);
        if (track->info.ended && (track->open->depth || track->peer)) {
            return weft_block_replay_reject(replay, "a track ends inside a zone");
        }
        if (track->info.ended) {
            known_track *known =
                weft_map_find(&replay->known_tracks, (weft_map_key){track->info.id, 1});
            known->open = NULL;
            track->open->info.ended = true;
        }
    }
    replay->time_bound +=
        open_spans * (double)replay->length + (double)head->dropped +
        (double)builder->spans.count * (double)WEFT_MIN(replay->length, WEFT_BLOCK_MAX_NS);
    if (replay->time_bound > WEFT_MOST_REPLAYED_NS) {
        return weft_block_replay_reject(replay, "its times add up to more than a century");
    }
    builder->dropped = head->dropped;
    return weft_builder_seal(builder, head->end, head->frame, head->flags);
}

bool weft_block_replay_chunk(weft_block_replay *replay, weft_cursor chunk) {
    uint64_t sizes[WEFT_PARTS];
    for (int i = 0; i < WEFT_PARTS; i++) {
        sizes[i] = weft_take_number(&chunk);
    }
    for (int i = 0; i < WEFT_PARTS; i++) {
        replay->parts[i] = weft_take_bytes(&chunk, sizes[i]);
    }
    if (chunk.failed) {
        return weft_block_replay_reject(replay, "a part is larger than its chunk");
    }
    memset(&replay->model, 0, sizeof replay->model);
    replay->bits_taken = 0;
    replay->system = chunk;
    while (weft_cursor_has_more(&replay->parts[WEFT_PART_HEADS])) {
        replayed_head head;
        replay->block_count++;
        bool read = read_block_head(replay, &head);
        read = read && read_track_heads(replay, head.flags & WEFT_BLOCK_GPU);
        read = read && restore_builder(replay, &head);
        read = read && weft_block_replay_steps(replay);
        read = read && read_system_data(replay, &head);
        read = read && seal_replayed_block(replay, &head);
        if (!read) {
            return false;
        }
    }
    return true;
}
