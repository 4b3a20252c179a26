// Compiles only if Weft's declarations of Vulkan agree with Vulkan's own.
#include "gpu/gpu_vulkan_api.h"

#include <vulkan/vulkan.h>

#define VALUE(name) _Static_assert((int)WEFT_VK_##name == (int)VK_##name, #name)
#define SIZE(ours, theirs) _Static_assert(sizeof(ours) == sizeof(theirs), #theirs)
#define FIELD(ours, field, theirs, member)                                    \
    _Static_assert(offsetof(ours, field) == offsetof(theirs, member) &&       \
                       sizeof((ours){0}.field) == sizeof((theirs){0}.member), \
                   #member)

VALUE(SUCCESS);
VALUE(STRUCTURE_TYPE_SUBMIT_INFO);
VALUE(STRUCTURE_TYPE_FENCE_CREATE_INFO);
VALUE(STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
VALUE(STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
VALUE(STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
VALUE(STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
VALUE(STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT);
VALUE(STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT);
VALUE(PHYSICAL_DEVICE_TYPE_CPU);
VALUE(QUEUE_GRAPHICS_BIT);
VALUE(QUEUE_COMPUTE_BIT);
VALUE(QUERY_TYPE_TIMESTAMP);
VALUE(QUERY_RESULT_64_BIT);
VALUE(QUERY_RESULT_WITH_AVAILABILITY_BIT);
VALUE(PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT);
VALUE(COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
VALUE(COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
VALUE(COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
VALUE(COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
VALUE(TIME_DOMAIN_DEVICE_EXT);

SIZE(weft_vk_handle, VkQueryPool);
SIZE(weft_vk_properties, VkPhysicalDeviceProperties);
SIZE(weft_vk_family, VkQueueFamilyProperties);
SIZE(weft_vk_query_pool_info, VkQueryPoolCreateInfo);
SIZE(weft_vk_command_pool_info, VkCommandPoolCreateInfo);
SIZE(weft_vk_allocate_info, VkCommandBufferAllocateInfo);
SIZE(weft_vk_begin_info, VkCommandBufferBeginInfo);
SIZE(weft_vk_fence_info, VkFenceCreateInfo);
SIZE(weft_vk_submit_info, VkSubmitInfo);
SIZE(weft_vk_label, VkDebugUtilsLabelEXT);
SIZE(weft_vk_clock_info, VkCalibratedTimestampInfoEXT);

FIELD(weft_vk_properties, device_type, VkPhysicalDeviceProperties, deviceType);
FIELD(weft_vk_properties, device_name, VkPhysicalDeviceProperties, deviceName);
FIELD(weft_vk_properties, limits.timestamp_period, VkPhysicalDeviceProperties,
      limits.timestampPeriod);
FIELD(weft_vk_family, flags, VkQueueFamilyProperties, queueFlags);
FIELD(weft_vk_family, timestamp_bits, VkQueueFamilyProperties, timestampValidBits);
FIELD(weft_vk_query_pool_info, query_type, VkQueryPoolCreateInfo, queryType);
FIELD(weft_vk_query_pool_info, query_count, VkQueryPoolCreateInfo, queryCount);
FIELD(weft_vk_command_pool_info, flags, VkCommandPoolCreateInfo, flags);
FIELD(weft_vk_command_pool_info, queue_family, VkCommandPoolCreateInfo, queueFamilyIndex);
FIELD(weft_vk_allocate_info, pool, VkCommandBufferAllocateInfo, commandPool);
FIELD(weft_vk_allocate_info, count, VkCommandBufferAllocateInfo, commandBufferCount);
FIELD(weft_vk_begin_info, flags, VkCommandBufferBeginInfo, flags);
FIELD(weft_vk_submit_info, command_count, VkSubmitInfo, commandBufferCount);
FIELD(weft_vk_submit_info, commands, VkSubmitInfo, pCommandBuffers);
FIELD(weft_vk_label, name, VkDebugUtilsLabelEXT, pLabelName);
FIELD(weft_vk_clock_info, domain, VkCalibratedTimestampInfoEXT, timeDomain);
