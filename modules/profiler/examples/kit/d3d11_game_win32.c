// A game on SDL2 and Direct3D 11 with the whole of Weft. F1 shows the overlay, and the key left of
// 1 opens the console. The lines that end in "// kit" are all that it takes. R replaces the device,
// as losing it does, and Q quits. Link weft-kit, SDL2, d3d11 and dxguid.
#include <weft/kit_backends.h> // kit

#define COBJMACROS
#include <SDL.h>
#include <SDL_syswm.h>
#include <d3d11.h>

static SDL_Window *window;
static ID3D11Device *device;
static ID3D11DeviceContext *context;
static IDXGISwapChain *swap_chain;
static ID3D11RenderTargetView *target;
static bool is_lost, is_resized, quits;

static bool open_device(void) {
    SDL_SysWMinfo system;
    SDL_VERSION(&system.version);
    SDL_GetWindowWMInfo(window, &system);
    const DXGI_SWAP_CHAIN_DESC shape = {.BufferDesc.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                        .SampleDesc.Count = 1,
                                        .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                        .BufferCount = 1,
                                        .OutputWindow = system.info.win.window,
                                        .Windowed = TRUE};
    is_lost = false;
    SDL_Log("the graphics are new");
    return SUCCEEDED(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                                   D3D11_SDK_VERSION, &shape, &swap_chain, &device,
                                                   NULL, &context));
}

static void release_target(void) {
    if (target) {
        ID3D11RenderTargetView_Release(target);
        target = NULL;
    }
}

static void close_device(void) {
    release_target();
    IDXGISwapChain_Release(swap_chain);
    ID3D11DeviceContext_Release(context);
    ID3D11Device_Release(device);
}

static bool prepare_target(void) {
    if (is_lost) {
        close_device();
    }
    if ((is_lost || !device) && !open_device()) {
        return false;
    }
    if (target && !is_resized) {
        return true;
    }
    is_resized = false;
    release_target();
    ID3D11Resource *buffer;
    if (FAILED(IDXGISwapChain_ResizeBuffers(swap_chain, 0, 0, 0, DXGI_FORMAT_UNKNOWN, 0)) ||
        FAILED(IDXGISwapChain_GetBuffer(swap_chain, 0, &IID_ID3D11Resource, (void **)&buffer))) {
        return false;
    }
    ID3D11Device_CreateRenderTargetView(device, buffer, NULL, &target);
    ID3D11Resource_Release(buffer);
    return target != NULL;
}

static void take_event(const SDL_Event *event) {
    const SDL_Scancode key = event->type == SDL_KEYDOWN ? event->key.keysym.scancode : 0;
    if (key) {
        SDL_Log("the game got %s", SDL_GetScancodeName(key));
    }
    is_lost |= key == SDL_SCANCODE_R;
    quits |= key == SDL_SCANCODE_Q || event->type == SDL_QUIT;
    is_resized |=
        event->type == SDL_WINDOWEVENT && event->window.event == SDL_WINDOWEVENT_SIZE_CHANGED;
}

static void draw_sky(void) {
    WEFT_FUNCTION("render");
    const float sky[] = {10 / 255.0f, 40 / 255.0f, 60 / 255.0f, 1};
    ID3D11DeviceContext_ClearRenderTargetView(context, target, sky);
}

static void present(void) {
    WEFT_ZONE_STYLED("render", "present", WEFT_IDLE);
    is_lost |= FAILED(IDXGISwapChain_Present(swap_chain, 0, 0));
    SDL_Delay(15);
}

int main(int argc, char **argv) {
    SDL_Init(SDL_INIT_VIDEO);
    window = SDL_CreateWindow("Sky", 100, 100, 960, 540, SDL_WINDOW_RESIZABLE);
    SDL_StopTextInput(); // SDL starts with it on, and an input method would take the game's keys
    const char *folder = argc > 1 ? argv[1] : "weft";
    weft_kit *kit = weft_kit_create(&(weft_kit_config){.user_dir = folder}); // kit
    weft_kit_d3d11 *d3d11 = weft_kit_d3d11_create(kit);                      // kit
    weft_kit_set_level(kit, "sky");                                          // kit
    while (window && !quits && prepare_target()) {
        draw_sky();
        weft_kit_d3d11_draw(d3d11, target); // kit
        present();
        weft_frame(); // kit
        for (SDL_Event event; SDL_PollEvent(&event);) {
            if (!weft_kit_sdl_input(kit, &event)) { // kit
                take_event(&event);
            } // kit
        }
    }
    weft_kit_d3d11_destroy(d3d11); // kit
    weft_kit_destroy(kit);         // kit
    if (quits) {
        close_device();
    } else {
        SDL_Log("Direct3D 11 cannot draw in a window");
    }
    SDL_Quit();
    return !quits;
}
