// A comparison for the page: the rows of `weft compare`, and how each row went through each run.
#include "formats/html/packet_comparison.h"

#include "base/privacy.h"
#include "formats/html/packet_rows.h"
#include "reports/comparison_report.h"

enum { MOST_CHARTED_ROWS = 200 };

// Empties `text`, which may name files.
static void put_compared_text(weft_buffer *out, weft_buffer *text) {
    weft_put_byte(text, 0);
    if (!text->failed) {
        weft_privacy_hide(text->bytes.items, WEFT_SECRET_CERTAIN);
        weft_put_string(out, text->bytes.items);
    }
    out->failed |= text->failed;
    text->bytes.count = 0;
}

static void put_differing_details(weft_buffer *out, const weft_compared_runs *runs) {
    static const weft_field fields[] = {
        WEFT_FIELD("differs", TEXT), WEFT_FIELD("before", TEXT), WEFT_FIELD("after", TEXT), {0}};
    weft_row_packer packer;
    weft_rows *rows = weft_row_packer_start(&packer, fields, (weft_row_choice){0}, out);
    weft_detail_difference difference;
    for (size_t cursor = 0; weft_details_next_difference(runs->details, &cursor, &difference);) {
        WEFT_ADD_ROW(rows, weft_text_cell(difference.key), weft_text_cell(difference.values[0]),
                     weft_text_cell(difference.values[1]));
    }
    weft_rows_finish(rows);
}

static const weft_profile_row *row_of_delta(const weft_profile *profile, const weft_delta *delta) {
    if (!delta->zone) {
        return &profile->rows.items[delta->gpu ? WEFT_PROFILE_GPU_ROW : WEFT_PROFILE_FRAME_ROW];
    }
    for (size_t i = WEFT_PROFILE_FIRST_ZONE; i < profile->rows.count; i++) {
        const weft_profile_row *row = &profile->rows.items[i];
        if (row->gpu == delta->gpu && !strcmp(weft_profile_text(profile, row->name), delta->name) &&
            !strcmp(weft_profile_text(profile, row->channel), delta->channel)) {
            return row;
        }
    }
    return NULL;
}

// For each run: its first bin's first frame, the frames in a bin, and each bin's time a frame plus
// 1, or 0 for a bin with no frames.
static void put_courses(weft_buffer *out, const weft_compared_section *section,
                        const weft_delta *delta) {
    for (size_t run = 0; run < section->profiles.count; run++) {
        const weft_profile *profile = &section->profiles.items[run];
        const weft_profile_row *row = row_of_delta(profile, delta);
        weft_put_number(out, profile->first_bin << profile->bin_shift);
        weft_put_number(out, (uint64_t)1 << profile->bin_shift);
        weft_put_number(out, row ? profile->bin_count : 0);
        for (size_t bin = 0; row && bin < profile->bin_count; bin++) {
            const size_t frames = profile->bin_frames[delta->gpu][bin];
            weft_put_number(out,
                            frames ? (uint64_t)WEFT_MAX(row->bins[bin].ns, 0) / frames + 1 : 0);
        }
    }
}

// The frame, then the GPU if both sides have its times, then the zones. NULL past the last.
static const weft_delta *compared_row(const weft_comparison *comparison, size_t index) {
    const size_t wholes = comparison->gpu.ns[0] > 0 && comparison->gpu.ns[1] > 0 ? 2 : 1;
    if (index < wholes) {
        return index ? &comparison->gpu : &comparison->frame;
    }
    return index - wholes < comparison->zones.count ? &comparison->zones.items[index - wholes]
                                                    : NULL;
}

static void pack_compared_section(weft_buffer *out, const weft_compared_section *section,
                                  weft_buffer *text) {
    const weft_comparison *comparison = &section->comparison;
    const size_t record = weft_record_open(out, WEFT_RECORD_COMPARED_SECTION);
    weft_put_string(out, section->name);
    weft_put_number(out, section->ranges[1].first_frame);
    weft_put_string(out, weft_outcome_name(weft_comparison_outcome_of(comparison)));
    weft_comparison_describe_frames(comparison, text);
    put_compared_text(out, text);
    weft_row_packer packer;
    weft_rows *rows = weft_row_packer_start(&packer, weft_delta_fields, (weft_row_choice){0}, out);
    for (size_t i = 0; compared_row(comparison, i); i++) {
        weft_delta_add_row(compared_row(comparison, i), rows);
    }
    weft_rows_finish(rows);
    for (size_t i = 0; i < MOST_CHARTED_ROWS && compared_row(comparison, i); i++) {
        put_courses(out, section, compared_row(comparison, i));
    }
    weft_record_close(out, record);
}

void weft_pack_comparison(weft_buffer *out, const weft_compared_runs *runs,
                          const char *const names[2]) {
    weft_buffer text = {.memory = out->memory};
    weft_home_find();
    weft_pack_about(out, &(weft_page_about){.use = WEFT_PAGE_COMPARISON,
                                            .name = "",
                                            .warning = "",
                                            .details = &runs->runs[1]->details});
    const size_t record = weft_record_open(out, WEFT_RECORD_COMPARISON);
    for (int side = 0; side < 2; side++) {
        weft_buffer_printf(&text, "%s", names[side]);
        put_compared_text(out, &text);
        weft_put_number(out, runs->run_counts[side]);
    }
    weft_put_string(out, weft_outcome_name(runs->outcome));
    weft_compared_runs_print_outcome(runs, &text);
    put_compared_text(out, &text);
    weft_put_number(out, runs->deciding);
    put_differing_details(out, runs);
    weft_record_close(out, record);
    for (size_t i = 0; i < runs->sections.count; i++) {
        pack_compared_section(out, &runs->sections.items[i], &text);
    }
    weft_record_close(out, weft_record_open(out, WEFT_RECORD_END));
    weft_buffer_release(&text);
}
