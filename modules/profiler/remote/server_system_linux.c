// server_system.h on Linux.
#ifdef WEFT_WITH_MICROHTTPD

#include "remote/server_system.h"

#include "base/error.h"
#include "base/file.h"
#include "base/os.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

// The first name is upstream's soname, and the second finds a build that has another.
void *weft_http_library_open(void) {
    void *library = dlopen("libmicrohttpd.so.12", RTLD_NOW);
    if (library) {
        return library;
    }
    char cause[256];
    weft_text_copy(cause, sizeof cause, dlerror());
    library = dlopen("libmicrohttpd.so", RTLD_NOW);
    if (!library) {
        dlerror();
        weft_fail("cannot serve without libmicrohttpd, which Debian and Ubuntu call "
                  "libmicrohttpd12: %s",
                  cause);
    }
    return library;
}

void *weft_http_library_find(void *library, const char *name) {
    return dlsym(library, name);
}

bool weft_random_fill(void *bytes, size_t size) {
    return getrandom(bytes, size, 0) == (ssize_t)size ||
           weft_fail("cannot make a token: %s", strerror(errno));
}

typedef struct http_launch {
    void (*launch)(void *context, size_t stack_size);
    void *context;
} http_launch;

static void launch_with_stack_size(void *argument) {
    const http_launch *self = argument;
    self->launch(self->context, weft_os_stack_size());
}

void weft_http_launch(void (*launch)(void *, size_t), void *context) {
    weft_os_without_signals(launch_with_stack_size, &(http_launch){launch, context});
}

bool weft_http_threads_are_gone(void) {
    return false;
}

MHD_socket weft_listener_create(void) {
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0) {
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    }
    return listener;
}

void weft_socket_close(MHD_socket socket) {
    close(socket);
}

void weft_socket_shut(MHD_socket socket, bool reading_too) {
    shutdown(socket, reading_too ? SHUT_RDWR : SHUT_WR);
}

weft_socket_cause weft_socket_latest_cause(void) {
    weft_socket_cause cause = {errno == EADDRINUSE, errno == EADDRNOTAVAIL, ""};
    weft_text_copy(cause.text, sizeof cause.text, strerror(errno));
    return cause;
}

int64_t weft_socket_send(MHD_socket socket, const void *bytes, size_t size, bool more_follows) {
    const ssize_t count =
        send(socket, bytes, size, MSG_NOSIGNAL | MSG_DONTWAIT | (more_follows ? MSG_MORE : 0));
    return count < 0 && errno == EAGAIN ? 0 : count;
}

bool weft_socket_await_room(MHD_socket socket, int longest_ms) {
    return poll(&(struct pollfd){socket, POLLOUT, 0}, 1, longest_ms) > 0;
}

FILE *weft_private_file_save(const char *name, int (*save)(const char *), uint64_t *size) {
    const char *temporary = getenv("TMPDIR");
    char folder[WEFT_PATH_SIZE - 32], path[WEFT_PATH_SIZE];
    temporary = temporary && *temporary ? temporary : "/tmp";
    snprintf(folder, sizeof folder, "%s/weft-XXXXXX", temporary);
    if (!mkdtemp(folder)) {
        weft_fail("cannot make a folder in %s: %s", temporary, strerror(errno));
        return NULL;
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = save(path) == 0 ? weft_file_open(path, size) : NULL;
    unlink(path);
    rmdir(folder);
    return file;
}

FILE *weft_scratch_file_open(void) {
    return tmpfile();
}

// Not through the stream: exit in a child of fork would move its position.
int64_t weft_stream_read_at(FILE *stream, void *out, size_t size, uint64_t position) {
    return pread(fileno(stream), out, size, (off_t)position);
}

#else
typedef int weft_linux_server_is_left_out; // a file may not be empty
#endif
