// What the server needs of a system, where BSD's sockets and Winsock differ.
#pragma once

#include "remote/microhttpd.h"

#include <stdio.h>

#ifndef _WIN32
#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#endif

// These two come before any other, and set the error on failure.
void *weft_http_library_open(void);
bool weft_random_fill(void *bytes, size_t size);
void *weft_http_library_find(void *library, const char *name);
// Calls `launch`, which starts the daemon with threads of that stack size, or 0 for the usual.
void weft_http_launch(void (*launch)(void *context, size_t stack_size), void *context);
// True once the system has ended the server's threads, as the process exits.
bool weft_http_threads_are_gone(void);

// It does not block, and no child process inherits it. MHD_INVALID_SOCKET on failure.
MHD_socket weft_listener_create(void);
void weft_socket_close(MHD_socket socket);
// A child of fork may have it open too, so closing alone would tell nobody.
void weft_socket_shut(MHD_socket socket, bool reading_too);

typedef struct weft_socket_cause {
    bool is_port_taken, is_address_foreign;
    char text[64];
} weft_socket_cause;

// Of the calling thread's latest failure.
weft_socket_cause weft_socket_latest_cause(void);

// Returns how many bytes were taken, which is 0 if there is no room, or -1 on failure.
int64_t weft_socket_send(MHD_socket socket, const void *bytes, size_t size, bool more_follows);
bool weft_socket_await_room(MHD_socket socket, int longest_ms);

// Has `save` write a file whose name ends as `name` does, where no other user can read it. Returns
// it opened, with no name any more; or NULL with the error set.
FILE *weft_private_file_save(const char *name, int (*save)(const char *path), uint64_t *size);
// An empty one to write and read, which goes when it is closed; or NULL with errno set.
FILE *weft_scratch_file_open(void);
// Several threads may read one stream so. Returns how many bytes were read, or -1.
int64_t weft_stream_read_at(FILE *stream, void *out, size_t size, uint64_t position);
