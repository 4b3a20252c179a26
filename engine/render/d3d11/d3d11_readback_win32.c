// Reads the window back: whole and at once for a screenshot, or shrunk and without waiting.
#include "engine/render/d3d11/d3d11_state.h"

#include <string.h>

static void destroy_readback(d3d11_readback *readback) {
    D3D11_DROP(readback->staging);
    D3D11_DROP(readback->copied);
    *readback = (d3d11_readback){0};
}

static void start_readback(d3d11_state *d3d, d3d11_readback *readback,
                           const d3d11_texture *source) {
    if (d3d->failed)
        return;
    if (readback->width != source->width || readback->height != source->height) {
        destroy_readback(readback);
        *readback = (d3d11_readback){.width = source->width, .height = source->height};
        D3D11_TEXTURE2D_DESC shape;
        D3D11_QUERY_DESC event = {.Query = D3D11_QUERY_EVENT};
        ID3D11Texture2D_GetDesc(source->handle, &shape);
        shape.Usage = D3D11_USAGE_STAGING;
        shape.BindFlags = shape.MiscFlags = 0;
        shape.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
        HRESULT result =
            ID3D11Device_CreateTexture2D(d3d->device, &shape, NULL, &readback->staging);
        if (SUCCEEDED(result))
            result = ID3D11Device_CreateQuery(d3d->device, &event, &readback->copied);
        if (!d3d11_check(d3d, result, "copy the window"))
            return;
    }
    ID3D11DeviceContext_CopyResource(d3d->context, (ID3D11Resource *)readback->staging,
                                     (ID3D11Resource *)source->handle);
    ID3D11DeviceContext_End(d3d->context, (ID3D11Asynchronous *)readback->copied);
}

// Waits for the copy.
static bool finish_readback(d3d11_state *d3d, const d3d11_readback *readback,
                            render_color *pixels) {
    ID3D11Resource *copy = (ID3D11Resource *)readback->staging;
    D3D11_MAPPED_SUBRESOURCE mapped;
    if (d3d->failed ||
        !d3d11_check(d3d,
                     ID3D11DeviceContext_Map(d3d->context, copy, 0, D3D11_MAP_READ, 0, &mapped),
                     "read the window"))
        return false;
    size_t width = (size_t)readback->width;
    for (size_t y = 0; y < (size_t)readback->height; y++)
        memcpy(pixels + y * width, (char *)mapped.pData + y * mapped.RowPitch,
               width * sizeof *pixels);
    ID3D11DeviceContext_Unmap(d3d->context, copy, 0);
    return true;
}

void d3d11_read_window(void *state, render_color *pixels) {
    d3d11_state *d3d = state;
    d3d11_readback readback = {0};
    start_readback(d3d, &readback, &d3d->textures[0]);
    finish_readback(d3d, &readback, pixels);
    destroy_readback(&readback);
}

static void fit_texture(d3d11_state *d3d, int id, int width, int height) {
    if (d3d->textures[id].width == width && d3d->textures[id].height == height)
        return;
    render_texture_config config = {width, height, .smooth = true, .target = true};
    render_backend_d3d11.destroy_texture(d3d, (render_texture){id});
    render_backend_d3d11.create_texture(d3d, (render_texture){id}, &config);
}

// Direct3D 11 has no copy that scales, so this draws a copy of the window.
void d3d11_start_thumbnail(void *state, int slot, int width, int height) {
    static const render_vertex corners[4] = {{0, 0, 0, 0, RENDER_WHITE},
                                             {1, 0, 1, 0, RENDER_WHITE},
                                             {1, 1, 1, 1, RENDER_WHITE},
                                             {0, 1, 0, 1, RENDER_WHITE}};
    static const render_pass pass = {.target = {D3D11_SHRUNK}, .width = 1, .height = 1};
    static const render_batch batch = {
        .material = {.blend = RENDER_BLEND_NONE, .textures = {{D3D11_WINDOW_COPY}}},
        .quad_count = 1};
    d3d11_state *d3d = state;
    const d3d11_texture *window_image = &d3d->textures[0];
    fit_texture(d3d, D3D11_WINDOW_COPY, window_image->width, window_image->height);
    fit_texture(d3d, D3D11_SHRUNK, width, height);
    if (d3d->failed)
        return;
    ID3D11DeviceContext_CopyResource(d3d->context,
                                     (ID3D11Resource *)d3d->textures[D3D11_WINDOW_COPY].handle,
                                     (ID3D11Resource *)window_image->handle);
    render_backend_d3d11.begin_pass(d3d, &pass);
    render_backend_d3d11.set_vertices(d3d, corners, 1);
    render_backend_d3d11.draw(d3d, &batch);
    render_backend_d3d11.end_pass(d3d);
    start_readback(d3d, &d3d->thumbnails[slot], &d3d->textures[D3D11_SHRUNK]);
}

bool d3d11_take_thumbnail(void *state, int slot, render_color *pixels) {
    d3d11_state *d3d = state;
    const d3d11_readback *readback = &d3d->thumbnails[slot];
    return !d3d->failed &&
           ID3D11DeviceContext_GetData(d3d->context, (ID3D11Asynchronous *)readback->copied, NULL,
                                       0, D3D11_ASYNC_GETDATA_DONOTFLUSH) == S_OK &&
           finish_readback(d3d, readback, pixels);
}

void d3d11_thumbnails_destroy(d3d11_state *d3d) {
    for (int slot = 0; slot < RENDER_THUMBNAILS; slot++)
        destroy_readback(&d3d->thumbnails[slot]);
    render_backend_d3d11.destroy_texture(d3d, (render_texture){D3D11_WINDOW_COPY});
    render_backend_d3d11.destroy_texture(d3d, (render_texture){D3D11_SHRUNK});
}
