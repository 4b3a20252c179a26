// A run's death as JSON.
#pragma once

#include "recording/death.h"
#include "reports/json_writer.h"

// Adds the key "death" to the open object, if the run died or has hung. Sets the error on failure.
bool weft_death_write_json(const weft_recording *recording, weft_memory *memory,
                           weft_json_writer *json);
