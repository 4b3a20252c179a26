// <weft/kit.h>: a kit's life, its log, and its lines.
#include "kit/kit_state.h"

#include "base/error.h"
#include "base/text.h"
#include "kit/link_order.h"
#include "lua/api.h"
#include "saving/hitch_saver.h"
#include "session/session.h"

enum { HITCH_DISK_BUDGET = 64 << 20 };

static void print_log(void *context, uint32_t severity, const char *text) {
    (void)context;
    const char *prefix = severity == WEFT_ERROR ? "error: " : severity ? "warning: " : "";
    printf("%s%s\n", prefix, text);
    fflush(stdout);
}

// A typed line may hold a secret, so only the console shows it.
void weft_kit_write_log(void *context, weft_shell_severity severity, const char *text) {
    weft_kit *kit = context;
    if (kit->console) {
        weft_console_log(kit->console, severity, text);
    }
    if (severity == WEFT_SHELL_ERROR) {
        weft_text_copy(kit->error, sizeof kit->error, text);
    }
    if (severity != WEFT_SHELL_ECHO) {
        weft_parts_hear(&kit->parts, severity, text);
        kit->log(kit->log_context, weft_parts_style(severity), text);
    }
}

// Leaves room for the names of the files inside.
static bool copy_folder(char out[WEFT_PATH_SIZE], const char *path) {
    if (path && strlen(path) >= WEFT_PATH_SIZE / 2) {
        return weft_fail("a folder's path may have up to %d bytes", WEFT_PATH_SIZE / 2 - 1);
    }
    size_t length = weft_text_copy(out, WEFT_PATH_SIZE, path ? path : "");
    while (length > 1 && (out[length - 1] == '/' || out[length - 1] == '\\')) {
        out[--length] = '\0';
    }
    return true;
}

static bool prepare_folders(weft_kit *kit, const weft_kit_config *config) {
    if (!copy_folder(kit->user_dir, config->user_dir) ||
        !copy_folder(kit->assets_dir, config->assets_dir)) {
        return false;
    }
    char inside[WEFT_PATH_SIZE + 2]; // so that a file in the folder's place is an error now
    snprintf(inside, sizeof inside, "%s/.", kit->user_dir);
    return !kit->user_dir[0] || weft_folder_create(inside);
}

static bool start_weft(weft_kit *kit) {
    if (weft_session_hold()) {
        weft_session_let_go();
        return true;
    }
    kit->started_weft = weft_init(NULL) == 0;
    return kit->started_weft;
}

static void start_saving_hitches(weft_kit *kit) {
    if (!kit->user_dir[0] || weft_hitch_save_is_running()) {
        return;
    }
    char folder[WEFT_PATH_SIZE + sizeof "/hitches"];
    snprintf(folder, sizeof folder, "%s/hitches", kit->user_dir);
    kit->saves_hitches = weft_hitch_saver_start_unasked(folder, HITCH_DISK_BUDGET);
    if (!kit->saves_hitches) {
        weft_parts_say(&kit->parts, WEFT_SHELL_WARNING, "Hitches are not being saved: %s",
                       weft_last_error());
    }
}

static bool assemble_kit(weft_kit *kit, const weft_kit_config *config) {
    if (!prepare_folders(kit, config)) {
        return false;
    }
    kit->atlas = weft_atlas_create(&kit->memory, config->font_path);
    if (!kit->atlas || !start_weft(kit) || !weft_parts_start(&kit->parts)) {
        return false;
    }
    if (!weft_kit_open_lua(kit, config->lua)) {
        return false;
    }
    start_saving_hitches(kit);
    weft_kit_run_autoexec(kit);
    return true;
}

weft_kit *(weft_kit_create)(const weft_kit_config *config) {
    return weft_kit_create_for_(0, config);
}

weft_kit *weft_kit_create_for_(int version, const weft_kit_config *given) {
    const weft_kit_config config = given ? *given : (weft_kit_config){0};
    if (!weft_kit_check_link_order()) {
        return NULL;
    }
    if (config.lua && !weft_lua_has_headers_of(version)) {
        return NULL;
    }
    weft_memory heap;
    weft_memory_init(&heap, NULL, SIZE_MAX);
    weft_kit *kit = weft_memory_allocate_zeroed(&heap, sizeof *kit);
    if (!kit) {
        weft_fail("cannot make a kit: out of memory");
        return NULL;
    }
    weft_memory_init(&kit->memory, NULL, SIZE_MAX);
    kit->log = config.log ? config.log : print_log;
    kit->log_context = config.context;
    if (assemble_kit(kit, &config)) {
        return kit;
    }
    char cause[1024];
    weft_text_copy(cause, sizeof cause, weft_last_error());
    weft_kit_destroy(kit);
    weft_fail("%s", cause);
    return NULL;
}

static void stop_kit_parts(weft_kit *kit) {
    if (!kit->parts.overlay) {
        return;
    }
    if (kit->saves_hitches && weft_hitch_saver_is_unasked() && !weft_hitch_saver_stop()) {
        weft_parts_say(&kit->parts, WEFT_SHELL_ERROR, "Not every hitch was saved: %s",
                       weft_last_error());
    }
    weft_parts_stop(&kit->parts, kit->started_weft);
}

void weft_kit_destroy(weft_kit *kit) {
    if (!kit || weft_session_is_forked()) {
        return;
    }
    weft_kit_set_window(kit, NULL);
    if (kit->sandbox.lua) {
        lua_close(kit->sandbox.lua);
    }
    stop_kit_parts(kit);
    weft_atlas_destroy(kit->atlas);
    weft_array_release(&kit->memory, &kit->quads);
    if (kit->started_weft) {
        weft_shutdown();
    }
    kit->log = print_log;
    kit->is_destroyed = true;
    weft_kit_let_go(kit);
}

void weft_kit_let_go(weft_kit *kit) {
    if (kit->is_destroyed && !kit->lua) {
        const weft_allocator heap = kit->memory.allocator;
        heap.release(heap.context, kit, sizeof *kit);
    }
}

static bool check_kit(const weft_kit *kit) {
    return kit ? !weft_session_is_forked() : weft_fail("there is no kit");
}

int weft_kit_set_level(weft_kit *kit, const char *level) {
    if (!check_kit(kit)) {
        return -1;
    }
    return weft_parts_set_level(&kit->parts, level ? level : "") ? 0 : -1;
}

int weft_kit_run(weft_kit *kit, const char *line) {
    if (!check_kit(kit)) {
        return -1;
    }
    if (!kit->lua || !line) {
        weft_fail(line ? "the kit's Lua state has been closed" : "there is no line to run");
        return -1;
    }
    weft_kit_enter_lua(kit, false);
    const bool succeeded = weft_shell_run_line(kit->shell, line);
    weft_kit_leave_lua(kit);
    weft_kit_tell_window(kit);
    return succeeded || weft_fail("%s", kit->error) ? 0 : -1;
}

void weft_kit_poll(weft_kit *kit) {
    if (kit && !weft_session_is_forked()) {
        if (kit->window.poll) {
            kit->window.poll(kit->window.context);
        }
        weft_parts_poll(&kit->parts);
    }
}
