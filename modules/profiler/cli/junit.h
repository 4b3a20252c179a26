// A gate's results as JUnit XML.
#pragma once

#include "recording/gate.h"

// Each budget of each section is a test, and so are the missing frames, if any. Tests are named
// after `capture` too, so that those of several captures stay apart.
void junit_write(weft_buffer *out, const char *suite, const char *capture, const weft_gate *gate);
