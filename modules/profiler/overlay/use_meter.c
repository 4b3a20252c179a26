// Takes the two passes of the thread reports a few frames at a time.
#include "overlay/view.h"

enum { ZONES_WALKED_A_DRAW = 6000 }; // or one frame, if that has more

void weft_use_meter_release(weft_use_meter *meter) {
    if (meter->sleepers.walk.memory) {
        weft_sleepers_release(&meter->sleepers);
        weft_thread_use_release(&meter->adding.use);
        weft_thread_use_release(&meter->shown.use);
    }
}

static void start_use_meter(weft_use_meter *meter, weft_view *view, bool follows_zones) {
    if (!meter->sleepers.walk.memory) {
        weft_sleepers_init(&meter->sleepers, view->memory, view->feed->snapshot.catalog);
        weft_thread_use_init(&meter->adding.use, &meter->sleepers, meter->scan.frames);
        weft_thread_use_init(&meter->shown.use, &meter->sleepers, meter->scan.frames);
    }
    weft_sleepers_clear(&meter->sleepers);
    weft_thread_use_clear(&meter->adding.use, meter->scan.frames);
    meter->adding.use.follows_zones = follows_zones;
    meter->adding.pace = (weft_pace){0};
    meter->adding.frame_thread = 0;
    meter->knows_sleepers = false;
}

static bool add_frame_to_meter(weft_use_meter *meter, weft_frames frame) {
    if (!meter->knows_sleepers) {
        return weft_sleepers_add(&meter->sleepers, frame);
    }
    const uint32_t thread = frame.snapshot->frames.items[frame.first].track;
    meter->adding.frame_thread = thread ? thread : meter->adding.frame_thread;
    weft_pace_add_frames(&meter->adding.pace, frame);
    return weft_thread_use_add(&meter->adding.use, frame);
}

// False when out of memory.
static bool advance_use_meter(weft_use_meter *meter, weft_view *view) {
    weft_range *left = &meter->scan.left;
    for (uint64_t zones = 0; zones < ZONES_WALKED_A_DRAW && !weft_scan_is_over(*left);) {
        weft_range next = {.first_frame = left->first_frame, .end_frame = left->first_frame + 1};
        weft_frames frame;
        if (weft_scan_next(view->feed, &next, false, &frame)) {
            zones += weft_frames_zone_count(frame);
            if (!add_frame_to_meter(meter, frame)) {
                return false;
            }
        } else if (!weft_scan_is_over(next)) {
            break;
        }
        left->first_frame++;
        if (weft_scan_is_over(*left) && !meter->knows_sleepers) {
            meter->knows_sleepers = true;
            *left = meter->scan.frames;
            if (!weft_sleepers_finish(&meter->sleepers)) {
                return false;
            }
        }
    }
    return true;
}

static void finish_use_meter(weft_use_meter *meter) {
    const weft_use_reading old = meter->shown;
    meter->shown = meter->adding;
    meter->adding = old;
    meter->scan.running = false;
    meter->version++;
}

const weft_use_reading *weft_use_meter_read(weft_use_meter *meter, weft_view *view,
                                            bool follows_zones) {
    if (!view->feed->snapshot.catalog) {
        return NULL;
    }
    if (weft_scope_scan_restarts(view->feed, &meter->scan, 0)) {
        start_use_meter(meter, view, follows_zones);
    }
    if (meter->scan.running && view->ui->drawing) {
        meter->failed = !advance_use_meter(meter, view);
        if (meter->failed || weft_scan_is_over(meter->scan.left)) {
            finish_use_meter(meter);
        }
    }
    const bool is_stale = meter->scan.running && meter->scan.urgent;
    return is_stale || meter->failed || !meter->shown.pace.count ? NULL : &meter->shown;
}

const char *weft_use_meter_excuse(const weft_use_meter *meter) {
    if (meter->failed) {
        return "The memory budget has no room for this view.";
    }
    return meter->scan.running ? "Adding up…" : "No frame has ended.";
}

double weft_use_per_frame(const weft_use_reading *reading, int64_t ns) {
    return (double)ns * (double)reading->pace.average_ns /
           (double)WEFT_MAX(reading->use.duration_ns, 1);
}

double weft_use_work(const weft_use_reading *reading, const weft_thread_share *share) {
    const bool ends_frames = share->id && share->id == reading->frame_thread;
    const double work =
        weft_use_per_frame(reading, share->busy_ns + (ends_frames ? share->outside_ns : 0));
    if (!weft_thread_share_was_read(share)) {
        return work;
    }
    // Readings may leave out the latest of the time that the thread was seen.
    const int64_t covered_ns = WEFT_MAX(share->present_ns, share->read_ns);
    const double cpu_ns = (double)share->cpu_ns * (double)covered_ns / (double)share->read_ns;
    return WEFT_MIN(work, weft_use_per_frame(reading, (int64_t)cpu_ns));
}

weft_line_text weft_use_thread_name(const weft_view *view, const weft_thread_share *share) {
    const weft_track track = {.id = share->id, .name = share->name, .kind = WEFT_TRACK_THREAD};
    return share->id ? weft_name_track(view->feed, &track) : weft_show("(other threads)");
}
