// A GPU whose timestamps are what the test says.
#include "tests/profiler/support/scripted_gpu.h"

#include "session/session.h"

enum { SCRIPTED_QUERIES = 1024 };

int64_t scripted_gpu_delay_ns;
static _Thread_local int64_t next_timestamp;
static int64_t timestamps[SCRIPTED_QUERIES];

static void write_timestamp(void *context, void *commands, uint32_t query) {
    (void)context, (void)commands;
    timestamps[query] = next_timestamp;
}

static bool read_clock(void *session, uint64_t *ticks) {
    *ticks = (uint64_t)weft_session_now(session);
    return true;
}

static void read_timestamps(void *session, uint32_t first, uint32_t count, uint64_t *ticks) {
    for (uint32_t i = 0; i < count; i++) {
        if (timestamps[first + i] + scripted_gpu_delay_ns <= weft_session_now(session)) {
            ticks[i] = (uint64_t)timestamps[first + i];
        }
    }
}

weft_gpu scripted_gpu_create(const char *name) {
    weft_session *session = weft_session_hold();
    weft_session_let_go();
    scripted_gpu_delay_ns = 0;
    return weft_gpu_create(&(weft_gpu_config){.name = name,
                                              .query_count = SCRIPTED_QUERIES,
                                              .context = session,
                                              .write = write_timestamp,
                                              .read = read_timestamps,
                                              .now = read_clock});
}

weft_gpu_zone scripted_gpu_begin_in(weft_gpu_list list, const char *channel, const char *name,
                                    int64_t ns) {
    next_timestamp = ns;
    return weft_gpu_begin(list, &(weft_source){.channel = channel, .name = name});
}

weft_gpu_zone scripted_gpu_begin(weft_gpu_list list, const char *name, int64_t ns) {
    return scripted_gpu_begin_in(list, "gpu", name, ns);
}

void scripted_gpu_end(weft_gpu_zone zone, int64_t ns) {
    next_timestamp = ns;
    weft_gpu_end(zone);
}

void scripted_gpu_zone(weft_gpu gpu, const char *name, int64_t begin, int64_t end) {
    scripted_gpu_end(scripted_gpu_begin(weft_gpu_immediate(gpu), name, begin), end);
}
