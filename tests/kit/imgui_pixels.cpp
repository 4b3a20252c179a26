// Rasterizes the rectangles that <weft/kit_imgui.hpp> adds to a list, and compares every pixel.
#include "tests/kit/picture.h"

#include <weft/kit_imgui.hpp>

namespace {

unsigned char pixels[MOST_PIXELS][4];
const auto own_texture = (ImTextureID)&fake_kit; // an integer or a pointer, by the version

// The alpha at the centre of a texel, where filtering makes no difference.
int sample(bool is_own, float u, float v) {
    unsigned char *texels = &fake_kit.texels[0][0][0];
    int width = ATLAS_WIDTH, height = ATLAS_HEIGHT;
    if (!is_own) {
#if IMGUI_VERSION_NUM >= 19200
        const ImTextureData *font = ImGui::GetIO().Fonts->TexData;
        texels = font->Pixels, width = font->Width, height = font->Height;
#else
        ImGui::GetIO().Fonts->GetTexDataAsRGBA32(&texels, &width, &height);
#endif
    }
    const float x = u * width - 0.5f, y = v * height - 0.5f;
    IM_ASSERT(fabsf(x - roundf(x)) < 0.01f && fabsf(y - roundf(y)) < 0.01f);
    return texels[(lroundf(y) * width + lroundf(x)) * 4 + 3];
}

void fill(const ImDrawVert &from, const ImDrawVert &to, bool is_own, int width, float scale) {
    const long left = lroundf(from.pos.x * scale), right = lroundf(to.pos.x * scale);
    const long top = lroundf(from.pos.y * scale), bottom = lroundf(to.pos.y * scale);
    for (long y = top; y < bottom; y++) {
        for (long x = left; x < right; x++) {
            const float u = from.uv.x + (to.uv.x - from.uv.x) * (x - left + 0.5f) / (right - left);
            const float v = from.uv.y + (to.uv.y - from.uv.y) * (y - top + 0.5f) / (bottom - top);
            const double alpha = sample(is_own, u, v) / 255.0 * (from.col >> 24) / 255;
            unsigned char *pixel = pixels[y * width + x];
            for (int i = 0; i < 3; i++) {
                pixel[i] = lround((from.col >> 8 * i & 255) * alpha + pixel[i] * (1 - alpha));
            }
        }
    }
}

void rasterize(const ImDrawList &list, bool is_own, int width, float scale) {
    for (auto &pixel : pixels) {
        memcpy(pixel, host_color, 4);
    }
    for (const ImDrawCmd &command : list.CmdBuffer) {
        const ImDrawVert *vertices = list.VtxBuffer.Data + command.VtxOffset;
        const ImDrawIdx *indices = list.IdxBuffer.Data + command.IdxOffset;
        for (unsigned i = 0; i < command.ElemCount; i += 6) {
            fill(vertices[indices[i]], vertices[indices[i + 2]], is_own, width, scale);
        }
    }
}

// Gives whether all of the picture fitted.
bool draw_frame(weft::kit_imgui &overlay, bool is_own, int width, int height, float scale) {
    ImGuiIO &io = ImGui::GetIO();
    io.DisplaySize = ImVec2(width / scale, height / scale);
    io.DisplayFramebufferScale = ImVec2(scale, scale);
    ImGui::NewFrame();
    ImDrawList *list = ImGui::GetForegroundDrawList();
    const int clips = list->_ClipRectStack.Size;
    const bool fitted = overlay.draw();
    IM_ASSERT(list->_ClipRectStack.Size == clips);
    IM_ASSERT(fake_kit.width == width && fake_kit.height == height);
    IM_ASSERT(fake_kit.scale == (scale > 1 ? scale : 0));
    rasterize(*list, is_own, width, scale);
    ImGui::EndFrame();
    return fitted;
}

void open_context() {
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
#if IMGUI_VERSION_NUM >= 19200
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures;
#else
    io.Fonts->Build();
#endif
}

void check_pictures(weft::kit_imgui &overlay, bool is_own) {
    open_context();
    for (int step = 1; step <= 3; step++) {
        const int width = 80 * step, height = 48 * step;
        make_picture(width, height, step == 3 ? 1500 : 100);
        IM_ASSERT(draw_frame(overlay, is_own, width, height, step == 1 ? 1 : 4.0f / step));
        IM_ASSERT(shows_picture(pixels, width, height, width * 4, false));
    }
    ImGui::GetIO().BackendFlags &= ~ImGuiBackendFlags_RendererHasVtxOffset;
    make_picture(240, 144, MOST_QUADS);
    IM_ASSERT(!draw_frame(overlay, is_own, 240, 144, 1));
    ImGui::DestroyContext();
}

} // namespace

int main() {
    weft::kit_imgui plain(&fake_kit);
    weft::kit_imgui textured(&fake_kit, [](const weft_kit_atlas &) { return own_texture; });
    for (int life = 0; life < 2; life++) {
        check_pictures(plain, false);
        check_pictures(textured, true);
    }
    return 0;
}
