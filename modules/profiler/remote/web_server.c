// Starts and stops the web server, which has a thread for each connection.
#include "remote/web_server.h"

#include "base/error.h"

#ifdef WEFT_WITH_MICROHTTPD

#include "remote/server_system.h"

#include <stdio.h>

enum {
    USUAL_VIEWERS = 4,
    MOST_VIEWERS = 32,
    SPARE_CONNECTIONS = 28,   // besides the pages' WebSockets; more wait to be accepted
    CONNECTION_BYTES = 16384, // for the headers of a request and its reply
};

static bool make_token(weft_guard *guard) {
    uint8_t bytes[16];
    if (!weft_random_fill(bytes, sizeof bytes)) {
        return false;
    }
    for (size_t i = 0; i < sizeof bytes; i++) {
        snprintf(guard->token + 2 * i, 3, "%02x", bytes[i]);
    }
    return true;
}

static bool configure_server(weft_server *server, const weft_viewer_config *config) {
    const char *host =
        !config->host || strcmp(config->host, "localhost") == 0 ? "127.0.0.1" : config->host;
    if (inet_pton(AF_INET, host, &server->ip) != 1) {
        return weft_fail("the host is an IPv4 address, such as 127.0.0.1, not \"%.80s\"", host);
    }
    if (config->port > UINT16_MAX) {
        return weft_fail("a port is at most 65535, not %u", config->port);
    }
    if (config->max_viewers > MOST_VIEWERS) {
        return weft_fail("max_viewers is at most %d, not %u", MOST_VIEWERS, config->max_viewers);
    }
    weft_guard *guard = &server->guard;
    server->port = (uint16_t)config->port;
    server->max_viewers = config->max_viewers ? config->max_viewers : USUAL_VIEWERS;
    guard->loopback = ntohl(server->ip) >> 24 == 127;
    if (gethostname(guard->machine, sizeof guard->machine - 1) != 0) {
        strcpy(guard->machine, "localhost");
    }
    return config->token ? weft_guard_set_token(guard, config->token)
                         : guard->token[0] || make_token(guard);
}

static bool fail_to_listen(const weft_server *server, const char *host) {
    const weft_socket_cause cause = weft_socket_latest_cause();
    return weft_fail("cannot serve on %s:%u: %s", host, server->port,
                     cause.is_port_taken        ? "the port is in use; choose another, or 0 for any"
                     : cause.is_address_foreign ? "this machine does not have that address"
                                                : cause.text);
}

static bool bind_listener(weft_server *server, MHD_socket listener) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(server->port)};
    address.sin_addr.s_addr = server->ip;
    socklen_t size = sizeof address;
    if (bind(listener, (const struct sockaddr *)&address, size) != 0) {
        return false;
    }
    if (listen(listener, SOMAXCONN) != 0) {
        return false;
    }
    if (getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        return false;
    }
    server->port = ntohs(address.sin_port);
    return true;
}

static bool open_listener(weft_server *server, const char *host) {
    const MHD_socket listener = weft_listener_create();
    if (listener == MHD_INVALID_SOCKET) {
        return fail_to_listen(server, host);
    }
    if (!bind_listener(server, listener)) {
        fail_to_listen(server, host);
        weft_socket_close(listener);
        return false;
    }
    server->listener = (int)listener; // a handle of Windows has only 32 bits that count
    return true;
}

static void launch_daemon(void *argument, size_t stack_size) {
    weft_server *server = argument;
    const unsigned flags = MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_THREAD_PER_CONNECTION |
                           MHD_USE_POLL | MHD_USE_ITC | MHD_ALLOW_UPGRADE;
    // clang-format off
    server->daemon = weft_http.start_daemon(
        flags, 0, NULL, NULL, weft_server_route, server,
        MHD_OPTION_LISTEN_SOCKET, (MHD_socket)server->listener,
        MHD_OPTION_THREAD_STACK_SIZE, stack_size,
        MHD_OPTION_CONNECTION_LIMIT, server->max_viewers + SPARE_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)WEFT_CLIENT_PATIENCE_S,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_NOTIFY_COMPLETED, weft_server_end_request, server,
        MHD_OPTION_END);
    // clang-format on
}

bool weft_server_start(weft_server *server, weft_subject *subject,
                       const weft_viewer_config *config) {
    if (!weft_http_load() || !configure_server(server, config)) {
        return false;
    }
    char host[INET_ADDRSTRLEN];
    inet_ntop(AF_INET, &server->ip, host, sizeof host);
    if (!open_listener(server, host)) {
        return false;
    }
    server->subject = subject;
    atomic_store(&server->stopping, false);
    weft_http_launch(launch_daemon, server);
    if (!server->daemon) { // it has closed the listener
        return weft_fail("cannot serve on %s:%u: the server's threads did not start", host,
                         server->port);
    }
    snprintf(server->address, sizeof server->address, "http://%s:%u/?token=%s",
             server->ip ? host : server->guard.machine, server->port, server->guard.token);
    return true;
}

void weft_server_stop(weft_server *server) {
    if (weft_http_threads_are_gone()) {
        return;
    }
    atomic_store(&server->stopping, true);
    while (atomic_load(&server->viewers)) { // so that each page is told
        weft_os_sleep_us(1000);
    }
    weft_socket_shut((MHD_socket)server->listener, true);
    weft_http.stop_daemon(server->daemon);
    server->daemon = NULL;
    weft_line_queue_clear(&server->inbox);
}

#else

bool weft_server_start(weft_server *server, weft_subject *subject,
                       const weft_viewer_config *config) {
    (void)server, (void)subject, (void)config;
    return weft_fail("this build of Weft cannot serve: that needs libmicrohttpd. "
                     "Save a capture as .html instead");
}

void weft_server_stop(weft_server *server) {
    (void)server;
}

#endif
