// Feeds one page its news over a WebSocket, on the connection's own thread.
#include "remote/web_server.h"

#ifdef WEFT_WITH_MICROHTTPD

#include "remote/microhttpd.h"
#include "remote/websocket.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

enum { FEED_PERIOD_MS = 50 };

typedef struct page_link {
    weft_server *server;
    int socket;
} page_link;

static bool wait_until_writable(const page_link *link) {
    const unsigned most_polls = WEFT_CLIENT_PATIENCE_S * 1000 / FEED_PERIOD_MS;
    for (unsigned polls = 0; polls < most_polls && !atomic_load(&link->server->stopping); polls++) {
        if (poll(&(struct pollfd){link->socket, POLLOUT, 0}, 1, FEED_PERIOD_MS) > 0) {
            return true;
        }
    }
    return false;
}

static bool send_all(const page_link *link, const void *bytes, size_t size, int flags) {
    for (size_t sent = 0; sent < size;) {
        const ssize_t count = send(link->socket, (const char *)bytes + sent, size - sent,
                                   flags | MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0) {
            sent += (size_t)count;
        } else if (errno != EAGAIN || !wait_until_writable(link)) {
            return false;
        }
    }
    return true;
}

static bool send_message(const page_link *link, weft_websocket_kind kind, const void *bytes,
                         size_t size) {
    uint8_t head[WEFT_WEBSOCKET_MAX_HEAD];
    if (!send_all(link, head, weft_websocket_head(kind, size, head), size ? MSG_MORE : 0)) {
        return false;
    }
    return send_all(link, bytes, size, 0);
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
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    weft_buffer packet = {.memory = &link.server->subject->memory};
    const bool seated = take_seat(link.server);
    if ((seated ? send_news : send_refusal)(&link, &packet)) {
        send_message(&link, WEFT_WEBSOCKET_CLOSE, "\x03\xe9", 2); // 1001: going away
    }
    weft_buffer_release(&packet);
    shutdown(socket, SHUT_WR); // a child of fork may have it open too
    weft_http.upgrade_action(upgrade, MHD_UPGRADE_ACTION_CLOSE);
    if (seated) {
        atomic_fetch_sub(&link.server->viewers, 1);
    }
}

#endif
