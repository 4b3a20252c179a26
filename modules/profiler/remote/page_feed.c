// Feeds one page its news over a WebSocket, on the connection's own thread.
#include "remote/web_server.h"

#ifdef WEFT_WITH_MICROHTTPD

#include "remote/server_system.h"
#include "remote/websocket.h"

enum { FEED_PERIOD_MS = 50 };

typedef struct page_link {
    weft_server *server;
    MHD_socket socket;
} page_link;

static bool wait_until_writable(const page_link *link) {
    const unsigned most_polls = WEFT_CLIENT_PATIENCE_S * 1000 / FEED_PERIOD_MS;
    for (unsigned polls = 0; polls < most_polls && !atomic_load(&link->server->stopping); polls++) {
        if (weft_socket_await_room(link->socket, FEED_PERIOD_MS)) {
            return true;
        }
    }
    return false;
}

static bool send_all(const page_link *link, const void *bytes, size_t size, bool more) {
    for (size_t sent = 0; sent < size;) {
        const int64_t count =
            weft_socket_send(link->socket, (const char *)bytes + sent, size - sent, more);
        if (count < 0 || (!count && !wait_until_writable(link))) {
            return false;
        }
        sent += (size_t)count;
    }
    return true;
}

static bool send_message(const page_link *link, weft_websocket_kind kind, const void *bytes,
                         size_t size) {
    uint8_t head[WEFT_WEBSOCKET_MAX_HEAD];
    if (!send_all(link, head, weft_websocket_head(kind, size, head), size != 0)) {
        return false;
    }
    return send_all(link, bytes, size, false);
}

// Empties the packet. An empty one is sent too, since only writing shows that a page has gone.
static bool send_packet(const page_link *link, weft_buffer *packet) {
    const size_t size = packet->bytes.count;
    packet->bytes.count = 0;
    return !packet->failed && send_message(link, WEFT_WEBSOCKET_BINARY, packet->bytes.items, size);
}

static bool take_seat(weft_server *server) {
    unsigned seated = atomic_load(&server->viewers);
    while (seated < server->max_viewers &&
           !atomic_compare_exchange_weak(&server->viewers, &seated, seated + 1)) {
    }
    return seated < server->max_viewers;
}

// There is no queue: the next packet is made once this one has gone, from what the history then
// holds. These two return whether the page is still there.
static bool send_news(const page_link *link, weft_buffer *packet) {
    weft_page_cursor cursor = {0};
    bool open = true;
    while (open && !atomic_load(&link->server->stopping)) {
        weft_subject_pack_news(link->server->subject, &cursor, packet);
        open = send_packet(link, packet);
        weft_os_sleep_us(FEED_PERIOD_MS * 1000);
    }
    weft_page_cursor_release(&cursor);
    return open;
}

static bool send_refusal(const page_link *link, weft_buffer *packet) {
    const size_t record = weft_record_open(packet, WEFT_RECORD_REFUSAL);
    weft_buffer_printf(packet, "Too many viewers are connected: the limit is %u.",
                       link->server->max_viewers);
    weft_record_close(packet, record);
    return send_packet(link, packet);
}

// The socket only sends. Pages ask by HTTP, where sizes are checked first.
void weft_server_feed_page(void *server, struct MHD_Connection *connection, void *state,
                           const char *early_bytes, size_t early_size, MHD_socket socket,
                           struct MHD_UpgradeResponseHandle *upgrade) {
    (void)connection, (void)state, (void)early_bytes, (void)early_size;
    const page_link link = {server, socket};
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, (const char *)&(int){1}, sizeof(int));
    weft_buffer packet = {.memory = &link.server->subject->memory};
    const bool seated = take_seat(link.server);
    if ((seated ? send_news : send_refusal)(&link, &packet)) {
        send_message(&link, WEFT_WEBSOCKET_CLOSE, "\x03\xe9", 2); // 1001: going away
    }
    weft_buffer_release(&packet);
    weft_socket_shut(socket, false);
    weft_http.upgrade_action(upgrade, MHD_UPGRADE_ACTION_CLOSE);
    if (seated) {
        atomic_fetch_sub(&link.server->viewers, 1);
    }
}

#endif
