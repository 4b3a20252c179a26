// Weft's estimate of its own cost, as `weft info` prints it.
#pragma once

#include "query/own_cost.h"
#include "reports/json_writer.h"

// The key "cost", which is null if the cost is not known.
void weft_cost_add_json(const weft_own_cost *cost, const weft_catalog *catalog,
                        weft_json_writer *json);
// Each appends nothing if it has nothing to say.
void weft_cost_describe(const weft_own_cost *cost, weft_buffer *out);
void weft_cost_print_zones(const weft_own_cost *cost, const weft_catalog *catalog,
                           weft_buffer *out);
