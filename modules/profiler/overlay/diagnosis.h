// Explanations and the baseline, for scripts.
#pragma once

#include "explain/explain.h"
#include "query/compare.h"
#include "recording/run_profile.h"

#include <weft/overlay.h>

// Gives bars its delta column, or takes it away if NULL. The profile must stay as it is until it
// is replaced or the overlay is destroyed.
void weft_overlay_set_baseline(weft_overlay *overlay, const weft_run_profile *baseline);
// Of the selected frame, while the "explain" setting is on; otherwise NULL.
const weft_findings *weft_overlay_findings(weft_overlay *overlay);
