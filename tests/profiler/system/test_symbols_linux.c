// Names for addresses in libraries that come and go.
#include "tests/profiler/support/watched.h"

#include "system/code.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static void note_outermost_name(void *out, const weft_source *source) {
    if (!*(char *)out) {
        snprintf(out, 64, "%s", source->name);
    }
}

static const char *name_at(weft_symbols *symbols, const void *function) {
    static char name[64];
    name[0] = 0;
    weft_symbols_refresh(symbols);
    weft_symbols_name(symbols, (uintptr_t)function + 1, note_outermost_name, name);
    return name;
}

static int lowest_free_descriptor(void) {
    const int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

// libdw maps each library that it reads, and the kernel may put that just below the loader's copy.
static void a_library_has_names_beside_another_mapping_of_its_file(void **state) {
    (void)state;
    watched_skip_without_names();
    enum { PAGE = 64 << 10 };
    void *library = dlopen("libresolv.so.2", RTLD_NOW);
    const void *function = dlsym(library, "inet_net_ntop");
    Dl_info loaded;
    assert_true(dladdr(function, &loaded));
    const int file = open(loaded.dli_fname, O_RDONLY);
    void *copy = mmap((char *)loaded.dli_fbase - PAGE, PAGE, PROT_READ, MAP_PRIVATE, file, 0);
    assert_true(copy != MAP_FAILED);
    close(file);
    weft_symbols *symbols = weft_symbols_open();
    assert_string_equal(name_at(symbols, function), "inet_net_ntop");
    void *later = dlopen("libanl.so.1", RTLD_NOW);
    assert_string_equal(name_at(symbols, function), "inet_net_ntop");
    weft_symbols_close(symbols);
    munmap(copy, PAGE);
    dlclose(later);
    dlclose(library);
}

static void install_copy(const char *library, const char *function, const char *path) {
    void *original = dlopen(library, RTLD_NOW);
    Dl_info loaded;
    assert_true(dladdr(dlsym(original, function), &loaded));
    const int from = open(loaded.dli_fname, O_RDONLY);
    const int to = open(scratch("new"), O_WRONLY | O_CREAT, 0755);
    assert_true(sendfile(to, from, NULL, 1 << 30) > 0);
    close(from);
    close(to);
    assert_int_equal(rename(scratch("new"), path), 0);
    dlclose(original);
}

static void expect_plug_in(void *visits, const weft_source *source) {
    assert_string_equal(source->name, "inet_net_ntop");
    assert_string_equal(source->function, "plug-in.so");
    ++*(int *)visits;
}

// As when a game's library is rebuilt while it runs.
static void a_replaced_library_gets_no_names_from_the_new_file(void **state) {
    (void)state;
    watched_skip_without_names();
    install_copy("libresolv.so.2", "inet_net_ntop", scratch("plug-in.so"));
    void *library = dlopen(scratch("plug-in.so"), RTLD_NOW);
    const uintptr_t address = (uintptr_t)dlsym(library, "inet_net_ntop") + 1;
    weft_symbols *early = weft_symbols_open(), *late = weft_symbols_open();
    weft_symbols_refresh(early);
    install_copy("libm.so.6", "cbrt", scratch("plug-in.so"));
    weft_symbols_refresh(late);
    int visits = 0;
    weft_symbols_name(early, address, expect_plug_in, &visits);
    weft_symbols_name(late, address, expect_plug_in, &visits);
    assert_int_equal(visits, 2);
    weft_symbols_close(early);
    weft_symbols_close(late);
    dlclose(library);
}

static void reading_a_library_leaves_no_descriptor_open(void **state) {
    (void)state;
    watched_skip_without_names();
    const int before = lowest_free_descriptor();
    weft_symbols *symbols = weft_symbols_open();
    assert_string_equal(name_at(symbols, (const void *)lowest_free_descriptor),
                        "lowest_free_descriptor");
    assert_int_equal(lowest_free_descriptor(), before);
    weft_symbols_close(symbols);
}

static void expect_only_library(void *visits, const weft_source *source) {
    assert_string_equal(source->function, "libc.so.6");
    assert_null(source->file);
    ++*(int *)visits;
}

// It would have them where libc6-dbg is installed, as it is with valgrind.
static void the_c_library_is_named_without_its_lines(void **state) {
    (void)state;
    watched_skip_without_names();
    const void *function = dlsym(RTLD_DEFAULT, "a64l");
    weft_symbols *symbols = weft_symbols_open();
    assert_string_equal(name_at(symbols, function), "a64l");
    int visits = 0;
    weft_symbols_name(symbols, (uintptr_t)function + 1, expect_only_library, &visits);
    assert_int_equal(visits, 1);
    weft_symbols_close(symbols);
}

// 0 where a sanitizer has taken the place of malloc.
static size_t heap_in_use(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

extern const char program_begin[] __asm__("__executable_start"), program_code_end[] __asm__(
                                                                     "etext");

static size_t heap_after_naming(weft_symbols *symbols, size_t step) {
    for (const char *code = program_begin; code < program_code_end; code += step) {
        name_at(symbols, code);
        weft_symbols_return_word(symbols, (uintptr_t)code);
    }
    return heap_in_use();
}

static void naming_the_same_code_again_takes_no_more_memory(void **state) {
    (void)state;
    watched_skip_without_names();
    weft_symbols *symbols = weft_symbols_open();
    const size_t before = heap_in_use();
    const size_t once = heap_after_naming(symbols, 499), twice = heap_after_naming(symbols, 499);
    weft_symbols_close(symbols);
    if (!before) {
        skip();
    }
    assert_true(once > before);
    assert_in_range(twice, before, once + 4096);
}

static void trimming_frees_much_and_keeps_little(void **state) {
    (void)state;
    watched_skip_without_names();
    if (!heap_in_use()) {
        skip();
    }
    weft_symbols *symbols = weft_symbols_open();
    name_at(symbols, (const void *)heap_in_use);
    const size_t little = heap_in_use();
    weft_symbols_trim(symbols);
    assert_int_equal(heap_in_use(), little);
    const size_t much = heap_after_naming(symbols, 499);
    weft_symbols_trim(symbols);
    assert_in_range(heap_in_use(), 0, little + (much - little) / 8);
    char name[64] = "";
    weft_symbols_name(symbols, (uintptr_t)lowest_free_descriptor + 1, note_outermost_name, name);
    assert_string_equal(name, "lowest_free_descriptor");
    weft_symbols_close(symbols);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_library_has_names_beside_another_mapping_of_its_file),
        cmocka_unit_test(a_replaced_library_gets_no_names_from_the_new_file),
        cmocka_unit_test(reading_a_library_leaves_no_descriptor_open),
        cmocka_unit_test(the_c_library_is_named_without_its_lines),
        cmocka_unit_test(naming_the_same_code_again_takes_no_more_memory),
        cmocka_unit_test(trimming_frees_much_and_keeps_little),
    };
    return cmocka_run_group_tests(tests, scratch_setup, scratch_teardown);
}
