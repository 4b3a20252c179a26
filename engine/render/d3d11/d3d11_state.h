// Private to render/d3d11: the back end's state, and the parts that its files share.
#pragma once

#include "engine/render/backend.h"

#define COBJMACROS
#include <d3d11.h>

// Takes any COM pointer variable, which may be NULL, and leaves it NULL.
#define D3D11_DROP(object) \
    ((object) ? (void)IUnknown_Release((IUnknown *)(object)) : (void)0, (object) = NULL)

enum { D3D11_FRAMES_IN_FLIGHT = 2 };
// The back end's own textures come after the renderer's.
enum { D3D11_WINDOW_COPY = RENDER_MAX_TEXTURES + 1, D3D11_SHRUNK, D3D11_TEXTURE_COUNT };

typedef struct d3d11_texture {
    ID3D11Texture2D *handle;
    ID3D11ShaderResourceView *view;
    ID3D11RenderTargetView *target;
    int width, height;
    bool smooth;
} d3d11_texture;

// A copy of a texture that the CPU can read.
typedef struct d3d11_readback {
    ID3D11Texture2D *staging;
    ID3D11Query *copied;
    int width, height;
} d3d11_readback;

typedef struct d3d11_pipelines {
    ID3D11VertexShader *vertex_shader;
    ID3D11InputLayout *layout;
    ID3D11PixelShader *pixel_shaders[RENDER_SHADER_COUNT];
    ID3D11BlendState *blends[3];     // by render_blend; NULL is none
    ID3D11SamplerState *samplers[2]; // nearest, then bilinear
    ID3D11RasterizerState *rasterizer;
    ID3D11Buffer *constants;
} d3d11_pipelines;

typedef struct d3d11_constants {
    float transform[4]; // scale and offset, from the pass's coordinates to clip space
    float material[4];
} d3d11_constants;

typedef struct d3d11_state {
    window *window;
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    IDXGISwapChain *swap_chain;                      // NULL when headless
    UINT swap_chain_flags;                           // allow tearing, or 0
    ID3D11Query *frame_ends[D3D11_FRAMES_IN_FLIGHT]; // only when headless
    uint64_t frames_presented;
    bool failed;
    char device_name[400];

    d3d11_pipelines pipelines;
    d3d11_texture textures[D3D11_TEXTURE_COUNT]; // the first stands for the window
    d3d11_readback thumbnails[RENDER_THUMBNAILS];
    d3d11_constants constants;
    ID3D11Buffer *vertices, *indices;
    int quad_capacity, quads_used, base_quad; // `vertices` is filled as a ring
} d3d11_state;

// Whether a call made while drawing succeeded. The first failure is logged, and ends the game.
bool d3d11_check(d3d11_state *d3d, HRESULT result, const char *action);

bool d3d11_device_open(d3d11_state *d3d, renderer_info *info, error_message *error);
// Also after a failed open.
void d3d11_device_close(d3d11_state *d3d);
void d3d11_device_resize(d3d11_state *d3d, int width, int height);
void d3d11_device_present(d3d11_state *d3d);
void d3d11_device_finish(d3d11_state *d3d);

// Binds those that never change.
bool d3d11_pipelines_create(d3d11_state *d3d, error_message *error);
void d3d11_pipelines_destroy(d3d11_pipelines *pipelines);

void d3d11_read_window(void *state, render_color *pixels);
void d3d11_start_thumbnail(void *state, int slot, int width, int height);
bool d3d11_take_thumbnail(void *state, int slot, render_color *pixels);
void d3d11_thumbnails_destroy(d3d11_state *d3d);
