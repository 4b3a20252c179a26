// <weft/kit_vulkan.h>. Nothing can be copied to an image inside a render pass, so the shaders read
// the atlas and the quads straight from a mapped buffer, of which each frame in flight has one.
#include <weft/kit_vulkan.h>

#include "base/error.h"
#include "kit/own_work.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <stdlib.h>
#include <string.h>

#include "kit_vulkan_spirv.h"

enum { DEFAULT_FRAMES = 8, MAX_FRAMES = 64 };

// clang-format off
#define DEVICE_FUNCTIONS(X) \
    X(AllocateDescriptorSets) X(AllocateMemory) X(BindBufferMemory) X(CmdBindDescriptorSets) \
    X(CmdBindPipeline) X(CmdDraw) X(CmdPushConstants) X(CmdSetScissor) X(CmdSetViewport) \
    X(CreateBuffer) X(CreateDescriptorPool) X(CreateDescriptorSetLayout) \
    X(CreateGraphicsPipelines) X(CreatePipelineLayout) X(CreateShaderModule) X(DestroyBuffer) \
    X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) X(DestroyPipeline) \
    X(DestroyPipelineLayout) X(DestroyShaderModule) X(FreeMemory) X(GetBufferMemoryRequirements) \
    X(MapMemory) X(UpdateDescriptorSets)
// clang-format on

typedef struct vulkan_frame {
    VkDescriptorSet set;
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
    size_t size;            // 0 unless all of the above is ready
    size_t atlas_size;      // the bytes at the start that are the atlas's
    uint32_t atlas_version; // and what they were copied from
} vulkan_frame;

// As in kit_vulkan.vert.
typedef struct vulkan_constants {
    float scale[2];
    uint32_t atlas_size[2], first_word, is_linear;
} vulkan_constants;

_Static_assert(sizeof(weft_quad) == 9 * sizeof(uint32_t), "the shader reads nine words a quad");

struct weft_kit_vulkan {
    weft_kit *kit;
    VkDevice device;
#define DECLARE(name) PFN_vk##name name;
    DEVICE_FUNCTIONS(DECLARE)
    VkPhysicalDeviceMemoryProperties memory;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    bool is_linear;
    uint32_t frame_count, next_frame;
    vulkan_frame frames[MAX_FRAMES];
};

static bool made(VkResult result, const char *what) {
    if (result == VK_ERROR_DEVICE_LOST) {
        return weft_fail("cannot draw the kit: the Vulkan device is lost");
    }
    return result == VK_SUCCESS ||
           weft_fail("cannot draw the kit: Vulkan cannot make %s (error %d)", what, (int)result);
}

static bool lacks(const char *function) {
    weft_fail("cannot draw the kit: the Vulkan driver has no %s", function);
    return false;
}

static bool load_functions(weft_kit_vulkan *self, const weft_kit_vulkan_config *config) {
    PFN_vkGetDeviceProcAddr get_proc = config->get_device_proc;
    if (!get_proc) {
        get_proc =
            (PFN_vkGetDeviceProcAddr)config->get_proc(config->instance, "vkGetDeviceProcAddr");
    }
    const PFN_vkVoidFunction get_memory =
        config->get_proc(config->instance, "vkGetPhysicalDeviceMemoryProperties");
    if (!get_proc || !get_memory) {
        return lacks(get_proc ? "vkGetPhysicalDeviceMemoryProperties" : "vkGetDeviceProcAddr");
    }
    ((PFN_vkGetPhysicalDeviceMemoryProperties)get_memory)(config->physical_device, &self->memory);
#define LOAD(name)                                                 \
    self->name = (PFN_vk##name)get_proc(self->device, "vk" #name); \
    if (!self->name) {                                             \
        return lacks("vk" #name);                                  \
    }
    DEVICE_FUNCTIONS(LOAD)
    return true;
}

static bool create_layouts(weft_kit_vulkan *self) {
    const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                  .stageFlags = VK_SHADER_STAGE_VERTEX_BIT |
                                                                VK_SHADER_STAGE_FRAGMENT_BIT};
    const VkDescriptorSetLayoutCreateInfo set = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
        .pBindings = &binding};
    if (!made(self->CreateDescriptorSetLayout(self->device, &set, NULL, &self->set_layout),
              "a descriptor set's layout")) {
        return false;
    }
    const VkPushConstantRange constants = {VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(vulkan_constants)};
    const VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
        .pSetLayouts = &self->set_layout, .pushConstantRangeCount = 1,
        .pPushConstantRanges = &constants};
    return made(self->CreatePipelineLayout(self->device, &layout, NULL, &self->layout),
                "a pipeline's layout");
}

static bool create_sets(weft_kit_vulkan *self) {
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, self->frame_count};
    const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = self->frame_count, .poolSizeCount = 1,
                                             .pPoolSizes = &size};
    VkResult result = self->CreateDescriptorPool(self->device, &pool, NULL, &self->pool);
    const VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                             self->pool, 1, &self->set_layout};
    for (uint32_t i = 0; i < self->frame_count && result == VK_SUCCESS; i++) {
        result = self->AllocateDescriptorSets(self->device, &set, &self->frames[i].set);
    }
    return made(result, "descriptor sets");
}

static VkResult link_pipeline(weft_kit_vulkan *self, const weft_kit_vulkan_config *config,
                              const VkPipelineShaderStageCreateInfo *stages) {
    const VkFormat format = (VkFormat)config->color_format;
    const VkPipelineRenderingCreateInfo dynamic = {
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &format, .depthAttachmentFormat = (VkFormat)config->depth_format,
        .stencilAttachmentFormat = (VkFormat)config->stencil_format};
    const VkPipelineColorBlendAttachmentState blend = {
        .blendEnable = VK_TRUE,
        .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
        .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                          VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
    const VkDynamicState changing[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    // clang-format off
    const VkGraphicsPipelineCreateInfo pipeline = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, config->render_pass ? NULL : &dynamic,
        .stageCount = 2, .pStages = stages,
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState = &(VkPipelineViewportStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            .viewportCount = 1, .scissorCount = 1},
        .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1},
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
            .rasterizationSamples = (VkSampleCountFlagBits)(config->samples ? config->samples : 1)},
        .pDepthStencilState = &(VkPipelineDepthStencilStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO},
        .pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = 1, .pAttachments = &blend},
        .pDynamicState = &(VkPipelineDynamicStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
            .dynamicStateCount = 2, .pDynamicStates = changing},
        .layout = self->layout, .renderPass = config->render_pass, .subpass = config->subpass};
    // clang-format on
    return self->CreateGraphicsPipelines(self->device, VK_NULL_HANDLE, 1, &pipeline, NULL,
                                         &self->pipeline);
}

static VkResult create_stage(weft_kit_vulkan *self, VkShaderStageFlagBits kind,
                             const uint32_t *code, size_t size,
                             VkPipelineShaderStageCreateInfo *stage) {
    const VkShaderModuleCreateInfo shader = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = size, .pCode = code};
    *stage = (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = kind, .pName = "main"};
    return self->CreateShaderModule(self->device, &shader, NULL, &stage->module);
}

static bool create_pipeline(weft_kit_vulkan *self, const weft_kit_vulkan_config *config) {
    VkPipelineShaderStageCreateInfo stages[2] = {0};
    VkResult result = create_stage(self, VK_SHADER_STAGE_VERTEX_BIT, kit_vulkan_vert,
                                   sizeof kit_vulkan_vert, &stages[0]);
    if (result == VK_SUCCESS) {
        result = create_stage(self, VK_SHADER_STAGE_FRAGMENT_BIT, kit_vulkan_frag,
                              sizeof kit_vulkan_frag, &stages[1]);
    }
    if (result == VK_SUCCESS) {
        result = link_pipeline(self, config, stages);
    }
    self->DestroyShaderModule(self->device, stages[0].module, NULL);
    self->DestroyShaderModule(self->device, stages[1].module, NULL);
    return made(result, "a pipeline");
}

static void release_buffer(weft_kit_vulkan *self, vulkan_frame *frame) {
    self->DestroyBuffer(self->device, frame->buffer, NULL);
    self->FreeMemory(self->device, frame->memory, NULL);
    *frame = (vulkan_frame){.set = frame->set};
}

static VkResult allocate(weft_kit_vulkan *self, vulkan_frame *frame, VkMemoryPropertyFlags wanted) {
    VkMemoryRequirements needs;
    self->GetBufferMemoryRequirements(self->device, frame->buffer, &needs);
    for (uint32_t type = 0; type < self->memory.memoryTypeCount; type++) {
        if ((needs.memoryTypeBits >> type & 1) &&
            (self->memory.memoryTypes[type].propertyFlags & wanted) == wanted) {
            const VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL,
                                                 needs.size, type};
            VkDeviceMemory allocated;
            const VkResult result = self->AllocateMemory(self->device, &memory, NULL, &allocated);
            frame->memory = result == VK_SUCCESS ? allocated : VK_NULL_HANDLE;
            return result;
        }
    }
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static bool replace_buffer(weft_kit_vulkan *self, vulkan_frame *frame, size_t size) {
    const VkMemoryPropertyFlags mappable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                                       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    release_buffer(self, frame);
    VkBuffer created;
    if (!made(self->CreateBuffer(self->device, &buffer, NULL, &created), "a buffer")) {
        return false;
    }
    frame->buffer = created;
    // The GPU's own memory is quicker to read, but little of it may be mappable.
    VkResult result = allocate(self, frame, mappable | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    if (result != VK_SUCCESS) {
        result = allocate(self, frame, mappable);
    }
    if (result == VK_SUCCESS) {
        result = self->BindBufferMemory(self->device, frame->buffer, frame->memory, 0);
    }
    if (result == VK_SUCCESS) {
        result = self->MapMemory(self->device, frame->memory, 0, VK_WHOLE_SIZE, 0, &frame->mapped);
    }
    if (!made(result, "a buffer's memory")) {
        return false;
    }
    const VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = frame->set, .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = &(VkDescriptorBufferInfo){frame->buffer, 0, VK_WHOLE_SIZE}};
    self->UpdateDescriptorSets(self->device, 1, &write, 0, NULL);
    frame->size = size;
    return true;
}

static bool fill_frame(weft_kit_vulkan *self, vulkan_frame *frame,
                       const weft_kit_picture *picture) {
    const weft_kit_atlas *atlas = &picture->atlas;
    const size_t atlas_size = (size_t)atlas->width * (size_t)atlas->used_height * 4;
    const size_t quads_size = picture->count * sizeof(weft_quad);
    const size_t needed = atlas_size + quads_size;
    if (needed > frame->size && !replace_buffer(self, frame, 2 * needed)) {
        return false;
    }
    if (frame->atlas_version != atlas->version || frame->atlas_size != atlas_size) {
        memcpy(frame->mapped, atlas->pixels, atlas_size);
        frame->atlas_version = atlas->version;
        frame->atlas_size = atlas_size;
    }
    memcpy((char *)frame->mapped + atlas_size, picture->quads, quads_size);
    return true;
}

int weft_kit_vulkan_draw(weft_kit_vulkan *self, VkCommandBuffer commands, uint32_t width,
                         uint32_t height) {
    if (!self) {
        return -1; // the last error is still that of weft_kit_vulkan_create
    }
    if (!commands) {
        weft_fail("weft_kit_vulkan_draw needs a command buffer");
        return -1;
    }
    const weft_kit_picture picture = weft_kit_draw(self->kit, (int)width, (int)height, 0);
    if (!picture.count || !width || !height) {
        return 0;
    }
    vulkan_frame *frame = &self->frames[self->next_frame];
    const weft_own_work work = weft_own_work_begin("draw with Vulkan");
    const bool is_filled = fill_frame(self, frame, &picture);
    weft_own_work_end(work);
    if (!is_filled) {
        return -1;
    }
    self->next_frame = (self->next_frame + 1) % self->frame_count;
    const vulkan_constants constants = {
        {2 / (float)width, 2 / (float)height},
        {(uint32_t)picture.atlas.width, (uint32_t)picture.atlas.height},
        (uint32_t)(frame->atlas_size / 4),
        self->is_linear};
    self->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, self->pipeline);
    self->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, self->layout, 0, 1,
                                &frame->set, 0, NULL);
    self->CmdPushConstants(commands, self->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof constants,
                           &constants);
    self->CmdSetViewport(commands, 0, 1, &(VkViewport){0, 0, (float)width, (float)height, 0, 1});
    self->CmdSetScissor(commands, 0, 1, &(VkRect2D){.extent = {width, height}});
    self->CmdDraw(commands, 6 * (uint32_t)picture.count, 1, 0, 0);
    return 0;
}

// The kit's colours are sRGB, and these formats take linear ones.
static bool is_linear_format(uint32_t format) {
    switch (format) {
    case VK_FORMAT_R8G8B8_SRGB:
    case VK_FORMAT_B8G8R8_SRGB:
    case VK_FORMAT_R8G8B8A8_SRGB:
    case VK_FORMAT_B8G8R8A8_SRGB:
    case VK_FORMAT_A8B8G8R8_SRGB_PACK32:
    case VK_FORMAT_B10G11R11_UFLOAT_PACK32:
    case VK_FORMAT_R16G16B16A16_SFLOAT:
    case VK_FORMAT_R32G32B32A32_SFLOAT:
        return true;
    default:
        return false;
    }
}

static bool check_config(const weft_kit *kit, const weft_kit_vulkan_config *config) {
    if (!kit || !config) {
        return weft_fail("weft_kit_vulkan_create needs a kit and a config");
    }
    const char *missing = !config->get_proc          ? "get_proc"
                          : !config->instance        ? "instance"
                          : !config->physical_device ? "physical_device"
                          : !config->device          ? "device"
                          : !config->color_format    ? "color_format"
                                                     : NULL;
    if (missing) {
        return weft_fail("weft_kit_vulkan_create needs a config with %s", missing);
    }
    if (config->samples & (config->samples - 1)) {
        return weft_fail("samples is %u, which is not a power of two", config->samples);
    }
    return config->frames_in_flight <= MAX_FRAMES ||
           weft_fail("frames_in_flight is %u, and the most is %d", config->frames_in_flight,
                     MAX_FRAMES);
}

weft_kit_vulkan *weft_kit_vulkan_create(weft_kit *kit, const weft_kit_vulkan_config *config) {
    if (!check_config(kit, config)) {
        return NULL;
    }
    weft_kit_vulkan *self = calloc(1, sizeof *self);
    if (!self) {
        weft_fail("cannot draw the kit: out of memory");
        return NULL;
    }
    self->kit = kit;
    self->device = config->device;
    self->is_linear = is_linear_format(config->color_format);
    self->frame_count = config->frames_in_flight ? config->frames_in_flight : DEFAULT_FRAMES;
    if (!load_functions(self, config)) {
        free(self);
        return NULL;
    }
    if (!create_layouts(self) || !create_sets(self) || !create_pipeline(self, config)) {
        weft_kit_vulkan_destroy(self);
        return NULL;
    }
    return self;
}

void weft_kit_vulkan_destroy(weft_kit_vulkan *self) {
    if (!self) {
        return;
    }
    self->DestroyPipeline(self->device, self->pipeline, NULL);
    self->DestroyPipelineLayout(self->device, self->layout, NULL);
    self->DestroyDescriptorPool(self->device, self->pool, NULL);
    self->DestroyDescriptorSetLayout(self->device, self->set_layout, NULL);
    for (uint32_t i = 0; i < self->frame_count; i++) {
        release_buffer(self, &self->frames[i]);
    }
    free(self);
}
