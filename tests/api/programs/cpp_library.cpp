// A game library with marks wherever C++ would share a static between libraries. Every name here is
// a constant, unless VARIABLE is defined.
#include <weft/gpu.h>
#include <weft/system.h>
#include <weft/weft.hpp>

constexpr char constant_array[] = "array";
const char *const constant_pointer = "pointer";

#ifndef VERSION
#define VERSION 1
#endif
#ifdef VARIABLE
#define NAME name
#else
#define NAME "literal"
#endif

#define EVERY_STATIC_MARK                                                 \
    static_cast<void>(name);                                              \
    WEFT_FUNCTION("game");                                                \
    WEFT_ZONE("game", NAME);                                              \
    WEFT_ZONE_STYLED(constant_array, constant_pointer, WEFT_IDLE | 0xff); \
    WEFT_ZONE("game", __func__);                                          \
    WEFT_ZONEF("game", "%d", VERSION);                                    \
    WEFT_ZONE_WITH_STACK("game", NAME);                                   \
    WEFT_GPU_ZONE(weft_gpu_list{}, "gpu", NAME);                          \
    WEFT_BEGIN(zone, "game", NAME);                                       \
    WEFT_NEXT(zone, "game", NAME);                                        \
    WEFT_VALUE(VERSION);                                                  \
    WEFT_END(zone);                                                       \
    WEFT_PLOT(NAME, VERSION);                                             \
    WEFT_ALLOC(NAME, name, 1);                                            \
    WEFT_FREE(NAME, name)

inline void inline_function(const char *name) {
    EVERY_STATIC_MARK;
}

extern "C" inline void inline_c_function(const char *name) {
    EVERY_STATIC_MARK;
}

template <class T> void function_template(T name) {
    EVERY_STATIC_MARK;
}

struct __attribute__((visibility("default"))) Game {
    void method(const char *name) {
        const weft::lock_guard<std::mutex> guard(lock);
        EVERY_STATIC_MARK;
    }
    void with_lambda() {
        [](auto name) { EVERY_STATIC_MARK; }("lambda"); // NOLINT(bugprone-lambda-function-name)
    }
    weft::mutex lock{"game"};
};

extern "C" int version();
extern "C" int version() {
    inline_function("inline");
    inline_c_function("inline C");
    function_template("template");
    Game().method("method");
    Game().with_lambda();
    return VERSION;
}
