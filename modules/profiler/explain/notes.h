// What an explanation cannot vouch for, and what else its reader should know.
#pragma once

#include "explain/blame.h"

// Fills in the caveats and notes, and the summary. False when out of memory.
bool weft_findings_add_notes(weft_findings *findings, const weft_inquiry *inquiry);

// For that, in headline.c.
void weft_findings_headline(const weft_findings *findings, weft_buffer *out);
