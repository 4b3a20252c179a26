// What a zone's name suggests. That is never enough to blame a zone, but it lets weaker evidence
// do.
#pragma once

#include "record/catalog.h"

typedef enum weft_zone_sense {
    WEFT_SENSE_NONE,
    WEFT_SENSE_WAITS,  // for another thread, as in "WaitForJobs" or "ai/join"
    WEFT_SENSE_PACES,  // for the display or a timer, as in "wait for vsync"
    WEFT_SENSE_DEVICE, // for something that records no zones, as in "wait for GPU"
} weft_zone_sense;

weft_zone_sense weft_zone_sense_of(const weft_catalog *catalog, uint32_t site);
