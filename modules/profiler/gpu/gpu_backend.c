// What the back ends share.
#include "gpu/gpu_backend.h"

#include "gpu/gpu_pool.h"
#include "session/session.h"

enum { GPU_MOST_QUERIES = 1 << 20 };

bool weft_gpu_check_query_count(uint32_t *query_count) {
    *query_count = *query_count ? *query_count : WEFT_GPU_DEFAULT_QUERIES;
    return (*query_count >= WEFT_GPU_PAGE_SIZE && *query_count <= GPU_MOST_QUERIES) ||
           weft_fail("query_count is %u, and must be from %d to %d", *query_count,
                     WEFT_GPU_PAGE_SIZE, GPU_MOST_QUERIES);
}

// Four words, so that what follows is aligned as malloc's memory is.
typedef struct gpu_backend_header {
    weft_allocator allocator;
    size_t size;
} gpu_backend_header;

void *weft_gpu_backend_allocate(size_t size) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return NULL;
    }
    const weft_allocator host = session->host_allocator;
    weft_session_let_go();
    size += sizeof(gpu_backend_header);
    gpu_backend_header *header = host.allocate(host.context, size);
    if (!header) {
        weft_fail("cannot time the GPU: out of memory");
        return NULL;
    }
    memset(header, 0, size);
    *header = (gpu_backend_header){host, size};
    return header + 1;
}

void weft_gpu_backend_release(void *memory) {
    if (memory) {
        gpu_backend_header *header = (gpu_backend_header *)memory - 1;
        header->allocator.release(header->allocator.context, header, header->size);
    }
}
