// The reports on locks: "locks" and "blocked".
#include "query/locks.h"
#include "reports/cell_text.h"
#include "reports/report.h"

typedef struct lock_walk {
    weft_memory *memory;
    weft_lock_report report;
} lock_walk;

static bool follow_locks(void *context, weft_frames frames) {
    lock_walk *walk = context;
    return weft_lock_report_add(&walk->report, walk->memory, frames) || weft_report_lacks_memory();
}

static bool report_on_locks(const weft_report_run *run,
                            void (*add_rows)(const weft_report_run *, const weft_lock_report *)) {
    lock_walk walk = {.memory = run->memory};
    bool made = weft_recording_walk(run->recording, run->range, follow_locks, &walk);
    if (made && !weft_lock_report_finish(&walk.report, run->memory, run->catalog)) {
        made = weft_report_lacks_memory();
    }
    if (made) {
        add_rows(run, &walk.report);
    }
    weft_lock_report_release(&walk.report, run->memory);
    return made;
}

static const weft_field lock_fields[] = {
    WEFT_FIELD("name", TEXT),
    WEFT_FIELD("count", COUNT),
    WEFT_FIELD("shared", COUNT),
    WEFT_FIELD("failed", COUNT),
    WEFT_FIELD("contended", COUNT),
    WEFT_FIELD("wait_ns", DURATION),
    WEFT_FIELD("max_wait_ns", DURATION),
    WEFT_FIELD("hold_ns", DURATION),
    WEFT_FIELD("max_hold_ns", DURATION),
    WEFT_FIELD("place", TEXT),
    {0},
};

static void add_lock_rows(const weft_report_run *run, const weft_lock_report *report) {
    for (size_t i = 0; i < report->locks.count; i++) {
        const weft_lock_summary *lock = &report->locks.items[i];
        WEFT_ADD_ROW(run->rows, weft_text_cell(weft_catalog_name(run->catalog, lock->site)),
                     weft_count_cell(lock->acquisitions), weft_count_cell(lock->shared),
                     weft_count_cell(lock->failed), weft_count_cell(lock->contended),
                     weft_integer_cell(lock->wait_ns), weft_integer_cell(lock->max_wait_ns),
                     weft_integer_cell(lock->hold_ns), weft_integer_cell(lock->max_hold_ns),
                     weft_text_cell(weft_place_text(run->catalog, lock->longest_hold_site).text));
    }
}

static bool report_locks(const weft_report_run *run) {
    return report_on_locks(run, add_lock_rows);
}

const weft_report weft_report_locks = {
    .name = "locks",
    .help = "Each lock's waits and holds, and where its longest hold was taken.",
    .fields = lock_fields,
    .run = report_locks,
};

static const weft_field blocked_fields[] = {
    WEFT_FIELD("lock", TEXT),   WEFT_FIELD("blocked_ns", DURATION),
    WEFT_FIELD("waiter", TEXT), WEFT_FIELD("waiter_zone", TEXT),
    WEFT_FIELD("holder", TEXT), WEFT_FIELD("holder_zone", TEXT),
    WEFT_FIELD("place", TEXT),  {0},
};

static weft_cell_text lock_user_text(const weft_catalog *catalog, const weft_lock_span *span) {
    return weft_track_text(catalog,
                           (weft_track_tag){span->track, span->track_name, span->track_kind});
}

static void add_blocked_rows(const weft_report_run *run, const weft_lock_report *report) {
    const weft_catalog *catalog = run->catalog;
    for (size_t i = 0; i < report->blocks.count; i++) {
        const weft_lock_block *block = &report->blocks.items[i];
        WEFT_ADD_ROW(run->rows, weft_text_cell(weft_catalog_name(catalog, block->waiter.site)),
                     weft_integer_cell(block->ns),
                     weft_text_cell(lock_user_text(catalog, &block->waiter).text),
                     WEFT_ZONE_CELL(catalog, block->waiter.zone),
                     weft_text_cell(lock_user_text(catalog, &block->holder).text),
                     WEFT_ZONE_CELL(catalog, block->holder.zone),
                     weft_text_cell(weft_place_text(catalog, block->holder.site).text));
    }
}

static bool report_blocked(const weft_report_run *run) {
    return report_on_locks(run, add_blocked_rows);
}

const weft_report weft_report_blocked = {
    .name = "blocked",
    .help = "Who waited for whom on a lock: the 50,000 longest waits, longest first.",
    .fields = blocked_fields,
    .run = report_blocked,
};
