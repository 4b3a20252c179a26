// What the two Direct3D back ends share. They call only through the host's objects, and spell out
// the interface ids that they need, so that the library links to no graphics library.
#pragma once

#define COBJMACROS
#include "base/text.h"
#include "base/win32.h"
#include "gpu/gpu_backend.h"

#include <unknwn.h>

enum { WEFT_D3D_LABEL_SIZE = 256 };

static inline void weft_d3d_release(void *object) {
    if (object) {
        IUnknown_Release((IUnknown *)object);
    }
}

static inline bool weft_d3d_succeeded(HRESULT result, const char *call) {
    return SUCCEEDED(result) ||
           weft_fail("cannot time the GPU: %s failed with 0x%08lx", call, (unsigned long)result);
}

// Cuts the name to fit. Returns the label's size in bytes, with its final zero.
static inline UINT weft_d3d_widen_label(const char *name, wchar_t label[WEFT_D3D_LABEL_SIZE]) {
    const int bytes = (int)weft_text_length_within(name, WEFT_D3D_LABEL_SIZE - 1);
    const int length = MultiByteToWideChar(CP_UTF8, 0, name, bytes, label, WEFT_D3D_LABEL_SIZE - 1);
    label[length] = 0;
    return (UINT)(length + 1) * (UINT)sizeof *label;
}
