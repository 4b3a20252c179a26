// When to ask the system for a thread's name, and what to do with the answer.
#include "history/thread_names.h"

enum { FIRST_ASKINGS_A_BLOCK = 16, LATER_ASKINGS_A_BLOCK = 2, MOST_BLOCKS_BETWEEN_ASKING = 256 };

static bool goes_by_system_name(const weft_stream *stream) {
    return stream->reader.thread && !stream->reader.has_given_name;
}

void weft_thread_names_take(weft_decoder *decoder, weft_stream *stream, const weft_os_name *name) {
    if (!goes_by_system_name(stream) || !*name->text) {
        return;
    }
    weft_open_track *track = stream->reader.thread;
    const uint32_t site =
        weft_recorder_site(decoder->recorder, WEFT_SITE_TRACK, &(weft_source){.name = name->text});
    if (site && site != track->info.name) {
        weft_builder_describe(decoder->builder, track, site, track->info.group);
    }
}

bool weft_thread_names_ask(weft_decoder *decoder, weft_stream *stream) {
    if (!goes_by_system_name(stream)) {
        return false;
    }
    weft_os_name name;
    if (weft_os_thread_name(stream->os_thread, &name)) {
        weft_thread_names_take(decoder, stream, &name);
    }
    return true;
}

void weft_thread_names_update(weft_decoder *decoder, weft_stream *streams) {
    unsigned firsts_left = FIRST_ASKINGS_A_BLOCK, laters_left = LATER_ASKINGS_A_BLOCK;
    for (weft_stream *stream = streams; stream; stream = stream->next) {
        struct weft_stream_reader *reader = &stream->reader;
        unsigned *left = reader->blocks_between_asking ? &laters_left : &firsts_left;
        if (reader->blocks_until_asking) {
            reader->blocks_until_asking--;
        } else if (*left && weft_thread_names_ask(decoder, stream)) {
            --*left;
            reader->blocks_until_asking = reader->blocks_between_asking;
            reader->blocks_between_asking =
                WEFT_MIN(2 * reader->blocks_between_asking + 1, MOST_BLOCKS_BETWEEN_ASKING);
        }
    }
}
