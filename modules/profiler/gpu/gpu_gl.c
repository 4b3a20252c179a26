// <weft/gl.h>: timestamp queries through the host's function pointers.
#include <weft/gl.h>

#include "base/text.h"
#include "gpu/gpu_backend.h"
#include "gpu/gpu_extras.h"

#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#define WEFT_GL_CALL __stdcall
#else
#define WEFT_GL_CALL
#endif

enum {
    WEFT_GL_RENDERER = 0x1f01,
    WEFT_GL_VERSION = 0x1f02,
    WEFT_GL_EXTENSIONS = 0x1f03,
    WEFT_GL_MAJOR_VERSION = 0x821b,
    WEFT_GL_MINOR_VERSION = 0x821c,
    WEFT_GL_NUM_EXTENSIONS = 0x821d,
    WEFT_GL_DEBUG_SOURCE_THIRD_PARTY = 0x8249,
    WEFT_GL_QUERY_COUNTER_BITS = 0x8864,
    WEFT_GL_QUERY_RESULT = 0x8866,
    WEFT_GL_QUERY_RESULT_AVAILABLE = 0x8867,
    WEFT_GL_TIMESTAMP = 0x8e28,
    WEFT_GL_GPU_DISJOINT = 0x8fbb,
    WEFT_GL_QUERY_BUFFER = 0x9192,
    WEFT_GL_QUERY_BUFFER_BINDING = 0x9193,
};

// Every driver takes a debug group this long, and this many besides its own outermost.
enum { WEFT_GL_LABEL_LENGTH = 255, WEFT_GL_LABEL_DEPTH = 63 };

typedef struct weft_gl_functions {
    void(WEFT_GL_CALL *GenQueries)(int count, unsigned *queries);
    void(WEFT_GL_CALL *DeleteQueries)(int count, const unsigned *queries);
    void(WEFT_GL_CALL *QueryCounter)(unsigned query, unsigned target);
    void(WEFT_GL_CALL *GetQueryiv)(unsigned target, unsigned name, int *out);
    void(WEFT_GL_CALL *GetQueryObjectiv)(unsigned query, unsigned name, int *out);
    void(WEFT_GL_CALL *GetQueryObjectui64v)(unsigned query, unsigned name, uint64_t *out);
    void(WEFT_GL_CALL *GetIntegerv)(unsigned name, int *out);
    void(WEFT_GL_CALL *GetInteger64v)(unsigned name, int64_t *out);
    const char *(WEFT_GL_CALL *GetString)(unsigned name);
    const char *(WEFT_GL_CALL *GetStringi)(unsigned name, unsigned index);
    void(WEFT_GL_CALL *BindBuffer)(unsigned target, unsigned buffer);
    void(WEFT_GL_CALL *Flush)(void);
    void(WEFT_GL_CALL *Finish)(void);
    void(WEFT_GL_CALL *PushDebugGroup)(unsigned source, unsigned id, int length, const char *text);
    void(WEFT_GL_CALL *PopDebugGroup)(void);
} weft_gl_functions;

typedef struct weft_gl {
    weft_gl_functions gl;
    void *(*get_proc)(const char *name);
    bool software, has_query_buffers, is_es;
    unsigned era; // counts the times that OpenGL ES said its clock had been disturbed
    int version;  // 45 for 4.5
    unsigned label_depth;
    uint32_t query_count; // 0 until they exist
    unsigned queries[];   // and then as many again: the era in which each was written
} weft_gl;

static bool load_gl_function(const weft_gl *self, const char *name, const char *suffix,
                             void *pointer) {
    char whole[64];
    snprintf(whole, sizeof whole, "gl%s%s", name, suffix);
    void *address = self->get_proc(whole);
    memcpy(pointer, &address, sizeof address);
    return address || weft_fail("cannot time the GPU: the OpenGL driver has no %s", whole);
}

#define WEFT_GL_LOAD(name, suffix) load_gl_function(self, #name, suffix, (void *)&self->gl.name)

static bool load_gl_functions(weft_gl *self) {
    return WEFT_GL_LOAD(GetString, "") && WEFT_GL_LOAD(GetIntegerv, "") &&
           WEFT_GL_LOAD(GetInteger64v, "") && WEFT_GL_LOAD(GetStringi, "") &&
           WEFT_GL_LOAD(BindBuffer, "") && WEFT_GL_LOAD(Flush, "") && WEFT_GL_LOAD(Finish, "");
}

static bool load_gl_queries(weft_gl *self) {
    const char *suffix = self->is_es ? "EXT" : "";
    return WEFT_GL_LOAD(GenQueries, suffix) && WEFT_GL_LOAD(DeleteQueries, suffix) &&
           WEFT_GL_LOAD(QueryCounter, suffix) && WEFT_GL_LOAD(GetQueryiv, suffix) &&
           WEFT_GL_LOAD(GetQueryObjectiv, suffix) && WEFT_GL_LOAD(GetQueryObjectui64v, suffix);
}

// GLX gives an address for any name, so only the version and the extensions tell what is there.
static bool has_gl_feature(const weft_gl *self, int since, const char *extension) {
    if (!self->is_es && self->version >= since) {
        return true;
    }
    int count = 0;
    self->gl.GetIntegerv(WEFT_GL_NUM_EXTENSIONS, &count);
    for (int i = 0; i < count; i++) {
        const char *name = self->gl.GetStringi(WEFT_GL_EXTENSIONS, (unsigned)i);
        if (name && strcmp(name, extension) == 0) {
            return true;
        }
    }
    return false;
}

static bool load_gl_labels(weft_gl *self) {
    const char *suffix = self->is_es ? "KHR" : "";
    return has_gl_feature(self, 43, "GL_KHR_debug") && WEFT_GL_LOAD(PushDebugGroup, suffix) &&
           WEFT_GL_LOAD(PopDebugGroup, suffix);
}

static void write_gl_timestamp(void *context, void *commands, uint32_t query) {
    (void)commands;
    weft_gl *self = context;
    self->queries[self->query_count + query] = self->era;
    self->gl.QueryCounter(self->queries[query], WEFT_GL_TIMESTAMP);
    // Mesa's software drivers work through a batch tile by tile, and would blur zones together.
    if (self->software) {
        self->gl.Flush();
    }
}

static void write_gl_label(void *context, void *commands, const char *name) {
    (void)commands;
    weft_gl *self = context;
    if (name && self->label_depth++ < WEFT_GL_LABEL_DEPTH) {
        self->gl.PushDebugGroup(WEFT_GL_DEBUG_SOURCE_THIRD_PARTY, 0,
                                (int)weft_text_length_within(name, WEFT_GL_LABEL_LENGTH), name);
    } else if (!name && --self->label_depth < WEFT_GL_LABEL_DEPTH) {
        self->gl.PopDebugGroup();
    }
}

// A context that has been lost says that every query is available, and then stores no result.
static uint64_t read_gl_query(const weft_gl *self, unsigned query) {
    int available = 0;
    uint64_t ticks = WEFT_GPU_LOST_TICKS;
    self->gl.GetQueryObjectiv(query, WEFT_GL_QUERY_RESULT_AVAILABLE, &available);
    if (!available) {
        return WEFT_GPU_PENDING_TICKS; // asking for the result now would wait for the GPU
    }
    self->gl.GetQueryObjectui64v(query, WEFT_GL_QUERY_RESULT, &ticks);
    return ticks == WEFT_GPU_PENDING_TICKS ? WEFT_GPU_LOST_TICKS : ticks;
}

// The flag says whether anything has disturbed the clock since it was last read.
static void check_gl_disjoint(weft_gl *self) {
    int disjoint = 0;
    self->gl.GetIntegerv(WEFT_GL_GPU_DISJOINT, &disjoint);
    self->era += disjoint != 0;
}

// The flag is read after the results, since it vouches only for those that were filled before.
static void drop_disjoint_gl_results(weft_gl *self, uint32_t first, uint32_t count,
                                     uint64_t *ticks) {
    check_gl_disjoint(self);
    for (uint32_t i = 0; i < count; i++) {
        const bool is_sound = self->queries[self->query_count + first + i] == self->era;
        ticks[i] = is_sound ? ticks[i] : WEFT_GPU_LOST_TICKS;
    }
}

static void read_gl_queries(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    weft_gl *self = context;
    // With a query buffer bound, GL would take each result's address for an offset into it.
    int bound = 0;
    if (self->has_query_buffers) {
        self->gl.GetIntegerv(WEFT_GL_QUERY_BUFFER_BINDING, &bound);
    }
    if (bound) {
        self->gl.BindBuffer(WEFT_GL_QUERY_BUFFER, 0);
    }
    // Results become available in order.
    for (uint32_t i = 0; i < count && (!i || ticks[i - 1] != WEFT_GPU_PENDING_TICKS); i++) {
        if (ticks[i] == WEFT_GPU_PENDING_TICKS) {
            ticks[i] = read_gl_query(self, self->queries[first + i]);
        }
    }
    if (bound) {
        self->gl.BindBuffer(WEFT_GL_QUERY_BUFFER, (unsigned)bound);
    }
    if (self->is_es) {
        drop_disjoint_gl_results(self, first, count, ticks);
    }
}

// Some drivers have timestamp queries but always give 0 here.
static bool read_gl_clock(void *context, uint64_t *ticks) {
    int64_t now = 0;
    ((const weft_gl *)context)->gl.GetInteger64v(WEFT_GL_TIMESTAMP, &now);
    *ticks = (uint64_t)now;
    return now != 0;
}

static void wait_for_gl(void *context) {
    const weft_gl *self = context;
    self->gl.Finish();
}

static void destroy_gl(void *context) {
    weft_gl *self = context;
    while (self->label_depth) {
        write_gl_label(self, NULL, NULL);
    }
    if (self->query_count) {
        self->gl.DeleteQueries((int)self->query_count, self->queries);
    }
    weft_gpu_backend_release(self);
}

// Returns how many bits a timestamp has, or 0 with the error set.
static unsigned inspect_gl_context(weft_gl *self) {
    const char *renderer = self->gl.GetString(WEFT_GL_RENDERER);
    if (!renderer) {
        return weft_fail("cannot time the GPU: no OpenGL context is current");
    }
    const char *version = self->gl.GetString(WEFT_GL_VERSION);
    self->is_es = version && strncmp(version, "OpenGL ES", 9) == 0;
    if (self->is_es && strncmp(version, "OpenGL ES 3", 11) != 0) {
        return weft_fail("cannot time the GPU: it takes OpenGL ES 3, and this is %s", version);
    }
    int major = 0, minor = 0, bits = 0;
    self->gl.GetIntegerv(WEFT_GL_MAJOR_VERSION, &major);
    self->gl.GetIntegerv(WEFT_GL_MINOR_VERSION, &minor);
    self->version = major * 10 + minor;
    const char *extension = self->is_es ? "GL_EXT_disjoint_timer_query" : "GL_ARB_timer_query";
    if (!has_gl_feature(self, 33, extension)) {
        return weft_fail("cannot time the GPU: %s lacks the timer queries of %s", renderer,
                         extension);
    }
    if (!load_gl_queries(self)) {
        return 0;
    }
    if (self->is_es) {
        check_gl_disjoint(self);
    }
    self->gl.GetQueryiv(WEFT_GL_TIMESTAMP, WEFT_GL_QUERY_COUNTER_BITS, &bits);
    if (bits <= 0) {
        return weft_fail("cannot time the GPU: the timestamps of %s have no bits", renderer);
    }
    self->software = weft_gl_renderer_is_software(renderer);
    self->has_query_buffers = has_gl_feature(self, 44, "GL_ARB_query_buffer_object");
    return bits < 64 ? (unsigned)bits : 64;
}

weft_gpu weft_gl_create(const weft_gl_config *given) {
    weft_gl_config config = given ? *given : (weft_gl_config){0};
    const bool valid = (config.get_proc || weft_fail("weft_gl_config needs get_proc")) &&
                       weft_gpu_check_query_count(&config.query_count);
    weft_gl *self =
        valid ? weft_gpu_backend_allocate(sizeof *self + 2 * sizeof(unsigned) * config.query_count)
              : NULL;
    if (!self) {
        return (weft_gpu){0};
    }
    self->get_proc = config.get_proc;
    const unsigned bits = load_gl_functions(self) ? inspect_gl_context(self) : 0;
    if (!bits) {
        weft_gpu_backend_release(self);
        return (weft_gpu){0};
    }
    self->query_count = config.query_count;
    self->gl.GenQueries((int)self->query_count, self->queries);
    return weft_gpu_create(&(weft_gpu_config){
        .name = config.name,
        .valid_bits = bits,
        .query_count = config.query_count,
        .context = self,
        .write = write_gl_timestamp,
        .label = config.labels && load_gl_labels(self) ? write_gl_label : NULL,
        .read = read_gl_queries,
        .now = read_gl_clock,
        .destroy = destroy_gl,
        .wait = wait_for_gl,
    });
}
