// MicroProfile's marks of both generations. It ends four frames.
#include <microprofile.h>

#include <string>

MICROPROFILE_DECLARE(Draw);
MICROPROFILE_DEFINE(Draw, "render", "draw", MP_DARKGREEN);
MICROPROFILE_DEFINE(Sort, "render", "sort", -1);
MICROPROFILE_REGISTER_GROUP("audio", "Sound", MP_PINK);
MICROPROFILE_DEFINE_LOCAL_ATOMIC_COUNTER(Events, "input/events");
MICROPROFILE_DEFINE_SECTION(Menu, "menu", MP_AUTO);

static void draw(const std::string &pass) {
    MICROPROFILE_SCOPE(Draw);
    MICROPROFILE_META_CPU("triangles", 100);
    MICROPROFILE_LABELF("render", "pass %s", pass.c_str());
    MICROPROFILE_SCOPEI("render", pass.c_str(), 0xff00ff00);
    MICROPROFILE_CONDITIONAL_SCOPEI(pass.empty(), "render", "never", 0);
    MICROPROFILE_SCOPEGPUI("no queue", 0);
    MICROPROFILE_SCOPEGPUI("GPU", "no queue", 0);
    (void)pass;
}

// "audio" is off, and its leaves must end none of the zones around and between them.
static void enter_and_leave() {
    MICROPROFILE_ENTERI("game", "outer", 0);
    MICROPROFILE_ENTERI("audio", "mix", 0);
    MICROPROFILE_ENTERI("audio", "resample", 0);
    MICROPROFILE_ENTER(Sort);
    MICROPROFILE_ENTERI("audio", "mix", 0);
    MICROPROFILE_LEAVE();
    MICROPROFILE_LEAVE();
    MICROPROFILE_LEAVE();
    MICROPROFILE_LEAVE();
    const MicroProfileToken token = MicroProfileGetToken("game", "by token", 0);
    const uint64_t tick = MicroProfileEnter(token);
    MicroProfileLeave(token, tick);
    MICROPROFILE_LEAVE();
}

int main() {
    MicroProfileOnThreadCreate("Main");
    MicroProfileSetEnableAllGroups(true);
    MicroProfileDisableCategory("Sound");
    static int32_t bodies = 0;
    MICROPROFILE_COUNTER_SET_INT32_PTR("bodies", &bodies);
    MICROPROFILE_COUNTER_CONFIG("memory/main", MICROPROFILE_COUNTER_FORMAT_BYTES, 0, 0);
    MICROPROFILE_TIMELINE_TOKEN(loading);
    MICROPROFILE_TIMELINE_ENTERF(loading, MP_RED, "load %d", 2);
    for (int frame = 0; frame < 4; frame++) {
        {
            MICROPROFILE_SECTION(Menu);
            MICROPROFILE_SCOPE_CSTR("by text");
        }
        draw(frame % 2 ? "odd" : "even");
        enter_and_leave();
        bodies += 5;
        MICROPROFILE_COUNTER_ADD("memory/main", 1000);
        MICROPROFILE_COUNTER_LOCAL_ADD_ATOMIC(Events, 3);
        MICROPROFILE_COUNTER_LOCAL_UPDATE_ADD_ATOMIC(Events);
        frame % 2 ? MicroProfileFlip(nullptr) : MicroProfileFlip();
    }
    MICROPROFILE_TIMELINE_LEAVE(loading);
    MicroProfileShutdown();
    return MicroProfileGetTime("render", "draw") > 0 || !MICROPROFILE_ENABLED ? 0 : 1;
}
