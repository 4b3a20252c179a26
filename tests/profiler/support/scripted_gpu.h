// A GPU whose clock is the CPU's, and whose timestamps are what the test says. Each is ready once
// the test's clock has reached it. One exists at a time.
#pragma once

#include <weft/gpu.h>

weft_gpu scripted_gpu_create(const char *name);
// How much later than that results come. Creating sets it to 0.
extern int64_t scripted_gpu_delay_ns;

weft_gpu_zone scripted_gpu_begin_in(weft_gpu_list list, const char *channel, const char *name,
                                    int64_t ns);
// A zone in the channel "gpu".
weft_gpu_zone scripted_gpu_begin(weft_gpu_list list, const char *name, int64_t ns);
void scripted_gpu_end(weft_gpu_zone zone, int64_t ns);
// Both, on the immediate list.
void scripted_gpu_zone(weft_gpu gpu, const char *name, int64_t begin, int64_t end);
