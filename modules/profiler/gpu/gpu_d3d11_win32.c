// <weft/d3d11.h>. A timestamp means something only with the disjoint query around it, which gives
// the clock's rate or says that it changed. One such query spans the time from each poll to the
// next.
#include <weft/d3d11.h>

#include "gpu/gpu_d3d.h"
#include "gpu/gpu_extras.h"

#include <d3d11_1.h>

// Spans that may be in flight. With the GPU further behind than that, the open span grows longer.
enum { WEFT_D3D11_SPAN_QUERIES = 16 };
// Spans whose rates are remembered: more than the frames for which the core awaits a result.
enum { WEFT_D3D11_SPAN_RATES = 512 };

static const IID weft_d3d11_annotation_id = {
    0xb2daad8b, 0x03d4, 0x4dbf, {0x95, 0xeb, 0x32, 0xab, 0x4b, 0x63, 0xd0, 0xab}};

typedef struct weft_d3d11_stamp {
    ID3D11Query *query;
    uint64_t span; // in which the GPU writes it
    bool deferred;
} weft_d3d11_stamp;

typedef struct weft_d3d11 {
    ID3D11DeviceContext *immediate;
    ID3D11Device *device;
    bool flush;
    bool spanning;                   // whether the first span has begun
    uint64_t open_span, known_spans; // those before `known_spans` have their rates
    ID3D11Query *spans[WEFT_D3D11_SPAN_QUERIES];
    uint64_t rates[WEFT_D3D11_SPAN_RATES];  // ticks a second; 0 for a disjoint span
    uint64_t last_rate, last_ns, offset_ns; // of the latest timestamp read
    uint32_t stamp_count;
    weft_d3d11_stamp stamps[];
} weft_d3d11;

static ID3D11Asynchronous *d3d11_span_query(const weft_d3d11 *self, uint64_t span) {
    return (ID3D11Asynchronous *)self->spans[span % WEFT_D3D11_SPAN_QUERIES];
}

// S_FALSE, which counts as a success, means that the result is not ready.
static HRESULT get_d3d11_result(const weft_d3d11 *self, void *query, void *out, UINT size) {
    return ID3D11DeviceContext_GetData(self->immediate, query, out, size,
                                       D3D11_ASYNC_GETDATA_DONOTFLUSH);
}

static void write_d3d11_timestamp(void *context, void *commands, uint32_t query) {
    weft_d3d11 *self = context;
    weft_d3d11_stamp *stamp = &self->stamps[query];
    ID3D11DeviceContext *target = commands ? commands : self->immediate;
    ID3D11DeviceContext_End(target, (ID3D11Asynchronous *)stamp->query);
    stamp->deferred = target != self->immediate;
    if (!stamp->deferred) {
        stamp->span = self->open_span;
        if (self->flush) {
            ID3D11DeviceContext_Flush(target);
        }
    }
}

static void write_d3d11_label(void *context, void *commands, const char *name) {
    ID3D11DeviceContext *target = commands ? commands : ((weft_d3d11 *)context)->immediate;
    ID3DUserDefinedAnnotation *annotation;
    if (FAILED(ID3D11DeviceContext_QueryInterface(target, &weft_d3d11_annotation_id,
                                                  (void **)&annotation))) {
        return;
    }
    if (name) {
        wchar_t label[WEFT_D3D_LABEL_SIZE];
        weft_d3d_widen_label(name, label);
        ID3DUserDefinedAnnotation_BeginEvent(annotation, label);
    } else {
        ID3DUserDefinedAnnotation_EndEvent(annotation);
    }
    weft_d3d_release(annotation);
}

static void note_d3d11_submit(void *context, const weft_gpu_range *ranges, size_t count) {
    weft_d3d11 *self = context;
    for (const weft_gpu_range *range = ranges; range < ranges + count; range++) {
        for (uint32_t i = range->first; i < range->first + range->count; i++) {
            if (self->stamps[i].deferred) {
                self->stamps[i].span = self->open_span;
            }
        }
    }
}

static void learn_d3d11_rates(weft_d3d11 *self) {
    for (; self->known_spans < self->open_span; self->known_spans++) {
        D3D11_QUERY_DATA_TIMESTAMP_DISJOINT span = {0};
        const HRESULT result =
            get_d3d11_result(self, d3d11_span_query(self, self->known_spans), &span, sizeof span);
        if (result == S_FALSE) {
            return;
        }
        const bool sound = result == S_OK && !span.Disjoint;
        self->rates[self->known_spans % WEFT_D3D11_SPAN_RATES] = sound ? span.Frequency : 0;
    }
}

static void turn_d3d11_span(void *context) {
    weft_d3d11 *self = context;
    if (self->open_span + 1 - self->known_spans < WEFT_D3D11_SPAN_QUERIES) {
        ID3D11DeviceContext_End(self->immediate, d3d11_span_query(self, self->open_span));
        ID3D11DeviceContext_Begin(self->immediate, d3d11_span_query(self, ++self->open_span));
    }
    learn_d3d11_rates(self);
}

// The core takes one rate for ever, so it is given nanoseconds. At a new rate they carry on from
// the last reading, and the core then lines the clocks up again.
static uint64_t d3d11_ticks_to_ns(weft_d3d11 *self, uint64_t ticks, uint64_t rate) {
    const double fraction_ns = (double)(ticks % rate) * 1e9 / (double)rate;
    const uint64_t ns = ticks / rate * 1000000000u + (uint64_t)(fraction_ns + 0.5);
    if (self->last_rate && rate != self->last_rate) {
        self->offset_ns = self->last_ns - ns;
    }
    self->last_rate = rate;
    return self->last_ns = ns + self->offset_ns;
}

// Of a span that is known; 0 if its timestamps cannot be trusted.
static uint64_t rate_of_d3d11_span(const weft_d3d11 *self, uint64_t span) {
    const bool remembered = self->known_spans - span <= WEFT_D3D11_SPAN_RATES;
    return remembered ? self->rates[span % WEFT_D3D11_SPAN_RATES] : 0;
}

static uint64_t read_d3d11_stamp(weft_d3d11 *self, const weft_d3d11_stamp *stamp) {
    if (stamp->span >= self->known_spans) {
        return WEFT_GPU_PENDING_TICKS;
    }
    const uint64_t rate = rate_of_d3d11_span(self, stamp->span);
    UINT64 ticks = 0;
    const HRESULT result =
        rate ? get_d3d11_result(self, stamp->query, &ticks, sizeof ticks) : E_FAIL;
    if (result != S_OK) {
        return result == S_FALSE ? WEFT_GPU_PENDING_TICKS : WEFT_GPU_LOST_TICKS;
    }
    return d3d11_ticks_to_ns(self, ticks, rate);
}

static void read_d3d11_stamps(void *context, uint32_t first, uint32_t count, uint64_t *ticks) {
    weft_d3d11 *self = context;
    // Results become available in order.
    for (uint32_t i = 0; i < count && (!i || ticks[i - 1] != WEFT_GPU_PENDING_TICKS); i++) {
        if (ticks[i] == WEFT_GPU_PENDING_TICKS) {
            ticks[i] = read_d3d11_stamp(self, &self->stamps[first + i]);
        }
    }
}

// A span ends at a poll, and so reaches the GPU only with the next Present. By then a command list
// that is executed in every frame has written its timestamps again.
static bool keep_d3d11_stamps(void *context, uint32_t first, uint32_t count, uint64_t *kept,
                              uint64_t *span) {
    const weft_d3d11 *self = context;
    *span = self->stamps[first].span;
    for (uint32_t i = 0; i < count; i++) {
        if (get_d3d11_result(self, self->stamps[first + i].query, &kept[i], sizeof *kept) != S_OK) {
            return false;
        }
    }
    return true;
}

static void confirm_d3d11_stamps(void *context, const uint64_t *kept, uint64_t span, uint32_t count,
                                 uint64_t *ticks) {
    weft_d3d11 *self = context;
    for (uint32_t i = 0; i < count && span < self->known_spans; i++) {
        const uint64_t rate = rate_of_d3d11_span(self, span);
        ticks[i] = rate ? d3d11_ticks_to_ns(self, kept[i], rate) : WEFT_GPU_LOST_TICKS;
    }
}

// Direct3D 11 itself keeps a query for as long as the GPU or a command list needs it.
static void destroy_d3d11(void *context) {
    weft_d3d11 *self = context;
    if (self->spanning) {
        ID3D11DeviceContext_End(self->immediate, d3d11_span_query(self, self->open_span));
    }
    for (uint32_t i = 0; i < self->stamp_count; i++) {
        weft_d3d_release(self->stamps[i].query);
    }
    for (int i = 0; i < WEFT_D3D11_SPAN_QUERIES; i++) {
        weft_d3d_release(self->spans[i]);
    }
    weft_d3d_release(self->immediate);
    weft_d3d_release(self->device);
    weft_gpu_backend_release(self);
}

static bool create_d3d11_queries(weft_d3d11 *self) {
    const D3D11_QUERY_DESC span = {D3D11_QUERY_TIMESTAMP_DISJOINT, 0};
    const D3D11_QUERY_DESC stamp = {D3D11_QUERY_TIMESTAMP, 0};
    HRESULT result = S_OK;
    for (int i = 0; i < WEFT_D3D11_SPAN_QUERIES && SUCCEEDED(result); i++) {
        result = ID3D11Device_CreateQuery(self->device, &span, &self->spans[i]);
    }
    for (uint32_t i = 0; i < self->stamp_count && SUCCEEDED(result); i++) {
        result = ID3D11Device_CreateQuery(self->device, &stamp, &self->stamps[i].query);
    }
    return weft_d3d_succeeded(result, "CreateQuery");
}

weft_gpu weft_d3d11_create(const weft_d3d11_config *given) {
    weft_d3d11_config config = given ? *given : (weft_d3d11_config){0};
    const bool valid = (config.device || weft_fail("weft_d3d11_config needs a device")) &&
                       weft_gpu_check_query_count(&config.query_count);
    weft_d3d11 *self =
        valid ? weft_gpu_backend_allocate(sizeof *self + config.query_count * sizeof *self->stamps)
              : NULL;
    if (!self) {
        return (weft_gpu){0};
    }
    self->device = config.device;
    self->flush = config.flush;
    self->stamp_count = config.query_count;
    ID3D11Device_AddRef(self->device);
    ID3D11Device_GetImmediateContext(self->device, &self->immediate);
    if (!create_d3d11_queries(self)) {
        destroy_d3d11(self);
        return (weft_gpu){0};
    }
    ID3D11DeviceContext_Begin(self->immediate, d3d11_span_query(self, 0));
    self->spanning = true;
    static const weft_gpu_keeper keeper = {keep_d3d11_stamps, confirm_d3d11_stamps};
    const weft_gpu gpu = weft_gpu_create(&(weft_gpu_config){
        .name = config.name,
        .query_count = config.query_count,
        .context = self,
        .write = write_d3d11_timestamp,
        .label = config.labels ? write_d3d11_label : NULL,
        .submit = note_d3d11_submit,
        .poll = turn_d3d11_span,
        .read = read_d3d11_stamps,
        .destroy = destroy_d3d11,
    });
    weft_gpu_set_keeper(gpu, &keeper);
    return gpu;
}
