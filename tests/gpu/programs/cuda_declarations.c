// Compiles only if Weft's declarations of CUDA agree with cuda.h, or if there is no cuda.h.
#include "gpu/gpu_cuda_api.h"

#include <weft/cuda.h>

#if __has_include(<cuda.h>)
#include <cuda.h>

#define SAME_TYPE(ours, theirs) \
    _Static_assert(__builtin_types_compatible_p(__typeof__(ours), __typeof__(theirs)), #theirs)
#define FUNCTION(name) SAME_TYPE((weft_cu_functions){0}.name, &cu##name)

_Static_assert(WEFT_CU_SUCCESS == (int)CUDA_SUCCESS, "success");
_Static_assert(WEFT_CU_INVALID_CONTEXT == (int)CUDA_ERROR_INVALID_CONTEXT, "no context");
_Static_assert(WEFT_CU_NOT_READY == (int)CUDA_ERROR_NOT_READY, "not ready");
_Static_assert(WEFT_CU_NOT_CAPTURING == (int)CU_STREAM_CAPTURE_STATUS_NONE, "not capturing");
_Static_assert(WEFT_CU_RELAXED_CAPTURE == (int)CU_STREAM_CAPTURE_MODE_RELAXED, "relaxed");
_Static_assert(CU_EVENT_DEFAULT == 0, "an event's flags");
SAME_TYPE((weft_cuda_config){0}.stream, CUstream);
FUNCTION(EventCreate);
FUNCTION(EventDestroy);
FUNCTION(EventRecord);
FUNCTION(EventQuery);
FUNCTION(EventElapsedTime);
FUNCTION(StreamIsCapturing);
FUNCTION(ThreadExchangeStreamCaptureMode);
#endif
