// weft export to one HTML file, which the library writes.
#include "cli/export_html.h"
#include "capture/html.h"
#include "history/excerpt.h"
#include "query/contents.h"

bool export_html(weft_export *job, const input *input, const char *path) {
    const weft_frames frames = input->frames;
    if (!frames.count) {
        return weft_fail("%s has no frames", input->path);
    }
    const weft_frame_info *first = &frames.snapshot->frames.items[frames.first];
    weft_html_saver *saver = weft_html_saver_create(&(weft_html_request){
        .path = path,
        .history =
            input->snapshot.excerpt ? &input->snapshot.excerpt->history : input->snapshot.history,
        .range = {.first_frame = first->number, .end_frame = first[frames.count - 1].number + 1},
        .details = &input->capture->details,
        .warning = input->capture->missing,
    });
    if (!saver) {
        return false;
    }
    output_guard(weft_html_saver_file(saver));
    const bool written = weft_html_saver_finish(saver, &job->bytes);
    output_guard(NULL);
    weft_html_saver_destroy(saver);
    job->records = weft_contents_of(frames).zones;
    return written;
}
