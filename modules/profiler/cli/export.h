// The exports that need more of the command than a weft_export has. Each sets the error on failure.
#pragma once

#include "cli/files.h"
#include "formats/export_job.h"

// This one opens its own file.
bool export_html(weft_export *job, const input *input, const arguments *arguments);
bool export_zones_csv(weft_export *job, const input *input, const arguments *arguments);
bool export_frames_csv(weft_export *job, const input *input, const arguments *arguments);
