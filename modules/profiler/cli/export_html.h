// The export to HTML, which opens its own file, at `path`. Sets the error on failure.
#pragma once

#include "cli/files.h"
#include "formats/export_job.h"

bool export_html(weft_export *job, const input *input, const char *path);
