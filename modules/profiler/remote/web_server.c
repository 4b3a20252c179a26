// Starts and stops civetweb. It is given no document root, so it has no file to serve.
#include "remote/web_server.h"

#include "base/error.h"

#ifdef WEFT_WITH_CIVETWEB

#include "remote/civet.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    USUAL_VIEWERS = 4,
    MOST_VIEWERS = 32,
    SPARE_SERVER_THREADS = 8, // each socket holds a thread, and requests need some too
};

static bool make_token(weft_guard *guard) {
    uint8_t bytes[16];
    if (getrandom(bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes) {
        return weft_fail("cannot make a token: %s", strerror(errno));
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

static struct sockaddr_in socket_address(uint32_t ip, uint16_t port) {
    return (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {ip}};
}

// civetweb does not return the cause, so this tries what it tried.
static bool fail_to_listen(const weft_server *server, const char *place) {
    const struct sockaddr_in address = socket_address(server->ip, server->port);
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), yes = 1;
    const bool bound = probe >= 0 &&
                       setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
                       bind(probe, (const struct sockaddr *)&address, sizeof address) == 0;
    const int cause = errno;
    if (probe >= 0) {
        close(probe);
    }
    return weft_fail("cannot serve on %s: %s", place,
                     bound                    ? "the server's threads did not start"
                     : cause == EADDRINUSE    ? "the port is in use; choose another, or 0 for any"
                     : cause == EADDRNOTAVAIL ? "this machine does not have that address"
                                              : strerror(cause));
}

static int ignore_civetweb_log(const struct mg_connection *connection, const char *message) {
    (void)connection, (void)message;
    return 1;
}

typedef struct server_launch {
    weft_server *server;
    const char **options;
} server_launch;

static void launch_civetweb(void *argument) {
    const server_launch *launch = argument;
    const struct mg_callbacks callbacks = {.begin_request = weft_server_route,
                                           .log_message = ignore_civetweb_log};
    launch->server->context = weft_civet.start(&callbacks, launch->server, launch->options);
}

bool weft_server_start(weft_server *server, weft_subject *subject,
                       const weft_viewer_config *config) {
    if (!configure_server(server, config) || !weft_civet_load()) {
        return false;
    }
    char host[INET_ADDRSTRLEN], place[32], threads[16];
    inet_ntop(AF_INET, &server->ip, host, sizeof host);
    snprintf(place, sizeof place, "%s:%u", host, server->port);
    snprintf(threads, sizeof threads, "%u", server->max_viewers + SPARE_SERVER_THREADS);
    // clang-format off
    const char *options[] = {
        "listening_ports", place,
        "num_threads", threads,
        "request_timeout_ms", "10000", // for a client that sends nothing, or takes nothing
        "max_request_size", "16384",
        "connection_queue", "20",
        "tcp_nodelay", "1",
        NULL,
    };
    // clang-format on
    server->subject = subject;
    atomic_store(&server->stopping, false);
    weft_os_without_signals(launch_civetweb, &(server_launch){server, options});
    if (!server->context) {
        return fail_to_listen(server, place);
    }
    weft_civet.set_websocket_handler(server->context, "/live$", NULL, weft_server_feed_page, NULL,
                                     NULL, server);
    struct mg_server_port listening = {0};
    weft_civet.get_server_ports(server->context, 1, &listening);
    server->port = (uint16_t)listening.port;
    snprintf(server->address, sizeof server->address, "http://%s:%u/?token=%s",
             server->ip ? host : server->guard.machine, server->port, server->guard.token);
    return true;
}

// civetweb looks at its stop flag every two seconds, or when a connection comes.
static void knock_until_stopped(void *argument) {
    const weft_server *server = argument;
    const struct sockaddr_in address =
        socket_address(server->ip ? server->ip : htonl(INADDR_LOOPBACK), server->port);
    for (bool listening = true; listening && atomic_load(&server->stopping);) {
        weft_os_sleep_us(5000);
        const int knock = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        listening =
            knock >= 0 && connect(knock, (const struct sockaddr *)&address, sizeof address) == 0;
        if (knock >= 0) {
            close(knock);
        }
    }
}

void weft_server_stop(weft_server *server) {
    weft_os_thread knocker;
    atomic_store(&server->stopping, true);
    const bool knocks = weft_os_thread_start(&knocker, knock_until_stopped, server, 0);
    weft_civet.stop(server->context);
    atomic_store(&server->stopping, false);
    if (knocks) {
        weft_os_thread_join(&knocker);
    }
    server->context = NULL;
    weft_line_queue_clear(&server->inbox);
}

#else

bool weft_server_start(weft_server *server, weft_subject *subject,
                       const weft_viewer_config *config) {
    (void)server, (void)subject, (void)config;
    return weft_fail("this build of Weft cannot serve: that needs Linux and civetweb. "
                     "Save a capture as .html instead");
}

void weft_server_stop(weft_server *server) {
    (void)server;
}

#endif
