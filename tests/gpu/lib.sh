# shellcheck shell=bash
# Runs whatever uses Vulkan under validation and sync validation. Source it after e2e/lib.sh.
export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LOADER_DEBUG=layer
export VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
VK_LAYER_ENABLES+=:VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT

# Whether the layer was in the game's latest run, and found nothing.
is_clean() {
    grep -q 'Insert.* device layer "\?VK_LAYER_KHRONOS_validation' "$GAME_LOG" &&
        ! grep -m 3 -E 'Validation (Error|Warning)|SYNC-|Vulkan cannot' "$GAME_LOG"
}

# From here on, the game prints its swapchains and obeys LOSE_AFTER.
use_meddling_loader() {
    cc -shared -fPIC tests/gpu/programs/meddling_loader.c -o "$WORK/libvulkan.so.1" -ldl ||
        bail_out "the stand-in for Vulkan's loader builds"
    REAL_LOADER=$(cc -print-file-name=libvulkan.so)
    export REAL_LOADER LD_LIBRARY_PATH=$WORK
}
