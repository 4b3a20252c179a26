// Adds frames up into batches, from the totals that blocks carry. The cost is in names, not zones.
#include "query/profile.h"

#include "base/error.h"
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
    const uint32_t *index = weft_map_find(&profile->by_name, key_of_profile_row(other, row));
    return index ? &profile->rows.items[*index] : NULL;
}

static size_t keep_profile_text(weft_profile *profile, const char *text) {
    const size_t offset = profile->names.bytes.count;
    weft_buffer_append(&profile->names, text, strlen(text) + 1);
    return offset;
}

static bool add_profile_row(weft_profile *profile, const weft_source *source, uint32_t site,
                            bool gpu) {
    weft_profile_row row = {.site = site, .gpu = gpu, .idle = source->style & WEFT_IDLE};
    row.channel = keep_profile_text(profile, source->channel);
    row.name = keep_profile_text(profile, source->name);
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
            add_profile_row(profile, &weft_catalog_site(catalog, site)->source, site, gpu)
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

static bool frame_is_profiled(const weft_frame_info *frame, bool gpu) {
    return weft_frame_is_regular(frame) && !frame->gap &&
           (!gpu || frame->gpu_state == WEFT_GPU_COMPLETE);
}

static bool add_frame_to_batch(weft_profile *profile, weft_frames one, bool gpu, size_t batch) {
    const weft_frame_info *frame = &one.snapshot->frames.items[one.first];
    const weft_blocks blocks = gpu ? weft_frames_gpu_blocks(one) : weft_frames_blocks(one);
    profile->rows.items[gpu].batch_ns[batch] +=
        (double)(gpu ? frame->gpu_ns : frame->end - frame->begin);
    for (size_t i = 0; i < blocks.count; i++) {
        for (uint32_t at = 0; at < blocks.items[i]->total_count; at++) {
            const weft_total *total = &blocks.items[i]->totals[at];
            weft_profile_row *row =
                profile_row_for(profile, one.snapshot->catalog, total->site, gpu);
            if (!row) {
                return false;
            }
            row->batch_ns[batch] += (double)total->total_ns;
            row->batch_self_ns[batch] += (double)total->self_ns;
            row->calls += total->calls;
        }
    }
    return true;
}

static bool profile_cpu_or_gpu(weft_profile *profile, weft_frames frames, bool gpu) {
    const weft_frame_info *all = frames.snapshot->frames.items;
    size_t count = 0, sizes[WEFT_PROFILE_BATCHES] = {0};
    for (size_t i = frames.first; i < frames.first + frames.count; i++) {
        count += frame_is_profiled(&all[i], gpu);
    }
    // With two frames or more to a batch, work that alternates between frames is not noise.
    const size_t batches = WEFT_MIN(WEFT_MAX(count / 2, count > 0), WEFT_PROFILE_BATCHES);
    profile->frames[gpu] = count;
    profile->batches[gpu] = batches;
    for (size_t i = frames.first, seen = 0; seen < count; i++) {
        if (frame_is_profiled(&all[i], gpu)) {
            const size_t batch = seen++ * batches / count;
            sizes[batch]++;
            if (!add_frame_to_batch(profile, (weft_frames){frames.snapshot, i, 1}, gpu, batch)) {
                return false;
            }
        }
    }
    for (size_t i = 0; count && i < profile->rows.count; i++) {
        weft_profile_row *row = &profile->rows.items[i];
        if (row->gpu == gpu) {
            row->calls /= (double)count;
            for (size_t batch = 0; batch < batches; batch++) {
                row->batch_ns[batch] /= (double)sizes[batch];
                row->batch_self_ns[batch] /= (double)sizes[batch];
            }
        }
    }
    return true;
}

bool weft_profile_make(weft_profile *profile, weft_memory *memory, weft_frames frames) {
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
    const bool made =
        add_profile_row(profile, &(weft_source){.channel = "", .name = "frame"}, 0, false) &&
        add_profile_row(profile, &(weft_source){.channel = "", .name = "GPU"}, 0, true) &&
        profile_cpu_or_gpu(profile, frames, false) && profile_cpu_or_gpu(profile, frames, true);
    if (!made) {
        weft_profile_release(profile);
    }
    return made || weft_fail("cannot add up the frames: out of memory");
}
