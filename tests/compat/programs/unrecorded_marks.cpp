// Marks that must compile although they record nothing.
#include <Remotery.h>
#include <Tracy.hpp>
#include <microprofile.h>
#include <tracy/TracyCUDA.hpp>
#include <tracy/TracyD3D12.hpp>
#include <tracy/TracyOpenCL.hpp>

int main() {
    void *device = nullptr, *queue = nullptr, *list = nullptr;
    TracyD3D12Ctx d3d12 = TracyD3D12Context(device, queue);
    TracyD3D12NewFrame(d3d12);
    TracyD3D12Zone(d3d12, list, "pass");
    TracyD3D12ZoneTransient(d3d12, zone, list, "pass", true);
    TracyD3D12Collect(d3d12);
    TracyD3D12Destroy(d3d12);
    TracyCLCtx opencl = TracyCLContext(device, queue);
    TracyCLZone(opencl, "kernel");
    TracyCLZoneSetEvent(list);
    TracyCLDestroy(opencl);
    auto *cuda = TracyCUDAContext();
    TracyCUDAStartProfiling(cuda);
    TracyCUDAContextDestroy(cuda);
    TracyParameterSetup(0, "speed", TracyParamTypeInt, 1);
    rmtD3D12Bind *bind = nullptr;
    rmt_BindD3D12(device, queue, &bind);
    rmt_ScopedD3D12Sample(bind, list, Pass);
    rmt_ScopedCUDASample(Kernel, queue);
    MicroProfileGpuInitD3D12(device, 1, &queue);
    MICROPROFILE_GPU_SET_CONTEXT(list, MicroProfileGetGlobalGpuThreadLog());
    MicroProfileCsvConfigBegin(1, 1, 1, MICROPROFILE_CSV_FLAG_FRAME_TIME);
    MicroProfileCsvConfigAddTimer("game", "update");
    MicroProfileCsvConfigEnd();
    MICROPROFILE_ENTER_NEGATIVE();
    MICROPROFILE_LEAVE_NEGATIVE();
}
