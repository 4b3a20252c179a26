// What the system says of the machine. There is a file for each platform.
#pragma once

#include "recording/details.h"

#include <stdio.h>

// Adds "program", "date", "system", "cpu", "cores" and "compiler", as far as they are known; and
// a new "run_id", by which a reader knows the captures of one run.
void weft_details_describe_machine(weft_details *details);
// The system's physical memory, or 0 if that is not known.
size_t weft_machine_memory(void);
// Whether a running program's black box is writing this file.
bool weft_machine_is_writing(FILE *file);
