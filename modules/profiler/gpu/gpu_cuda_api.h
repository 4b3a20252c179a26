// The little of CUDA's driver API that Weft uses. A test compares it with cuda.h.
#pragma once

#ifdef _WIN32
#define WEFT_CU_CALL __stdcall
#else
#define WEFT_CU_CALL
#endif

enum { WEFT_CU_SUCCESS = 0, WEFT_CU_INVALID_CONTEXT = 201, WEFT_CU_NOT_READY = 600 };

enum { WEFT_CU_NOT_CAPTURING = 0, WEFT_CU_RELAXED_CAPTURE = 2 };

struct CUstream_st;
typedef struct CUevent_st *weft_cu_event;
typedef unsigned weft_cu_result;

typedef struct weft_cu_functions {
    weft_cu_result(WEFT_CU_CALL *EventCreate)(weft_cu_event *event, unsigned flags);
    weft_cu_result(WEFT_CU_CALL *EventDestroy)(weft_cu_event event);
    weft_cu_result(WEFT_CU_CALL *EventRecord)(weft_cu_event event, struct CUstream_st *stream);
    weft_cu_result(WEFT_CU_CALL *EventQuery)(weft_cu_event event);
    weft_cu_result(WEFT_CU_CALL *EventElapsedTime)(float *ms, weft_cu_event from, weft_cu_event to);
    weft_cu_result(WEFT_CU_CALL *StreamIsCapturing)(struct CUstream_st *stream, unsigned *status);
    weft_cu_result(WEFT_CU_CALL *ThreadExchangeStreamCaptureMode)(unsigned *mode);
} weft_cu_functions;
