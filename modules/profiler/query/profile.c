// Adds frames up into bins, from the totals that blocks carry. The cost is in names, not zones.
#include "query/profile.h"

#include "base/error.h"
#include "history/mutes.h"
#include "query/budgets.h"

void weft_profile_release(weft_profile *profile) {
    weft_memory *memory = profile->names.memory;
    if (memory) {
        weft_array_release(memory, &profile->rows);
        weft_array_release(memory, &profile->row_of_site);
        weft_buffer_release(&profile->names);
        weft_map_release(&profile->by_name);
    }
    *profile = (weft_profile){0};
}

static weft_map_key key_of_profile_row(const weft_profile *profile, const weft_profile_row *row) {
    const char *channel = weft_profile_text(profile, row->channel);
    const char *name = weft_profile_text(profile, row->name);
    return (weft_map_key){weft_text_hash(name, strlen(name)),
                          weft_text_hash(channel, strlen(channel)) << 2 | 2 | row->gpu};
}

const weft_profile_row *weft_profile_match(const weft_profile *profile, const weft_profile *other,
                                           const weft_profile_row *row) {
    if (row - other->rows.items < WEFT_PROFILE_FIRST_ZONE) {
        return &profile->rows.items[row - other->rows.items];
    }
    const uint32_t *index = weft_map_find(&profile->by_name, key_of_profile_row(other, row));
    return index ? &profile->rows.items[*index] : NULL;
}

static size_t keep_profile_text(weft_profile *profile, const char *text) {
    const size_t offset = profile->names.bytes.count;
    weft_buffer_append(&profile->names, text, strlen(text) + 1);
    return offset;
}

static bool add_profile_row(weft_profile *profile, const weft_source *source, const char *shown,
                            uint32_t site, bool gpu) {
    weft_profile_row row = {.site = site, .gpu = gpu, .idle = source->style & WEFT_IDLE};
    row.channel = keep_profile_text(profile, source->channel);
    row.name = keep_profile_text(profile, source->name);
    row.shown = keep_profile_text(profile, shown);
    return !profile->names.failed && weft_array_append(profile->names.memory, &profile->rows, row);
}

static weft_profile_row *profile_row_for(weft_profile *profile, const weft_catalog *catalog,
                                         uint32_t site, bool gpu) {
    site = weft_catalog_canonical(catalog, site);
    if (!weft_array_reserve(profile->names.memory, &profile->row_of_site, site + (size_t)1)) {
        return NULL;
    }
    if (!profile->row_of_site.items[site]) {
        const uint32_t index = (uint32_t)profile->rows.count;
        uint32_t *named =
            add_profile_row(profile, &weft_catalog_site(catalog, site)->source,
                            weft_catalog_shown(catalog, site), site, gpu)
                ? weft_map_insert(&profile->by_name,
                                  key_of_profile_row(profile, &profile->rows.items[index]))
                : NULL;
        if (!named) {
            return NULL;
        }
        profile->row_of_site.items[site] = *named = index;
    }
    return &profile->rows.items[profile->row_of_site.items[site]];
}

// A damaged file can hold times whose sum would overflow.
static int64_t add_times(int64_t a, int64_t b) {
    return b > INT64_MAX - a ? INT64_MAX : a + WEFT_MAX(b, 0);
}

void weft_profile_bin_add(weft_profile_bin *sum, weft_profile_bin part) {
    sum->ns = add_times(sum->ns, part.ns);
    sum->self_ns = add_times(sum->self_ns, part.self_ns);
    sum->calls += WEFT_MIN(part.calls, UINT32_MAX - sum->calls);
    if (part.best_ns > 0 && (sum->best_ns == 0 || part.best_ns < sum->best_ns)) {
        sum->best_ns = part.best_ns;
    }
}

static void double_bin_width(weft_profile *profile) {
    const size_t odd = profile->first_bin % 2;
    for (size_t from = 1; from < profile->bin_count; from++) {
        const size_t to = (from + odd) / 2;
        if (to == from) {
            continue;
        }
        for (size_t i = 0; i < profile->rows.count; i++) {
            weft_profile_bin *bins = profile->rows.items[i].bins;
            weft_profile_bin_add(&bins[to], bins[from]);
            bins[from] = (weft_profile_bin){0};
        }
        for (int gpu = 0; gpu < 2; gpu++) {
            profile->bin_frames[gpu][to] += profile->bin_frames[gpu][from];
            profile->bin_frames[gpu][from] = 0;
        }
    }
    profile->bin_count = (profile->bin_count + odd + 1) / 2;
    profile->first_bin /= 2;
    profile->bin_shift++;
}

static size_t make_bin_for_frame(weft_profile *profile, uint64_t number) {
    if (!profile->bin_count) {
        profile->first_bin = number;
    }
    while ((number >> profile->bin_shift) - profile->first_bin >= WEFT_PROFILE_BINS) {
        double_bin_width(profile);
    }
    const size_t bin = (size_t)((number >> profile->bin_shift) - profile->first_bin);
    profile->bin_count = bin + 1;
    return bin;
}

static void end_frame_of_row(weft_profile_row *row, size_t bin) {
    weft_profile_bin_add(&row->bins[bin],
                         (weft_profile_bin){.ns = row->frame_ns, .best_ns = (float)row->frame_ns});
    row->total_ns += (double)row->frame_ns;
    row->frame_ns = 0;
}

static bool add_frame_to_bin(weft_profile *profile, weft_frames one, bool gpu, size_t bin) {
    const weft_frame_info *frame = &one.snapshot->frames.items[one.first];
    const weft_catalog *catalog = one.snapshot->catalog;
    const weft_blocks blocks = gpu ? weft_frames_gpu_blocks(one) : weft_frames_blocks(one);
    profile->frames[gpu]++;
    profile->bin_frames[gpu][bin]++;
    profile->rows.items[gpu].frame_ns = gpu ? frame->gpu_ns : frame->end - frame->begin;
    end_frame_of_row(&profile->rows.items[gpu], bin);
    for (size_t i = 0; i < blocks.count; i++) {
        for (uint32_t at = 0; at < blocks.items[i]->total_count; at++) {
            const weft_total *total = &blocks.items[i]->totals[at];
            weft_profile_row *row = profile_row_for(profile, catalog, total->site, gpu);
            if (!row) {
                return false;
            }
            row->frame_ns = add_times(row->frame_ns, total->total_ns);
            weft_profile_bin_add(&row->bins[bin], (weft_profile_bin){.self_ns = total->self_ns,
                                                                     .calls = total->calls});
        }
    }
    // A zone's time in the frame is known only after the last of its blocks.
    for (size_t i = 0; i < blocks.count; i++) {
        for (uint32_t at = 0; at < blocks.items[i]->total_count; at++) {
            const uint32_t site = weft_catalog_canonical(catalog, blocks.items[i]->totals[at].site);
            end_frame_of_row(&profile->rows.items[profile->row_of_site.items[site]], bin);
        }
    }
    return true;
}

static bool profile_lacks_memory(weft_profile *profile) {
    weft_profile_release(profile);
    return weft_fail("cannot add up the frames: out of memory");
}

static weft_map_key key_of_off_channel(const char *channel) {
    return (weft_map_key){weft_text_hash(channel, strlen(channel)), 1};
}

bool weft_profile_lacks_channel(const weft_profile *profile, const char *channel) {
    return weft_map_find(&profile->by_name, key_of_off_channel(channel)) != NULL;
}

static weft_map_key key_of_muted_zone(const char *channel, const char *name) {
    return (weft_map_key){weft_text_hash(name, strlen(name)),
                          weft_text_hash(channel, strlen(channel)) << 3 | 4};
}

bool weft_profile_lacks_zone(const weft_profile *profile, const char *channel, const char *name) {
    return weft_map_find(&profile->by_name, key_of_muted_zone(channel, name)) != NULL;
}

static bool note_muted_zones(weft_profile *profile, const weft_snapshot *snapshot,
                             weft_range frames) {
    const bool has_mutes = frames.end_frame && weft_mutes_any(snapshot->history, frames);
    for (uint32_t id = 1; has_mutes && id < weft_catalog_count(snapshot->catalog); id++) {
        const weft_site *site = weft_catalog_site(snapshot->catalog, id);
        if (site->canonical != id ||
            weft_mutes_next(snapshot->history, frames.first_frame, site).first >=
                frames.end_frame) {
            continue;
        }
        if (!weft_map_insert(&profile->by_name,
                             key_of_muted_zone(site->source.channel, site->source.name))) {
            return false;
        }
    }
    return true;
}

// A frame in which a channel was switched on again lacks a part of it too.
static bool note_off_channels(weft_profile *profile, const weft_snapshot *snapshot,
                              weft_range frames) {
    bool is_off[WEFT_MAX_CHANNELS] = {0};
    weft_channel_switch change = {0};
    while (weft_switches_next(&snapshot->history->switches, &change) &&
           change.frame < frames.end_frame) {
        is_off[change.channel] =
            !change.on || (is_off[change.channel] && change.frame >= frames.first_frame);
    }
    for (uint32_t i = 0; i < weft_catalog_channel_count(snapshot->catalog); i++) {
        const char *name = weft_catalog_channel_name(snapshot->catalog, i);
        if (is_off[i] && !weft_map_insert(&profile->by_name, key_of_off_channel(name))) {
            return false;
        }
    }
    return true;
}

bool weft_profile_add(weft_profile *profile, weft_frames frames) {
    weft_range added = {0};
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[i];
        if (!weft_frame_is_regular(frame) || frame->gap) {
            continue;
        }
        added.first_frame = added.end_frame ? added.first_frame : frame->number;
        added.end_frame = frame->number + 1;
        const weft_frames one = {frames.snapshot, i, 1};
        const size_t bin = make_bin_for_frame(profile, frame->number);
        if (!add_frame_to_bin(profile, one, false, bin)) {
            return profile_lacks_memory(profile);
        }
        if (frame->gpu_state == WEFT_GPU_COMPLETE && !add_frame_to_bin(profile, one, true, bin)) {
            return profile_lacks_memory(profile);
        }
    }
    if (!note_muted_zones(profile, frames.snapshot, added)) {
        return profile_lacks_memory(profile);
    }
    return note_off_channels(profile, frames.snapshot, added) || profile_lacks_memory(profile);
}

bool weft_profile_start(weft_profile *profile, weft_memory *memory) {
    if (!profile->names.memory) {
        profile->names.memory = memory;
        weft_map_init(&profile->by_name, memory, sizeof(uint32_t), SIZE_MAX);
    }
    for (size_t i = WEFT_PROFILE_FIRST_ZONE; i < profile->rows.count; i++) {
        profile->row_of_site.items[profile->rows.items[i].site] = 0;
    }
    weft_map_clear(&profile->by_name);
    profile->rows.count = profile->names.bytes.count = 0;
    profile->names.failed = false;
    profile->frames[0] = profile->frames[1] = profile->bin_count = profile->bin_shift = 0;
    memset(profile->bin_frames, 0, sizeof profile->bin_frames);
    if (!add_profile_row(profile, &(weft_source){.channel = "", .name = "frame"}, "frame", 0,
                         false)) {
        return profile_lacks_memory(profile);
    }
    if (!add_profile_row(profile, &(weft_source){.channel = "", .name = "GPU"}, "GPU", 0, true)) {
        return profile_lacks_memory(profile);
    }
    return true;
}

bool weft_profile_make(weft_profile *profile, weft_memory *memory, weft_frames frames) {
    if (!weft_profile_start(profile, memory)) {
        return false;
    }
    return weft_profile_add(profile, frames);
}
