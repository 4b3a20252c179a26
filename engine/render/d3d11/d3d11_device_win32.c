// The Direct3D 11 device, and the window's image: a swap chain, or when headless a plain texture.
#include "engine/render/d3d11/d3d11_state.h"

#include "engine/core/log.h"
#include "engine/core/thread.h"
#include "engine/platform/process.h"

#include <SDL_syswm.h>
#include <dxgi1_5.h>

bool d3d11_check(d3d11_state *d3d, HRESULT result, const char *action) {
    if (FAILED(result) && !d3d->failed) {
        HRESULT removal = ID3D11Device_GetDeviceRemovedReason(d3d->device);
        log_format(LOG_ERROR, "Direct3D 11 cannot %s: %serror 0x%08lx", action,
                   FAILED(removal) ? "the device was lost, with " : "",
                   (unsigned long)(FAILED(removal) ? removal : result));
        d3d->failed = true;
        window_request_close(d3d->window);
    }
    return SUCCEEDED(result);
}

static HRESULT create_device(d3d11_state *d3d, D3D_DRIVER_TYPE driver) {
    static const D3D_FEATURE_LEVEL levels[] = {D3D_FEATURE_LEVEL_11_0, D3D_FEATURE_LEVEL_10_1,
                                               D3D_FEATURE_LEVEL_10_0};
    return D3D11CreateDevice(NULL, driver, NULL, 0, levels, COUNT_OF(levels), D3D11_SDK_VERSION,
                             &d3d->device, NULL, &d3d->context);
}

static void describe_adapter(d3d11_state *d3d, IDXGIAdapter *adapter, renderer_info *info) {
    const UINT microsoft = 0x1414, basic_render_driver = 0x8c;
    DXGI_ADAPTER_DESC description = {0};
    IDXGIAdapter_GetDesc(adapter, &description);
    WideCharToMultiByte(CP_UTF8, 0, description.Description, -1, d3d->device_name,
                        sizeof d3d->device_name, NULL, NULL);
    info->device = d3d->device_name;
    // Wine names a made-up card for Mesa's software driver, so Mesa's own switch counts too.
    const char *mesa_software = process_get_variable("LIBGL_ALWAYS_SOFTWARE");
    info->software =
        (description.VendorId == microsoft && description.DeviceId == basic_render_driver) ||
        (mesa_software && mesa_software[0] == '1');
    info->d3d11_device = d3d->device;
}

// Without it, a flipping swap chain keeps to the display's rate even with vsync off.
static UINT tearing_flag(IDXGIFactory *factory) {
    IDXGIFactory5 *newer;
    BOOL allowed = FALSE;
    if (FAILED(IDXGIFactory_QueryInterface(factory, &IID_IDXGIFactory5, (void **)&newer)))
        return 0;
    HRESULT result = IDXGIFactory5_CheckFeatureSupport(newer, DXGI_FEATURE_PRESENT_ALLOW_TEARING,
                                                       &allowed, sizeof allowed);
    D3D11_DROP(newer);
    return SUCCEEDED(result) && allowed ? DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING : 0;
}

static HRESULT create_swap_chain(d3d11_state *d3d, IDXGIAdapter *adapter) {
    SDL_SysWMinfo system = {0};
    SDL_VERSION(&system.version);
    if (!SDL_GetWindowWMInfo(window_get_sdl(d3d->window), &system))
        return E_HANDLE;
    IDXGIFactory *factory;
    HRESULT result = IDXGIAdapter_GetParent(adapter, &IID_IDXGIFactory, (void **)&factory);
    if (FAILED(result))
        return result;
    d3d->swap_chain_flags = tearing_flag(factory);
    DXGI_SWAP_CHAIN_DESC description = {
        .BufferDesc.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
        .SampleDesc.Count = 1,
        .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
        .BufferCount = D3D11_FRAMES_IN_FLIGHT,
        .OutputWindow = system.info.win.window,
        .Windowed = TRUE,
        .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD,
        .Flags = d3d->swap_chain_flags,
    };
    result = IDXGIFactory_CreateSwapChain(factory, (IUnknown *)d3d->device, &description,
                                          &d3d->swap_chain);
    // Or DXGI would take Alt+Enter, and change the window behind SDL's back.
    IDXGIFactory_MakeWindowAssociation(factory, description.OutputWindow, DXGI_MWA_NO_ALT_ENTER);
    D3D11_DROP(factory);
    return result;
}

static HRESULT create_frame_ends(d3d11_state *d3d) {
    HRESULT result = S_OK;
    for (int i = 0; i < D3D11_FRAMES_IN_FLIGHT && SUCCEEDED(result); i++) {
        result = ID3D11Device_CreateQuery(
            d3d->device, &(D3D11_QUERY_DESC){.Query = D3D11_QUERY_EVENT}, &d3d->frame_ends[i]);
    }
    return result;
}

bool d3d11_device_open(d3d11_state *d3d, renderer_info *info, error_message *error) {
    HRESULT result = create_device(d3d, D3D_DRIVER_TYPE_HARDWARE);
    if (FAILED(result) && FAILED(create_device(d3d, D3D_DRIVER_TYPE_WARP))) {
        return error_set(error, "no Direct3D 11 device of feature level 10 or more (error 0x%08lx)",
                         (unsigned long)result);
    }
    IDXGIDevice1 *dxgi = NULL;
    IDXGIAdapter *adapter = NULL;
    result = ID3D11Device_QueryInterface(d3d->device, &IID_IDXGIDevice1, (void **)&dxgi);
    if (SUCCEEDED(result))
        result = IDXGIDevice1_GetAdapter(dxgi, &adapter);
    if (SUCCEEDED(result)) {
        IDXGIDevice1_SetMaximumFrameLatency(dxgi, D3D11_FRAMES_IN_FLIGHT);
        describe_adapter(d3d, adapter, info);
        result = window_is_headless(d3d->window) ? create_frame_ends(d3d)
                                                 : create_swap_chain(d3d, adapter);
    }
    D3D11_DROP(adapter);
    D3D11_DROP(dxgi);
    return SUCCEEDED(result) ||
           error_set(error, "Direct3D 11 cannot draw to the window (error 0x%08lx)",
                     (unsigned long)result);
}

static void release_window_image(d3d11_state *d3d) {
    ID3D11DeviceContext_OMSetRenderTargets(d3d->context, 0, NULL, NULL);
    D3D11_DROP(d3d->textures[0].target);
    D3D11_DROP(d3d->textures[0].handle);
}

void d3d11_device_close(d3d11_state *d3d) {
    if (!d3d->device)
        return;
    release_window_image(d3d);
    ID3D11DeviceContext_ClearState(d3d->context);
    for (int i = 0; i < D3D11_FRAMES_IN_FLIGHT; i++)
        D3D11_DROP(d3d->frame_ends[i]);
    D3D11_DROP(d3d->swap_chain);
    ID3D11DeviceContext_Flush(d3d->context); // the swap chain lets go of the window only now
    D3D11_DROP(d3d->context);
    D3D11_DROP(d3d->device);
}

static HRESULT create_window_image(d3d11_state *d3d, UINT width, UINT height) {
    ID3D11Texture2D **image = &d3d->textures[0].handle;
    if (!d3d->swap_chain) {
        D3D11_TEXTURE2D_DESC description = {width,
                                            height,
                                            1,
                                            1,
                                            DXGI_FORMAT_R8G8B8A8_UNORM,
                                            {1, 0},
                                            .BindFlags = D3D11_BIND_RENDER_TARGET};
        return ID3D11Device_CreateTexture2D(d3d->device, &description, NULL, image);
    }
    HRESULT result = IDXGISwapChain_ResizeBuffers(d3d->swap_chain, 0, width, height,
                                                  DXGI_FORMAT_UNKNOWN, d3d->swap_chain_flags);
    return FAILED(result)
               ? result
               : IDXGISwapChain_GetBuffer(d3d->swap_chain, 0, &IID_ID3D11Texture2D, (void **)image);
}

void d3d11_device_resize(d3d11_state *d3d, int width, int height) {
    d3d11_texture *image = &d3d->textures[0];
    if (width == image->width && height == image->height)
        return;
    release_window_image(d3d);
    *image = (d3d11_texture){.width = width, .height = height};
    HRESULT result = create_window_image(d3d, (UINT)width, (UINT)height);
    if (SUCCEEDED(result)) {
        result = ID3D11Device_CreateRenderTargetView(d3d->device, (ID3D11Resource *)image->handle,
                                                     NULL, &image->target);
    }
    d3d11_check(d3d, result, "resize the window");
}

static void wait_for_event(d3d11_state *d3d, ID3D11Asynchronous *event) {
    HRESULT result;
    while ((result = ID3D11DeviceContext_GetData(d3d->context, event, NULL, 0, 0)) == S_FALSE)
        thread_sleep(0.0005);
    d3d11_check(d3d, result, "finish a frame");
}

void d3d11_device_finish(d3d11_state *d3d) {
    const D3D11_QUERY_DESC description = {.Query = D3D11_QUERY_EVENT};
    ID3D11Query *event = NULL;
    if (FAILED(ID3D11Device_CreateQuery(d3d->device, &description, &event)))
        return;
    ID3D11DeviceContext_End(d3d->context, (ID3D11Asynchronous *)event);
    wait_for_event(d3d, (ID3D11Asynchronous *)event);
    D3D11_DROP(event);
}

// With no swap chain to hold it back, the CPU would queue frames without end.
static void pace_headless_frame(d3d11_state *d3d) {
    ID3D11Asynchronous *end =
        (ID3D11Asynchronous *)d3d->frame_ends[d3d->frames_presented % D3D11_FRAMES_IN_FLIGHT];
    if (d3d->frames_presented++ >= D3D11_FRAMES_IN_FLIGHT)
        wait_for_event(d3d, end);
    ID3D11DeviceContext_End(d3d->context, end);
    ID3D11DeviceContext_Flush(d3d->context);
}

void d3d11_device_present(d3d11_state *d3d) {
    bool vsync = window_wants_vsync(d3d->window);
    UINT flags = !vsync && d3d->swap_chain_flags ? DXGI_PRESENT_ALLOW_TEARING : 0;
    if (d3d->swap_chain)
        d3d11_check(d3d, IDXGISwapChain_Present(d3d->swap_chain, vsync, flags), "present");
    else
        pace_headless_frame(d3d);
}
