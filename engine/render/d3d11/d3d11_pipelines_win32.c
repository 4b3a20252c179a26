// Compiles shaders/d3d11.hlsl, and makes the state objects that materials choose between.
#include "engine/render/d3d11/d3d11_state.h"

#include <d3dcompiler.h>
#include <stddef.h>

extern const unsigned char embedded_d3d11_hlsl[];
extern const size_t embedded_d3d11_hlsl_size;

static ID3DBlob *compile(const char *entry, const char *profile, error_message *error) {
    ID3DBlob *code = NULL, *messages = NULL;
    HRESULT result =
        D3DCompile(embedded_d3d11_hlsl, embedded_d3d11_hlsl_size, "d3d11.hlsl", NULL, NULL, entry,
                   profile, D3DCOMPILE_OPTIMIZATION_LEVEL3, 0, &code, &messages);
    if (FAILED(result)) {
        error_set(error, "cannot compile the shader '%s': %.*s", entry,
                  messages ? (int)ID3D10Blob_GetBufferSize(messages) : 0,
                  messages ? (const char *)ID3D10Blob_GetBufferPointer(messages) : "");
    }
    D3D11_DROP(messages);
    return code;
}

static bool created(HRESULT result, const char *what, error_message *error) {
    return SUCCEEDED(result) || error_set(error, "Direct3D 11 cannot create %s (error 0x%08lx)",
                                          what, (unsigned long)result);
}

static bool create_vertex_stage(ID3D11Device *device, d3d11_pipelines *out, error_message *error) {
    static const D3D11_INPUT_ELEMENT_DESC inputs[] = {
        {"POSITION", 0, DXGI_FORMAT_R32G32_FLOAT, .AlignedByteOffset = offsetof(render_vertex, x)},
        {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, .AlignedByteOffset = offsetof(render_vertex, u)},
        {"COLOR", 0, DXGI_FORMAT_R8G8B8A8_UNORM,
         .AlignedByteOffset = offsetof(render_vertex, color)},
    };
    ID3DBlob *code = compile("quad", "vs_4_0", error);
    if (!code)
        return false;
    const void *bytes = ID3D10Blob_GetBufferPointer(code);
    SIZE_T size = ID3D10Blob_GetBufferSize(code);
    HRESULT result =
        ID3D11Device_CreateVertexShader(device, bytes, size, NULL, &out->vertex_shader);
    if (SUCCEEDED(result))
        result = ID3D11Device_CreateInputLayout(device, inputs, COUNT_OF(inputs), bytes, size,
                                                &out->layout);
    D3D11_DROP(code);
    return created(result, "the vertex shader", error);
}

static bool create_pixel_shaders(ID3D11Device *device, d3d11_pipelines *out, error_message *error) {
    static const char *const entries[RENDER_SHADER_COUNT] = {
        [RENDER_SHADER_IMAGE] = "image",
        [RENDER_SHADER_BRIGHT] = "bright",
        [RENDER_SHADER_BLUR] = "blur",
        [RENDER_SHADER_COMPOSITE] = "composite",
    };
    for (int i = 0; i < RENDER_SHADER_COUNT; i++) {
        ID3DBlob *code = compile(entries[i], "ps_4_0", error);
        if (!code)
            return false;
        HRESULT result = ID3D11Device_CreatePixelShader(device, ID3D10Blob_GetBufferPointer(code),
                                                        ID3D10Blob_GetBufferSize(code), NULL,
                                                        &out->pixel_shaders[i]);
        D3D11_DROP(code);
        if (!created(result, "a pixel shader", error))
            return false;
    }
    return true;
}

static bool create_blend(ID3D11Device *device, D3D11_BLEND kept, ID3D11BlendState **out,
                         error_message *error) {
    D3D11_BLEND_DESC description = {.RenderTarget[0] = {TRUE, D3D11_BLEND_SRC_ALPHA, kept,
                                                        D3D11_BLEND_OP_ADD, D3D11_BLEND_SRC_ALPHA,
                                                        kept, D3D11_BLEND_OP_ADD,
                                                        D3D11_COLOR_WRITE_ENABLE_ALL}};
    return created(ID3D11Device_CreateBlendState(device, &description, out), "a blend", error);
}

static bool create_sampler(ID3D11Device *device, D3D11_FILTER filter, ID3D11SamplerState **out,
                           error_message *error) {
    const D3D11_TEXTURE_ADDRESS_MODE clamp = D3D11_TEXTURE_ADDRESS_CLAMP;
    D3D11_SAMPLER_DESC description = {
        filter, clamp, clamp, clamp, .MaxAnisotropy = 1, .ComparisonFunc = D3D11_COMPARISON_NEVER};
    return created(ID3D11Device_CreateSamplerState(device, &description, out), "a sampler", error);
}

static bool create_states(ID3D11Device *device, d3d11_pipelines *out, error_message *error) {
    D3D11_RASTERIZER_DESC both_sides = {D3D11_FILL_SOLID, D3D11_CULL_NONE, .DepthClipEnable = TRUE};
    D3D11_BUFFER_DESC constants = {sizeof(d3d11_constants), D3D11_USAGE_DEFAULT,
                                   .BindFlags = D3D11_BIND_CONSTANT_BUFFER};
    if (!create_blend(device, D3D11_BLEND_INV_SRC_ALPHA, &out->blends[RENDER_BLEND_ALPHA], error))
        return false;
    if (!create_blend(device, D3D11_BLEND_ONE, &out->blends[RENDER_BLEND_ADD], error))
        return false;
    if (!create_sampler(device, D3D11_FILTER_MIN_MAG_MIP_POINT, &out->samplers[0], error))
        return false;
    if (!create_sampler(device, D3D11_FILTER_MIN_MAG_LINEAR_MIP_POINT, &out->samplers[1], error))
        return false;
    if (!created(ID3D11Device_CreateRasterizerState(device, &both_sides, &out->rasterizer),
                 "a rasterizer state", error))
        return false;
    return created(ID3D11Device_CreateBuffer(device, &constants, NULL, &out->constants),
                   "a constant buffer", error);
}

bool d3d11_pipelines_create(d3d11_state *d3d, error_message *error) {
    d3d11_pipelines *made = &d3d->pipelines;
    if (!create_vertex_stage(d3d->device, made, error))
        return false;
    if (!create_pixel_shaders(d3d->device, made, error))
        return false;
    if (!create_states(d3d->device, made, error))
        return false;
    ID3D11DeviceContext *context = d3d->context;
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D11DeviceContext_IASetInputLayout(context, made->layout);
    ID3D11DeviceContext_VSSetShader(context, made->vertex_shader, NULL, 0);
    ID3D11DeviceContext_VSSetConstantBuffers(context, 0, 1, &made->constants);
    ID3D11DeviceContext_PSSetConstantBuffers(context, 0, 1, &made->constants);
    ID3D11DeviceContext_RSSetState(context, made->rasterizer);
    return true;
}

void d3d11_pipelines_destroy(d3d11_pipelines *pipelines) {
    D3D11_DROP(pipelines->vertex_shader);
    D3D11_DROP(pipelines->layout);
    for (int i = 0; i < COUNT_OF(pipelines->pixel_shaders); i++)
        D3D11_DROP(pipelines->pixel_shaders[i]);
    for (int i = 0; i < COUNT_OF(pipelines->blends); i++)
        D3D11_DROP(pipelines->blends[i]);
    for (int i = 0; i < COUNT_OF(pipelines->samplers); i++)
        D3D11_DROP(pipelines->samplers[i]);
    D3D11_DROP(pipelines->rasterizer);
    D3D11_DROP(pipelines->constants);
}
