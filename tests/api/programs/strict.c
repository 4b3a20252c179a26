// Every public header and macro, as C or as C++, in code that itself draws no warning at all.
// Arguments come both in the type that Weft wants and in others.
#include <weft/capture.h>
#include <weft/cuda.h>
#include <weft/d3d11.h>
#include <weft/d3d12.h>
#include <weft/explain.h>
#include <weft/gl.h>
#include <weft/gpu.h>
#include <weft/image.h>
#include <weft/lua.h>
#include <weft/overlay.h>
#include <weft/results.h>
#include <weft/system.h>
#include <weft/viewer.h>
#include <weft/vulkan.h>
#ifdef __cplusplus
#include <weft/weft.hpp>
#endif

WEFT_DECLARE_ZONE(shared_zone);
WEFT_DEFINE_ZONE(shared_zone, "c", "shared", WEFT_IDLE | 0x112233);

void zones(int whole, size_t size, float single, double number);
void zones(int whole, size_t size, float single, double number) {
    WEFT_FUNCTION("c");
    WEFT_ZONE("c", "a");
    WEFT_ZONE_STYLED("c", "b", 0xff0000);
    WEFT_ZONEF("c", "%d", whole);
    WEFT_ZONE_SHARED(shared_zone);
    WEFT_ZONE_WITH_STACK("c", "stack");
    WEFT_SCOPE(scope, "c", "scope", 0);
    WEFT_LABEL_ZONE(scope, "%d", whole);
    WEFT_VALUE_ZONE(scope, whole);
    WEFT_BEGIN(first, "c", "first");
    WEFT_NEXT(first, "c", "second");
    WEFT_BEGIN_STYLED(styled, "c", "styled", WEFT_IDLE);
    WEFT_BEGINF(formatted, "c", "%d", whole);
    WEFT_BEGIN_SHARED(again, shared_zone);
    WEFT_BEGIN_WITH_STACK(stacked, "c", "stack");
    WEFT_LABEL("text");
    WEFT_VALUE(size);
    WEFT_VALUE(single);
    WEFT_VALUE(number);
    WEFT_END(stacked);
    WEFT_END(again);
    WEFT_END(formatted);
    WEFT_END(styled);
    WEFT_END(first);
}

void marks(int whole, double number, const char *pointer, uintptr_t address);
void marks(int whole, double number, const char *pointer, uintptr_t address) {
    WEFT_COUNT("count", whole);
    WEFT_PLOT("plot", number);
    WEFT_PLOT_STYLED("bytes", WEFT_BYTES | WEFT_FILL, address);
    WEFT_INSTANT("instant");
    WEFT_INSTANT_STYLED("everywhere", WEFT_PROCESS);
    WEFT_FRAME_SET("set");
    WEFT_MESSAGE("%s", pointer);
    WEFT_MESSAGE_STYLED(WEFT_ERROR, "text");
    WEFT_MESSAGE_WITH_STACK(WEFT_WARNING, "text");
    WEFT_ALLOC("pool", pointer, 1);
    WEFT_ALLOC_WITH_STACK("pool", address, 1);
    WEFT_FREE("pool", pointer);
    WEFT_FREE("pool", NULL);
    WEFT_ALLOC_OFFSET("pool", address, 1);
    WEFT_ALLOC_OFFSET_WITH_STACK("pool", 0, 1);
    WEFT_FREE_OFFSET("pool", 0);
    WEFT_FREE_RANGE("pool", pointer, 1);
    WEFT_FREE_ALL("pool");
    WEFT_FREE("pool", address);
}

void gpu_zones(weft_gpu_list list);
void gpu_zones(weft_gpu_list list) {
    WEFT_GPU_ZONE(list, "gpu", "scoped");
    WEFT_GPU_BEGIN(plain, list, "gpu", "plain");
    WEFT_GPU_BEGINF(named, list, "gpu", "pass %d", 1);
    WEFT_GPU_END(named);
    WEFT_GPU_END(plain);
}

size_t calls(const weft_config *config, const weft_screen *screen, weft_viewer_status *status);
size_t calls(const weft_config *config, const weft_screen *screen, weft_viewer_status *status) {
    const weft_quad *quads;
    weft_init(config);
    weft_zone_mute("c/a", true);
    const weft_lock lock = weft_lock_create(weft_last_error());
    weft_lock_acquired(lock);
    weft_lock_acquired_shared(lock);
    weft_viewer_status_get(status);
    weft_frame();
    return weft_overlay_draw(weft_overlay_create(), screen, &quads);
}

#ifdef __cplusplus
void objects(const char *name, uint32_t style);
void objects(const char *name, uint32_t style) {
    WEFT_ZONE_STYLED(name, name, style);
    WEFT_PLOT(name, style);
    const weft::zone zone("c", name);
    weft::mutex mutex("mutex");
    weft::shared_mutex many("shared");
    const weft::lock_guard<std::mutex> guard(mutex);
    const std::shared_lock<weft::shared_mutex> reader(many);
}
#endif
