// Hitches as rows.
#include "reports/hitch_rows.h"

#include "reports/table.h"

#include <inttypes.h>

void weft_hitches_print(const weft_hitch_array *list, weft_buffer *out) {
    weft_table table = weft_table_start(out->memory, "rrrrrl");
    weft_table_heading(&table, "frame|at|took|median|slow frames|why");
    for (size_t i = 0; i < list->count; i++) {
        const weft_hitch *hitch = &list->items[i];
        weft_table_cell(&table, "%" PRIu64, hitch->frame);
        weft_table_cell(&table, "%s s", weft_format_fixed((double)hitch->begin_ns / 1e9, 1).text);
        weft_table_text(&table, weft_format_duration(hitch->duration_ns).text);
        weft_table_text(&table,
                        hitch->median_ns ? weft_format_duration(hitch->median_ns).text : "-");
        weft_table_cell(&table, "%" PRIu32, hitch->slow_frames);
        weft_table_text(&table, hitch->text);
    }
    weft_table_finish(&table, out);
}
