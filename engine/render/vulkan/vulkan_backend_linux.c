// The Vulkan 1.1 back end: textures, passes and draws.
#include "engine/render/vulkan/vulkan_state.h"

#include "engine/core/memory.h"

#include <string.h>

enum { FEWEST_INDEXED_QUADS = 65536, QUAD_INDEX_SIZE = 6 * sizeof(uint32_t) };

static VkCommandBuffer commands_of(vulkan_state *vk) {
    return vulkan_current_batch(vk)->commands;
}

static void *get_commands(void *state) {
    return commands_of(state);
}

static void *create(window *window, renderer_info *info, error_message *error) {
    vulkan_state *vk = memory_allocate(sizeof *vk);
    error_message cause;
    vk->window = window;
    if (!vulkan_device_open(vk, info, &cause)) {
        error_set(error, "cannot start Vulkan: %s", cause.text);
        vulkan_device_close(vk);
        memory_free(vk);
        return NULL;
    }
    vulkan_batches_create(vk);
    vulkan_pipelines_create(vk);
    return vk;
}

static void destroy(void *state) {
    vulkan_state *vk = state;
    vulkan_finish(vk);
    vulkan_swapchain_destroy(vk);
    for (int i = 0; i < RENDER_THUMBNAILS; i++) {
        vulkan_image_destroy(vk, &vk->thumbnails[i].image);
        vulkan_buffer_destroy(vk, &vk->thumbnails[i].pixels);
    }
    vulkan_image_destroy(vk, &vk->textures[0]);
    vulkan_buffer_destroy(vk, &vk->indices);
    vulkan_batches_destroy(vk);
    vulkan_pipelines_destroy(vk);
    vulkan_device_close(vk);
    memory_free(vk);
}

static void write_texture(void *state, render_texture id, int first_row, int row_count,
                          const render_color *pixels) {
    vulkan_state *vk = state;
    vulkan_image *image = &vk->textures[id.id];
    size_t size = (size_t)image->width * (size_t)row_count * sizeof *pixels;
    VkBufferImageCopy rows = {.bufferOffset = vulkan_upload(vk, pixels, size),
                              .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                              .imageOffset.y = first_row,
                              .imageExtent = {(uint32_t)image->width, (uint32_t)row_count, 1}};
    vulkan_image_use(vk, image, VULKAN_COPIED_INTO);
    vk->CmdCopyBufferToImage(commands_of(vk), vulkan_current_batch(vk)->uploads.handle,
                             image->handle, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &rows);
    vulkan_image_use(vk, image, VULKAN_SAMPLED);
}

// Between passes, a texture is always ready to be sampled.
static void create_texture(void *state, render_texture id, const render_texture_config *config) {
    vulkan_state *vk = state;
    vulkan_image *image = &vk->textures[id.id];
    *image = vulkan_image_create(vk, config->width, config->height, config->target);
    if (config->pixels)
        write_texture(vk, id, 0, config->height, config->pixels);
    else
        vulkan_image_use(vk, image, VULKAN_SAMPLED);
    vulkan_image_describe(vk, image, config->smooth);
}

static void destroy_texture(void *state, render_texture id) {
    vulkan_state *vk = state;
    vulkan_retire_image(vk, &vk->textures[id.id]);
}

static void begin_frame(void *state, int width, int height) {
    vulkan_state *vk = state;
    vulkan_image *window = &vk->textures[0];
    if (window->width != width || window->height != height) {
        vulkan_retire_image(vk, window);
        *window = vulkan_image_create(vk, width, height, true);
    }
}

static void begin_pass(void *state, const render_pass *pass) {
    vulkan_state *vk = state;
    vulkan_image *target = vk->target = &vk->textures[pass->target.id];
    VkRect2D area = {.extent = {(uint32_t)target->width, (uint32_t)target->height}};
    VkViewport viewport = {0, 0, (float)target->width, (float)target->height, 0, 1};
    VkClearValue clear;
    for (int i = 0; i < 4; i++)
        clear.color.float32[i] = (float)(pass->clear_color >> 8 * i & 255) / 255;
    VkRenderPassBeginInfo begin = {
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = vk->passes[pass->clear],
        .framebuffer = target->framebuffer,       .renderArea = area,
        .clearValueCount = pass->clear,           .pClearValues = &clear};
    float transform[4] = {2 / pass->width, 2 / pass->height, -1, -1};
    VkCommandBuffer commands = commands_of(vk);
    vulkan_image_use(vk, target, VULKAN_DRAWN_INTO);
    vk->CmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vk->CmdSetViewport(commands, 0, 1, &viewport);
    vk->CmdSetScissor(commands, 0, 1, &area);
    vk->CmdPushConstants(commands, vk->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof transform,
                         transform);
}

static void grow_indices(vulkan_state *vk, int quad_count) {
    static const uint32_t corners[6] = {0, 1, 2, 0, 2, 3};
    size_t quads =
        2 * quad_count < FEWEST_INDEXED_QUADS ? FEWEST_INDEXED_QUADS : 2 * (size_t)quad_count;
    vulkan_retire_buffer(vk, &vk->indices);
    vk->indices =
        vulkan_buffer_create(vk, quads * QUAD_INDEX_SIZE, VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    uint32_t *indices = (uint32_t *)(void *)vk->indices.bytes;
    for (size_t i = 0; i < 6 * quads; i++)
        indices[i] = (uint32_t)(i / 6 * 4) + corners[i % 6];
}

static void set_vertices(void *state, const render_vertex *vertices, int quad_count) {
    vulkan_state *vk = state;
    if ((size_t)quad_count * QUAD_INDEX_SIZE > vk->indices.size)
        grow_indices(vk, quad_count);
    VkDeviceSize offset = vulkan_upload(vk, vertices, 4 * sizeof *vertices * (size_t)quad_count);
    vulkan_batch *batch = vulkan_current_batch(vk);
    vk->CmdBindVertexBuffers(batch->commands, 0, 1, &batch->uploads.handle, &offset);
    vk->CmdBindIndexBuffer(batch->commands, vk->indices.handle, 0, VK_INDEX_TYPE_UINT32);
}

static void draw(void *state, const render_batch *batch) {
    vulkan_state *vk = state;
    const render_material *material = &batch->material;
    VkDescriptorSet first = vk->textures[material->textures[0].id].set;
    VkDescriptorSet second = vk->textures[material->textures[1].id].set;
    VkCommandBuffer commands = commands_of(vk);
    vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                        vk->pipelines[material->shader][material->blend]);
    vk->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, vk->layout, 0, 2,
                              (VkDescriptorSet[]){first, second ? second : first}, 0, NULL);
    vk->CmdPushConstants(commands, vk->layout, VK_SHADER_STAGE_FRAGMENT_BIT, sizeof(float[4]),
                         sizeof material->constants, material->constants);
    vk->CmdDrawIndexed(commands, 6 * (uint32_t)batch->quad_count, 1,
                       6 * (uint32_t)batch->first_quad, 0, 0);
}

static void end_pass(void *state) {
    vulkan_state *vk = state;
    vk->CmdEndRenderPass(commands_of(vk));
    if (vk->target != &vk->textures[0])
        vulkan_image_use(vk, vk->target, VULKAN_SAMPLED);
}

static void start_thumbnail(void *state, int slot, int width, int height) {
    vulkan_state *vk = state;
    vulkan_thumbnail *thumbnail = &vk->thumbnails[slot];
    if (thumbnail->image.width != width || thumbnail->image.height != height) {
        vulkan_retire_image(vk, &thumbnail->image);
        vulkan_retire_buffer(vk, &thumbnail->pixels);
        thumbnail->image = vulkan_image_create(vk, width, height, false);
        thumbnail->pixels =
            vulkan_buffer_create(vk, (size_t)width * (size_t)height * sizeof(render_color),
                                 VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    }
    vulkan_image_stretch(vk, &vk->textures[0], &thumbnail->image);
    vulkan_image_read(vk, &thumbnail->image, &thumbnail->pixels);
    thumbnail->batch = vk->batch_number;
}

static bool take_thumbnail(void *state, int slot, render_color *pixels) {
    vulkan_state *vk = state;
    const vulkan_thumbnail *thumbnail = &vk->thumbnails[slot];
    if (!vulkan_batch_is_done(vk, thumbnail->batch))
        return false;
    memcpy(pixels, thumbnail->pixels.bytes, thumbnail->pixels.size);
    return true;
}

static void end_frame(void *state) {
    vulkan_submit(state, VK_NULL_HANDLE);
}

static void read_window(void *state, render_color *pixels) {
    vulkan_state *vk = state;
    vulkan_image *window = &vk->textures[0];
    vulkan_buffer copy =
        vulkan_buffer_create(vk, (size_t)window->width * (size_t)window->height * sizeof *pixels,
                             VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    vulkan_image_read(vk, window, &copy);
    vulkan_finish(vk);
    memcpy(pixels, copy.bytes, copy.size);
    vulkan_buffer_destroy(vk, &copy);
}

// Starting the next batch here makes presenting the one place where a frame waits for the GPU.
static void present(void *state) {
    vulkan_swapchain_present(state);
    vulkan_current_batch(state);
}

static void finish(void *state) {
    vulkan_finish(state);
}

const render_backend render_backend_vulkan = {
    .create = create,
    .destroy = destroy,
    .create_texture = create_texture,
    .write_texture = write_texture,
    .destroy_texture = destroy_texture,
    .begin_frame = begin_frame,
    .get_commands = get_commands,
    .begin_pass = begin_pass,
    .set_vertices = set_vertices,
    .draw = draw,
    .end_pass = end_pass,
    .start_thumbnail = start_thumbnail,
    .take_thumbnail = take_thumbnail,
    .end_frame = end_frame,
    .read_window = read_window,
    .present = present,
    .finish = finish,
};
