// What the server does with each request, on one of civetweb's threads.
#include "remote/web_server.h"

#ifdef WEFT_WITH_CIVETWEB

#include "base/error.h"
#include "base/file.h"
#include "capture/format.h"
#include "remote/civet.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { FEED_PERIOD_US = 50000 };

typedef struct request {
    weft_server *server;
    struct mg_connection *connection;
    const struct mg_request_info *info;
} request;

// These return the status that they sent.

static int send_head(const request *request, int status, const char *type, uint64_t size) {
    char head[512];
    const int length = snprintf(
        head, sizeof head,
        "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %" PRIu64 "\r\n"
        "Connection: close\r\nCache-Control: no-store\r\nReferrer-Policy: no-referrer\r\n"
        "X-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\n"
        "Cross-Origin-Resource-Policy: same-origin\r\n\r\n",
        status, weft_civet.get_response_code_text(request->connection, status), type, size);
    weft_civet.write(request->connection, head, (size_t)length);
    return status;
}

static int send_bytes(const request *request, int status, const char *type, const void *bytes,
                      size_t size) {
    send_head(request, status, type, size);
    weft_civet.write(request->connection, bytes, size);
    return status;
}

static int send_text(const request *request, int status, const char *text) {
    return send_bytes(request, status, "text/plain; charset=utf-8", text, strlen(text));
}

// False if it is absent or does not fit.
static bool read_parameter(const request *request, const char *name, char *out, size_t size) {
    const char *query = request->info->query_string;
    return query && weft_civet.get_var(query, strlen(query), name, out, size) >= 0;
}

// Leaves `number` alone if the parameter is absent. False if it is bad.
static bool read_count(const request *request, const char *name, uint64_t *number) {
    const char *query = request->info->query_string;
    char text[20];
    const int length = weft_civet.get_var(query, strlen(query), name, text, sizeof text);
    if (length > 0) {
        *number = strtoull(text, NULL, 10);
    }
    return length == -1 ||
           (length > 0 && !text[strspn(text, "0123456789")] && *number <= WEFT_CAPTURE_MAX_NUMBER);
}

static int send_answer(const request *request, weft_question question) {
    uint64_t time = 0, sites = 0;
    bool valid = read_count(request, "frame", &question.frame);
    question.last_frame = question.frame;
    valid = valid && read_count(request, "last", &question.last_frame) &&
            read_count(request, "time", &time) && read_count(request, "sites", &sites);
    if (!valid || question.last_frame < question.frame) {
        return send_text(request, 400, "A parameter is not a whole number in its range.");
    }
    question.time = (int64_t)time;
    question.sites = (uint32_t)WEFT_MIN(sites, WEFT_MAX_SITES);
    weft_subject *subject = request->server->subject;
    weft_buffer packet = {.memory = &subject->memory};
    const int status = weft_subject_answer(subject, &question, &packet)
                           ? send_bytes(request, 200, "application/octet-stream",
                                        packet.bytes.items, packet.bytes.count)
                           : send_text(request, 404, weft_last_error());
    weft_buffer_release(&packet);
    return status;
}

static int send_statistics(const request *request) {
    return send_answer(request, (weft_question){.kind = WEFT_ASK_STATISTICS});
}

static int send_explanation(const request *request) {
    return send_answer(request, (weft_question){.kind = WEFT_ASK_EXPLANATION});
}

static int send_image(const request *request) {
    return send_answer(request, (weft_question){.kind = WEFT_ASK_IMAGE});
}

static int send_zones(const request *request) {
    return send_answer(request, (weft_question){.kind = WEFT_ASK_ZONES});
}

static int send_page(const request *request) {
    return send_bytes(request, 200, "text/html; charset=utf-8", weft_viewer_page,
                      weft_viewer_page_size);
}

static int send_pong(const request *request) {
    return send_text(request, 200, "");
}

// Saved first and sent afterwards, so that a slow download pins nothing. The file has no name by
// then.
static FILE *save_privately(const char *name, uint64_t *size) {
    const char *temporary = getenv("TMPDIR");
    char folder[WEFT_PATH_SIZE - 32], path[WEFT_PATH_SIZE];
    temporary = temporary && *temporary ? temporary : "/tmp";
    snprintf(folder, sizeof folder, "%s/weft-XXXXXX", temporary);
    if (!mkdtemp(folder)) {
        weft_fail("cannot make a folder in %s: %s", temporary, strerror(errno));
        return NULL;
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = weft_save(path) == 0 ? weft_file_open(path, size) : NULL;
    unlink(path);
    rmdir(folder);
    return file;
}

static int send_saved(const request *request, const char *name) {
    weft_server *server = request->server;
    if (atomic_exchange(&server->downloading, true)) {
        return send_text(request, 429, "Another download is running.");
    }
    uint64_t size;
    FILE *file = server->subject->session ? save_privately(name, &size)
                                          : weft_file_open(server->subject->path, &size);
    const int status = file ? send_head(request, 200, "application/octet-stream", size)
                            : send_text(request, 500, weft_last_error());
    char piece[8192];
    for (size_t count;
         file && (count = fread(piece, 1, (size_t)WEFT_MIN(size, sizeof piece), file));
         size -= count) {
        if (weft_civet.write(request->connection, piece, count) != (int)count) {
            break;
        }
    }
    if (file) {
        fclose(file);
    }
    atomic_store(&server->downloading, false);
    return status;
}

static int send_capture(const request *request) {
    return send_saved(request, "capture.weft");
}

static int send_html(const request *request) {
    return request->server->subject->session
               ? send_saved(request, "capture.html")
               : send_text(request, 404, "Use `weft export` to make HTML of a capture.");
}

static int take_command(const request *request) {
    const long long size = request->info->content_length;
    char line[WEFT_QUEUED_LINE_SIZE] = "";
    if (!request->server->subject->commands) {
        return send_text(request, 403, "The game has not turned remote commands on.");
    }
    if (size < 0 || size >= (long long)sizeof line) {
        return send_text(request, 413, "A command has a stated length of at most 4095 bytes.");
    }
    if (weft_civet.read(request->connection, line, (size_t)size) != size ||
        strlen(line) != (size_t)size) {
        return send_text(request, 400, "The command is cut short, or holds a zero byte.");
    }
    return weft_line_queue_put(&request->server->inbox, line)
               ? send_text(request, 200, "")
               : send_text(request, 429, "The game has not yet run the earlier commands.");
}

// civetweb makes the handshake, or refuses a request that is not one.
static int allow_socket(const request *request) {
    (void)request;
    return 0;
}

static const struct {
    const char *method, *path;
    int (*run)(const request *request);
} routes[] = {
    {"GET", "/", send_page},
    {"GET", "/live", allow_socket},
    {"GET", "/ping", send_pong},
    {"GET", "/statistics", send_statistics},
    {"GET", "/explanation", send_explanation},
    {"GET", "/image", send_image},
    {"GET", "/zones", send_zones},
    {"GET", "/capture.weft", send_capture},
    {"GET", "/capture.html", send_html},
    {"POST", "/command", take_command},
};

int weft_server_route(struct mg_connection *connection) {
    const request request = {weft_civet.get_user_data(weft_civet.get_context(connection)),
                             connection, weft_civet.get_request_info(connection)};
    // This also stops civetweb from reading a body that was refused, or anything from a socket.
    weft_civet.disable_connection_keep_alive(connection);
    char token[WEFT_MAX_TOKEN + 1];
    const char *refusal =
        weft_guard_refusal(&request.server->guard, weft_civet.get_header(connection, "Host"),
                           weft_civet.get_header(connection, "Origin"),
                           read_parameter(&request, "token", token, sizeof token) ? token : NULL);
    if (refusal) {
        return send_text(&request, 403, refusal);
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(routes); i++) {
        if (strcmp(request.info->local_uri, routes[i].path) == 0) {
            return strcmp(request.info->request_method, routes[i].method) == 0
                       ? routes[i].run(&request)
                       : send_text(&request, 405, "That method is not allowed here.");
        }
    }
    return send_text(&request, 404, "There is no such page.");
}

// Empties the packet. An empty one is sent too, since only writing shows that a page has gone.
static bool send_packet(struct mg_connection *connection, weft_buffer *packet) {
    const size_t size = packet->bytes.count;
    packet->bytes.count = 0;
    const int sent = packet->failed
                         ? -1
                         : weft_civet.websocket_write(connection, MG_WEBSOCKET_OPCODE_BINARY,
                                                      packet->bytes.items, size);
    return size ? sent == (int)size : sent > 0;
}

static bool take_seat(weft_server *server) {
    unsigned seated = atomic_load(&server->viewers);
    while (seated < server->max_viewers &&
           !atomic_compare_exchange_weak(&server->viewers, &seated, seated + 1)) {
    }
    return seated < server->max_viewers;
}

// The socket only sends. civetweb's reader would allocate whatever size a message claimed, so pages
// ask by HTTP, where sizes are checked first. There is no queue: the next packet is made once this
// one has gone, from what the history then holds.
void weft_server_feed_page(struct mg_connection *connection, void *argument) {
    weft_server *server = argument;
    weft_buffer packet = {.memory = &server->subject->memory};
    bool open = true;
    if (take_seat(server)) {
        weft_page_cursor cursor = {0};
        while (open && !atomic_load(&server->stopping)) {
            weft_subject_pack_news(server->subject, &cursor, &packet);
            open = send_packet(connection, &packet);
            weft_os_sleep_us(FEED_PERIOD_US);
        }
        weft_page_cursor_release(&cursor);
        atomic_fetch_sub(&server->viewers, 1);
    } else {
        const size_t record = weft_record_open(&packet, WEFT_RECORD_REFUSAL);
        weft_buffer_printf(&packet, "Too many viewers are connected: the limit is %u.",
                           server->max_viewers);
        weft_record_close(&packet, record);
        open = send_packet(connection, &packet);
    }
    if (open) {
        weft_civet.websocket_write(connection, MG_WEBSOCKET_OPCODE_CONNECTION_CLOSE, "\x03\xe9",
                                   2); // 1001
    }
    weft_buffer_release(&packet);
}

#endif
