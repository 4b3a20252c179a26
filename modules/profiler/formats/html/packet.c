// The records that say what a recording has: its names, tracks and images.
#include "formats/html/packet.h"

#include "base/show.h"
#include "query/call.h"
#include "recording/death.h"

#include <math.h>

size_t weft_record_open(weft_buffer *out, weft_record_tag tag) {
    const uint8_t head[5] = {(uint8_t)tag};
    weft_buffer_append(out, head, sizeof head);
    return out->bytes.count;
}

void weft_record_close(weft_buffer *out, size_t opened) {
    out->failed |= out->bytes.count - opened > UINT32_MAX;
    if (!out->failed) {
        weft_store_32((uint8_t *)out->bytes.items + opened - 4,
                      (uint32_t)(out->bytes.count - opened));
    }
}

// Twice a whole number, or 1 and then a double's eight bytes.
void weft_put_double(weft_buffer *out, double number) {
    if (number >= 0 && number < 0x1p52 && number == floor(number)) {
        weft_put_number(out, 2 * (uint64_t)number);
        return;
    }
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    weft_put_byte(out, 1);
    for (int i = 0; i < 8; i++) {
        weft_put_byte(out, (uint8_t)(bits >> 8 * i));
    }
}

void weft_put_color(weft_buffer *out, weft_color color) {
    weft_put_number(out, WEFT_RGB(color) & 0xffffff); // swapping twice gives 0xRRGGBB
}

// A death that cannot be read is not mentioned, and reading its frames will say why.
static void put_death(weft_buffer *out, const weft_recording *recording) {
    weft_death death = {0};
    const bool known = recording && weft_recording_death(recording, &death);
    weft_put_string(out, known ? death.text : "");
    weft_put_number(out, death.frame);
}

void weft_pack_about(weft_buffer *out, const weft_page_about *about) {
    const size_t record = weft_record_open(out, WEFT_RECORD_ABOUT);
    weft_put_number(out, about->use);
    weft_put_number(out, about->commands);
    weft_put_number(out, about->images);
    weft_put_string(out, about->name);
    weft_put_string(out, about->warning);
    put_death(out, about->recording);
    for (size_t i = 0; i < about->details->count; i++) {
        weft_put_string(out, about->details->items[i].key);
        weft_put_string(out, about->details->items[i].value);
    }
    weft_record_close(out, record);
}

void weft_pack_sites(weft_buffer *out, const weft_catalog *catalog, uint32_t *known) {
    const uint32_t count = weft_catalog_count(catalog);
    if (*known >= count) {
        return;
    }
    const size_t record = weft_record_open(out, WEFT_RECORD_SITES);
    weft_put_number(out, *known);
    for (; *known < count; ++*known) {
        const weft_site *site = weft_catalog_site(catalog, *known);
        weft_put_string(out, site->source.channel);
        weft_put_string(out, weft_site_shown(site));
        weft_put_string(out, site->signature ? site->source.name : "");
        weft_put_string(out, weft_show_place(&site->source).text);
        weft_put_color(out, site->kind == WEFT_SITE_PLOT ? weft_source_hue(&site->source, 0)
                                                         : weft_source_color(&site->source));
        weft_put_number(out, site->source.style >> 24);
        weft_put_number(out, *known - site->canonical);
    }
    weft_record_close(out, record);
}

void weft_pack_tracks(weft_buffer *out, weft_frames frames) {
    weft_track_list tracks = {0};
    out->failed |= !weft_tracks_list(frames, out->memory, &tracks);
    const size_t record = weft_record_open(out, WEFT_RECORD_TRACKS);
    for (size_t i = 0; i < tracks.count; i++) {
        weft_track_name fallback;
        weft_put_number(out, tracks.items[i].id);
        weft_put_number(out, tracks.items[i].kind);
        weft_put_number(out, tracks.items[i].ended);
        weft_put_signed(out, tracks.items[i].group);
        weft_put_string(out,
                        weft_track_label(frames.snapshot->catalog, &tracks.items[i], &fallback));
    }
    weft_record_close(out, record);
    weft_array_release(out->memory, &tracks);
}

void weft_pack_image(weft_buffer *out, const weft_thumbnail *image, uint64_t last) {
    if (image) {
        const size_t record = weft_record_open(out, WEFT_RECORD_IMAGE);
        weft_put_number(out, image->frame);
        weft_put_number(out, last);
        weft_put_number(out, image->width);
        weft_put_number(out, image->height);
        weft_buffer_append(out, image->tiles, weft_thumbnail_bytes(image->width, image->height));
        weft_record_close(out, record);
    }
}
