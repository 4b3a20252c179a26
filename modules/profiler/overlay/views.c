// What several views share: the list of tracks, and the zones and plots to follow.
#include "history/thumbnail.h"
#include "overlay/state.h"

enum { RELIST_FRAMES = 256, LATE_GPU_FRAMES = 8, DEFAULT_PLOTS = 4, DEFAULT_ZONES = 6 };

void weft_views_release(weft_views *views, weft_memory *memory) {
    weft_outline_release(&views->bars.outline, memory);
    weft_array_release(memory, &views->bars.filter.matches);
    weft_array_release(memory, &views->tracks.lanes);
    weft_array_release(memory, &views->tracks.spare);
    weft_array_release(memory, &views->tracks.listed);
    weft_array_release(memory, &views->timeline.own.stretches);
    weft_array_release(memory, &views->timeline.hosted.stretches);
    weft_array_release(memory, &views->timeline.pieces);
    weft_array_release(memory, &views->timeline.runs);
    weft_array_release(memory, &views->timeline.colors);
    weft_array_release(memory, &views->timeline.search.matches);
    weft_marks_release(&views->timeline.marks, memory);
    weft_trend_release(&views->graphs.trend, memory);
    weft_lock_report_release(&views->sheets.locks, memory);
    weft_array_release(memory, &views->sheets.pools);
    weft_array_release(memory, &views->sheets.log.ring);
    weft_system_views_release(&views->system, memory);
    memset(views, 0, sizeof *views);
}

weft_lane *weft_find_lane(weft_overlay *overlay, uint32_t track) {
    weft_lane_list *list = &overlay->views.tracks;
    for (size_t i = 0; i < list->lanes.count; i++) {
        if (list->lanes.items[i].track.id == track) {
            return &list->lanes.items[i];
        }
    }
    return NULL;
}

// Both lists are in the same order, so one pass finds each listed track's lane.
static bool lanes_cover_listed(const weft_lane_list *list) {
    size_t at = 0;
    for (size_t i = 0; i < list->listed.count; i++) {
        const weft_track *track = &list->listed.items[i];
        for (; at < list->lanes.count && list->lanes.items[at].track.id != track->id; at++) {
        }
        if (at == list->lanes.count || list->lanes.items[at].track.name != track->name ||
            list->lanes.items[at].track.column_count < track->column_count) {
            return false;
        }
    }
    return true;
}

static void relist_lanes(weft_overlay *overlay) {
    weft_lane_list *list = &overlay->views.tracks;
    if (!weft_tracks_list(weft_frames_all(&overlay->feed.snapshot), overlay->memory,
                          &list->listed) ||
        !weft_array_reserve(overlay->memory, &list->spare, list->listed.count) ||
        !weft_array_reserve(overlay->memory, &list->lanes, list->listed.count)) {
        return;
    }
    for (size_t i = 0; i < list->listed.count; i++) {
        const weft_track *track = &list->listed.items[i];
        const weft_lane *old =
            track->kind == WEFT_TRACK_THREAD ? weft_find_lane(overlay, track->id) : NULL;
        list->spare.items[i] =
            (weft_lane){.track = *track, .hosted_depth = old ? old->hosted_depth : 0};
    }
    for (list->lanes.count = 0; list->lanes.count < list->listed.count; list->lanes.count++) {
        list->lanes.items[list->lanes.count] = list->spare.items[list->lanes.count];
    }
}

const weft_lane_list *weft_known_tracks(weft_overlay *overlay) {
    weft_lane_list *list = &overlay->views.tracks;
    const weft_snapshot *snapshot = &overlay->feed.snapshot;
    if (list->pin == overlay->feed.pin || !snapshot->frames.count) {
        return list;
    }
    const uint64_t newest = snapshot->frames.items[snapshot->frames.count - 1].number;
    const uint64_t from = list->checked_frame - WEFT_MIN(list->checked_frame, LATE_GPU_FRAMES);
    if (list->epoch != overlay->feed.epoch || newest - list->listed_frame > RELIST_FRAMES ||
        !weft_tracks_list(weft_frames_numbered(snapshot, from, newest + 1 - from), overlay->memory,
                          &list->listed) ||
        !lanes_cover_listed(list)) {
        relist_lanes(overlay);
        list->listed_frame = newest;
    }
    list->pin = overlay->feed.pin;
    list->epoch = overlay->feed.epoch;
    list->checked_frame = newest;
    return list;
}

weft_line_text weft_name_track(const weft_overlay *overlay, const weft_track *track) {
    weft_track_name fallback;
    weft_line_text name;
    weft_text_copy(name.text, sizeof name.text,
                   weft_track_label(overlay->feed.snapshot.catalog, track, &fallback));
    return name;
}

weft_line_text weft_name_track_id(weft_overlay *overlay, uint32_t track) {
    weft_known_tracks(overlay);
    const weft_lane *lane = weft_find_lane(overlay, track);
    return lane ? weft_name_track(overlay, &lane->track) : weft_show("Track %u", (unsigned)track);
}

size_t weft_chosen_plots(weft_overlay *overlay, uint32_t out[WEFT_MAX_GRAPHS]) {
    const weft_catalog *catalog = overlay->feed.snapshot.catalog;
    const weft_setting_value *chosen = weft_value(overlay, WEFT_OPTION_PLOTS);
    for (size_t i = 0; i < chosen->count; i++) {
        out[i] = weft_catalog_find(catalog, WEFT_SITE_PLOT, "", chosen->items[i]);
    }
    if (chosen->count) {
        return chosen->count;
    }
    weft_graphs_state *graphs = &overlay->views.graphs;
    for (const uint32_t count = weft_catalog_count(catalog);
         graphs->sites_seen < count && graphs->first_plot_count < DEFAULT_PLOTS;
         graphs->sites_seen++) {
        const weft_site *site = weft_catalog_site(catalog, graphs->sites_seen);
        if (site->kind == WEFT_SITE_PLOT && site->canonical == graphs->sites_seen) {
            graphs->first_plots[graphs->first_plot_count++] = graphs->sites_seen;
        }
    }
    memcpy(out, graphs->first_plots, sizeof graphs->first_plots);
    return graphs->first_plot_count;
}

static bool has_site(const uint32_t *sites, size_t count, uint32_t site) {
    for (; count && sites[count - 1] != site; count--) {
    }
    return count != 0;
}

// Graphs that kept changing places could not be read, so the choice stands while it is fair.
static void choose_heaviest(weft_overlay *overlay) {
    weft_graphs_state *graphs = &overlay->views.graphs;
    const weft_breakdown *figures = weft_feed_figures(overlay, (weft_breakdown_request){0});
    if (graphs->figures_version == overlay->feed.figures_version ||
        figures->request.shape != WEFT_BY_CHANNEL) {
        return;
    }
    graphs->figures_version = overlay->feed.figures_version;
    uint32_t best[2 * DEFAULT_ZONES];
    const size_t found = weft_heaviest_zones(figures, best, WEFT_COUNT_OF(best));
    const size_t wanted = WEFT_MIN(found, DEFAULT_ZONES);
    bool fair = wanted == graphs->heaviest_count;
    for (size_t i = 0; fair && i < wanted; i++) {
        fair = has_site(best, WEFT_MIN(found, 2 * i + 2), graphs->heaviest[i]);
    }
    if (!fair) {
        memcpy(graphs->heaviest, best, wanted * sizeof *best);
        graphs->heaviest_count = wanted;
    }
}

weft_subjects weft_find_subjects(weft_overlay *overlay, size_t heaviest) {
    const weft_setting_value *chosen = weft_value(overlay, WEFT_OPTION_GRAPHS);
    weft_subjects subjects = {.zone_count = chosen->count};
    for (size_t i = 0; i < chosen->count; i++) {
        subjects.sites[i] =
            weft_catalog_find_zone(overlay->feed.snapshot.catalog, chosen->items[i]);
    }
    if (!chosen->count) {
        choose_heaviest(overlay);
        subjects.zone_count = WEFT_MIN(overlay->views.graphs.heaviest_count, heaviest);
        memcpy(subjects.sites, overlay->views.graphs.heaviest,
               subjects.zone_count * sizeof(uint32_t));
    }
    subjects.plot_count = weft_chosen_plots(overlay, subjects.sites + subjects.zone_count);
    return subjects;
}

_Static_assert((int)WEFT_THUMBNAIL_SIDE <= (int)WEFT_PICTURE_SIDE,
               "a frame's image fits a tooltip");

static void read_image_row(const void *image, uint32_t y, weft_color *pixels) {
    weft_thumbnail_read_row(image, y, pixels);
}

void weft_tip_add_image(weft_ui *ui, const weft_thumbnail *image, uint64_t frame) {
    if (!image) {
        return;
    }
    ui->tip.picture = (weft_picture){image->width, image->height, read_image_row, image};
    if (image->frame != frame) {
        weft_tip_add(ui, "image", weft_show("of frame %llu", (unsigned long long)image->frame).text,
                     WEFT_INK_MUTED);
    }
}
