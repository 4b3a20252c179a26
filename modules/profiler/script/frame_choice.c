// Reading a choice of frames from Lua, and finding those frames in a recording.
#include "script/frame_choice.h"

#include "base/error.h"
#include "reports/report.h"

#include <inttypes.h>

enum { FRAMES_WITHOUT_OVERLAY = 60 };

static double setting_number(const weft_overlay *overlay, const char *name) {
    return weft_overlay_get_value(overlay, weft_setting_find(name)).number;
}

static weft_frame_choice choice_of_count(uint64_t count) {
    return (weft_frame_choice){.kind = count ? WEFT_CHOICE_LATEST : WEFT_CHOICE_SECTION,
                               .count = count};
}

static void offer_choice_keys(weft_prof *prof, int argument, const weft_offers *offers) {
    static const char *const keys[] = {"frames", "first", "last", "section"};
    (void)prof, (void)argument;
    for (size_t i = 0; i < WEFT_COUNT_OF(keys); i++) {
        offers->offer(offers->context, keys[i]);
    }
}

// These read the value on top of the stack.
static uint64_t check_frame_number(lua_State *lua, const char *key, const char *wanted) {
    int whole = 0;
    const lua_Integer number =
        lua_type(lua, -1) == LUA_TNUMBER ? lua_tointegerx(lua, -1, &whole) : 0;
    if (!whole || number < 0) {
        luaL_error(lua, "%s takes %s", key, wanted);
    }
    return (uint64_t)number;
}

static const char *check_section_name(lua_State *lua) {
    if (lua_type(lua, -1) != LUA_TSTRING || strlen(lua_tostring(lua, -1)) != lua_rawlen(lua, -1)) {
        luaL_error(lua, "section takes a section's name");
    }
    return lua_tostring(lua, -1);
}

static weft_frame_choice check_frames_value(lua_State *lua) {
    const char *word = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "";
    if (strcmp(word, "selected") == 0) {
        return (weft_frame_choice){.kind = WEFT_CHOICE_SELECTED};
    }
    if (strcmp(word, "all") == 0) {
        return (weft_frame_choice){.kind = WEFT_CHOICE_RANGE};
    }
    return choice_of_count(
        check_frame_number(lua, "frames", "a number of frames, \"selected\" or \"all\""));
}

static weft_frame_choice check_choice_table(lua_State *lua, int table, weft_frame_choice usual) {
    weft_frame_choice choice = usual;
    weft_range range = {0};
    const char *section = NULL;
    bool has_frames = false, has_range = false;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING) {
            luaL_error(lua, "frames are chosen by key, as in { first = 10, last = 20 }");
        }
        const char *key = lua_tostring(lua, -2);
        if (strcmp(key, "frames") == 0) {
            choice = check_frames_value(lua);
            has_frames = true;
        } else if (strcmp(key, "first") == 0) {
            range.first_frame = check_frame_number(lua, key, "a frame's number");
            has_range = true;
        } else if (strcmp(key, "last") == 0) {
            range.end_frame = check_frame_number(lua, key, "a frame's number") + 1;
            has_range = true;
        } else if (strcmp(key, "section") == 0) {
            section = check_section_name(lua);
        } else {
            weft_prof_fail_unknown(weft_prof_of(lua), "key", key, offer_choice_keys);
            weft_prof_raise_last_error(lua);
        }
    }
    if (has_frames && has_range) {
        luaL_error(lua, "give either frames, or first and last");
    }
    if (range.first_frame >= weft_range_end(range)) {
        luaL_error(lua, "first must not be after last");
    }
    if (has_range || (section && !has_frames)) {
        choice = (weft_frame_choice){.kind = WEFT_CHOICE_RANGE, .range = range};
    }
    // A finalizer could take the name out of the table.
    choice.section = section ? lua_pushstring(lua, section) : NULL;
    choice.given = has_frames || has_range || section;
    return choice;
}

weft_frame_choice weft_check_frame_choice(lua_State *lua, int argument) {
    const weft_overlay *overlay = weft_prof_of(lua)->overlay;
    const weft_frame_choice usual = choice_of_count(
        overlay ? (uint64_t)setting_number(overlay, "frames") : FRAMES_WITHOUT_OVERLAY);
    if (lua_isnoneornil(lua, argument)) {
        return usual;
    }
    if (lua_istable(lua, argument)) {
        return check_choice_table(lua, argument, usual);
    }
    int whole = 0;
    const lua_Integer frames = lua_tointegerx(lua, argument, &whole);
    luaL_argcheck(lua, whole && frames >= 0, argument,
                  "expected a number of frames, 0 for all, or a table such as { frames = "
                  "\"selected\" }");
    weft_frame_choice choice = choice_of_count((uint64_t)frames);
    choice.given = true;
    return choice;
}

typedef struct touched_frames {
    int64_t begin, end;
    weft_range range;
} touched_frames;

static bool note_touched_frames(void *context, weft_frames frames) {
    touched_frames *touched = context;
    for (size_t i = 0; i < frames.count; i++) {
        const weft_frame_info *frame = &frames.snapshot->frames.items[frames.first + i];
        if (frame->end > touched->begin && frame->begin < touched->end) {
            touched->range.first_frame = WEFT_MIN(touched->range.first_frame, frame->number);
            touched->range.end_frame = frame->number + 1;
        }
    }
    return true;
}

// As in the overlay, a range of time comes before selected frames.
static bool find_selection(const weft_overlay *overlay, const weft_recording *recording,
                           weft_range *range) {
    if (!overlay) {
        return weft_fail("this program has no overlay, so no frames are selected");
    }
    const double first = setting_number(overlay, "frame");
    const double begin_ms = setting_number(overlay, "range_start_ms");
    const double length_ms = setting_number(overlay, "range_ms");
    if (length_ms > 0) {
        touched_frames touched = {(int64_t)(begin_ms * 1e6 + 0.5),
                                  (int64_t)((begin_ms + length_ms) * 1e6 + 0.5), WEFT_NO_FRAMES};
        const bool walked =
            weft_recording_walk_outline(recording, (weft_range){0}, note_touched_frames, &touched);
        *range = touched.range;
        return walked;
    }
    if (first < 0) {
        return weft_fail("no frames are selected in the overlay");
    }
    *range = (weft_range){.first_frame = (uint64_t)first,
                          .end_frame = (uint64_t)(first + setting_number(overlay, "frame_count"))};
    return true;
}

// Of the current section, or else of the last one of the chosen name.
static weft_range latest_frames(const weft_frame_choice *choice, const weft_recording *recording) {
    weft_range section = weft_recording_current(recording).range;
    weft_part part = {0};
    while (choice->section &&
           weft_recording_next_part(recording, (weft_range){0}, choice->section, &part)) {
        section = part.range;
    }
    const uint64_t end = WEFT_MIN(section.end_frame, weft_end_of_ended_frames(recording));
    if (end <= section.first_frame) {
        return WEFT_NO_FRAMES;
    }
    const uint64_t count = WEFT_MIN(choice->count, end - section.first_frame);
    return (weft_range){.first_frame = end - count, .end_frame = end};
}

static void offer_section_names(weft_prof *prof, int argument, const weft_offers *offers) {
    const weft_recording *recording = weft_prof_hold_recording(prof);
    (void)argument;
    if (!recording) {
        return;
    }
    for (weft_part part = {0}; weft_recording_next_part(recording, (weft_range){0}, NULL, &part);) {
        offers->offer(offers->context, part.section.name);
    }
    weft_session_let_go();
}

static bool has_frames_in(const weft_recording *recording, weft_range range, const char *section) {
    return weft_recording_next_part(recording, range, section, &(weft_part){0});
}

static bool refuse_frames(const weft_frame_choice *choice, const weft_recording *recording) {
    const weft_range extent = weft_recording_extent(recording);
    if (choice->section) {
        return weft_fail("section \"%s\" has none of those frames", choice->section);
    }
    if (!extent.end_frame) {
        return weft_fail("%s has no frames", recording->name);
    }
    return weft_fail("%s has none of those frames: its frames are %" PRIu64 "-%" PRIu64,
                     recording->name, extent.first_frame, extent.end_frame - 1);
}

bool weft_frame_choice_range(weft_prof *prof, const weft_frame_choice *choice,
                             const weft_recording *recording, weft_range *range) {
    // Marks made since the last frame ended are taken in, unless only ended frames are wanted.
    if (recording->live && (choice->kind != WEFT_CHOICE_LATEST || choice->section)) {
        weft_collect();
    }
    if (choice->section && !has_frames_in(recording, (weft_range){0}, choice->section)) {
        return weft_prof_fail_unknown(prof, "section", choice->section, offer_section_names);
    }
    if (choice->kind == WEFT_CHOICE_LATEST) {
        *range = latest_frames(choice, recording);
        return true;
    }
    if (choice->kind == WEFT_CHOICE_SECTION) {
        *range = choice->section ? (weft_range){0} : weft_recording_current(recording).range;
        return true;
    }
    *range = choice->range;
    if (choice->kind == WEFT_CHOICE_SELECTED && !find_selection(prof->overlay, recording, range)) {
        return false;
    }
    const bool narrowed = range->first_frame || range->end_frame;
    if (narrowed && !has_frames_in(recording, *range, choice->section)) {
        return refuse_frames(choice, recording);
    }
    return true;
}
