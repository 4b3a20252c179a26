// The reports on what the operating system did. Their columns are in report.c's table.
#pragma once

#include "reports/report.h"

bool weft_report_cpu_time(const weft_report_run *run);
bool weft_report_threads(const weft_report_run *run);
bool weft_report_functions(const weft_report_run *run);
