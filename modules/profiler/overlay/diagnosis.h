// What the overlay shows of hitches, explanations, budgets and a baseline, and what it keeps for
// them between draws.
#pragma once

#include "explain/explain.h"
#include "explain/hitches.h"
#include "history/excerpt.h"
#include "overlay/views.h"
#include "query/budget_check.h"
#include "query/compare.h"

typedef struct weft_hitch_summary {
    uint64_t frame;
    bool found; // a cause stands out
    char text[160];
    WEFT_ARRAY(uint64_t) image; // a copy of its weft_thumbnail, or empty
} weft_hitch_summary;

// All of it is dropped when another history is shown.
typedef struct weft_diagnosis {
    weft_excerpt *excerpt; // the copy of a hitch, if that is the history being shown
    bool has_request;      // from a widget, which cannot change the history under a view
    uint64_t requested_frame;

    weft_findings findings;
    uint64_t findings_frame, findings_pin; // that it was last tried for; the pin is 0 if never
    bool has_findings, reveals_cause;
    WEFT_ARRAY(uint32_t) hosts; // for each stretch of the path: the thread under its fiber, or 0

    weft_hitch_array hitches;
    uint64_t hitches_version;
    WEFT_ARRAY(weft_hitch_summary) summaries;

    weft_limit_list limits;
    weft_budget_check check;
    weft_refresh check_refresh;

    weft_profile profile; // of the scope
    weft_comparison comparison;
    weft_refresh comparison_refresh;
} weft_diagnosis;

// ---- For scripts -----------------------------------------------------------------------------

// Gives bars its delta column, or takes it away if NULL. The profile must stay as it is until it
// is replaced or the overlay is destroyed.
void weft_overlay_set_baseline(weft_overlay *overlay, const weft_profile *baseline);
// Of the selected frame, while the "explain" setting is on; otherwise NULL.
const weft_findings *weft_overlay_findings(weft_overlay *overlay);

// ---- For the overlay's own files -------------------------------------------------------------

// Call it before each build, as it may show another history.
void weft_diagnosis_update(weft_overlay *overlay);
// Call it once the feed has let go of its snapshots.
void weft_diagnosis_release(weft_overlay *overlay);
// Has the next build explain this frame, which may be WEFT_WORST_FRAME.
void weft_request_explanation(weft_overlay *overlay, uint64_t frame);

// The running program's, or those of an opened capture.
const weft_hitch_array *weft_shown_hitches(weft_overlay *overlay);
static inline weft_color weft_hitch_color(const weft_hitch *hitch) {
    return hitch->reason == WEFT_HITCH_REQUESTED ? WEFT_INK_ACCENT : WEFT_INK_ERROR;
}

// The scope against `limits`, renewed a few times a second.
const weft_budget_check *weft_scope_budgets(weft_overlay *overlay);

// view_hitches.c
int weft_hitches_build(weft_overlay *overlay, weft_rect area);
// A recent hitch and the budgets that are broken, beside the HUD's `panel`.
void weft_hud_alerts(weft_overlay *overlay, weft_rect panel);
