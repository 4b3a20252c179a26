// fake_gpu.h.
#include "tests/profiler/support/fake_gpu.h"

#include <string.h>

fake_gpu_state fake_gpu;

void fake_gpu_run_query(uint32_t query, uint64_t ticks, uint64_t latency) {
    fake_gpu.ticks[query] = ticks;
    fake_gpu.ready_frame[query] = fake_gpu.frame + latency;
}

void fake_gpu_write(void *context, void *target, uint32_t query) {
    (void)context;
    fake_commands *buffer = target;
    if (buffer) {
        buffer->queries[buffer->count++] = query;
    } else {
        fake_gpu_run_query(query, fake_gpu.next_ticks, fake_gpu.next_latency);
    }
}

static void submit_fake(void *context, const weft_gpu_range *ranges, size_t count) {
    (void)context;
    for (const weft_gpu_range *range = ranges; range < ranges + count; range++) {
        fake_gpu.busy_ranges += range->busy;
        for (uint32_t query = range->first; query < range->first + range->count; query++) {
            assert_true(range->busy || !fake_gpu.in_flight[query]);
            fake_gpu.in_flight[query] = true;
        }
    }
}

static void read_fake(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    (void)context;
    for (uint32_t i = 0; i < count; i++) {
        if (ticks[i] == WEFT_GPU_PENDING_TICKS) {
            assert_true(fake_gpu.in_flight[first + i]);
            fake_gpu.in_flight[first + i] = fake_gpu.frame < fake_gpu.ready_frame[first + i];
            ticks[i] = fake_gpu.in_flight[first + i] ? ticks[i] : fake_gpu.ticks[first + i];
        }
    }
}

weft_gpu_config fake_gpu_config(void) {
    memset(&fake_gpu, 0, sizeof fake_gpu);
    return (weft_gpu_config){.name = "GPU",
                             .query_count = QUERIES,
                             .write = fake_gpu_write,
                             .submit = submit_fake,
                             .read = read_fake};
}

void fake_gpu_start_with(weft_gpu_config config, uint64_t ticks_now) {
    fake_gpu.queue = weft_gpu_create(&config);
    assert_true(fake_gpu.queue.id);
    weft_gpu_calibrate(fake_gpu.queue, ticks_now);
}

void fake_gpu_start(double ns_per_tick, unsigned bits, uint64_t ticks_now) {
    weft_gpu_config config = fake_gpu_config();
    config.ns_per_tick = ns_per_tick;
    config.valid_bits = bits;
    fake_gpu_start_with(config, ticks_now);
}

weft_gpu_zone fake_gpu_begin_on(weft_gpu_list list, const char *name) {
    return weft_gpu_begin(list, &(weft_source){.channel = "gpu", .name = name});
}

weft_gpu_zone fake_gpu_begin(const char *name, uint64_t ticks, uint64_t latency) {
    fake_gpu.next_ticks = ticks;
    fake_gpu.next_latency = latency;
    return fake_gpu_begin_on(weft_gpu_immediate(fake_gpu.queue), name);
}

void fake_gpu_end(weft_gpu_zone zone, uint64_t ticks, uint64_t latency) {
    fake_gpu.next_ticks = ticks;
    fake_gpu.next_latency = latency;
    weft_gpu_end(zone);
}

void fake_gpu_zone(const char *name, uint64_t begin, uint64_t end, uint64_t latency) {
    fake_gpu_end(fake_gpu_begin(name, begin, latency), end, latency);
}

void fake_gpu_record(fake_commands *buffer, const char *name) {
    *buffer = (fake_commands){.list = weft_gpu_list_open(fake_gpu.queue, buffer)};
    weft_gpu_end(fake_gpu_begin_on(buffer->list, name));
}

void fake_gpu_run(const fake_commands *buffer, uint64_t ticks, uint64_t step, uint64_t latency) {
    for (uint32_t i = 0; i < buffer->count; i++) {
        fake_gpu_run_query(buffer->queries[i], ticks + i * step, latency);
    }
}

void fake_gpu_submit(const fake_commands *buffer, uint64_t ticks, uint64_t step, uint64_t latency) {
    weft_gpu_submit(&buffer->list, 1);
    fake_gpu_run(buffer, ticks, step, latency);
}

void fake_gpu_end_frame_at(int64_t ns) {
    fake_gpu.frame++;
    at(ns);
    weft_frame();
    weft_gpu_poll(fake_gpu.queue);
}

void fake_gpu_end_frames(int count) {
    for (int i = 0; i < count; i++) {
        fake_gpu_end_frame_at((int64_t)(fake_gpu.frame + 1) * FRAME_NS);
    }
}
