// Names that C++ code gives: variables, constants and functions. Prints each zone of its frame, and
// saves cpp_names.weft for the other marks.
#include <weft/gpu.h>
#include <weft/results.h>
#include <weft/system.h>

#include <cstdio>
#include <string>

static int evaluations;
static weft_gpu gpu;
static std::string gpu_labels;

static const char *counted(const char *name) {
    evaluations++;
    return name;
}

static void pass(const char *channel, const char *name, uint32_t style) {
    WEFT_ZONE("render", counted(name));
    WEFT_ZONE_STYLED(channel, "literal", style);
    WEFT_ZONEF(channel, "%d", 1);
    WEFT_BEGIN(phase, "render",
               (std::string("a temporary that is too long to be inline: ") + name).c_str());
    WEFT_NEXT(phase, channel, name);
    WEFT_END(phase);
    WEFT_GPU_ZONE(weft_gpu_immediate(gpu), "gpu", name);
    WEFT_PLOT(counted(name), 1);
    WEFT_COUNT(name, 1);
    WEFT_ALLOC((std::string(name) + " pool").c_str(), name, 8);
}

// Their addresses or their types are those of constants.
static char buffer[] = "buffer 1";
struct Named {
    char name[9];
    void run() const {
        WEFT_ZONE("c", name);
        WEFT_ZONE("c", buffer);
        buffer[7]++;
    }
};

struct Physics {
    void update() {
        WEFT_FUNCTION("game");
    }
};
namespace sound {
namespace {
template <class T> struct Audio {
    Audio() {
        WEFT_FUNCTION("game");
    }
    const T *update(T) const {
        WEFT_FUNCTION("game");
        [] { WEFT_FUNCTION("game"); }(); // NOLINT(bugprone-lambda-function-name)
        return nullptr;
    }
};
} // namespace
} // namespace sound

static Physics free_function() {
    WEFT_FUNCTION("game");
    return {};
}

static bool print_call(void *, const weft_call *call) {
    if (std::string(call->source->channel) != "weft") {
        std::printf("%s/%s %x\n", call->source->channel, call->source->name, call->source->style);
    }
    return true;
}

int main() {
    pass("before", "Weft runs", 0);
    weft_init(nullptr);
    weft_gpu_config config = {};
    config.write = [](void *, void *, uint32_t) {};
    config.label = [](void *, void *, const char *name) { gpu_labels += name ? name : ";"; };
    gpu = weft_gpu_create(&config);
    pass("one", "shadows", 1);
    pass("two", "bloom", 2);
    Named{"member 1"}.run();
    Named{"member 2"}.run();
    free_function().update();
    sound::Audio<int>().update(1);
    weft_zone_mute("bloom", true);
    weft_channel_enable("two", false);
    pass("two", "bloom", 2);
    weft_frame();
    weft_frame_walk(0, print_call, nullptr);
    weft_stats stats;
    if (weft_stats_get("game/update", 1, &stats) == 0) {
        std::printf("game/update means %s\n", stats.name);
    }
    std::printf("%d evaluations; GPU %s\n", evaluations, gpu_labels.c_str());
    return weft_save("cpp_names.weft");
}
