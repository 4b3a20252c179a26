// Every view setting, those added later too, can be set from Lua and is kept by a preset.
#include "tests/profiler/support/lua_host.h"

#include "base/show.h"
#include "overlay/settings.h"

#include <string.h>

// Lua for a value that is not the setting's initial one.
static weft_line_text other_value(const weft_setting *setting) {
    const char *text = strcmp(setting->name, "panels") == 0 ? "glance" : "ai/not yet";
    if (setting->choices) {
        const char *initial = setting->initial.text ? setting->initial.text : "";
        text = setting->choices[strcmp(setting->choices[0], initial) == 0];
    }
    switch (setting->type) {
    case WEFT_SETTING_FLAG:
        return weft_show("%s", setting->initial.flag ? "false" : "true");
    case WEFT_SETTING_NUMBER:
    case WEFT_SETTING_INTEGER:
        return weft_show(
            "%s", weft_format_fixed(
                      setting->initial.number == setting->max ? setting->min : setting->max, 2)
                      .text);
    case WEFT_SETTING_LIST:
        return weft_show("{ '%s' }", text);
    default:
        return weft_show("'%s'", text);
    }
}

static void each_lasting_setting_comes_back_after_a_restart(void **state) {
    (void)state;
    for (size_t i = 0; i < weft_setting_count(); i++) {
        const weft_setting *setting = weft_setting_at(i);
        if (setting->transient || setting->personal) {
            continue;
        }
        const weft_line_text value = other_value(setting);
        run_lua(weft_show("prof.set('%s', %s) prof.preset.save('one', 'global')", setting->name,
                          value.text)
                    .text);
        lua_host_restart(
            "function flat(v) return type(v) == 'table' and table.concat(v, ',') or v end");
        run_lua(
            weft_show("assert(flat(prof.get('%s')) ~= flat(%s))", setting->name, value.text).text);
        run_lua(weft_show("prof.preset.load('one') same(flat(prof.get('%s')), flat(%s))",
                          setting->name, value.text)
                    .text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LUA_TEST(each_lasting_setting_comes_back_after_a_restart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
