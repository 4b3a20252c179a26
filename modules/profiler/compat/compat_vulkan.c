// Vulkan's timestamps for profilers that name no submit. Weft's own back end resets queries at each
// submit, so this one has a ring of them, and resets each after it has been read.
#include "compat/compat_gpu.h"

#include "base/compiler.h"
#include "base/error.h"
#include "gpu/gpu_vulkan_api.h"

#include <stdlib.h>

enum {
    RING_QUERIES = WEFT_COMPAT_QUERY_NUMBERS,
    // A reset that is in a command buffer has the other half of a lap in which to run.
    RING_IN_FLIGHT = RING_QUERIES / 2,
    RING_READ_AT_ONCE = 256,
    RING_PATIENCE = 32 // readings for which a query may be missing while later ones are in
};

struct weft_compat_timestamps {
    weft_vk_functions vk;
    weft_vk_device device;
    weft_vk_handle pool;
    atomic_bool is_being_read;
    // Queries are reset before the first of these, read before the next, and written before the
    // last.
    _Atomic uint64_t reset;
    uint64_t read;
    _Atomic uint64_t written;
    uint64_t overtaken_before; // a query that came in while the one at `read` did not
    unsigned readings_overtaken;
};

static bool reset_ring_on_queue(weft_compat_timestamps *ring, weft_vk_queue queue,
                                weft_vk_commands commands) {
    const weft_vk_functions *vk = &ring->vk;
    const weft_vk_begin_info begin = {.type = WEFT_VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = WEFT_VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (vk->BeginCommandBuffer(commands, &begin) != WEFT_VK_SUCCESS) {
        return false;
    }
    vk->CmdResetQueryPool(commands, ring->pool, 0, RING_QUERIES);
    if (vk->EndCommandBuffer(commands) != WEFT_VK_SUCCESS) {
        return false;
    }
    const weft_vk_submit_info submit = {
        .type = WEFT_VK_STRUCTURE_TYPE_SUBMIT_INFO, .command_count = 1, .commands = &commands};
    if (vk->QueueSubmit(queue, 1, &submit, 0) != WEFT_VK_SUCCESS) {
        return false;
    }
    return vk->QueueWaitIdle(queue) == WEFT_VK_SUCCESS;
}

static bool take_vulkan_functions(weft_vk_functions *vk, const weft_compat_vulkan_ *given) {
#define TAKE(name) \
    (memcpy((void *)&vk->name, (const void *)&given->name, sizeof vk->name), vk->name)
    const bool has_common = TAKE(GetPhysicalDeviceProperties) && TAKE(CreateQueryPool) &&
                            TAKE(DestroyQueryPool) && TAKE(GetQueryPoolResults) &&
                            TAKE(CmdWriteTimestamp);
    const bool resets_on_queue = TAKE(CmdResetQueryPool) && TAKE(BeginCommandBuffer) &&
                                 TAKE(EndCommandBuffer) && TAKE(QueueSubmit) &&
                                 TAKE(QueueWaitIdle) && given->queue && given->commands;
    return has_common && (TAKE(ResetQueryPool) || resets_on_queue);
}

static bool open_ring(weft_compat_timestamps *ring, const weft_compat_vulkan_ *given) {
    if (!take_vulkan_functions(&ring->vk, given) || !given->physical_device || !given->device) {
        return weft_fail("a Vulkan handle or function that is needed is NULL");
    }
    ring->device = given->device;
    const weft_vk_query_pool_info info = {.type = WEFT_VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                          .query_type = WEFT_VK_QUERY_TYPE_TIMESTAMP,
                                          .query_count = RING_QUERIES};
    const int result = ring->vk.CreateQueryPool(ring->device, &info, NULL, &ring->pool);
    if (result != WEFT_VK_SUCCESS) {
        ring->pool = 0;
        return weft_fail("vkCreateQueryPool failed with %d", result);
    }
    if (ring->vk.ResetQueryPool) {
        ring->vk.ResetQueryPool(ring->device, ring->pool, 0, RING_QUERIES);
        return true;
    }
    return reset_ring_on_queue(ring, given->queue, given->commands) ||
           weft_fail("the Vulkan command buffer that resets the queries could not be run");
}

weft_compat_timestamps *weft_compat_timestamps_create(const weft_compat_vulkan_ *vulkan,
                                                      double *ns_per_tick) {
    weft_compat_timestamps *ring = calloc(1, sizeof *ring);
    if (!ring) {
        weft_fail("out of memory");
        return NULL;
    }
    if (!open_ring(ring, vulkan)) {
        weft_compat_timestamps_destroy(ring);
        return NULL;
    }
    weft_vk_properties properties;
    ring->vk.GetPhysicalDeviceProperties(vulkan->physical_device, &properties);
    *ns_per_tick = properties.limits.timestamp_period;
    return ring;
}

void weft_compat_timestamps_destroy(weft_compat_timestamps *ring) {
    if (ring && ring->pool) {
        ring->vk.DestroyQueryPool(ring->device, ring->pool, NULL);
    }
    free(ring);
}

bool weft_compat_timestamps_write(weft_compat_timestamps *ring, void *commands, uint32_t *number) {
    uint64_t next = atomic_load(&ring->written);
    do {
        if (!commands || (int64_t)(next - atomic_load(&ring->reset)) >= RING_IN_FLIGHT) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&ring->written, &next, next + 1));
    *number = next % RING_QUERIES;
    ring->vk.CmdWriteTimestamp(commands, WEFT_VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, ring->pool,
                               *number);
    return true;
}

// How many from `first` on, and before `end`, lie side by side in the pool.
static uint32_t ring_stretch(uint64_t first, uint64_t end, uint32_t most) {
    return (uint32_t)WEFT_MIN(WEFT_MIN(end - first, most), RING_QUERIES - first % RING_QUERIES);
}

// Returns the end of the last one that is in.
static uint64_t supply_ring_results(weft_compat_timestamps *ring, weft_compat_gpu_ *gpu) {
    uint64_t reached = ring->read;
    for (uint64_t at = ring->read, end = atomic_load(&ring->written); at < end;) {
        struct {
            uint64_t ticks, is_available;
        } results[RING_READ_AT_ONCE] = {{0}};
        const uint32_t count = ring_stretch(at, end, RING_READ_AT_ONCE);
        ring->vk.GetQueryPoolResults(ring->device, ring->pool, at % RING_QUERIES, count,
                                     sizeof results, results, sizeof *results,
                                     WEFT_VK_QUERY_RESULT_64_BIT |
                                         WEFT_VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
        for (uint32_t i = 0; i < count; i++, at++) {
            if (results[i].is_available) {
                weft_compat_gpu_supply_(gpu, at % RING_QUERIES, results[i].ticks);
                ring->read += ring->read == at;
                reached = at + 1;
            }
        }
    }
    return reached;
}

// Commands that are never submitted would otherwise stop the ring.
static void pass_missing_queries(weft_compat_timestamps *ring, uint64_t reached) {
    if (ring->read >= ring->overtaken_before) {
        ring->overtaken_before = reached;
        ring->readings_overtaken = 0;
    } else if (++ring->readings_overtaken == RING_PATIENCE) {
        ring->read = ring->overtaken_before;
    }
}

static void reset_read_queries(weft_compat_timestamps *ring, void *commands) {
    for (uint64_t at = atomic_load(&ring->reset); at < ring->read;) {
        const uint32_t count = ring_stretch(at, ring->read, RING_QUERIES);
        if (ring->vk.ResetQueryPool) {
            ring->vk.ResetQueryPool(ring->device, ring->pool, at % RING_QUERIES, count);
        } else {
            ring->vk.CmdResetQueryPool(commands, ring->pool, at % RING_QUERIES, count);
        }
        at += count;
        atomic_store(&ring->reset, at);
    }
}

void weft_compat_timestamps_read(weft_compat_timestamps *ring, weft_compat_gpu_ *gpu,
                                 void *commands) {
    if (atomic_exchange(&ring->is_being_read, true)) {
        return;
    }
    pass_missing_queries(ring, supply_ring_results(ring, gpu));
    if (ring->vk.ResetQueryPool || commands) {
        reset_read_queries(ring, commands);
    }
    atomic_store(&ring->is_being_read, false);
}
