// The Direct3D 11 back end on whatever device there is.
#include "tests/gpu/support/evidence.h"

#include <weft/d3d11.h>

#define COBJMACROS
#include <d3d11.h>
#include <d3dcompiler.h>

enum { TARGET_SIZE = 512 };

static const char shaders[] =
    "float4 corner(uint id : SV_VertexID) : SV_Position {"
    "  return float4(float(id & 1) * 4.0 - 1.0, 1.0 - float(id & 2) * 2.0, 0.0, 1.0); }"
    "float4 shade(float4 at : SV_Position) : SV_Target { return normalize(at) * 0.01; }";

static ID3D11Device *device;
static ID3D11DeviceContext *immediate, *deferred, *current;
static ID3D11VertexShader *vertex_shader;
static ID3D11PixelShader *pixel_shader;
static ID3D11RenderTargetView *target;
static ID3D11BlendState *blend;
static ID3D11Query *done;
static weft_gpu gpu;

static ID3DBlob *compile(const char *entry, const char *profile) {
    ID3DBlob *code = NULL, *messages = NULL;
    if (FAILED(D3DCompile(shaders, sizeof shaders - 1, NULL, NULL, NULL, entry, profile, 0, 0,
                          &code, &messages))) {
        fail_msg("%s", messages ? (char *)ID3D10Blob_GetBufferPointer(messages) : entry);
    }
    return code;
}

static int open_device(void **state) {
    (void)state;
    assert_int_equal(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                       D3D11_SDK_VERSION, &device, NULL, &immediate),
                     S_OK);
    const D3D11_TEXTURE2D_DESC shape = {TARGET_SIZE,
                                        TARGET_SIZE,
                                        1,
                                        1,
                                        DXGI_FORMAT_R8G8B8A8_UNORM,
                                        {1, 0},
                                        .BindFlags = D3D11_BIND_RENDER_TARGET};
    const D3D11_BLEND_DESC adding = {.RenderTarget[0] = {TRUE, D3D11_BLEND_ONE, D3D11_BLEND_ONE,
                                                         D3D11_BLEND_OP_ADD, D3D11_BLEND_ONE,
                                                         D3D11_BLEND_ONE, D3D11_BLEND_OP_ADD,
                                                         D3D11_COLOR_WRITE_ENABLE_ALL}};
    ID3DBlob *corner = compile("corner", "vs_4_0"), *shade = compile("shade", "ps_4_0");
    ID3D11Texture2D *texture;
    return ID3D11Device_CreateVertexShader(device, ID3D10Blob_GetBufferPointer(corner),
                                           ID3D10Blob_GetBufferSize(corner), NULL,
                                           &vertex_shader) ||
           ID3D11Device_CreatePixelShader(device, ID3D10Blob_GetBufferPointer(shade),
                                          ID3D10Blob_GetBufferSize(shade), NULL, &pixel_shader) ||
           ID3D11Device_CreateTexture2D(device, &shape, NULL, &texture) ||
           ID3D11Device_CreateRenderTargetView(device, (ID3D11Resource *)texture, NULL, &target) ||
           ID3D11Device_CreateBlendState(device, &adding, &blend) ||
           ID3D11Device_CreateQuery(device, &(D3D11_QUERY_DESC){.Query = D3D11_QUERY_EVENT},
                                    &done) ||
           ID3D11Device_CreateDeferredContext(device, 0, &deferred);
}

static weft_gpu_list start(void) {
    const D3D11_VIEWPORT viewport = {0, 0, TARGET_SIZE, TARGET_SIZE, 0, 1};
    ID3D11DeviceContext_IASetPrimitiveTopology(current, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D11DeviceContext_VSSetShader(current, vertex_shader, NULL, 0);
    ID3D11DeviceContext_PSSetShader(current, pixel_shader, NULL, 0);
    ID3D11DeviceContext_RSSetViewports(current, 1, &viewport);
    ID3D11DeviceContext_OMSetRenderTargets(current, 1, &target, NULL);
    ID3D11DeviceContext_OMSetBlendState(current, blend, NULL, ~0u);
    return current == immediate ? weft_gpu_immediate(gpu) : weft_gpu_list_open(gpu, current);
}

static void draw(int units) {
    ID3D11DeviceContext_DrawInstanced(current, 3, (UINT)units, 0, 0);
}

static void finish(weft_gpu_list list) {
    if (current == deferred) {
        ID3D11CommandList *commands;
        assert_int_equal(ID3D11DeviceContext_FinishCommandList(deferred, FALSE, &commands), S_OK);
        weft_gpu_submit(&list, 1);
        ID3D11DeviceContext_ExecuteCommandList(immediate, commands, FALSE);
        ID3D11CommandList_Release(commands);
        weft_gpu_list_close(list);
    }
    ID3D11DeviceContext_End(immediate, (ID3D11Asynchronous *)done);
    while (ID3D11DeviceContext_GetData(immediate, (ID3D11Asynchronous *)done, NULL, 0, 0) ==
           S_FALSE) {
        Sleep(1);
    }
}

static void create(ID3D11DeviceContext *context) {
    current = context;
    gpu = weft_d3d11_create(&(weft_d3d11_config){.device = device, .labels = true, .flush = true});
    assert_true(gpu.id);
}

static void three_times_the_work_is_longer_nested_and_after_its_submit(void **state) {
    (void)state;
    create(immediate);
    assert_gpu_evidence(&(gpu_driver){gpu, true, false, start, draw, finish});
    weft_gpu_destroy(gpu);
}

// A deferred context cannot be flushed, so a software driver's durations are not compared here.
static void zones_of_a_deferred_context_arrive_nested(void **state) {
    (void)state;
    create(deferred);
    for (int frame = 0; frame < 3; frame++) {
        const weft_gpu_list list = start();
        WEFT_GPU_BEGIN(outer, list, "gpu", "outer");
        WEFT_GPU_BEGIN(inner, list, "gpu", "inner");
        draw(2);
        WEFT_GPU_END(inner);
        WEFT_GPU_END(outer);
        finish(list);
        await_gpu_frame(gpu);
        assert_non_null(strstr(frame_text(0), ":1 inner"));
    }
    assert_int_equal(stats_of("gpu/outer").calls, 3);
    assert_true(stats_of("gpu/outer").time.total_ns > 0);
    weft_gpu_destroy(gpu);
}

static ULONG count_references(void) {
    ID3D11Device_AddRef(device);
    return ID3D11Device_Release(device);
}

static void unbinding_with_queries_in_flight_is_clean(void **state) {
    (void)state;
    const ULONG references = count_references();
    create(immediate);
    const weft_gpu_list list = start();
    WEFT_GPU_BEGIN(zone, list, "gpu", "long");
    draw(20);
    WEFT_GPU_END(zone);
    weft_gpu_destroy(gpu);
    finish(list);
    assert_int_equal(problem_count("gpu_result_lost", "long"), 1);
    assert_int_equal(ID3D11Device_GetDeviceRemovedReason(device), S_OK);
    assert_int_equal(count_references(), references);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        REAL_TEST(three_times_the_work_is_longer_nested_and_after_its_submit),
        REAL_TEST(zones_of_a_deferred_context_arrive_nested),
        REAL_TEST(unbinding_with_queries_in_flight_is_clean),
    };
    return cmocka_run_group_tests(tests, open_device, NULL);
}
