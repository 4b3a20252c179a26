// What a host that knows its renderer can spare the GPU and itself. Not public.
#pragma once

#include <weft/gpu.h>

// As weft_gpu_begin and weft_gpu_end, where the GPU has been given no work since `neighbour` began
// or ended. The two then share one timestamp. With a zeroed neighbour, they share nothing.
weft_gpu_zone weft_gpu_begin_beside(weft_gpu_list list, const weft_source *source,
                                    weft_gpu_zone neighbour);
void weft_gpu_end_beside(weft_gpu_zone zone, weft_gpu_zone neighbour);

// Whether none of the queue's zones has yet to reach the history. It takes no lock.
bool weft_gpu_is_idle(weft_gpu gpu);
