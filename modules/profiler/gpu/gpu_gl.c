// <weft/gl.h>: timestamp queries through the host's function pointers.
#include <weft/gl.h>

#include "base/error.h"
#include "session/session.h"

#include <weft/gpu.h>

#ifdef _WIN32
#define GL_CALL __stdcall
#else
#define GL_CALL
#endif

enum {
    ENUM_RENDERER = 0x1f01,
    ENUM_MAJOR_VERSION = 0x821b,
    ENUM_MINOR_VERSION = 0x821c,
    ENUM_QUERY_COUNTER_BITS = 0x8864,
    ENUM_QUERY_RESULT = 0x8866,
    ENUM_QUERY_RESULT_AVAILABLE = 0x8867,
    ENUM_TIMESTAMP = 0x8e28,
    ENUM_QUERY_BUFFER = 0x9192,
    ENUM_QUERY_BUFFER_BINDING = 0x9193,
};

enum { GL_QUERY_COUNT = 4096, GL_MAX_DEPTH = 64, GL_CALIBRATION_PERIOD_NS = 1000000000 };

typedef struct gl_functions {
    void(GL_CALL *GenQueries)(int count, unsigned *queries);
    void(GL_CALL *DeleteQueries)(int count, const unsigned *queries);
    void(GL_CALL *QueryCounter)(unsigned query, unsigned target);
    void(GL_CALL *GetQueryiv)(unsigned target, unsigned name, int *out);
    void(GL_CALL *GetQueryObjectiv)(unsigned query, unsigned name, int *out);
    void(GL_CALL *GetQueryObjectui64v)(unsigned query, unsigned name, uint64_t *out);
    void(GL_CALL *GetIntegerv)(unsigned name, int *out);
    void(GL_CALL *GetInteger64v)(unsigned name, int64_t *out);
    const char *(GL_CALL *GetString)(unsigned name);
    void(GL_CALL *BindBuffer)(unsigned target, unsigned buffer);
    void(GL_CALL *Flush)(void);
} gl_functions;

struct weft_gl {
    weft_allocator allocator; // the host's, as this may outlast the session
    gl_functions gl;
    weft_gpu gpu;
    bool software, has_query_buffers;
    int64_t calibrated_at;
    unsigned depth;
    weft_gpu_zone stack[GL_MAX_DEPTH];
    unsigned queries[GL_QUERY_COUNT];
};

static bool load_gl_function(void *(*get_proc)(const char *), const char *name, void *pointer) {
    void *address = get_proc(name);
    memcpy(pointer, &address, sizeof address);
    return address || weft_fail("cannot time the GPU: the OpenGL driver has no %s", name);
}

static bool load_gl_functions(gl_functions *gl, void *(*get_proc)(const char *)) {
#define LOAD(name) load_gl_function(get_proc, "gl" #name, (void *)&gl->name)
    return LOAD(GenQueries) && LOAD(DeleteQueries) && LOAD(QueryCounter) && LOAD(GetQueryiv) &&
           LOAD(GetQueryObjectiv) && LOAD(GetQueryObjectui64v) && LOAD(GetIntegerv) &&
           LOAD(GetInteger64v) && LOAD(GetString) && LOAD(BindBuffer) && LOAD(Flush);
#undef LOAD
}

// Asking for the result before it is available would wait for the GPU.
static bool read_gl_query(void *context, uint32_t query, uint64_t *ticks) {
    const weft_gl *self = context;
    int available = 0;
    self->gl.GetQueryObjectiv(self->queries[query], ENUM_QUERY_RESULT_AVAILABLE, &available);
    if (available) {
        self->gl.GetQueryObjectui64v(self->queries[query], ENUM_QUERY_RESULT, ticks);
    }
    return available;
}

static void calibrate_gl(weft_gl *self, int64_t now) {
    int64_t ticks = 0;
    self->gl.GetInteger64v(ENUM_TIMESTAMP, &ticks);
    weft_gpu_calibrate(self->gpu, (uint64_t)ticks);
    self->calibrated_at = now;
}

static bool start_gl(weft_gl *self, const char *name, void *(*get_proc)(const char *)) {
    if (!load_gl_functions(&self->gl, get_proc)) {
        return false;
    }
    int major = 0, minor = 0, bits = 0;
    self->gl.GetIntegerv(ENUM_MAJOR_VERSION, &major);
    self->gl.GetIntegerv(ENUM_MINOR_VERSION, &minor);
    const char *renderer = self->gl.GetString(ENUM_RENDERER);
    if (!renderer) {
        return weft_fail("cannot time the GPU: no OpenGL context is current");
    }
    self->gl.GetQueryiv(ENUM_TIMESTAMP, ENUM_QUERY_COUNTER_BITS, &bits);
    if (bits <= 0) {
        return weft_fail("cannot time the GPU: the timestamps of %s have no bits", renderer);
    }
    self->software = strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe");
    self->has_query_buffers = major * 10 + minor >= 44;
    self->gpu = weft_gpu_create(&(weft_gpu_config){.name = name,
                                                   .valid_bits = (unsigned)bits,
                                                   .query_count = GL_QUERY_COUNT,
                                                   .read = read_gl_query,
                                                   .context = self});
    return self->gpu.id != 0;
}

weft_gl *weft_gl_create(const char *name, void *(*get_proc)(const char *)) {
    weft_session *session = weft_session_hold();
    if (!session) {
        return NULL;
    }
    const weft_allocator host = session->host_allocator;
    weft_gl *self = host.allocate(host.context, sizeof *self);
    if (!self) {
        weft_fail("cannot time the GPU: out of memory");
    } else if (*self = (weft_gl){.allocator = host}, start_gl(self, name, get_proc)) {
        self->gl.GenQueries(GL_QUERY_COUNT, self->queries);
        calibrate_gl(self, weft_session_now(session));
    } else {
        host.release(host.context, self, sizeof *self);
        self = NULL;
    }
    weft_session_let_go();
    return self;
}

void weft_gl_destroy(weft_gl *self) {
    if (self) {
        weft_gpu_destroy(self->gpu);
        self->gl.DeleteQueries(GL_QUERY_COUNT, self->queries);
        self->allocator.release(self->allocator.context, self, sizeof *self);
    }
}

static void write_gl_timestamp(const weft_gl *self, uint32_t query) {
    self->gl.QueryCounter(self->queries[query], ENUM_TIMESTAMP);
    // Mesa's software drivers work through a batch tile by tile, and would blur zones together.
    if (self->software) {
        self->gl.Flush();
    }
}

void weft_gl_begin(weft_gl *self, const weft_source *source) {
    if (!self) {
        return;
    }
    if (self->depth++ >= GL_MAX_DEPTH) {
        weft_recorder *recorder = weft_recorder_hold();
        if (recorder) {
            weft_recorder_drop_zone(recorder);
            weft_recorder_problem(recorder, WEFT_PROBLEM_TOO_DEEP, 0);
            weft_recorder_let_go();
        }
        return;
    }
    weft_gpu_zone *zone = &self->stack[self->depth - 1];
    size_t outer = self->depth - 1;
    while (outer && !self->stack[outer - 1].id) {
        outer--;
    }
    *zone = weft_gpu_begin(self->gpu, outer ? &self->stack[outer - 1] : NULL, source);
    if (zone->id) {
        write_gl_timestamp(self, zone->begin_query);
    }
}

void weft_gl_end(weft_gl *self) {
    if (self && self->depth && --self->depth < GL_MAX_DEPTH && self->stack[self->depth].id) {
        write_gl_timestamp(self, self->stack[self->depth].end_query);
        weft_gpu_end(self->gpu, self->stack[self->depth]);
    }
}

void weft_gl_poll(weft_gl *self) {
    weft_session *session = self ? (weft_session *)weft_recorder_hold() : NULL;
    if (!session) {
        return;
    }
    const int64_t now = weft_session_now(session);
    if (now - self->calibrated_at >= GL_CALIBRATION_PERIOD_NS) {
        calibrate_gl(self, now);
    }
    // With a query buffer bound, GL would take each result's address for an offset into it.
    int bound = 0;
    if (self->has_query_buffers) {
        self->gl.GetIntegerv(ENUM_QUERY_BUFFER_BINDING, &bound);
    }
    if (bound) {
        self->gl.BindBuffer(ENUM_QUERY_BUFFER, 0);
    }
    weft_gpu_poll(self->gpu);
    if (bound) {
        self->gl.BindBuffer(ENUM_QUERY_BUFFER, (unsigned)bound);
    }
    weft_session_let_go();
}
