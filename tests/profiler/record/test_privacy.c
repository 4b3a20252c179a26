// Secrets and the home folder stay out of everything that is recorded.
#include "tests/profiler/support/captured.h"

#include "base/file.h"
#include "base/privacy.h"

#include <weft/capture.h>
#include <weft/explain.h>

#include <stdlib.h>

static void set_home(const char *folder) {
#ifdef _WIN32
    _putenv_s("USERPROFILE", folder);
#else
    setenv("HOME", folder, 1);
#endif
    weft_home_find();
}

static const char *hidden(const char *text, weft_secrecy least) {
    static char copy[256];
    snprintf(copy, sizeof copy, "%s", text);
    const size_t length = weft_privacy_hide(copy, least);
    assert_int_equal(length, strlen(copy));
    return copy;
}

static void add_secret(const char *text, weft_secrecy secrecy) {
    weft_secret_add(text, strlen(text), secrecy);
}

static void only_the_whole_home_folder_becomes_a_tilde(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"/home/al", "Saved /home/al/a.weft, not /home/al.", "Saved ~/a.weft, not ~."},
        {"/home/al//", "'/home/al':/home/al/x", "'~':~/x"},
        {"/home/al", "/home/alice /home/al.b /home/al-2/x", "/home/alice /home/al.b /home/al-2/x"},
        {"/home/al", "../../home/al/src/a.c", "~/src/a.c"},
        {"/home/al", "...me/al/a.lua:1: ...al/b ...l/c", "~/a.lua:1: ~/b ...l/c"},
        {"/root", "scene/root ./root/a /var/root /root/root",
         "scene/root ./root/a /var/root ~/root"},
        {"/", "/etc/x / /", "/etc/x / /"},
        {"", "/etc/x", "/etc/x"},
#ifdef _WIN32
        {"C:\\Users\\Al", "c:/users/al/a C:\\Users\\Al\\b C:\\Users\\Alf",
         "~/a ~\\b C:\\Users\\Alf"},
        {"C:\\", "C:\\a", "C:\\a"},
#endif
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        set_home(cases[i][0]);
        assert_string_equal(hidden(cases[i][1], WEFT_SECRET_CERTAIN), cases[i][2]);
    }
}

static void a_suspected_secret_is_hidden_only_where_that_is_asked_for(void **state) {
    (void)state;
    add_secret("certain-0123456789", WEFT_SECRET_CERTAIN);
    add_secret("suspect-0123456789", WEFT_SECRET_SUSPECTED);
    add_secret("short", WEFT_SECRET_CERTAIN);
    const char *text = "xcertain-0123456789y suspect-0123456789 short";
    assert_string_equal(hidden(text, WEFT_SECRET_SUSPECTED), "x...y ... short");
    assert_string_equal(hidden(text, WEFT_SECRET_CERTAIN), "x...y suspect-0123456789 short");
}

static bool holds(const weft_buffer *file, const char *text) {
    for (size_t i = 0; i + strlen(text) <= file->bytes.count; i++) {
        if (memcmp(file->bytes.items + i, text, strlen(text)) == 0) {
            return true;
        }
    }
    return false;
}

static void a_capture_names_neither_the_home_folder_nor_a_secret(void **state) {
    (void)state;
    static const char secret[] = "in-a-capture-0123456789";
    set_home("/home/nobody-else");
    add_secret(secret, WEFT_SECRET_CERTAIN);
    scripted_start((weft_config){0});
    const char *files[] = {"/home/nobody-else/a.c", "/home/nobody-else/a.c", "~/a.c"};
    for (int i = 0; i < 3; i++) {
        const weft_zone zone = weft_zone_begin(
            &(weft_source){"io", secret, files[i], "in /home/nobody-else/b.so", 7, 0});
        WEFT_LABEL("label /home/nobody-else/c %s", secret);
        weft_zone_end(zone);
    }
    WEFT_MESSAGE("message /home/nobody-else/d %s", secret);
    assert_int_equal(weft_capture_set_detail("level", "/home/nobody-else/e"), 0);
    char text[64];
    snprintf(text, sizeof text, "kept /home/nobody-else/f %s", secret);
    assert_int_equal(weft_hitch_keep(text), 0);
    snprintf(text, sizeof text, "/home/nobody-else/g %s", secret);
    assert_int_equal(weft_budgets_set(&(weft_budget){WEFT_BUDGET_PLOT, text, 1, 0}, 1), 0);
    weft_frame();
    assert_int_equal(stats_of("io/...").calls, 3);

    weft_capture *capture = save_and_open();
    write_plain_copy(capture, scratch("plain.weft"));
    weft_buffer file = {.memory = &capture->memory};
    assert_true(weft_file_read(scratch("plain.weft"), 1 << 20, &file));
    const char *kept[] = {"~/a.c", "in ~/b.so",    "label ~/c ...", "message ~/d ...",
                          "~/e",   "kept ~/f ...", "~/g ..."};
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) {
        assert_true(holds(&file, kept[i]));
    }
    assert_false(holds(&file, "nobody-else"));
    assert_false(holds(&file, secret));
    weft_buffer_release(&file);
    weft_capture_close(capture);
}

// This comes last, since it cannot be undone.
static void past_the_limit_every_long_word_is_suspected(void **state) {
    (void)state;
    assert_false(weft_secret_is_in("never-added-0123456789"));
    for (int i = 0; i <= WEFT_MAX_SECRETS; i++) {
        char secret[32];
        snprintf(secret, sizeof secret, "one-of-very-many-%03d", i);
        add_secret(secret, WEFT_SECRET_SUSPECTED);
    }
    assert_string_equal(hidden("a never-added-0123456789 b", WEFT_SECRET_SUSPECTED), "a ... b");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_whole_home_folder_becomes_a_tilde),
        cmocka_unit_test(a_suspected_secret_is_hidden_only_where_that_is_asked_for),
        SCRIPTED_TEST_OWN_START(a_capture_names_neither_the_home_folder_nor_a_secret),
        cmocka_unit_test(past_the_limit_every_long_word_is_suspected),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
