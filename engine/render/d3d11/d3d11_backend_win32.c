// The Direct3D 11 back end: textures, passes and draws. After a failure, what is missing is skipped
// until the game has closed.
#include "engine/render/d3d11/d3d11_state.h"

#include "engine/core/memory.h"

#include <string.h>

enum { QUAD_SIZE = 4 * sizeof(render_vertex), FEWEST_QUADS = 65536 };

static void destroy(void *state) {
    d3d11_state *d3d = state;
    d3d11_thumbnails_destroy(d3d);
    D3D11_DROP(d3d->vertices);
    D3D11_DROP(d3d->indices);
    d3d11_pipelines_destroy(&d3d->pipelines);
    d3d11_device_close(d3d);
    memory_free(d3d);
}

static void *create(window *window, renderer_info *info, error_message *error) {
    d3d11_state *d3d = memory_allocate(sizeof *d3d);
    d3d->window = window;
    if (d3d11_device_open(d3d, info, error) && d3d11_pipelines_create(d3d, error))
        return d3d;
    destroy(d3d);
    return NULL;
}

static void clear_target(d3d11_state *d3d, ID3D11RenderTargetView *target, render_color color) {
    float channels[4];
    for (int i = 0; i < 4; i++)
        channels[i] = (float)(color >> 8 * i & 255) / 255;
    if (target)
        ID3D11DeviceContext_ClearRenderTargetView(d3d->context, target, channels);
}

static void create_texture(void *state, render_texture id, const render_texture_config *config) {
    d3d11_state *d3d = state;
    d3d11_texture *texture = &d3d->textures[id.id];
    *texture = (d3d11_texture){.width = config->width, .height = config->height, config->smooth};
    UINT width = (UINT)config->width, height = (UINT)config->height;
    UINT uses = D3D11_BIND_SHADER_RESOURCE | (config->target ? D3D11_BIND_RENDER_TARGET : 0);
    D3D11_TEXTURE2D_DESC description = {width,  height,           1, 1, DXGI_FORMAT_R8G8B8A8_UNORM,
                                        {1, 0}, .BindFlags = uses};
    D3D11_SUBRESOURCE_DATA pixels = {config->pixels, width * (UINT)sizeof(render_color), 0};
    HRESULT result = ID3D11Device_CreateTexture2D(
        d3d->device, &description, config->pixels ? &pixels : NULL, &texture->handle);
    ID3D11Resource *resource = (ID3D11Resource *)texture->handle;
    if (SUCCEEDED(result))
        result = ID3D11Device_CreateShaderResourceView(d3d->device, resource, NULL, &texture->view);
    if (SUCCEEDED(result) && config->target)
        result = ID3D11Device_CreateRenderTargetView(d3d->device, resource, NULL, &texture->target);
    if (d3d11_check(d3d, result, "create a texture") && !config->pixels)
        clear_target(d3d, texture->target, RENDER_RGBA(0, 0, 0, 255));
}

static void write_texture(void *state, render_texture id, int first_row, int row_count,
                          const render_color *pixels) {
    d3d11_state *d3d = state;
    const d3d11_texture *texture = &d3d->textures[id.id];
    D3D11_BOX rows = {0, (UINT)first_row, 0, (UINT)texture->width, (UINT)(first_row + row_count),
                      1};
    if (texture->handle) {
        ID3D11DeviceContext_UpdateSubresource(d3d->context, (ID3D11Resource *)texture->handle, 0,
                                              &rows, pixels, rows.right * (UINT)sizeof *pixels, 0);
    }
}

static void destroy_texture(void *state, render_texture id) {
    d3d11_texture *texture = &((d3d11_state *)state)->textures[id.id];
    D3D11_DROP(texture->target);
    D3D11_DROP(texture->view);
    D3D11_DROP(texture->handle);
}

static void begin_frame(void *state, int width, int height) {
    d3d11_device_resize(state, width, height);
}

static void begin_pass(void *state, const render_pass *pass) {
    d3d11_state *d3d = state;
    const d3d11_texture *target = &d3d->textures[pass->target.id];
    D3D11_VIEWPORT viewport = {0, 0, (float)target->width, (float)target->height, 0, 1};
    ID3D11DeviceContext_OMSetRenderTargets(d3d->context, 1, &target->target, NULL);
    ID3D11DeviceContext_RSSetViewports(d3d->context, 1, &viewport);
    d3d->constants = (d3d11_constants){.transform = {2 / pass->width, -2 / pass->height, -1, 1}};
    if (pass->clear)
        clear_target(d3d, target->target, pass->clear_color);
}

static HRESULT create_indices(d3d11_state *d3d) {
    static const uint32_t corners[6] = {0, 1, 2, 0, 2, 3};
    size_t count = 6 * (size_t)d3d->quad_capacity;
    uint32_t *indices = memory_allocate(count * sizeof *indices);
    for (size_t i = 0; i < count; i++)
        indices[i] = (uint32_t)(i / 6 * 4) + corners[i % 6];
    D3D11_BUFFER_DESC description = {(UINT)(count * sizeof *indices), D3D11_USAGE_IMMUTABLE,
                                     .BindFlags = D3D11_BIND_INDEX_BUFFER};
    HRESULT result = ID3D11Device_CreateBuffer(
        d3d->device, &description, &(D3D11_SUBRESOURCE_DATA){.pSysMem = indices}, &d3d->indices);
    memory_free(indices);
    return result;
}

static void grow_buffers(d3d11_state *d3d, int quad_count) {
    D3D11_DROP(d3d->vertices);
    D3D11_DROP(d3d->indices);
    d3d->quads_used = d3d->quad_capacity =
        2 * quad_count < FEWEST_QUADS ? FEWEST_QUADS : 2 * quad_count;
    D3D11_BUFFER_DESC description = {(UINT)d3d->quad_capacity * QUAD_SIZE, D3D11_USAGE_DYNAMIC,
                                     D3D11_BIND_VERTEX_BUFFER,
                                     .CPUAccessFlags = D3D11_CPU_ACCESS_WRITE};
    HRESULT result = ID3D11Device_CreateBuffer(d3d->device, &description, NULL, &d3d->vertices);
    d3d11_check(d3d, FAILED(result) ? result : create_indices(d3d), "create a vertex buffer");
    UINT stride = sizeof(render_vertex), offset = 0;
    ID3D11DeviceContext_IASetVertexBuffers(d3d->context, 0, 1, &d3d->vertices, &stride, &offset);
    ID3D11DeviceContext_IASetIndexBuffer(d3d->context, d3d->indices, DXGI_FORMAT_R32_UINT, 0);
}

static void set_vertices(void *state, const render_vertex *vertices, int quad_count) {
    d3d11_state *d3d = state;
    if (quad_count > d3d->quad_capacity)
        grow_buffers(d3d, quad_count);
    bool fits = d3d->quads_used + quad_count <= d3d->quad_capacity;
    d3d->base_quad = fits ? d3d->quads_used : 0;
    d3d->quads_used = d3d->base_quad + quad_count;
    ID3D11Resource *buffer = (ID3D11Resource *)d3d->vertices;
    D3D11_MAP how = fits ? D3D11_MAP_WRITE_NO_OVERWRITE : D3D11_MAP_WRITE_DISCARD;
    D3D11_MAPPED_SUBRESOURCE mapped;
    if (buffer &&
        d3d11_check(d3d, ID3D11DeviceContext_Map(d3d->context, buffer, 0, how, 0, &mapped),
                    "write vertices")) {
        memcpy((char *)mapped.pData + (size_t)d3d->base_quad * QUAD_SIZE, vertices,
               (size_t)quad_count * QUAD_SIZE);
        ID3D11DeviceContext_Unmap(d3d->context, buffer, 0);
    }
}

static void bind_textures(d3d11_state *d3d, const render_texture textures[2]) {
    ID3D11ShaderResourceView *views[2];
    ID3D11SamplerState *samplers[2];
    for (int i = 0; i < 2; i++) {
        views[i] = d3d->textures[textures[i].id].view;
        samplers[i] = d3d->pipelines.samplers[d3d->textures[textures[i].id].smooth];
    }
    ID3D11DeviceContext_PSSetShaderResources(d3d->context, 0, 2, views);
    ID3D11DeviceContext_PSSetSamplers(d3d->context, 0, 2, samplers);
}

static void draw(void *state, const render_batch *batch) {
    d3d11_state *d3d = state;
    ID3D11DeviceContext *context = d3d->context;
    const d3d11_pipelines *pipelines = &d3d->pipelines;
    const render_material *material = &batch->material;
    if (d3d->failed)
        return;
    memcpy(d3d->constants.material, material->constants, sizeof d3d->constants.material);
    ID3D11DeviceContext_UpdateSubresource(context, (ID3D11Resource *)pipelines->constants, 0, NULL,
                                          &d3d->constants, 0, 0);
    bind_textures(d3d, material->textures);
    ID3D11DeviceContext_PSSetShader(context, pipelines->pixel_shaders[material->shader], NULL, 0);
    ID3D11DeviceContext_OMSetBlendState(context, pipelines->blends[material->blend], NULL, ~0U);
    ID3D11DeviceContext_DrawIndexed(context, 6 * (UINT)batch->quad_count,
                                    6 * (UINT)(d3d->base_quad + batch->first_quad), 0);
}

// The next pass may draw into a texture that this one read.
static void end_pass(void *state) {
    bind_textures(state, (render_texture[2]){{0}, {0}});
}

static void present(void *state) {
    d3d11_device_present(state);
}

static void finish(void *state) {
    d3d11_device_finish(state);
}

const render_backend render_backend_d3d11 = {
    .create = create,
    .destroy = destroy,
    .create_texture = create_texture,
    .write_texture = write_texture,
    .destroy_texture = destroy_texture,
    .begin_frame = begin_frame,
    .begin_pass = begin_pass,
    .set_vertices = set_vertices,
    .draw = draw,
    .end_pass = end_pass,
    .read_window = d3d11_read_window,
    .present = present,
    .finish = finish,
    .start_thumbnail = d3d11_start_thumbnail,
    .take_thumbnail = d3d11_take_thumbnail,
};
