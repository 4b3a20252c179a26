// <weft/kit_d3d11.h>. It draws in a context state of its own, and swaps the host's back in whole.
#include <weft/kit_d3d11.h>

#include "base/error.h"
#include "kit/own_work.h"

#include <stdlib.h>
#include <string.h>

#define COBJMACROS
#include <d3d11_1.h>
#include <d3dcompiler.h>

// Spelled out, so that a host need not link dxguid.
static const GUID device_id = {
    0xdb6f6ddb, 0xac77, 0x4e88, {0x82, 0x53, 0x81, 0x9d, 0xf9, 0xbb, 0xf1, 0x40}};
static const GUID device1_id = {
    0xa04bfb29, 0x08ef, 0x43d6, {0xa4, 0x9c, 0xa9, 0xbd, 0xbd, 0xcb, 0xe6, 0x86}};

// What belongs to one device.
typedef struct d3d11_objects {
    ID3D11Device *device; // NULL unless those up to `atlas` are ready
    ID3D11DeviceContext1 *context;
    ID3DDeviceContextState *state;
    ID3D11VertexShader *vertex_shader;
    ID3D11PixelShader *pixel_shader;
    ID3D11InputLayout *layout;
    ID3D11BlendState *blend;
    ID3D11SamplerState *sampler;
    ID3D11Buffer *corners, *constants;
    ID3D11Texture2D *atlas;
    ID3D11ShaderResourceView *atlas_view;
    ID3D11Buffer *quads;
    size_t quad_capacity;
    uint32_t atlas_version;
} d3d11_objects;

struct weft_kit_d3d11 {
    weft_kit *kit;
    HMODULE compiler; // the blobs' methods are in it
    ID3DBlob *vertex_code, *pixel_code;
    d3d11_objects objects;
};

typedef struct d3d11_target {
    ID3D11RenderTargetView *view;
    UINT width, height;
    bool is_linear;
} d3d11_target;

// `target` is the scale from pixels in xy, and in z whether it takes linear colours. This keeps to
// what Wine's compiler also takes: no helper functions or ?: operator.
static const char shader_source[] =
    "cbuffer draw : register(b0) { float4 target; };\n"
    "Texture2D atlas : register(t0);\n"
    "SamplerState nearest : register(s0);\n"
    "struct shaded { float4 position : SV_Position; float2 uv : TEXCOORD; float4 tint : COLOR; };\n"
    "shaded place(float2 corner : CORNER, float4 box : BOX, float4 source : SOURCE,\n"
    "             float4 color : COLOR) {\n"
    "    shaded result;\n"
    "    float2 pixel = box.xy * (1.0 - corner) + box.zw * corner;\n"
    "    float3 curve = pow((color.rgb + 0.055) / 1.055, float3(2.4, 2.4, 2.4));\n"
    "    float3 curved = saturate((color.rgb - 0.04045) * 10000.0);\n"
    "    float3 light = curve * curved + color.rgb / 12.92 * (1.0 - curved);\n"
    "    result.position = float4(pixel * target.xy + float2(-1.0, 1.0), 0.0, 1.0);\n"
    "    result.uv = source.xy * (1.0 - corner) + source.zw * corner;\n"
    "    result.tint = float4(light * target.z + color.rgb * (1.0 - target.z), color.a);\n"
    "    return result;\n"
    "}\n"
    "float4 shade(shaded at) : SV_Target { return atlas.Sample(nearest, at.uv) * at.tint; }\n";

static void release(void *object) {
    if (object) {
        IUnknown_Release((IUnknown *)object);
    }
}

static bool made(HRESULT result, const char *what) {
    if (result == DXGI_ERROR_DEVICE_REMOVED || result == DXGI_ERROR_DEVICE_RESET) {
        return weft_fail("cannot draw the kit: the Direct3D 11 device is lost");
    }
    return SUCCEEDED(result) ||
           weft_fail("cannot draw the kit: Direct3D 11 cannot make %s (error 0x%08lx)", what,
                     (unsigned long)result);
}

static void release_objects(d3d11_objects *made) {
    void *const all[] = {made->quads,        made->atlas_view,    made->atlas, made->constants,
                         made->corners,      made->sampler,       made->blend, made->layout,
                         made->pixel_shader, made->vertex_shader, made->state, made->context,
                         made->device};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        release(all[i]);
    }
    *made = (d3d11_objects){0};
}

static bool create_context_state(ID3D11Device *device, d3d11_objects *out) {
    const D3D_FEATURE_LEVEL level = ID3D11Device_GetFeatureLevel(device);
    if (level < D3D_FEATURE_LEVEL_10_0) {
        return weft_fail("cannot draw the kit: it needs Direct3D feature level 10.0");
    }
    ID3D11Device1 *newer;
    if (FAILED(ID3D11Device_QueryInterface(device, &device1_id, (void **)&newer))) {
        return weft_fail("cannot draw the kit: it needs the Direct3D 11.1 runtime");
    }
    const UINT flags = ID3D11Device_GetCreationFlags(device) & D3D11_CREATE_DEVICE_SINGLETHREADED
                           ? D3D11_1_CREATE_DEVICE_CONTEXT_STATE_SINGLETHREADED
                           : 0;
    ID3D11Device1_GetImmediateContext1(newer, &out->context);
    const HRESULT result = ID3D11Device1_CreateDeviceContextState(
        newer, flags, &level, 1, D3D11_SDK_VERSION, &device_id, NULL, &out->state);
    release(newer);
    return made(result, "a context state");
}

static bool create_shaders(const weft_kit_d3d11 *self, ID3D11Device *device, d3d11_objects *out) {
    const D3D11_INPUT_CLASSIFICATION each_quad = D3D11_INPUT_PER_INSTANCE_DATA;
    const D3D11_INPUT_ELEMENT_DESC inputs[] = {
        {"CORNER", 0, DXGI_FORMAT_R32G32_FLOAT, 0, 0, D3D11_INPUT_PER_VERTEX_DATA, 0},
        {"BOX", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 1, offsetof(weft_quad, x0), each_quad, 1},
        {"SOURCE", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 1, offsetof(weft_quad, u0), each_quad, 1},
        {"COLOR", 0, DXGI_FORMAT_R8G8B8A8_UNORM, 1, offsetof(weft_quad, color), each_quad, 1},
    };
    const void *code = ID3D10Blob_GetBufferPointer(self->vertex_code);
    const SIZE_T size = ID3D10Blob_GetBufferSize(self->vertex_code);
    HRESULT result = ID3D11Device_CreateVertexShader(device, code, size, NULL, &out->vertex_shader);
    if (SUCCEEDED(result)) {
        result = ID3D11Device_CreateInputLayout(device, inputs, 4, code, size, &out->layout);
    }
    if (SUCCEEDED(result)) {
        result = ID3D11Device_CreatePixelShader(
            device, ID3D10Blob_GetBufferPointer(self->pixel_code),
            ID3D10Blob_GetBufferSize(self->pixel_code), NULL, &out->pixel_shader);
    }
    return made(result, "the shaders");
}

static bool create_states(ID3D11Device *device, d3d11_objects *out) {
    const D3D11_BLEND_DESC blend = {
        .RenderTarget[0] = {TRUE, D3D11_BLEND_SRC_ALPHA, D3D11_BLEND_INV_SRC_ALPHA,
                            D3D11_BLEND_OP_ADD, D3D11_BLEND_ONE, D3D11_BLEND_INV_SRC_ALPHA,
                            D3D11_BLEND_OP_ADD, D3D11_COLOR_WRITE_ENABLE_ALL}};
    const D3D11_TEXTURE_ADDRESS_MODE clamp = D3D11_TEXTURE_ADDRESS_CLAMP;
    const D3D11_SAMPLER_DESC sampler = {
        D3D11_FILTER_MIN_MAG_MIP_POINT,          clamp, clamp, clamp, .MaxAnisotropy = 1,
        .ComparisonFunc = D3D11_COMPARISON_NEVER};
    // Clockwise, which the default rasterizer state takes for the front.
    const float corners[] = {0, 0, 1, 0, 0, 1, 1, 1};
    const D3D11_BUFFER_DESC strip = {sizeof corners, D3D11_USAGE_IMMUTABLE,
                                     .BindFlags = D3D11_BIND_VERTEX_BUFFER};
    const D3D11_BUFFER_DESC constants = {4 * sizeof(float),
                                         .BindFlags = D3D11_BIND_CONSTANT_BUFFER};
    HRESULT result = ID3D11Device_CreateBlendState(device, &blend, &out->blend);
    if (SUCCEEDED(result)) {
        result = ID3D11Device_CreateSamplerState(device, &sampler, &out->sampler);
    }
    if (SUCCEEDED(result)) {
        const D3D11_SUBRESOURCE_DATA data = {.pSysMem = corners};
        result = ID3D11Device_CreateBuffer(device, &strip, &data, &out->corners);
    }
    if (SUCCEEDED(result)) {
        result = ID3D11Device_CreateBuffer(device, &constants, NULL, &out->constants);
    }
    return made(result, "the states");
}

// We hold the old device, so a new one cannot have its address.
static bool follow_device(weft_kit_d3d11 *self, ID3D11RenderTargetView *view) {
    d3d11_objects *objects = &self->objects;
    ID3D11Device *device;
    ID3D11RenderTargetView_GetDevice(view, &device);
    if (device == objects->device) {
        release(device);
        return true;
    }
    release_objects(objects);
    objects->device = device;
    if (create_context_state(device, objects) && create_shaders(self, device, objects) &&
        create_states(device, objects)) {
        return true;
    }
    release_objects(objects);
    return false;
}

static bool measure_target(ID3D11RenderTargetView *view, d3d11_target *out) {
    D3D11_RENDER_TARGET_VIEW_DESC part;
    ID3D11RenderTargetView_GetDesc(view, &part);
    UINT level = 0;
    switch (part.ViewDimension) {
    case D3D11_RTV_DIMENSION_TEXTURE2D:
    case D3D11_RTV_DIMENSION_TEXTURE2DARRAY:
        level = part.Texture2D.MipSlice; // both kinds start with it
        break;
    case D3D11_RTV_DIMENSION_TEXTURE2DMS:
    case D3D11_RTV_DIMENSION_TEXTURE2DMSARRAY:
        break;
    default:
        return weft_fail("cannot draw the kit: the render target is not a 2D texture");
    }
    ID3D11Resource *resource;
    D3D11_TEXTURE2D_DESC texture;
    ID3D11RenderTargetView_GetResource(view, &resource);
    ID3D11Texture2D_GetDesc((ID3D11Texture2D *)resource, &texture);
    release(resource);
    const DXGI_FORMAT format = part.Format;
    *out = (d3d11_target){
        view, texture.Width >> level, texture.Height >> level,
        format == DXGI_FORMAT_R8G8B8A8_UNORM_SRGB || format == DXGI_FORMAT_B8G8R8A8_UNORM_SRGB ||
            format == DXGI_FORMAT_B8G8R8X8_UNORM_SRGB || format == DXGI_FORMAT_R11G11B10_FLOAT ||
            format == DXGI_FORMAT_R16G16B16A16_FLOAT || format == DXGI_FORMAT_R32G32B32A32_FLOAT};
    return true;
}

static bool upload_atlas(d3d11_objects *objects, const weft_kit_atlas *atlas) {
    const D3D11_TEXTURE2D_DESC texture = {(UINT)atlas->width,
                                          (UINT)atlas->height,
                                          .MipLevels = 1,
                                          .ArraySize = 1,
                                          .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                          .SampleDesc.Count = 1,
                                          .BindFlags = D3D11_BIND_SHADER_RESOURCE};
    HRESULT result = S_OK;
    if (!objects->atlas) {
        result = ID3D11Device_CreateTexture2D(objects->device, &texture, NULL, &objects->atlas);
    }
    if (SUCCEEDED(result) && !objects->atlas_view) {
        result = ID3D11Device_CreateShaderResourceView(
            objects->device, (ID3D11Resource *)objects->atlas, NULL, &objects->atlas_view);
    }
    if (!made(result, "the atlas")) {
        return false;
    }
    const D3D11_BOX rows = {0, 0, 0, (UINT)atlas->width, (UINT)atlas->used_height, 1};
    ID3D11DeviceContext1_UpdateSubresource(objects->context, (ID3D11Resource *)objects->atlas, 0,
                                           &rows, atlas->pixels, 4 * (UINT)atlas->width, 0);
    objects->atlas_version = atlas->version;
    return true;
}

static bool upload_quads(d3d11_objects *objects, const weft_kit_picture *picture) {
    const size_t size = picture->count * sizeof(weft_quad);
    if (picture->count > objects->quad_capacity) {
        const D3D11_BUFFER_DESC buffer = {(UINT)(2 * size), D3D11_USAGE_DYNAMIC,
                                          D3D11_BIND_VERTEX_BUFFER,
                                          .CPUAccessFlags = D3D11_CPU_ACCESS_WRITE};
        ID3D11Buffer *larger;
        if (!made(ID3D11Device_CreateBuffer(objects->device, &buffer, NULL, &larger), "a buffer")) {
            return false;
        }
        release(objects->quads);
        objects->quads = larger;
        objects->quad_capacity = 2 * picture->count;
    }
    ID3D11Resource *quads = (ID3D11Resource *)objects->quads;
    D3D11_MAPPED_SUBRESOURCE mapped;
    const HRESULT result =
        ID3D11DeviceContext1_Map(objects->context, quads, 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped);
    if (!made(result, "room for the quads")) {
        return false;
    }
    memcpy(mapped.pData, picture->quads, size);
    ID3D11DeviceContext1_Unmap(objects->context, quads, 0);
    return true;
}

static bool draw_picture(d3d11_objects *objects, const weft_kit_picture *picture,
                         const d3d11_target *target) {
    if (objects->atlas_version != picture->atlas.version &&
        !upload_atlas(objects, &picture->atlas)) {
        return false;
    }
    if (!upload_quads(objects, picture)) {
        return false;
    }
    ID3D11DeviceContext1 *context = objects->context;
    const float width = (float)target->width, height = (float)target->height;
    const float constants[4] = {2 / width, -2 / height, target->is_linear};
    const D3D11_VIEWPORT viewport = {0, 0, width, height, 0, 1};
    ID3D11Buffer *const buffers[] = {objects->corners, objects->quads};
    const UINT strides[] = {2 * sizeof(float), sizeof(weft_quad)}, offsets[] = {0, 0};
    ID3D11DeviceContext1_UpdateSubresource(context, (ID3D11Resource *)objects->constants, 0, NULL,
                                           constants, 0, 0);
    ID3D11DeviceContext1_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
    ID3D11DeviceContext1_IASetInputLayout(context, objects->layout);
    ID3D11DeviceContext1_IASetVertexBuffers(context, 0, 2, buffers, strides, offsets);
    ID3D11DeviceContext1_VSSetShader(context, objects->vertex_shader, NULL, 0);
    ID3D11DeviceContext1_VSSetConstantBuffers(context, 0, 1, &objects->constants);
    ID3D11DeviceContext1_RSSetViewports(context, 1, &viewport);
    ID3D11DeviceContext1_PSSetShader(context, objects->pixel_shader, NULL, 0);
    ID3D11DeviceContext1_PSSetShaderResources(context, 0, 1, &objects->atlas_view);
    ID3D11DeviceContext1_PSSetSamplers(context, 0, 1, &objects->sampler);
    ID3D11DeviceContext1_OMSetBlendState(context, objects->blend, NULL, 0xffffffff);
    ID3D11DeviceContext1_OMSetRenderTargets(context, 1, &target->view, NULL);
    ID3D11DeviceContext1_DrawInstanced(context, 4, (UINT)picture->count, 0, 0);
    // A swap chain cannot be resized while anything refers to its buffer.
    ID3D11DeviceContext1_OMSetRenderTargets(context, 0, NULL, NULL);
    return true;
}

int weft_kit_d3d11_draw(weft_kit_d3d11 *self, ID3D11RenderTargetView *view) {
    if (!self) {
        return -1; // the last error is still that of weft_kit_d3d11_create
    }
    if (!view) {
        weft_fail("weft_kit_d3d11_draw needs a render target view");
        return -1;
    }
    d3d11_target target = {0};
    if (!measure_target(view, &target)) {
        return -1;
    }
    const weft_kit_picture picture =
        weft_kit_draw(self->kit, (int)target.width, (int)target.height, 0);
    // Even with nothing to draw, so that showing the overlay is no slower than any other frame.
    if (!follow_device(self, view)) {
        return -1;
    }
    if (!picture.count || !target.width || !target.height) {
        return 0;
    }
    d3d11_objects *objects = &self->objects;
    ID3DDeviceContextState *hosts = NULL;
    const weft_own_work work = weft_own_work_begin("draw with Direct3D 11");
    ID3D11DeviceContext1_SwapDeviceContextState(objects->context, objects->state, &hosts);
    const bool drawn = draw_picture(objects, &picture, &target);
    ID3D11DeviceContext1_SwapDeviceContextState(objects->context, hosts, NULL);
    release(hosts);
    weft_own_work_end(work);
    return drawn ? 0 : -1;
}

static bool compile(pD3DCompile compiler, const char *entry, const char *profile, ID3DBlob **code) {
    ID3DBlob *messages = NULL;
    const HRESULT result = compiler(shader_source, sizeof shader_source - 1, "weft", NULL, NULL,
                                    entry, profile, 0, 0, code, &messages);
    if (FAILED(result)) {
        weft_fail("cannot draw the kit: Direct3D refused its shaders: %.*s",
                  messages ? (int)ID3D10Blob_GetBufferSize(messages) : 0,
                  messages ? (const char *)ID3D10Blob_GetBufferPointer(messages) : "");
    }
    release(messages);
    return SUCCEEDED(result);
}

static bool compile_shaders(weft_kit_d3d11 *self) {
    self->compiler = LoadLibraryExW(L"d3dcompiler_47.dll", NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    const FARPROC found = self->compiler ? GetProcAddress(self->compiler, "D3DCompile") : NULL;
    if (!found) {
        return weft_fail("cannot draw the kit: d3dcompiler_47.dll cannot be loaded");
    }
    const pD3DCompile compiler = (pD3DCompile)(void (*)(void))found;
    return compile(compiler, "place", "vs_4_0", &self->vertex_code) &&
           compile(compiler, "shade", "ps_4_0", &self->pixel_code);
}

weft_kit_d3d11 *weft_kit_d3d11_create(weft_kit *kit) {
    if (!kit) {
        weft_fail("weft_kit_d3d11_create needs a kit");
        return NULL;
    }
    weft_kit_d3d11 *self = calloc(1, sizeof *self);
    if (!self) {
        weft_fail("cannot draw the kit: out of memory");
        return NULL;
    }
    self->kit = kit;
    if (!compile_shaders(self)) {
        weft_kit_d3d11_destroy(self);
        return NULL;
    }
    return self;
}

void weft_kit_d3d11_destroy(weft_kit_d3d11 *self) {
    if (!self) {
        return;
    }
    release_objects(&self->objects);
    release(self->vertex_code);
    release(self->pixel_code);
    if (self->compiler) {
        FreeLibrary(self->compiler);
    }
    free(self);
}
