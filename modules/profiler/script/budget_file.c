// What is inside a budget file.
#include "script/budget_file.h"

#include "base/sort.h"
#include "script/data.h"

static const struct {
    const char *key, *example; // the example is of a table of names, where there is one
} budget_fields[] = {
    [WEFT_BUDGET_FRAME] = {"frame_ms", NULL},
    [WEFT_BUDGET_GPU] = {"gpu_ms", NULL},
    [WEFT_BUDGET_ZONE] = {"zone_ms", "{ [\"physics/broadphase\"] = 2 }"},
    [WEFT_BUDGET_CHANNEL] = {"channel_ms", "{ physics = 4 }"},
    [WEFT_BUDGET_PLOT] = {"plots", "{ [\"draw calls\"] = 200 }"},
};

typedef struct budget_reading {
    weft_memory *memory;
    weft_limit_list *limits;
    const weft_data *data;
} budget_reading;

// The key of a lua_next step, or NULL if it is not plain text.
static const char *budget_key(lua_State *lua) {
    const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : NULL;
    return key && strlen(key) == lua_rawlen(lua, -2) ? key : NULL;
}

// 100 for "max", 99.9 for "p99.9", and 0 for anything else.
static double percentile_of_key(const char *key) {
    if (!key || key[0] != 'p') {
        return key && strcmp(key, "max") == 0 ? 100 : 0;
    }
    double digits = 0, scale = 0;
    for (key++; *key; key++) {
        if (*key == '.' && scale == 0) {
            scale = 1;
        } else if (*key >= '0' && *key <= '9' && scale < 1e4) {
            digits = 10 * digits + (*key - '0');
            scale *= 10;
        } else {
            return 0;
        }
    }
    const double percentile = digits / WEFT_MAX(scale, 1);
    return percentile <= 100 ? percentile : 0;
}

// The limit is on top of the stack.
static void add_read_budget(const budget_reading *reading, weft_budget budget) {
    const weft_data *data = reading->data;
    if (lua_type(data->lua, -1) != LUA_TNUMBER) {
        weft_data_refuse(data, budget.name,
                         lua_pushfstring(data->lua,
                                         "the budget for %s must be a number with no quotes or "
                                         "unit, or limits such as { p95 = 2, max = 4 }",
                                         budget.name));
    }
    budget.limit = lua_tonumber(data->lua, -1);
    if (!weft_limits_add(reading->limits, reading->memory, &budget,
                         weft_data_line(data, budget.name))) {
        weft_data_refuse(data, budget.name, weft_last_error());
    }
}

// Reads the number, or the table of limits, that is on top of the stack.
static void read_budget_limits(const budget_reading *reading, weft_budget_kind kind,
                               const char *name) {
    lua_State *lua = reading->data->lua;
    const size_t count_before = reading->limits->count;
    if (lua_istable(lua, -1)) {
        for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
            const char *key = budget_key(lua);
            const double percentile = percentile_of_key(key);
            if (percentile <= 0) {
                weft_data_refuse(reading->data, name,
                                 lua_pushfstring(lua,
                                                 "%s has %s, where it takes max or a percentile, "
                                                 "such as p95 = 2.5 or [\"p99.9\"] = 4",
                                                 name, key ? key : "a value with no name"));
            }
            add_read_budget(reading, (weft_budget){kind, name, 0, percentile});
        }
    }
    if (reading->limits->count == count_before) {
        add_read_budget(reading, (weft_budget){kind, name, 0, 100});
    }
}

static void read_named_budgets(const budget_reading *reading, weft_budget_kind kind) {
    lua_State *lua = reading->data->lua;
    const char *field = budget_fields[kind].key;
    const char *wrong = lua_pushfstring(lua, "%s takes a table of names, such as %s", field,
                                        budget_fields[kind].example);
    if (!lua_istable(lua, -2)) {
        weft_data_refuse(reading->data, field, wrong);
    }
    for (lua_pushnil(lua); lua_next(lua, -3); lua_pop(lua, 1)) {
        if (!budget_key(lua)) {
            weft_data_refuse(reading->data, field, wrong);
        }
        read_budget_limits(reading, kind, budget_key(lua));
    }
    lua_pop(lua, 1);
}

static void check_budget_file_version(const weft_data *data) {
    lua_State *lua = data->lua;
    const lua_Integer version =
        lua_getfield(lua, 1, "version") == LUA_TNUMBER ? lua_tointeger(lua, -1) : 0;
    if (version < 1) {
        weft_data_refuse(data, "version", "a budget file needs a version, such as version = 1");
    } else if (version > WEFT_BUDGET_FILE_VERSION) {
        weft_data_refuse(data, "version",
                         lua_pushfstring(lua,
                                         "these budgets are version %s, from a newer Weft; this "
                                         "one reads up to version %d",
                                         lua_tostring(lua, -1), WEFT_BUDGET_FILE_VERSION));
    }
    lua_pop(lua, 1);
}

static void read_budget_field(const budget_reading *reading, const char *key) {
    lua_State *lua = reading->data->lua;
    for (size_t kind = 0; key && kind < WEFT_COUNT_OF(budget_fields); kind++) {
        if (strcmp(key, budget_fields[kind].key) != 0) {
            continue;
        }
        if (budget_fields[kind].example) {
            read_named_budgets(reading, (weft_budget_kind)kind);
        } else {
            read_budget_limits(reading, (weft_budget_kind)kind, key);
        }
        return;
    }
    weft_data_refuse(reading->data, key,
                     lua_pushfstring(lua,
                                     "a budget file has version, frame_ms, gpu_ms, zone_ms, "
                                     "channel_ms and plots, but not %s",
                                     key ? key : "a value with no name (16,7 is written 16.7)"));
}

static int compare_read_limits(const void *left, const void *right, void *context) {
    const weft_limit *a = left, *b = right;
    const int by_name = strcmp(a->name, b->name);
    (void)context;
    return a->line != b->line   ? WEFT_ORDER(a->line, b->line)
           : a->kind != b->kind ? WEFT_ORDER(a->kind, b->kind)
           : by_name            ? by_name
                                : WEFT_ORDER(a->percentile, b->percentile);
}

static void refuse_repeated_budget(const weft_data *data, const weft_data_repeat *repeat,
                                   void *context) {
    (void)context;
    lua_pushfstring(data->lua,
                    ":%d: %s is given twice, on lines %d and %d, so the first would be lost",
                    repeat->line, repeat->key, repeat->earlier_line, repeat->line);
    lua_error(data->lua);
}

static void read_budget_file(const weft_data *data, void *context) {
    budget_reading *reading = context;
    reading->data = data;
    check_budget_file_version(data);
    weft_data_find_repeats(data, refuse_repeated_budget, NULL);
    for (lua_pushnil(data->lua); lua_next(data->lua, 1); lua_pop(data->lua, 1)) {
        const char *key = budget_key(data->lua);
        if (!key || strcmp(key, "version") != 0) {
            read_budget_field(reading, key);
        }
    }
    if (!weft_array_sort(reading->memory, reading->limits, compare_read_limits, NULL)) {
        weft_data_refuse(data, NULL, "out of memory");
    }
}

bool weft_budget_file_load(weft_memory *memory, const char *path, weft_limit_list *out) {
    return weft_data_load(memory, path, read_budget_file, &(budget_reading){memory, out, NULL});
}

bool weft_budget_file_parse(weft_memory *memory, const char *path, const char *bytes, size_t size,
                            weft_limit_list *out) {
    return weft_data_parse(memory, path, bytes, size, read_budget_file,
                           &(budget_reading){memory, out, NULL});
}
