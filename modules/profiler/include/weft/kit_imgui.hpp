// Draws the kit in a draw list of Dear ImGui 1.86 or later, on whatever renderer that has. It is
// all in this header, so that it is compiled with the host's own version and settings.
#ifndef WEFT_KIT_IMGUI_HPP
#define WEFT_KIT_IMGUI_HPP

#include "kit.h"

#include <imgui.h>

#include <cmath>

namespace weft {

// It owns nothing but a place in the font atlas, so it may outlive the context or the kit.
class kit_imgui {
  public:
    // Gives a texture that holds the atlas, and is called in each frame that draws. It is optional.
    using texture_function = ImTextureID (*)(const weft_kit_atlas &atlas);

    explicit kit_imgui(weft_kit *kit, texture_function texture = nullptr)
        : kit_(kit), texture_(texture) {
    }

    // Call it once a frame, before ImGui::Render. It covers the main viewport, by default in front
    // of every window. False means that the renderer's 16-bit indices could not take all of it.
    bool draw(ImDrawList *list = nullptr) {
        const ImGuiIO &io = ImGui::GetIO();
        const ImVec2 scale = io.DisplayFramebufferScale;
        const weft_kit_picture picture =
            weft_kit_draw(kit_, whole(io.DisplaySize.x * scale.x),
                          whole(io.DisplaySize.y * scale.y), scale.x > 1 ? scale.x : 0);
        if (!picture.count) {
            return true;
        }
        ImGuiViewport *viewport = ImGui::GetMainViewport();
#ifdef IMGUI_HAS_VIEWPORT
        list_ = list ? list : ImGui::GetForegroundDrawList(viewport);
#else
        list_ = list ? list : ImGui::GetForegroundDrawList();
#endif
        origin_ = viewport->Pos;
        pixel_ = ImVec2(1 / scale.x, 1 / scale.y);
        fits_ = true;
        list_->PushClipRect(origin_, place(io.DisplaySize.x * scale.x, io.DisplaySize.y * scale.y));
        add_picture(picture);
        list_->PopClipRect();
        return fits_;
    }

  private:
    static int whole(float value) {
        return static_cast<int>(std::lround(value));
    }

    static const unsigned char *texel(const weft_kit_atlas &atlas, int x, int y) {
        return static_cast<const unsigned char *>(atlas.pixels) + 4 * (y * atlas.width + x);
    }

    static bool is_solid(const weft_quad &quad) {
        return !(quad.u0 < quad.u1);
    }

    ImVec2 place(float x, float y) const {
        return ImVec2(origin_.x + x * pixel_.x, origin_.y + y * pixel_.y);
    }

    void add(const weft_quad &quad, ImVec2 uv0, ImVec2 uv1) {
        const bool has_limit =
            sizeof(ImDrawIdx) == 2 && !(list_->Flags & ImDrawListFlags_AllowVtxOffset);
        if (has_limit && list_->VtxBuffer.Size + 4 > 0xffff) {
            fits_ = false;
            return;
        }
        const uint32_t color = quad.color;
        list_->PrimReserve(6, 4);
        list_->PrimRectUV(
            place(quad.x0, quad.y0), place(quad.x1, quad.y1), uv0, uv1,
            (color & 0xff) << IM_COL32_R_SHIFT | (color >> 8 & 0xff) << IM_COL32_G_SHIFT |
                (color >> 16 & 0xff) << IM_COL32_B_SHIFT | (color >> 24) << IM_COL32_A_SHIFT);
    }

    // The whole atlas would be at `start` in the texture, and of this size.
    void add_textured(const weft_kit_picture &picture, ImVec2 start, ImVec2 size) {
        const auto width = static_cast<float>(picture.atlas.width);
        const auto height = static_cast<float>(picture.atlas.height);
        for (size_t i = 0; i < picture.count; i++) {
            weft_quad quad = picture.quads[i];
            // ImGui's renderers filter, which anywhere but at a texel's centre mixes in others.
            if (is_solid(quad)) {
                quad.u0 = quad.u1 = (std::floor(quad.u0 * width) + 0.5f) / width;
                quad.v0 = quad.v1 = (std::floor(quad.v0 * height) + 0.5f) / height;
            }
            add(quad, ImVec2(start.x + quad.u0 * size.x, start.y + quad.v0 * size.y),
                ImVec2(start.x + quad.u1 * size.x, start.y + quad.v1 * size.y));
        }
    }

    // With no texture, a glyph is a rectangle for each run of like texels.
    void add_glyph(const weft_kit_atlas &atlas, const weft_quad &quad, ImVec2 white) {
        const int left = whole(quad.u0 * static_cast<float>(atlas.width));
        const int top = whole(quad.v0 * static_cast<float>(atlas.height));
        const int width = whole(quad.x1 - quad.x0), height = whole(quad.y1 - quad.y0);
        for (int y = 0; y < height; y++) {
            const unsigned char *alphas = texel(atlas, left, top + y) + 3;
            for (int x = 0, end = 0; x < width; x = end) {
                while (end < width && alphas[4 * end] == alphas[4 * x]) {
                    end++;
                }
                const uint32_t alpha = (alphas[4 * x] * (quad.color >> 24) + 127) / 255;
                const float row = quad.y0 + static_cast<float>(y);
                if (alpha) {
                    add({quad.x0 + static_cast<float>(x), row, quad.x0 + static_cast<float>(end),
                         row + 1, 0, 0, 0, 0, (quad.color & 0xffffff) | alpha << 24},
                        white, white);
                }
            }
        }
    }

    void add_untextured(const weft_kit_picture &picture) {
        const ImVec2 white = ImGui::GetIO().Fonts->TexUvWhitePixel;
        for (size_t i = 0; i < picture.count; i++) {
            if (is_solid(picture.quads[i])) {
                add(picture.quads[i], white, white);
            } else {
                add_glyph(picture.atlas, picture.quads[i], white);
            }
        }
    }

#if IMGUI_VERSION_NUM >= 19200
    // The renderer uploads changes to the font atlas, and restores it after a lost device.
    bool join_font_atlas(const weft_kit_atlas &atlas, ImFontAtlasRect *rect) {
        ImFontAtlas *fonts = ImGui::GetIO().Fonts;
        const bool is_there =
            fonts->GetCustomRect(rect_, rect) && rect->w == atlas.width && rect->h == rows_;
        if (is_there && version_ == atlas.version) {
            return true;
        }
        if (is_there) {
            fonts->RemoveCustomRect(rect_);
        }
        rect_ = fonts->AddCustomRect(atlas.width, atlas.used_height, rect);
        if (rect_ == ImFontAtlasRectId_Invalid) {
            return false;
        }
        const int bytes = fonts->TexData->BytesPerPixel; // 1 is alpha alone
        for (int y = 0; y < atlas.used_height; y++) {
            auto *row = static_cast<char *>(fonts->TexData->GetPixelsAt(rect->x, rect->y + y));
            for (int x = 0; x < atlas.width; x++) {
                memcpy(row + x * bytes, texel(atlas, x, y) + 4 - bytes, static_cast<size_t>(bytes));
            }
        }
        rows_ = atlas.used_height;
        version_ = atlas.version;
        return true;
    }

    void add_picture(const weft_kit_picture &picture) {
        const ImGuiIO &io = ImGui::GetIO();
        ImFontAtlasRect rect;
        const bool joined = !texture_ && io.BackendFlags & ImGuiBackendFlags_RendererHasTextures &&
                            join_font_atlas(picture.atlas, &rect);
        list_->PushTexture(texture_ ? ImTextureRef(texture_(picture.atlas)) : io.Fonts->TexRef);
        if (joined) {
            add_textured(picture, rect.uv0,
                         ImVec2(static_cast<float>(picture.atlas.width) * io.Fonts->TexUvScale.x,
                                static_cast<float>(picture.atlas.height) * io.Fonts->TexUvScale.y));
        } else {
            add_without_font_atlas(picture);
        }
        list_->PopTexture();
    }

    ImFontAtlasRectId rect_ = ImFontAtlasRectId_Invalid;
    int rows_ = 0;
    uint32_t version_ = 0;
#else
    void add_picture(const weft_kit_picture &picture) {
        list_->PushTextureID(texture_ ? texture_(picture.atlas) : ImGui::GetIO().Fonts->TexID);
        add_without_font_atlas(picture);
        list_->PopTextureID();
    }
#endif

    void add_without_font_atlas(const weft_kit_picture &picture) {
        if (texture_) {
            add_textured(picture, ImVec2(0, 0), ImVec2(1, 1));
        } else {
            add_untextured(picture);
        }
    }

    weft_kit *kit_;
    texture_function texture_;
    // For the draw in progress.
    ImDrawList *list_ = nullptr;
    ImVec2 origin_, pixel_;
    bool fits_ = true;
};

} // namespace weft

#endif
