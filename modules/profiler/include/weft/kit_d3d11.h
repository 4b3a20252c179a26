// Draws the kit with Direct3D 11, at feature level 10.0 or above, on the immediate context.
// This header needs none of Direct3D's.
#ifndef WEFT_KIT_D3D11_H
#define WEFT_KIT_D3D11_H

#include "kit.h"

WEFT_C_BEGIN_

struct ID3D11RenderTargetView;
typedef struct weft_kit_d3d11 weft_kit_d3d11;

// Compiles its shaders, and needs no device yet. Returns NULL on failure; see weft_last_error.
// The other functions take NULL.
WEFT_API weft_kit_d3d11 *weft_kit_d3d11_create(weft_kit *kit);
// Lets go of the device last drawn with. It may follow weft_kit_destroy.
WEFT_API void weft_kit_d3d11_destroy(weft_kit_d3d11 *d3d11);

// Call it once a frame, before Present, with a view of a 2D texture such as the back buffer. It
// leaves the context's state as it was, keeps no reference to the target, and starts afresh if the
// target is another device's. Returns 0 on success.
WEFT_API int weft_kit_d3d11_draw(weft_kit_d3d11 *d3d11, struct ID3D11RenderTargetView *target);

WEFT_C_END_

#if !WEFT_ENABLED
WEFT_ZERO_(kit_d3d11, weft_kit_d3d11 *)
#define weft_kit_d3d11_create(...) WEFT_SKIP_AS_(kit_d3d11, weft_kit_d3d11_create(__VA_ARGS__))
#define weft_kit_d3d11_destroy(...) WEFT_SKIP_(weft_kit_d3d11_destroy(__VA_ARGS__))
#define weft_kit_d3d11_draw(...) WEFT_SKIP_AS_(int, weft_kit_d3d11_draw(__VA_ARGS__))
#endif

#endif
