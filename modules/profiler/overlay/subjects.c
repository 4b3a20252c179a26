// What several views share: the list of tracks, and the zones and plots to follow.
#include "overlay/feed.h"
#include "query/outline.h"

#include <limits.h>
#include <stdlib.h>

enum { RELIST_FRAMES = 256, LATE_GPU_FRAMES = 8, DEFAULT_PLOTS = 4, DEFAULT_ZONES = 6 };

const weft_lane_plan *weft_known_lanes(weft_feed *feed) {
    weft_tracks_seen *list = &feed->tracks;
    const weft_snapshot *snapshot = &feed->snapshot;
    if (list->pin == feed->pin || !snapshot->frames.count) {
        return &list->known;
    }
    const uint64_t newest = snapshot->frames.items[snapshot->frames.count - 1].number;
    const uint64_t from = list->checked_frame - WEFT_MIN(list->checked_frame, LATE_GPU_FRAMES);
    if (list->epoch != feed->epoch || newest - list->listed_frame > RELIST_FRAMES ||
        !weft_lane_plan_covers(&list->known,
                               weft_frames_numbered(snapshot, from, newest + 1 - from))) {
        weft_lane_plan_clear(&list->known);
        weft_lane_plan_add(&list->known, feed->memory, weft_frames_all(snapshot));
        weft_lane_plan_order(&list->known, feed->memory, snapshot->catalog);
        list->version++;
        list->listed_frame = newest;
    }
    list->pin = feed->pin;
    list->epoch = feed->epoch;
    list->checked_frame = newest;
    return &list->known;
}

weft_system_presence weft_feed_presence(weft_feed *feed) {
    weft_tracks_seen *seen = &feed->tracks;
    const bool due = feed->frozen ? seen->presence_pin != feed->pin
                                  : weft_feed_due(feed, &seen->presence_refresh, 0) != WEFT_NOT_DUE;
    if (due) {
        seen->presence = weft_system_presence_in(weft_frames_all(&feed->snapshot));
        seen->presence_pin = feed->pin;
    }
    return seen->presence;
}

void weft_feed_take_lanes(weft_feed *feed, weft_lane_plan *plan, weft_system_presence presence) {
    weft_tracks_seen *seen = &feed->tracks;
    seen->presence = presence;
    seen->presence_pin = feed->pin;
    if (!weft_lane_plan_order(plan, feed->memory, feed->snapshot.catalog)) {
        return;
    }
    const weft_lane_plan replaced = seen->known;
    seen->known = *plan;
    *plan = replaced;
    seen->version++;
    seen->pin = feed->pin;
}

weft_line_text weft_name_track(const weft_feed *feed, const weft_track *track) {
    weft_track_name fallback;
    weft_line_text name;
    weft_text_copy(name.text, sizeof name.text,
                   weft_track_label(feed->snapshot.catalog, track, &fallback));
    return name;
}

weft_line_text weft_name_track_id(weft_feed *feed, uint32_t track) {
    const weft_lane_plan *plan = weft_known_lanes(feed);
    const weft_lane_member *member = weft_lane_plan_member(plan, track);
    if (!member) {
        return weft_show("Track %u", (unsigned)track);
    }
    const uint8_t kind = plan->lanes.items[member->lane].track.kind;
    return weft_name_track(feed, &(weft_track){.id = track, .name = member->name, .kind = kind});
}

size_t weft_chosen_plots(weft_feed *feed, uint32_t out[WEFT_MAX_GRAPHS]) {
    const weft_catalog *catalog = feed->snapshot.catalog;
    const weft_setting_value *chosen = weft_value(feed->options, WEFT_OPTION_PLOTS);
    for (size_t i = 0; i < chosen->count; i++) {
        out[i] = weft_catalog_find(catalog, WEFT_SITE_PLOT, "", chosen->items[i]);
    }
    if (chosen->count) {
        return chosen->count;
    }
    weft_usual_subjects *usual = &feed->subjects;
    for (const uint32_t count = weft_catalog_count(catalog);
         usual->sites_seen < count && usual->first_plot_count < DEFAULT_PLOTS;
         usual->sites_seen++) {
        const weft_site *site = weft_catalog_site(catalog, usual->sites_seen);
        if (site->kind == WEFT_SITE_PLOT && site->canonical == usual->sites_seen) {
            usual->first_plots[usual->first_plot_count++] = usual->sites_seen;
        }
    }
    memcpy(out, usual->first_plots, sizeof usual->first_plots);
    return usual->first_plot_count;
}

static bool has_site(const uint32_t *sites, size_t count, uint32_t site) {
    for (; count && sites[count - 1] != site; count--) {
    }
    return count != 0;
}

// Graphs that kept changing places could not be read, so the choice stands while it is fair.
static void choose_heaviest(weft_feed *feed) {
    weft_usual_subjects *usual = &feed->subjects;
    const weft_breakdown *figures = weft_feed_figures(feed, (weft_breakdown_request){0});
    if (usual->figures_version == weft_feed_sums(feed)->version) {
        return;
    }
    usual->figures_version = weft_feed_sums(feed)->version;
    uint32_t best[2 * DEFAULT_ZONES];
    const size_t found = weft_heaviest_zones(figures, best, WEFT_COUNT_OF(best));
    const size_t wanted = WEFT_MIN(found, DEFAULT_ZONES);
    bool fair = wanted == usual->heaviest_count;
    for (size_t i = 0; fair && i < wanted; i++) {
        fair = has_site(best, WEFT_MIN(found, 2 * i + 2), usual->heaviest[i]);
    }
    if (!fair) {
        memcpy(usual->heaviest, best, wanted * sizeof *best);
        usual->heaviest_count = wanted;
    }
}

weft_subjects weft_find_subjects(weft_feed *feed, size_t heaviest) {
    const weft_setting_value *chosen = weft_value(feed->options, WEFT_OPTION_GRAPHS);
    weft_subjects subjects = {.zone_count = chosen->count};
    for (size_t i = 0; i < chosen->count; i++) {
        subjects.sites[i] = weft_catalog_find_zone(feed->snapshot.catalog, chosen->items[i]);
    }
    if (!chosen->count) {
        choose_heaviest(feed);
        subjects.zone_count = WEFT_MIN(feed->subjects.heaviest_count, heaviest);
        memcpy(subjects.sites, feed->subjects.heaviest, subjects.zone_count * sizeof(uint32_t));
    }
    subjects.plot_count = weft_chosen_plots(feed, subjects.sites + subjects.zone_count);
    return subjects;
}

// The sum of the differences in red, green and blue from the nearest of some colours.
static int distance_from_colors(weft_color color, const weft_color *others, size_t count) {
    int nearest = INT_MAX;
    for (size_t i = 0; i < count; i++) {
        int distance = 0;
        for (int shift = 0; shift < 24; shift += 8) {
            distance += abs((int)(color >> shift & 0xff) - (int)(others[i] >> shift & 0xff));
        }
        nearest = WEFT_MIN(nearest, distance);
    }
    return nearest;
}

void weft_subject_colors(const weft_feed *feed, const weft_subjects *subjects,
                         weft_color out[2 * WEFT_MAX_GRAPHS]) {
    enum { HUES = 8, PLAINLY_DIFFERENT = 150 };
    for (size_t i = 0; i < subjects->zone_count + subjects->plot_count; i++) {
        const weft_source *source =
            &weft_catalog_site(feed->snapshot.catalog, subjects->sites[i])->source;
        int farthest = -1;
        // Darker shades are tried last.
        for (unsigned shift = 0; shift < 2 * HUES && farthest < PLAINLY_DIFFERENT; shift++) {
            const weft_color hue = weft_source_hue(source, shift);
            const weft_color color = shift < HUES ? hue : weft_mix(hue, WEFT_INK_PANEL, 45);
            const int distance = distance_from_colors(color, out, i);
            out[i] = distance > farthest ? color : out[i];
            farthest = WEFT_MAX(farthest, distance);
        }
    }
}
