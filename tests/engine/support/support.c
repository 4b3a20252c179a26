// The captured log and the scratch folder.
#include "tests/engine/support/support.h"

#include "base/file.h"
#include "engine/core/log.h"
#include "engine/core/path.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static char log_lines[1 << 17];

static void collect(void *context, log_severity severity, const char *text) {
    (void)context, (void)severity;
    size_t length = strlen(log_lines);
    snprintf(log_lines + length, sizeof log_lines - length, "%s\n", text);
}

void capture_log(void) {
    log_lines[0] = '\0';
    log_set_listener(collect, NULL);
}

const char *captured_log(void) {
    return log_lines;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch_folder(void) {
    nftw(scratch_folder(), remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder(void) {
    static char folder[] = "/tmp/weft-test-XXXXXX";
    static bool made;
    if (!made) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_scratch_folder);
        made = true;
    }
    return folder;
}

const char *scratch_path(const char *name) {
    static file_path path;
    error_message error;
    assert_true(file_join(&path, scratch_folder(), name, &error));
    return path.text;
}

const char *scratch_file(const char *name, const char *contents) {
    const char *path = scratch_path(name);
    assert_true(weft_file_write(path, contents, strlen(contents)));
    return path;
}
