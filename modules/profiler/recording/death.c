// Works out a run's death from its black box's notes.
#include "recording/death.h"

bool weft_recording_death(const weft_recording *recording, weft_death *out) {
    *out = recording->death ? *recording->death : (weft_death){0};
    return true;
}

const char *weft_death_kind_name(weft_death_kind kind) {
    static const char *const names[WEFT_DEATH_KINDS] = {
        "none", "fault", "stack_overflow", "abort", "exception", "killed", "hang", "deadlock"};
    return names[kind];
}
