// Which requests the viewer's server lets in. tests/viewer tries the same on a running one.
#include "remote/guard.h"
#include "tests/profiler/support/scripted.h"

#define TOKEN "0123456789abcdef"

static const weft_guard on_loopback = {TOKEN, true, "studio-pc"};
static const weft_guard on_network = {TOKEN, false, "studio-pc"};

static bool admits_host(const weft_guard *guard, const char *host) {
    return !weft_guard_refusal(guard, host, NULL, TOKEN);
}

static void loopback_takes_only_its_own_names(void **state) {
    (void)state;
    const char *const good[] = {"127.0.0.1:7000", "127.0.0.2", "localhost:9", "LOCALHOST"};
    const char *const bad[] = {NULL,
                               "",
                               ":7000",
                               "studio-pc",
                               "192.0.2.1",
                               "local",
                               "localhost.example",
                               "127.0.0.1.example:7000",
                               "localhost:80@example"};
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        assert_true(admits_host(&on_loopback, good[i]));
    }
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_false(admits_host(&on_loopback, bad[i]));
    }
}

static void a_network_adds_addresses_and_the_machine_but_no_other_name(void **state) {
    (void)state;
    assert_true(admits_host(&on_network, "192.0.2.1:7000"));
    assert_true(admits_host(&on_network, "Studio-PC:7000"));
    assert_false(admits_host(&on_network, "studio-pc.example:7000"));
    assert_false(admits_host(&on_network, "192.0.2.1.example"));
}

static void an_origin_must_be_the_host_itself(void **state) {
    (void)state;
    const char *const bad[] = {"null", "", "http://localhost:70", "http://localhost:71.example",
                               "https://localhost:71"};
    assert_null(weft_guard_refusal(&on_loopback, "localhost:71", "http://localhost:71", TOKEN));
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_non_null(weft_guard_refusal(&on_loopback, "localhost:71", bad[i], TOKEN));
    }
}

static void a_bad_token_leaves_the_old_one(void **state) {
    (void)state;
    weft_guard guard = on_loopback;
    assert_false(weft_guard_set_token(&guard, "0123456789abcde"));
    assert_false(weft_guard_set_token(&guard, TOKEN "&x"));
    assert_false(weft_guard_set_token(&guard, TOKEN TOKEN TOKEN TOKEN "0"));
    assert_string_equal(guard.token, TOKEN);
    assert_true(weft_guard_set_token(&guard, TOKEN TOKEN TOKEN TOKEN));
    assert_false(admits_host(&guard, "localhost"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loopback_takes_only_its_own_names),
        cmocka_unit_test(a_network_adds_addresses_and_the_machine_but_no_other_name),
        cmocka_unit_test(an_origin_must_be_the_host_itself),
        cmocka_unit_test(a_bad_token_leaves_the_old_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
