// A check of budgets as JUnit XML, which CI servers show as a test for each.
#pragma once

#include "query/budgets.h"

// A broken budget is a failure, and one that matched nothing an error.
void junit_write(weft_buffer *out, const char *suite, const weft_limit_list *limits,
                 const weft_budget_check *check);
