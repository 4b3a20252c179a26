// Writes a keeper's slow periods, and for each that began before the file does, its reference.
#include "base/error.h"
#include "capture/capture_writer.h"
#include "capture/period_records.h"

static bool reference_is_written(const weft_capture_writer *writer, const weft_period *period) {
    for (size_t i = 0; i < WEFT_MIN(writer->reference_count, WEFT_MAX_PERIODS); i++) {
        if (writer->references[i] == period->usual_end_frame) {
            return true;
        }
    }
    return false;
}

static bool write_frames_apart(weft_capture_writer *writer, uint32_t chunk_kind, uint64_t number,
                               weft_frames frames) {
    const weft_blocks both[] = {weft_frames_blocks(frames), weft_frames_gpu_blocks(frames)};
    for (size_t kind = 0; kind < WEFT_COUNT_OF(both); kind++) {
        for (size_t i = 0; i < both[kind].count; i++) {
            weft_block_encoder_add(&writer->encoder, both[kind].items[i], 0);
        }
    }
    if (!weft_block_encoder_finish(&writer->encoder)) {
        return weft_fail("cannot write %s: out of memory", writer->file.path);
    }
    if (!weft_capture_write_stacks(writer)) {
        return false;
    }
    weft_put_number(&writer->plain, number);
    return weft_capture_write_encoded(writer, chunk_kind);
}

bool weft_capture_write_excerpt(weft_capture_writer *writer, uint32_t kind, uint64_t number,
                                weft_excerpt *excerpt) {
    weft_snapshot snapshot = {0};
    const bool written = weft_snapshot_pin(&snapshot, &excerpt->history, (weft_range){0}) &&
                         write_frames_apart(writer, kind, number, weft_frames_all(&snapshot));
    weft_snapshot_release(&snapshot);
    return written;
}

static bool write_reference(weft_capture_writer *writer, const weft_period *period) {
    if (!weft_period_is_lasting(period) || period->usual_first_frame > writer->frames.first_frame ||
        reference_is_written(writer, period)) {
        return true;
    }
    weft_excerpt *copy = weft_keeper_reference(writer->keeper, period);
    if (!copy) {
        return true;
    }
    writer->references[writer->reference_count++ % WEFT_MAX_PERIODS] = period->usual_end_frame;
    const bool written =
        weft_capture_write_excerpt(writer, WEFT_CHUNK_REFERENCE, period->usual_end_frame, copy);
    weft_excerpt_release(copy);
    return written;
}

static bool write_list_of_periods(weft_capture_writer *writer, const weft_period_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        if (!write_reference(writer, &list->items[i])) {
            return false;
        }
    }
    weft_put_periods(&writer->plain, list);
    const bool written = weft_capture_write_chunk(writer, WEFT_CHUNK_PERIODS, &writer->plain, 1);
    writer->plain.bytes.count = 0;
    return written;
}

// A list is written again until the file has reached all its periods.
bool weft_capture_write_periods(weft_capture_writer *writer) {
    const uint64_t changes = writer->keeper ? atomic_load(&writer->keeper->period_changes) : 0;
    if (changes == writer->period_changes || !writer->frames.end_frame) {
        return true;
    }
    weft_period_list list;
    weft_keeper_periods(writer->keeper, &list);
    weft_periods_keep_within(&list, (weft_range){.first_frame = writer->frames.first_frame});
    const size_t count = list.count;
    weft_periods_keep_within(&list, writer->frames);
    if (list.count == count) {
        writer->period_changes = changes;
    }
    return !list.count || write_list_of_periods(writer, &list);
}
