// For hosts of hitch saving that can show a warning. weft_hitch_save_stop has only its result, and
// so reports a skipped hitch as a failure.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// As weft_hitch_save_start, for saving that is on by default. It gives way to any later start.
bool weft_hitch_saver_start_unasked(const char *folder, uint64_t disk_budget);
// Whether that is what is running.
bool weft_hitch_saver_is_unasked(void);

// As weft_hitch_save_stop, but a skipped hitch is no failure.
bool weft_hitch_saver_stop(void);
// Whether a hitch has been skipped since the last call. If so, it sets the error to say why.
bool weft_hitch_saver_take_skip(void);
