// Explains frames of the running session, and checks what must hold for every critical path.
#pragma once

#include "explain/explain.h"
#include "tests/profiler/support/scripted.h"

// Valid until the next call or forget_findings, which must come before the session ends.
const weft_findings *findings_of(uint64_t frame);
const char *findings_text(void);
// Each stretch as "track state begin-end;", in microseconds from the frame's beginning.
const char *path_text(void);
void forget_findings(void);
