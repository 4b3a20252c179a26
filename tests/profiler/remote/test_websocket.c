// The WebSocket handshake and message heads, against the examples in RFC 6455.
#include "tests/profiler/support/scripted.h"

#include "remote/websocket.h"

static void a_key_is_answered_as_in_the_standard(void **state) {
    (void)state;
    char accept[WEFT_WEBSOCKET_ACCEPT_SIZE];
    assert_true(weft_websocket_accept("dGhlIHNhbXBsZSBub25jZQ==", accept));
    assert_string_equal(accept, "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
    assert_false(weft_websocket_accept("dGhlIHNhbXBsZSBub25jZQ=", accept));
    assert_false(weft_websocket_accept(NULL, accept));
}

static void assert_head(uint64_t size, const char *expected, size_t length) {
    uint8_t head[WEFT_WEBSOCKET_MAX_HEAD];
    assert_int_equal(weft_websocket_head(WEFT_WEBSOCKET_BINARY, size, head), length);
    assert_memory_equal(head, expected, length);
}

static void a_size_takes_the_shortest_form(void **state) {
    (void)state;
    assert_head(0, "\x82\x00", 2);
    assert_head(125, "\x82\x7d", 2);
    assert_head(126, "\x82\x7e\x00\x7e", 4);
    assert_head(65535, "\x82\x7e\xff\xff", 4);
    assert_head(65536, "\x82\x7f\x00\x00\x00\x00\x00\x01\x00\x00", 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_is_answered_as_in_the_standard),
        cmocka_unit_test(a_size_takes_the_shortest_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
