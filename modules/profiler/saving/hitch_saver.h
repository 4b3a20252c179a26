// For hosts of hitch saving that can show a warning. weft_hitch_save_stop has only its result, and
// so reports a skipped hitch as a failure.
#pragma once

#include <stdbool.h>

// As weft_hitch_save_stop, but a skipped hitch is no failure.
bool weft_hitch_saver_stop(void);
// Whether a hitch has been skipped since the last call. If so, it sets the error to say why.
bool weft_hitch_saver_take_skip(void);
