#include "tests/profiler/support/sighted.h"

#include "tests/profiler/support/scripted.h"

#include "record/thread.h"
#include "session/session.h"

#include <stdio.h>

WEFT_OUT_OF_LINE uint32_t sighted_thread(void) {
    return atomic_load(&weft_this_thread->usage.track);
}

static void store_thread_id(void *out) {
    *(uint32_t *)out = sighted_thread();
}

uint32_t sighted_worker(int thread) {
    uint32_t id = 0;
    on_thread(thread, store_thread_id, &id);
    assert_int_not_equal(id, 0);
    return id;
}

uint32_t sighted_stack(const char *functions) {
    weft_session *session = weft_session_hold();
    uint32_t frame = 0;
    while (functions && *functions) {
        const size_t length = strcspn(functions, ";");
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)length, functions);
        char *library = strchr(name, '@');
        if (library) {
            *library++ = 0;
        }
        const weft_source source = {.name = name, .function = library ? library : "game"};
        const uint32_t site = weft_recorder_site(&session->recorder, WEFT_SITE_CODE, &source);
        frame = weft_stacks_add(&session->recorder.catalog.stacks, &session->memory,
                                (weft_stack_frame){frame, site});
        functions += length + (functions[length] != 0);
    }
    weft_session_let_go();
    return 2 * frame;
}

void sighted(scripted_sighting given) {
    weft_session *session = weft_session_hold();
    const weft_source call = {.name = given.call, .file = given.file};
    const weft_queued_sighting sighting = {
        .time = weft_session_now(session),
        .track = given.thread ? given.thread : sighted_thread(),
        .owner = given.owner,
        .stack = sighted_stack(given.stack),
        .call = given.call ? weft_recorder_site(&session->recorder, WEFT_SITE_CALL, &call) : 0,
        .doing = given.doing};
    weft_sighting_queue *queue = &session->collector.sightings;
    const bool added = weft_sighting_queue_open(queue, &session->memory) &&
                       weft_sighting_queue_add(queue, &sighting);
    weft_session_let_go();
    assert_int_not_equal(sighting.track, 0);
    assert_true(added);
}
