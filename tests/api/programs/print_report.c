// print_report NAME CAPTURE: prints a report that it finds by name, as every surface does.
#include "capture/capture.h"
#include "reports/report.h"

#include <stdio.h>

int main(int count, char **words) {
    const weft_report *report = count == 3 ? weft_report_find(words[1]) : NULL;
    weft_capture *capture = report ? weft_capture_open(words[2], (weft_capture_options){0}) : NULL;
    if (!capture) {
        return 1;
    }
    const weft_report_request request = {
        .report = report, .recording = &capture->recording, .memory = &capture->memory};
    weft_buffer text = {.memory = &capture->memory};
    const bool printed = weft_report_print(&request, &text);
    fputs(weft_buffer_text(&text), stdout);
    weft_buffer_release(&text);
    weft_capture_close(capture);
    return !printed;
}
