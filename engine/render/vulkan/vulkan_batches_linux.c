// A ring of command buffers, each with room for the vertices and pixels that it uploads.
#include "engine/render/vulkan/vulkan_state.h"

#include "engine/core/memory.h"

#include <string.h>

enum { SMALLEST_UPLOADS = 4 << 20 };

void vulkan_batches_create(vulkan_state *vk) {
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, vk->family};
    vulkan_require(vk->CreateCommandPool(vk->device, &pool, NULL, &vk->command_pool));
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = vk->command_pool,
                                            .commandBufferCount = 1};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    for (vulkan_batch *batch = vk->batches; batch < vk->batches + VULKAN_BATCHES; batch++) {
        vulkan_require(vk->AllocateCommandBuffers(vk->device, &commands, &batch->commands));
        vulkan_require(vk->CreateFence(vk->device, &fence, NULL, &batch->done));
        vulkan_require(vk->CreateSemaphore(vk->device, &semaphore, NULL, &batch->acquired));
    }
}

static void reclaim(vulkan_state *vk, vulkan_batch *batch) {
    if (batch->in_flight) {
        vulkan_check(vk, vk->WaitForFences(vk->device, 1, &batch->done, VK_TRUE, UINT64_MAX),
                     "wait for a frame");
        vulkan_require(vk->ResetFences(vk->device, 1, &batch->done));
    }
    while (batch->garbage_count > 0) {
        vulkan_garbage *last = &batch->garbage[--batch->garbage_count];
        vulkan_buffer_destroy(vk, &last->buffer);
        vulkan_image_destroy(vk, &last->image);
    }
    batch->in_flight = false;
    batch->uploaded = 0;
}

void vulkan_batches_destroy(vulkan_state *vk) {
    for (vulkan_batch *batch = vk->batches; batch < vk->batches + VULKAN_BATCHES; batch++) {
        reclaim(vk, batch);
        memory_free(batch->garbage);
        vulkan_buffer_destroy(vk, &batch->uploads);
        vk->DestroySemaphore(vk->device, batch->acquired, NULL);
        vk->DestroyFence(vk->device, batch->done, NULL);
    }
    vk->DestroyCommandPool(vk->device, vk->command_pool, NULL);
}

vulkan_batch *vulkan_current_batch(vulkan_state *vk) {
    vulkan_batch *batch = &vk->batches[vk->batch_number % VULKAN_BATCHES];
    if (!vk->recording) {
        reclaim(vk, batch);
        VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                          .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
        vulkan_require(vk->BeginCommandBuffer(batch->commands, &begin));
        batch->number = vk->batch_number;
        vk->recording = true;
    }
    return batch;
}

void vulkan_submit(vulkan_state *vk, VkSemaphore signal) {
    vulkan_batch *batch = vulkan_current_batch(vk);
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .waitSemaphoreCount = signal != VK_NULL_HANDLE,
                           .pWaitSemaphores = &batch->acquired,
                           .pWaitDstStageMask =
                               &(VkPipelineStageFlags){VK_PIPELINE_STAGE_TRANSFER_BIT},
                           .commandBufferCount = 1,
                           .pCommandBuffers = &batch->commands,
                           .signalSemaphoreCount = signal != VK_NULL_HANDLE,
                           .pSignalSemaphores = &signal};
    vulkan_require(vk->EndCommandBuffer(batch->commands));
    batch->in_flight =
        !vk->failed &&
        vulkan_check(vk, vk->QueueSubmit(vk->queue, 1, &submit, batch->done), "draw");
    vk->recording = false;
    vk->batch_number++;
}

void vulkan_finish(vulkan_state *vk) {
    if (vk->recording)
        vulkan_submit(vk, VK_NULL_HANDLE);
    vulkan_check(vk, vk->QueueWaitIdle(vk->queue), "finish drawing");
}

bool vulkan_batch_is_done(vulkan_state *vk, uint64_t number) {
    const vulkan_batch *batch = &vk->batches[number % VULKAN_BATCHES];
    return !vk->failed && number < vk->batch_number &&
           (batch->number > number || vk->GetFenceStatus(vk->device, batch->done) == VK_SUCCESS);
}

static void retire(vulkan_state *vk, vulkan_garbage garbage) {
    if (!garbage.buffer.handle && !garbage.image.handle)
        return;
    vulkan_batch *batch = vulkan_current_batch(vk);
    batch->garbage = memory_reserve(batch->garbage, &batch->garbage_capacity,
                                    batch->garbage_count + 1, sizeof *batch->garbage);
    batch->garbage[batch->garbage_count++] = garbage;
}

void vulkan_retire_image(vulkan_state *vk, vulkan_image *image) {
    retire(vk, (vulkan_garbage){.image = *image});
    *image = (vulkan_image){0};
}

void vulkan_retire_buffer(vulkan_state *vk, vulkan_buffer *buffer) {
    retire(vk, (vulkan_garbage){.buffer = *buffer});
    *buffer = (vulkan_buffer){0};
}

VkDeviceSize vulkan_upload(vulkan_state *vk, const void *bytes, size_t size) {
    vulkan_batch *batch = vulkan_current_batch(vk);
    if (batch->uploaded + size > batch->uploads.size) {
        size_t room = 2 * (batch->uploaded + size);
        vulkan_retire_buffer(vk, &batch->uploads);
        batch->uploads = vulkan_buffer_create(vk, room < SMALLEST_UPLOADS ? SMALLEST_UPLOADS : room,
                                              VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                                  VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
        batch->uploaded = 0;
    }
    size_t offset = batch->uploaded;
    memcpy(batch->uploads.bytes + offset, bytes, size);
    batch->uploaded += size;
    return offset;
}
