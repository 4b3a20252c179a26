// The kit's Direct3D 11 back end on whatever device there is.
#include "tests/gpu/support/evidence.h"
#include "tests/kit/picture.h"

#include <weft/kit_d3d11.h>

#define COBJMACROS
#include <d3d11.h>
#include <d3dcompiler.h>

#define CHECK(call) assert_int_equal(call, S_OK)
#define CALL(method, ...) ID3D11DeviceContext_##method(context, __VA_ARGS__)
#define CREATE(kind, ...) CHECK(ID3D11Device_Create##kind(device, __VA_ARGS__))

enum { WIDTH = 120, HEIGHT = 80 };

typedef struct target {
    D3D11_TEXTURE2D_DESC shape;
    ID3D11Texture2D *texture;
    ID3D11RenderTargetView *view;
} target;

// The pointers are only compared.
typedef struct pipeline_state {
    ID3D11RenderTargetView *targets[2];
    ID3D11DepthStencilView *depth;
    ID3D11BlendState *blend;
    ID3D11DepthStencilState *depth_state;
    ID3D11RasterizerState *rasterizer;
    ID3D11VertexShader *vertex_shader;
    ID3D11PixelShader *pixel_shader;
    ID3D11InputLayout *layout;
    ID3D11Buffer *vertices[2], *indices, *constants;
    ID3D11ShaderResourceView *resources[2];
    ID3D11SamplerState *sampler;
    D3D11_VIEWPORT viewports[2];
    D3D11_RECT scissor;
    float blend_factor[4];
    UINT strides[2], offsets[2], index_offset, sample_mask, stencil, viewport_count, scissor_count;
    DXGI_FORMAT index_format;
    D3D11_PRIMITIVE_TOPOLOGY topology;
} pipeline_state;

static ID3D11Device *device;
static ID3D11DeviceContext *context;
static weft_kit_d3d11 *back_end;

static void open_device(UINT flags) {
    CHECK(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, flags, NULL, 0, D3D11_SDK_VERSION,
                            &device, NULL, &context));
}

static bool is_srgb(const target *on) {
    return on->shape.Format == DXGI_FORMAT_R8G8B8A8_UNORM_SRGB;
}

static target create_target(UINT width, UINT height, DXGI_FORMAT format) {
    target made = {.shape = {width, height, 1, 1, format, .SampleDesc.Count = 1,
                             .BindFlags = D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE}};
    float color[4];
    for (int i = 0; i < 4; i++) {
        color[i] = (float)to_light(host_color[i] / 255.0, is_srgb(&made));
    }
    CREATE(Texture2D, &made.shape, NULL, &made.texture);
    CREATE(RenderTargetView, (ID3D11Resource *)made.texture, NULL, &made.view);
    CALL(ClearRenderTargetView, made.view, color);
    return made;
}

static void assert_shown(const target *on) {
    D3D11_TEXTURE2D_DESC shape = on->shape;
    shape.Usage = D3D11_USAGE_STAGING;
    shape.BindFlags = 0;
    shape.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    ID3D11Resource *copy;
    D3D11_MAPPED_SUBRESOURCE mapped;
    CREATE(Texture2D, &shape, NULL, (ID3D11Texture2D **)&copy);
    CALL(CopyResource, copy, (ID3D11Resource *)on->texture);
    CHECK(CALL(Map, copy, 0, D3D11_MAP_READ, 0, &mapped));
    assert_true(shows_picture(mapped.pData, (int)shape.Width, (int)shape.Height,
                              (int)mapped.RowPitch, is_srgb(on)));
    CALL(Unmap, copy, 0);
    ID3D11Resource_Release(copy);
}

static void draw(const target *on) {
    if (weft_kit_d3d11_draw(back_end, on->view) != 0) {
        fail_msg("%s", weft_last_error());
    }
}

// Nothing else may refer to it, or a swap chain could not be resized.
static void destroy_target(const target *on) {
    assert_int_equal(ID3D11RenderTargetView_Release(on->view), 0);
    assert_int_equal(ID3D11Texture2D_Release(on->texture), 0);
}

static void bind_hosts_shaders(void) {
    const char source[] = "float4 v(float4 at : AT) : SV_Position { return at; }"
                          "float4 p() : SV_Target { return float4(1.0, 0.0, 0.0, 1.0); }";
    const D3D11_INPUT_ELEMENT_DESC input = {"AT", .Format = DXGI_FORMAT_R32G32B32A32_FLOAT};
    ID3DBlob *vertex, *pixel;
    pipeline_state made;
    CHECK(D3DCompile(source, sizeof source - 1, 0, 0, 0, "v", "vs_4_0", 0, 0, &vertex, NULL));
    CHECK(D3DCompile(source, sizeof source - 1, 0, 0, 0, "p", "ps_4_0", 0, 0, &pixel, NULL));
    const void *code = ID3D10Blob_GetBufferPointer(vertex);
    CREATE(VertexShader, code, ID3D10Blob_GetBufferSize(vertex), NULL, &made.vertex_shader);
    CREATE(InputLayout, &input, 1, code, ID3D10Blob_GetBufferSize(vertex), &made.layout);
    CREATE(PixelShader, ID3D10Blob_GetBufferPointer(pixel), ID3D10Blob_GetBufferSize(pixel), NULL,
           &made.pixel_shader);
    CALL(VSSetShader, made.vertex_shader, NULL, 0);
    CALL(PSSetShader, made.pixel_shader, NULL, 0);
    CALL(IASetInputLayout, made.layout);
}

static void bind_hosts_buffers(void) {
    D3D11_BUFFER_DESC shape = {64, .BindFlags = D3D11_BIND_VERTEX_BUFFER | D3D11_BIND_INDEX_BUFFER};
    ID3D11Buffer *buffers[2], *constants;
    CREATE(Buffer, &shape, NULL, &buffers[0]);
    CREATE(Buffer, &shape, NULL, &buffers[1]);
    shape.BindFlags = D3D11_BIND_CONSTANT_BUFFER;
    CREATE(Buffer, &shape, NULL, &constants);
    CALL(IASetVertexBuffers, 0, 2, buffers, ((UINT[]){16, 20}), ((UINT[]){4, 8}));
    CALL(IASetIndexBuffer, buffers[1], DXGI_FORMAT_R16_UINT, 2);
    CALL(IASetPrimitiveTopology, D3D11_PRIMITIVE_TOPOLOGY_LINESTRIP);
    CALL(VSSetConstantBuffers, 0, 1, &constants);
}

// The host is even reading the target, which binding that for drawing would undo.
static void set_odd_state(const target *on) {
    const D3D11_RASTERIZER_DESC lines = {D3D11_FILL_WIREFRAME, D3D11_CULL_FRONT,
                                         .ScissorEnable = TRUE};
    const D3D11_DEPTH_STENCIL_DESC never = {TRUE, .DepthFunc = D3D11_COMPARISON_NEVER};
    const D3D11_BLEND_DESC no_writes = {0};
    const D3D11_TEXTURE_ADDRESS_MODE wrap = D3D11_TEXTURE_ADDRESS_WRAP;
    const D3D11_SAMPLER_DESC smooth = {D3D11_FILTER_MIN_MAG_MIP_LINEAR, wrap, wrap, wrap,
                                       .ComparisonFunc = D3D11_COMPARISON_NEVER};
    const D3D11_VIEWPORT logical[] = {{20, 10, 32, 18, 0, 1}, {1, 2, 3, 4, 0, 1}};
    pipeline_state made;
    CREATE(RasterizerState, &lines, &made.rasterizer);
    CREATE(DepthStencilState, &never, &made.depth_state);
    CREATE(BlendState, &no_writes, &made.blend);
    CREATE(SamplerState, &smooth, &made.sampler);
    for (int i = 0; i < 2; i++) {
        made.targets[i] = create_target(8, 8, DXGI_FORMAT_R8G8B8A8_UNORM).view;
        CREATE(ShaderResourceView, (ID3D11Resource *)on->texture, NULL, &made.resources[i]);
    }
    CALL(RSSetState, made.rasterizer);
    CALL(RSSetViewports, 2, logical);
    CALL(RSSetScissorRects, 1, (&(D3D11_RECT){1, 2, 3, 4}));
    CALL(OMSetDepthStencilState, made.depth_state, 7);
    CALL(OMSetBlendState, made.blend, ((float[]){0.1f, 0.2f, 0.3f, 0.4f}), 0xf0);
    CALL(OMSetRenderTargets, 2, made.targets, NULL);
    CALL(PSSetSamplers, 0, 1, &made.sampler);
    CALL(PSSetShaderResources, 0, 2, made.resources);
    bind_hosts_shaders();
    bind_hosts_buffers();
}

static void read_state(pipeline_state *out) {
    memset(out, 0, sizeof *out);
    out->viewport_count = 2;
    out->scissor_count = 1;
    CALL(OMGetRenderTargets, 2, out->targets, &out->depth);
    CALL(OMGetBlendState, &out->blend, out->blend_factor, &out->sample_mask);
    CALL(OMGetDepthStencilState, &out->depth_state, &out->stencil);
    CALL(RSGetState, &out->rasterizer);
    CALL(RSGetViewports, &out->viewport_count, out->viewports);
    CALL(RSGetScissorRects, &out->scissor_count, &out->scissor);
    CALL(VSGetShader, &out->vertex_shader, NULL, NULL);
    CALL(VSGetConstantBuffers, 0, 1, &out->constants);
    CALL(PSGetShader, &out->pixel_shader, NULL, NULL);
    CALL(PSGetShaderResources, 0, 2, out->resources);
    CALL(PSGetSamplers, 0, 1, &out->sampler);
    CALL(IAGetInputLayout, &out->layout);
    CALL(IAGetVertexBuffers, 0, 2, out->vertices, out->strides, out->offsets);
    CALL(IAGetIndexBuffer, &out->indices, &out->index_format, &out->index_offset);
    CALL(IAGetPrimitiveTopology, &out->topology);
}

static void odd_state_neither_spoils_the_picture_nor_changes(void **state) {
    (void)state;
    open_device(0);
    const target on = create_target(WIDTH, HEIGHT, DXGI_FORMAT_R8G8B8A8_UNORM);
    pipeline_state before, after;
    set_odd_state(&on);
    make_picture(WIDTH, HEIGHT, 300);
    read_state(&before);
    draw(&on);
    read_state(&after);
    assert_non_null(before.resources[1]);
    assert_memory_equal(&before, &after, sizeof before);
    assert_shown(&on);
}

static void it_follows_the_size_and_encoding_and_keeps_no_target(void **state) {
    (void)state;
    open_device(0);
    for (int i = 1; i <= 3; i++) {
        const target on = create_target(
            80 * i, 50 * i, i == 2 ? DXGI_FORMAT_R8G8B8A8_UNORM_SRGB : DXGI_FORMAT_R8G8B8A8_UNORM);
        make_picture(80 * i, 50 * i, 100 * (size_t)i * i);
        draw(&on);
        assert_true(fake_kit.width == 80 * i && fake_kit.height == 50 * i);
        assert_shown(&on);
        destroy_target(&on);
    }
}

static void a_new_device_is_noticed_and_the_old_one_is_let_go(void **state) {
    (void)state;
    ID3D11Device *old = NULL;
    make_picture(WIDTH, HEIGHT, 300);
    for (int life = 0; life < 2; life++) {
        open_device(life ? D3D11_CREATE_DEVICE_SINGLETHREADED : 0);
        const target on = create_target(WIDTH, HEIGHT, DXGI_FORMAT_R8G8B8A8_UNORM);
        draw(&on);
        assert_shown(&on);
        destroy_target(&on);
        ID3D11DeviceContext_Release(context);
        assert_true(!old || ID3D11Device_Release(old) == 0);
        old = device;
    }
    weft_kit_d3d11_destroy(back_end);
    back_end = NULL;
    assert_int_equal(ID3D11Device_Release(old), 0);
}

static void bad_arguments_are_named(void **state) {
    (void)state;
    assert_int_not_equal(weft_kit_d3d11_draw(back_end, NULL), 0);
    assert_non_null(strstr(weft_last_error(), "render target view"));
    assert_null(weft_kit_d3d11_create(NULL));
    assert_non_null(strstr(weft_last_error(), "needs a kit"));
}

static int create_back_end(void **state) {
    (void)state;
    back_end = weft_kit_d3d11_create(&fake_kit);
    if (!back_end) {
        print_error("%s\n", weft_last_error());
    }
    return !back_end;
}

static int destroy_back_end(void **state) {
    (void)state;
    weft_kit_d3d11_destroy(back_end);
    return 0;
}

#define KIT_TEST(test) cmocka_unit_test_setup_teardown(test, create_back_end, destroy_back_end)

int main(void) {
    const struct CMUnitTest tests[] = {
        KIT_TEST(odd_state_neither_spoils_the_picture_nor_changes),
        KIT_TEST(it_follows_the_size_and_encoding_and_keeps_no_target),
        KIT_TEST(a_new_device_is_noticed_and_the_old_one_is_let_go),
        KIT_TEST(bad_arguments_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
