// The Direct3D 11 marks of Tracy, Remotery and MicroProfile on one device, for five frames.
#include <d3d11.h>

#include <Remotery.h>
#include <microprofile.h>
#include <tracy/TracyD3D11.hpp>

static ID3D11Device *device;
static ID3D11DeviceContext *context;
static ID3D11Texture2D *textures[2];
static ID3D11Query *frame_end;

static bool start_direct3d() {
    D3D11_TEXTURE2D_DESC texture{};
    texture.Width = texture.Height = 256;
    texture.MipLevels = texture.ArraySize = texture.SampleDesc.Count = 1;
    texture.Format = DXGI_FORMAT_R8G8B8A8_UNORM;
    const D3D11_QUERY_DESC event{D3D11_QUERY_EVENT, 0};
    return SUCCEEDED(D3D11CreateDevice(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0, nullptr, 0,
                                       D3D11_SDK_VERSION, &device, nullptr, &context)) &&
           SUCCEEDED(device->CreateTexture2D(&texture, nullptr, &textures[0])) &&
           SUCCEEDED(device->CreateTexture2D(&texture, nullptr, &textures[1])) &&
           SUCCEEDED(device->CreateQuery(&event, &frame_end));
}

static void draw(TracyD3D11Ctx tracy_context) {
    TracyD3D11Zone(tracy_context, "tracy frame");
    rmt_ScopedD3D11Sample(RemoteryFrame);
    MICROPROFILE_SCOPEGPUI("microprofile frame", MP_RED);
    for (int i = 0; i < 2; i++) {
        TracyD3D11ZoneC(tracy_context, "tracy copy", tracy::Color::Blue);
        context->CopyResource(textures[i], textures[1 - i]);
    }
}

// Results come some frames late, and those of the last frames need not come at all.
static void draw_epilogue(TracyD3D11Ctx tracy_context) {
    TracyD3D11Zone(tracy_context, "epilogue");
    rmt_ScopedD3D11Sample(epilogue);
    MICROPROFILE_SCOPEGPUI("epilogue", 0);
}

// Stands in for Present.
static void wait_for_gpu() {
    context->End(frame_end);
    while (context->GetData(frame_end, nullptr, 0, 0) == S_FALSE) {
        Sleep(1);
    }
}

// Under Wine, the driver can crash at exit while it still has a device.
static void stop_direct3d() {
    wait_for_gpu();
    frame_end->Release();
    textures[0]->Release();
    textures[1]->Release();
    context->Release();
    device->Release();
}

int main() {
    if (!start_direct3d()) {
        return 1;
    }
    TracyD3D11Ctx tracy_context = TracyD3D11Context(device, context);
    rmt_BindD3D11(device, context);
    MicroProfileGpuInitD3D11(device, context);
    for (int frame = 0; frame < 15; frame++) {
        (frame < 5 ? draw : draw_epilogue)(tracy_context);
        wait_for_gpu();
        FrameMark;
        TracyD3D11Collect(tracy_context);
    }
    TracyD3D11Destroy(tracy_context);
    rmt_UnbindD3D11();
    MicroProfileGpuShutdown();
    stop_direct3d();
}
