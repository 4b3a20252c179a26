// Everything that is made once: render passes, samplers, layouts, and a pipeline for each
// shader and blend. scripts/spirv.sh says where the shaders find their inputs.
#include "engine/render/vulkan/vulkan_state.h"

#include "engine/core/memory.h"

#include <stddef.h>
#include <string.h>

extern const unsigned char spirv_quad_vert[], spirv_image_frag[], spirv_bright_frag[],
    spirv_blur_frag[], spirv_composite_frag[];
extern const size_t spirv_quad_vert_size, spirv_image_frag_size, spirv_bright_frag_size,
    spirv_blur_frag_size, spirv_composite_frag_size;

// Barriers outside the pass put its target in this layout, and order it against other work.
static VkRenderPass create_pass(vulkan_state *vk, VkAttachmentLoadOp load) {
    const VkImageLayout layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    VkAttachmentDescription target = {.format = VULKAN_FORMAT,
                                      .samples = VK_SAMPLE_COUNT_1_BIT,
                                      .loadOp = load,
                                      .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                      .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                      .initialLayout = layout,
                                      .finalLayout = layout};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1,
                                    .pColorAttachments = &(VkAttachmentReference){0, layout}};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = 1,
                                   .pAttachments = &target, .subpassCount = 1,
                                   .pSubpasses = &subpass};
    VkRenderPass pass;
    vulkan_require(vk->CreateRenderPass(vk->device, &info, NULL, &pass));
    return pass;
}

static VkSampler create_sampler(vulkan_state *vk, VkFilter filter) {
    const VkSamplerAddressMode edge = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    VkSamplerCreateInfo info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = filter,
                                .minFilter = filter,
                                .addressModeU = edge,
                                .addressModeV = edge,
                                .addressModeW = edge};
    VkSampler sampler;
    vulkan_require(vk->CreateSampler(vk->device, &info, NULL, &sampler));
    return sampler;
}

// Each texture has a set, and a draw binds two.
static void create_layouts(vulkan_state *vk) {
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = 1, .pBindings = &binding};
    vulkan_require(vk->CreateDescriptorSetLayout(vk->device, &set, NULL, &vk->set_layout));
    const VkPushConstantRange constants[] = {
        {VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(float[4])},
        {VK_SHADER_STAGE_FRAGMENT_BIT, sizeof(float[4]), sizeof(float[4])}};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 2,
        .pSetLayouts = (VkDescriptorSetLayout[]){vk->set_layout, vk->set_layout},
        .pushConstantRangeCount = COUNT_OF(constants), .pPushConstantRanges = constants};
    vulkan_require(vk->CreatePipelineLayout(vk->device, &layout, NULL, &vk->layout));
}

// The embedded bytes may not be aligned as words.
static VkPipelineShaderStageCreateInfo create_stage(vulkan_state *vk, VkShaderStageFlagBits kind,
                                                    const unsigned char *code, size_t size) {
    uint32_t *words = memcpy(memory_allocate(size), code, size);
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size,
                                     .pCode = words};
    VkPipelineShaderStageCreateInfo stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = kind, .pName = "main"};
    vulkan_require(vk->CreateShaderModule(vk->device, &info, NULL, &stage.module));
    memory_free(words);
    return stage;
}

static VkPipelineColorBlendAttachmentState describe_blend(render_blend blend) {
    VkBlendFactor kept =
        blend == RENDER_BLEND_ADD ? VK_BLEND_FACTOR_ONE : VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
    return (VkPipelineColorBlendAttachmentState){
        .blendEnable = blend != RENDER_BLEND_NONE,
        .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
        .dstColorBlendFactor = kept,
        .srcAlphaBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
        .dstAlphaBlendFactor = kept,
        .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                          VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
}

static VkPipeline create_pipeline(vulkan_state *vk, const VkPipelineShaderStageCreateInfo stages[2],
                                  render_blend blend) {
    const VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(render_vertex, x)},
        {1, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(render_vertex, u)},
        {2, 0, VK_FORMAT_R8G8B8A8_UNORM, offsetof(render_vertex, color)}};
    VkPipelineVertexInputStateCreateInfo vertices = {
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions =
            &(VkVertexInputBindingDescription){.stride = sizeof(render_vertex)},
        .vertexAttributeDescriptionCount = COUNT_OF(attributes),
        .pVertexAttributeDescriptions = attributes};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
        .scissorCount = 1};
    VkPipelineRasterizationStateCreateInfo raster = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendAttachmentState target = describe_blend(blend);
    VkPipelineColorBlendStateCreateInfo blending = {
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
        .pAttachments = &target};
    VkPipelineDynamicStateCreateInfo dynamic = {
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, .dynamicStateCount = 2,
        .pDynamicStates = (VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR}};
    VkGraphicsPipelineCreateInfo info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .stageCount = 2,
                                         .pStages = stages,
                                         .pVertexInputState = &vertices,
                                         .pInputAssemblyState = &assembly,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pColorBlendState = &blending,
                                         .pDynamicState = &dynamic,
                                         .layout = vk->layout,
                                         .renderPass = vk->passes[0]};
    VkPipeline pipeline;
    vulkan_require(
        vk->CreateGraphicsPipelines(vk->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

void vulkan_pipelines_create(vulkan_state *vk) {
    const struct {
        const unsigned char *code;
        size_t size;
    } fragment_shaders[RENDER_SHADER_COUNT] = {
        [RENDER_SHADER_IMAGE] = {spirv_image_frag, spirv_image_frag_size},
        [RENDER_SHADER_BRIGHT] = {spirv_bright_frag, spirv_bright_frag_size},
        [RENDER_SHADER_BLUR] = {spirv_blur_frag, spirv_blur_frag_size},
        [RENDER_SHADER_COMPOSITE] = {spirv_composite_frag, spirv_composite_frag_size},
    };
    for (int i = 0; i < 2; i++) {
        vk->passes[i] =
            create_pass(vk, i ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD);
        vk->samplers[i] = create_sampler(vk, i ? VK_FILTER_LINEAR : VK_FILTER_NEAREST);
    }
    create_layouts(vk);
    VkPipelineShaderStageCreateInfo stages[2] = {
        create_stage(vk, VK_SHADER_STAGE_VERTEX_BIT, spirv_quad_vert, spirv_quad_vert_size)};
    for (int shader = 0; shader < RENDER_SHADER_COUNT; shader++) {
        stages[1] = create_stage(vk, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_shaders[shader].code,
                                 fragment_shaders[shader].size);
        for (int blend = 0; blend < VULKAN_BLENDS; blend++)
            vk->pipelines[shader][blend] = create_pipeline(vk, stages, (render_blend)blend);
        vk->DestroyShaderModule(vk->device, stages[1].module, NULL);
    }
    vk->DestroyShaderModule(vk->device, stages[0].module, NULL);
}

void vulkan_pipelines_destroy(vulkan_state *vk) {
    for (int shader = 0; shader < RENDER_SHADER_COUNT; shader++) {
        for (int blend = 0; blend < VULKAN_BLENDS; blend++)
            vk->DestroyPipeline(vk->device, vk->pipelines[shader][blend], NULL);
    }
    vk->DestroyPipelineLayout(vk->device, vk->layout, NULL);
    vk->DestroyDescriptorSetLayout(vk->device, vk->set_layout, NULL);
    for (int i = 0; i < 2; i++) {
        vk->DestroySampler(vk->device, vk->samplers[i], NULL);
        vk->DestroyRenderPass(vk->device, vk->passes[i], NULL);
    }
}
