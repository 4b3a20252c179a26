// Runs each case of a Lua file in a fresh state of whichever Lua it is linked with.
// Usage: cases_host MODE HELPERS.lua CASES.lua
// MODE is "without" for no Weft in the state, "scripted" for a clock that at(ns) sets, or "real".
// A case that returns a coroutine and a function has the first resumed from here once in each of
// 20 frames, and the second called afterwards.
#include <weft/lua.h>
#include <weft/overlay.h>

#include <lauxlib.h>
#include <lualib.h>

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static uint64_t scripted_ns;

static uint64_t read_scripted_clock(void *context) {
    (void)context;
    return scripted_ns;
}

static int set_clock(lua_State *lua) {
    scripted_ns = (uint64_t)luaL_checknumber(lua, 1);
    return 0;
}

static int spend(lua_State *lua) {
    scripted_ns += (uint64_t)luaL_checknumber(lua, 1);
    return 0;
}

static int end_frame(lua_State *lua) {
    (void)lua;
    weft_frame();
    return 0;
}

static int yield_from_c(lua_State *lua) {
    return lua_yield(lua, 0);
}

// in_zone(name, fn): calls it in a zone of the channel "game", and catches its error.
static int call_in_zone(lua_State *lua) {
    const weft_zone zone =
        weft_zone_begin(&(weft_source){.channel = "game", .name = luaL_checkstring(lua, 1)});
    const int status = lua_pcall(lua, 0, 0, 0);
    weft_zone_end(zone);
    lua_pushboolean(lua, status == 0);
    return 1;
}

static double thread_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void work_for(double ms) {
    for (const double end = thread_ms() + ms; thread_ms() < end;) {
    }
}

static int work_in_c(lua_State *lua) {
    work_for(luaL_checknumber(lua, 1));
    return 0;
}

// Returns whether the sleep was whole.
static int nap(lua_State *lua) {
    lua_pushboolean(lua, nanosleep(&(struct timespec){0, 200000}, NULL) == 0 || errno != EINTR);
    return 1;
}

static void *call_top(void *lua) {
    WEFT_ZONE("game", "job");
    return lua_pcall(lua, 0, 0, 0) == 0 ? lua : NULL;
}

static int call_on_another_thread(lua_State *lua) {
    pthread_t thread;
    void *succeeded = NULL;
    pthread_create(&thread, NULL, call_top, lua);
    pthread_join(thread, &succeeded);
    return succeeded ? 0 : lua_error(lua);
}

static void yield_in_hook(lua_State *lua, lua_Debug *event) {
    (void)event;
    lua_yield(lua, 0);
}

static int preempt(lua_State *lua) {
    lua_sethook(lua_tothread(lua, 1), yield_in_hook, LUA_MASKCOUNT, (int)lua_tonumber(lua, 2));
    return 0;
}

static int resume(lua_State *coroutine) {
#if LUA_VERSION_NUM == 501
    return lua_resume(coroutine, 0);
#elif LUA_VERSION_NUM < 504
    return lua_resume(coroutine, NULL, 0);
#else
    int results;
    return lua_resume(coroutine, NULL, 0, &results);
#endif
}

static void play_frames(lua_State *coroutine, bool is_real) {
    for (int frame = 0, status = LUA_YIELD; frame < 20; frame++) {
        WEFT_BEGIN(zone, "game", "scripts");
        status = status == LUA_YIELD ? resume(coroutine) : status;
        WEFT_NEXT(zone, "game", "physics");
        scripted_ns += 2000;
        work_for(is_real ? 4 : 0);
        WEFT_END(zone);
        weft_frame();
    }
}

static lua_State *open_state(void) {
    static const luaL_Reg functions[] = {
        {"at", set_clock},
        {"spend", spend},
        {"frame", end_frame},
        {"wait", yield_from_c},
        {"in_zone", call_in_zone},
        {"work_in_c", work_in_c},
        {"nap", nap},
        {"on_another_thread", call_on_another_thread},
        {"preempt", preempt},
    };
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        lua_register(lua, functions[i].name, functions[i].func);
    }
    return lua;
}

// The case is on top of the stack.
static bool run_case(lua_State *lua, bool is_real) {
    if (lua_pcall(lua, 0, 2, 0) != 0) {
        return false;
    }
    if (!lua_isthread(lua, -2)) {
        return true;
    }
    play_frames(lua_tothread(lua, -2), is_real);
    return lua_pcall(lua, 0, 0, 0) == 0;
}

int main(int count, char **words) {
    const bool is_real = count == 4 && strcmp(words[1], "real") == 0;
    int failures = 0;
    for (int number = 1, more = count == 4; more; number++) {
        scripted_ns = 0;
        weft_init(&(weft_config){.clock.read = is_real ? NULL : read_scripted_clock});
        weft_thread_name("Main");
        weft_overlay *overlay = weft_overlay_create();
        lua_State *lua = open_state();
        if (strcmp(words[1], "without") != 0 &&
            weft_lua_open(lua, &(weft_lua_config){overlay, "user", "assets"}) != 0) {
            puts(weft_last_error());
            return 1;
        }
        if (luaL_dofile(lua, words[2]) || luaL_dofile(lua, words[3])) {
            puts(lua_tostring(lua, -1));
            return 1;
        }
        lua_getglobal(lua, "CASES");
        lua_rawgeti(lua, -1, 2 * number - 1);
        const char *name = lua_tostring(lua, -1);
        lua_rawgeti(lua, -2, 2 * number);
        more = name != NULL;
        if (more && run_case(lua, is_real)) {
            printf("passed: %s\n", name);
        } else if (more) {
            printf("FAILED: %s: %s\n", name, lua_tostring(lua, -1));
            failures++;
        }
        fflush(stdout);
        lua_close(lua);
        weft_overlay_destroy(overlay);
        weft_shutdown();
    }
    return failures != 0;
}
