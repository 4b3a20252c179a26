// Times work on Direct3D 11's immediate context, and prints the figures.
#include <weft/d3d11.h>
#include <weft/results.h>

#include <stdio.h>

#define COBJMACROS
#include <d3d11.h>

static ID3D11Device *device;
static ID3D11DeviceContext *context;
static ID3D11Texture2D *textures[2];
static ID3D11Query *frame_end;

static bool start_direct3d(void) {
    const D3D11_TEXTURE2D_DESC texture = {
        2048, 2048, 1, 1, DXGI_FORMAT_R8G8B8A8_UNORM, .SampleDesc.Count = 1};
    const D3D11_QUERY_DESC event = {.Query = D3D11_QUERY_EVENT};
    return SUCCEEDED(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                       D3D11_SDK_VERSION, &device, NULL, &context)) &&
           SUCCEEDED(ID3D11Device_CreateTexture2D(device, &texture, NULL, &textures[0])) &&
           SUCCEEDED(ID3D11Device_CreateTexture2D(device, &texture, NULL, &textures[1])) &&
           SUCCEEDED(ID3D11Device_CreateQuery(device, &event, &frame_end));
}

static void copy_textures(int times) {
    for (int i = 0; i < times; i++) {
        ID3D11DeviceContext_CopyResource(context, (ID3D11Resource *)textures[i % 2],
                                         (ID3D11Resource *)textures[1 - i % 2]);
    }
}

// Stands in for Present.
static void finish_frame(void) {
    ID3D11DeviceContext_End(context, (ID3D11Asynchronous *)frame_end);
    while (ID3D11DeviceContext_GetData(context, (ID3D11Asynchronous *)frame_end, NULL, 0, 0) ==
           S_FALSE) {
        Sleep(1);
    }
}

static void stop_direct3d(void) {
    ID3D11Query_Release(frame_end);
    ID3D11Texture2D_Release(textures[0]);
    ID3D11Texture2D_Release(textures[1]);
    ID3D11DeviceContext_Release(context);
    ID3D11Device_Release(device);
}

int main(void) {
    if (!start_direct3d()) {
        fputs("Direct3D 11 did not start\n", stderr);
        return 1;
    }
    weft_init(NULL);
    const weft_gpu gpu = weft_d3d11_create(&(weft_d3d11_config){.name = "GPU", .device = device});
    if (!gpu.id) {
        fprintf(stderr, "%s\n", weft_last_error());
        return 1;
    }
    const weft_gpu_list list = weft_gpu_immediate(gpu);
    for (int frame = 0; frame < 10; frame++) {
        WEFT_GPU_BEGIN(whole, list, "gpu", "frame");
        WEFT_GPU_BEGIN(copies, list, "gpu", "copies");
        copy_textures(4);
        weft_gpu_count(list, "textures", 4);
        WEFT_GPU_END(copies);
        WEFT_GPU_END(whole);
        finish_frame();
        weft_frame();
        weft_gpu_poll(gpu);
    }
    char table[2048];
    weft_stats_text(WEFT_SINCE_RESET, table, sizeof table);
    fputs(table, stdout);
    weft_gpu_destroy(gpu);
    weft_shutdown();
    stop_direct3d();
    return 0;
}
