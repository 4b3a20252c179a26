// Joins the engine's module hooks to Weft.
#include "plugin/profiler_module.h"

#include <weft/weft.h>

static bool start(void *context, error_message *error) {
    (void)context;
    return weft_init(NULL) == 0 || error_set(error, "%s", weft_last_error());
}

static void log_line(void *context, log_severity severity, const char *text) {
    static const uint32_t styles[] = {[LOG_WARNING] = WEFT_WARNING, [LOG_ERROR] = WEFT_ERROR};
    (void)context;
    WEFT_MESSAGE_STYLED(styles[severity], "%s", text);
}

static void frame_end(void *context, uint64_t frame) {
    (void)context, (void)frame;
    weft_frame();
}

static void stop(void *context) {
    (void)context;
    weft_shutdown();
}

const engine_module *profiler_module(void) {
    static const engine_module module = {
        .name = "profiler",
        .start = start,
        .log_line = log_line,
        .frame_end = frame_end,
        .stop = stop,
    };
    return &module;
}
