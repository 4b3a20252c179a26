// Sections as the overlay names and finds them, and the titles that say what figures cover.
#include "base/error.h"
#include "base/sort.h"
#include "overlay/feed.h"
#include "session/session.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SECTION_LABEL_BYTES = 32 };

weft_section_info weft_feed_section_at(const weft_feed *feed, uint64_t frame) {
    return weft_sections_at(&feed->recording->history->sections, frame);
}

// A name stands for the latest section of that name that has frames, or is yet to have any.
static bool find_named_section(const weft_feed *feed, const char *name, weft_section_info *out) {
    *out = weft_recording_current(feed->recording).section;
    if (strcmp(out->name, name) == 0) {
        return true;
    }
    bool found = false;
    for (weft_part part = {0};
         weft_recording_next_part(feed->recording, (weft_range){0}, name, &part);) {
        *out = part.section;
        found = true;
    }
    return found;
}

static bool find_section_of_frame(const weft_feed *feed, const char *text, weft_section_info *out) {
    const size_t digits = *text == '@' ? strspn(text + 1, "0123456789") : 0;
    if (!digits || text[1 + digits]) {
        return weft_fail("%s has no section named \"%s\"", feed->recording->name, text);
    }
    const weft_range extent = weft_recording_extent(feed->recording);
    const uint64_t frame = strtoull(text + 1, NULL, 10);
    *out = weft_feed_section_at(feed, frame);
    if (frame >= extent.end_frame || out->end_frame <= extent.first_frame) {
        return weft_fail("%s has no section with frame %s", feed->recording->name, text + 1);
    }
    return true;
}

bool weft_feed_find_section(const weft_feed *feed, const char *text, weft_range *out) {
    weft_section_info section = weft_feed_section_at(feed, feed->home_frame);
    if (strcmp(text, WEFT_ALL_SECTIONS) == 0) {
        *out = (weft_range){.end_frame = UINT64_MAX};
        return true;
    }
    if (*text && !find_named_section(feed, text, &section) &&
        !find_section_of_frame(feed, text, &section)) {
        return false;
    }
    *out = weft_section_range(section);
    return true;
}

bool weft_feed_has_section(const weft_feed *feed, const char *text) {
    weft_range range;
    if (!feed->session || weft_session_is_forked() || !text) {
        return true;
    }
    weft_feed_catch_up(feed);
    return weft_feed_find_section(feed, text, &range);
}

weft_line_text weft_section_setting(const weft_feed *feed, weft_section_info section) {
    const weft_line_text name = weft_show("%s", section.name);
    weft_section_info found;
    const bool is_plain = *name.text && strcmp(name.text, WEFT_ALL_SECTIONS) != 0;
    if (is_plain && find_named_section(feed, name.text, &found) &&
        found.first_frame == section.first_frame) {
        return name;
    }
    return weft_show("@%" PRIu64, section.first_frame);
}

weft_line_text weft_section_label(weft_section_info section) {
    const bool undivided = !section.first_frame && section.end_frame == UINT64_MAX;
    const size_t length = weft_text_length_within(section.name, SECTION_LABEL_BYTES);
    if (!length) {
        return weft_show("%s", undivided ? "" : "(no name)");
    }
    return weft_show("%.*s%s", (int)length, section.name, section.name[length] ? "…" : "");
}

weft_frames weft_frames_in_section(weft_frames frames, weft_section_info section) {
    return weft_frames_within(frames,
                              weft_frames_numbered(frames.snapshot, section.first_frame,
                                                   section.end_frame - section.first_frame));
}

bool weft_frames_skip_section(weft_frames *frames) {
    if (!frames->count) {
        return false;
    }
    const weft_frame_info *first = &frames->snapshot->frames.items[frames->first];
    size_t count;
    WEFT_SEARCH(count, frames->count, first[count].section != first->section);
    frames->first += count;
    frames->count -= count;
    return frames->count != 0;
}

weft_line_text weft_title_in_section(const weft_feed *feed, const char *title) {
    const weft_line_text label = weft_section_label(feed->scope.section);
    return weft_show("%s%s%s", label.text, *label.text ? " · " : "", title);
}

weft_line_text weft_name_covered_frames(const weft_feed *feed, weft_frames covered) {
    const weft_scope *scope = &feed->scope;
    const weft_range range = weft_frames_range(covered);
    const weft_short_text count = weft_show_count(scope->frames.count);
    if (covered.count < scope->frames.count) {
        return covered.count ? weft_show("Only frames %" PRIu64 " to %" PRIu64 ", of %s",
                                         range.first_frame, range.end_frame - 1, count.text)
                             : weft_show("These frames are not loaded");
    }
    if (scope->kind == WEFT_SCOPE_RANGE) {
        return weft_show("Range of %s", weft_show_time((double)(scope->end - scope->begin)).text);
    }
    if (!covered.count) {
        return weft_show(scope->kind == WEFT_SCOPE_SELECTION ? "That frame is not in the history"
                                                             : "No frame has ended yet");
    }
    if (covered.count == 1) {
        return weft_show("Frame %" PRIu64, range.first_frame);
    }
    if (scope->kind == WEFT_SCOPE_SELECTION) {
        return weft_show("Frames %" PRIu64 " to %" PRIu64, range.first_frame, range.end_frame - 1);
    }
    if (scope->kind == WEFT_SCOPE_SINCE_RESET && range.first_frame == feed->reset_frame) {
        return weft_show("%s frames since reset", count.text);
    }
    return weft_show("%s %s frames", scope->kind == WEFT_SCOPE_CAPTURE ? "All" : "Last",
                     count.text);
}

weft_line_text weft_scope_title(const weft_feed *feed, weft_frames covered) {
    return weft_title_in_section(feed, weft_name_covered_frames(feed, covered).text);
}

weft_line_text weft_figures_title(const weft_feed *feed) {
    if (!weft_feed_sums(feed)->are_since_reset) {
        return weft_scope_title(feed, weft_feed_sums(feed)->are_whole ? feed->scope.frames
                                                                      : feed->scope.loaded);
    }
    const uint64_t count =
        weft_feed_sums(feed)->breakdowns[weft_feed_sums(feed)->shown].frame_count;
    return weft_title_in_section(
        feed, weft_show("%s frames since reset", weft_show_count(count).text).text);
}
