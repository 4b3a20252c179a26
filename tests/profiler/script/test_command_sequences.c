// Seeded runs of commands in any order and with any arguments, among frames, draws, restarts of
// Weft and failing allocations. The teardown fails on a leak, and a session left held would hang.
#include "tests/profiler/support/lua_host.h"

#include "base/compiler.h"

#include <weft/overlay.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STEPS_A_SEED = 700, USUAL_SEEDS = 5 };

// Serving and tracing are slow to start, and have tests of their own.
static const char script[] =
    "write(USER .. '/b.lua', 'return { version = 1, zone_ms = { [\"c/work\"] = 0.5 } }')\n"
    "local odd = { false, true, 0, 1, -1, 3, 40, -20, 0.5, 0/0, 1/0, 1e300, math.maxinteger,\n"
    "  math.mininteger, '', 'a.weft', 'b.weft', 'a.html', 'b.lua', 'p', 'c', 'c/work', '*', '%s',\n"
    "  'a\\0b', '\\xff', ('x'):rep(5000), 'timeline', 'bars', 'graphs', 'hitches', 'hud', "
    "'zones',\n"
    "  'locks', 'memory', {}, { 'c/work' }, { 1, 2 }, { threshold_ms = 1 }, { html = true },\n"
    "  { memory_mib = 0.01 }, error, type }\n"
    "local settings, commands, examples = {}, {}, {}\n"
    "for name in pairs(prof.get()) do settings[#settings + 1] = name end\n"
    "table.sort(settings)\n"
    "local function pick(list) return list[math.random(#list)] end\n"
    "function add(name, example)\n"
    "  if not name:find('serv') and name ~= 'prof.system.start' then\n"
    "    commands[#commands + 1], examples[#examples + 1] = name, example\n"
    "  end\n"
    "end\n"
    "SUCCEEDED, REFUSED, print = 0, 0, type\n"
    "function step()\n"
    "  local how = math.random(3)\n"
    "  local code = how == 1 and pick(examples) or how == 2 and pick(commands) .. '(...)'\n"
    "    or ('prof.set(%q, (...))'):format(pick(settings))\n"
    "  local run = load('return ' .. code) or assert(load(code))\n"
    "  local arguments = { pick(odd), pick(odd), pick(odd) }\n"
    "  local ok, message = pcall(run, table.unpack(arguments, 1, math.random(0, 3)))\n"
    "  assert(ok or code:find('prof.zone') or #message > 0)\n"
    "  SUCCEEDED, REFUSED = SUCCEEDED + (ok and 1 or 0), REFUSED + (ok and 0 or 1)\n"
    "end\n";

static uint64_t random_state;
static int64_t now;

static unsigned below(unsigned limit) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(random_state >> 33) % limit;
}

static void start_session(void) {
    static const size_t budgets[] = {256 << 10, 1 << 20, 16 << 20};
    weft_shutdown();
    scripted_start((weft_config){.memory_budget = budgets[below(WEFT_COUNT_OF(budgets))]});
    now = 0;
}

static void start_lua(void) {
    heap.fail_to = 0;
    lua_host_restart("");
    run_lua(script);
    lua_getglobal(host_lua, "USER");
    assert_int_equal(chdir(lua_tostring(host_lua, -1)), 0);
    const weft_lua_command *command;
    for (size_t i = 0; (command = weft_lua_command_at(i)); i++) {
        lua_getglobal(host_lua, "add");
        lua_pushstring(host_lua, command->name);
        lua_pushstring(host_lua, command->example);
        lua_call(host_lua, 2, 0);
    }
    lua_pushinteger(host_lua, below(1000000));
    lua_setglobal(host_lua, "SEED");
    run_lua("math.randomseed(SEED)");
}

static void record_frames(void) {
    for (unsigned frames = below(30); frames; frames--) {
        const int64_t step = below(20) ? 100000 : 2000000;
        for (int i = 0; i < 10; i++) {
            WEFT_ZONE("c", "work");
            WEFT_PLOT("plot", i);
            at(now += step);
        }
        weft_frame();
    }
}

static void measure_cell(void *context, int pixel_size, int *width, int *height) {
    (void)context;
    *width = pixel_size * 6 / 10;
    *height = pixel_size * 13 / 10;
}

static weft_quad make_glyph(void *context, uint32_t character, int pixel_size) {
    (void)context, (void)character;
    return (weft_quad){.x1 = (float)pixel_size / 2, .y1 = (float)pixel_size};
}

static void draw_and_click(void) {
    static const weft_font font = {.cell = measure_cell, .glyph = make_glyph};
    const weft_quad *quads;
    weft_overlay_draw(host_overlay, &((weft_screen){800, 480, 1, 0.1f, &font}), &quads);
    weft_input click = {.x = (float)below(800), .y = (float)below(300), .button = WEFT_MOUSE_LEFT};
    for (; click.kind <= WEFT_INPUT_MOUSE_UP; click.kind++) {
        weft_overlay_input(host_overlay, &click);
    }
}

static void take_step(void) {
    const unsigned choice = below(200);
    if (choice == 0) {
        weft_shutdown();
    } else if (choice <= 2) {
        start_session();
    } else if (choice <= 4) {
        start_session();
        start_lua();
    } else if (choice <= 10) {
        heap.fail_from = heap.allocations + 1 + below(10);
        heap.fail_to = heap.fail_from + below(10);
    } else if (choice <= 12) {
        weft_lua_set_level(host_lua, below(2) ? "one" : "two");
    } else if (choice <= 30) {
        record_frames();
    } else if (choice <= 70) {
        draw_and_click();
    } else {
        run_lua("step()");
    }
}

static void no_sequence_of_commands_crashes_hangs_or_leaks(void **state) {
    (void)state;
    const char *asked = getenv("WEFT_SEEDS");
    const uint64_t seeds = asked ? strtoull(asked, NULL, 10) : USUAL_SEEDS;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        random_state = seed;
        start_session();
        start_lua();
        for (int step = 0; step < STEPS_A_SEED; step++) {
            take_step();
        }
    }
    run_lua("for _ = 1, 200 do step() end assert(SUCCEEDED > 20 and REFUSED > 20)");
    assert_int_equal(chdir("/"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LUA_TEST(no_sequence_of_commands_crashes_hangs_or_leaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
