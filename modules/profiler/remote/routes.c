// What the server does with each request, on the connection's own thread.
#include "remote/web_server.h"

#ifdef WEFT_WITH_MICROHTTPD

#include "base/error.h"
#include "base/file.h"
#include "capture/format.h"
#include "remote/server_system.h"
#include "remote/websocket.h"

#include <stdlib.h>

enum { DOWNLOAD_PIECE_SIZE = 64 << 10 };

typedef struct command_body {
    bool completes; // the line is not run
    size_t size;
    char line[WEFT_QUEUED_LINE_SIZE];
} command_body;

typedef struct request {
    weft_server *server;
    struct MHD_Connection *connection;
    void **body; // a command_body, once one is being received
} request;

// These return false if the connection is to be closed at once.

static bool send_response(const request *request, unsigned status, struct MHD_Response *response,
                          const char *const headers[][2], size_t count) {
    if (!response) {
        return false;
    }
    bool whole = true;
    for (size_t i = 0; whole && i < count; i++) {
        whole = weft_http.add_response_header(response, headers[i][0], headers[i][1]) == MHD_YES;
    }
    const bool queued =
        whole && weft_http.queue_response(request->connection, status, response) == MHD_YES;
    weft_http.destroy_response(response);
    return queued;
}

static bool send_content(const request *request, unsigned status, const char *type,
                         struct MHD_Response *response) {
    const char *const headers[][2] = {{"Content-Type", type},
                                      {"Connection", "close"},
                                      {"Cache-Control", "no-store"},
                                      {"Referrer-Policy", "no-referrer"},
                                      {"X-Content-Type-Options", "nosniff"},
                                      {"X-Frame-Options", "DENY"},
                                      {"Cross-Origin-Resource-Policy", "same-origin"}};
    return send_response(request, status, response, headers, WEFT_COUNT_OF(headers));
}

static bool send_bytes(const request *request, unsigned status, const char *type, const void *bytes,
                       size_t size) {
    return send_content(
        request, status, type,
        weft_http.create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_MUST_COPY));
}

static bool send_text(const request *request, unsigned status, const char *text) {
    return send_bytes(request, status, "text/plain; charset=utf-8", text, strlen(text));
}

// Each is NULL if it is absent.
static const char *header_of(const request *request, const char *name) {
    return weft_http.lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

static const char *parameter_of(const request *request, const char *name) {
    return weft_http.lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static bool parse_count(const char *text, uint64_t *number) {
    *number = strtoull(text, NULL, 10);
    return *text && !text[strspn(text, "0123456789")] && *number <= WEFT_CAPTURE_MAX_NUMBER;
}

// Leaves `number` alone if the parameter is absent. False if it is bad.
static bool read_count(const request *request, const char *name, uint64_t *number) {
    const char *text = parameter_of(request, name);
    return !text || parse_count(text, number);
}

// False if a parameter is bad.
static bool read_question(const request *request, weft_question *question) {
    uint64_t time = 0, reach = 0, sites = 0, zone = 0;
    bool valid = read_count(request, "frame", &question->frame);
    question->last_frame = question->frame;
    valid = valid && read_count(request, "last", &question->last_frame);
    valid = valid && read_count(request, "time", &time);
    valid = valid && read_count(request, "reach", &reach);
    valid = valid && read_count(request, "sites", &sites);
    valid = valid && read_count(request, "zone", &zone);
    question->time = (int64_t)time;
    question->reach_ns = (int64_t)reach;
    question->sites = (uint32_t)WEFT_MIN(sites, WEFT_MAX_SITES);
    question->zone = (uint32_t)WEFT_MIN(zone, WEFT_MAX_SITES);
    const char *table = parameter_of(request, "name"), *sort = parameter_of(request, "sort");
    question->table = table ? table : "statistics";
    question->rows.wanted =
        (weft_wanted_text){parameter_of(request, "lower"), parameter_of(request, "upper")};
    question->rows.descending = sort && *sort == '-';
    question->rows.sort = question->rows.descending ? sort + 1 : sort;
    return valid && question->last_frame >= question->frame;
}

static bool send_answer(const request *request, weft_question_kind kind) {
    weft_question question = {.kind = kind};
    if (!read_question(request, &question)) {
        return send_text(request, 400, "A parameter is not a whole number in its range.");
    }
    weft_subject *subject = request->server->subject;
    weft_buffer packet = {.memory = &subject->memory};
    const bool sent = weft_subject_answer(subject, &question, &packet)
                          ? send_bytes(request, 200, "application/octet-stream", packet.bytes.items,
                                       packet.bytes.count)
                          : send_text(request, 404, weft_last_error());
    weft_buffer_release(&packet);
    return sent;
}

static bool send_page_as(const request *request, unsigned status) {
    return send_bytes(request, status, "text/html; charset=utf-8", weft_viewer_page,
                      weft_viewer_page_size);
}

static bool send_page(const request *request) {
    return send_page_as(request, 200);
}

static bool send_pong(const request *request) {
    return send_text(request, 200, "");
}

static ssize_t read_download(void *argument, uint64_t position, char *out, size_t size) {
    const weft_server *server = argument;
    FILE *file = server->download ? server->download : server->subject->file.stream;
    const int64_t count = weft_stream_read_at(file, out, size, position);
    return count > 0 ? (ssize_t)count : MHD_CONTENT_READER_END_WITH_ERROR;
}

static void end_download(void *argument) {
    weft_server *server = argument;
    if (server->download) {
        fclose(server->download);
        server->download = NULL;
    }
    atomic_store(&server->downloading, false);
}

// A client may ask for another as soon as it has the last byte, before end_download has run.
static bool begin_download(weft_server *server) {
    for (int polls = 0; polls < 100; polls++) {
        if (!atomic_exchange(&server->downloading, true)) {
            return true;
        }
        weft_os_sleep_us(1000);
    }
    return false;
}

// Saved first and sent afterwards, so that a slow download pins nothing.
static bool send_saved(const request *request, const char *name) {
    weft_server *server = request->server;
    if (!begin_download(server)) {
        return send_text(request, 429, "Another download is running.");
    }
    const weft_subject *subject = server->subject;
    uint64_t size = subject->file.size;
    const bool ready =
        weft_subject_is_live(subject)
            ? (server->download = weft_private_file_save(name, weft_save, &size)) != NULL
            : weft_served_file_is_intact(&subject->file, subject->scope.recording->name);
    if (!ready) {
        end_download(server);
        return send_text(request, 500, weft_last_error());
    }
    struct MHD_Response *response = weft_http.create_response_from_callback(
        size, DOWNLOAD_PIECE_SIZE, read_download, server, end_download);
    if (!response) {
        end_download(server);
    }
    return send_content(request, 200, "application/octet-stream", response);
}

static bool send_capture(const request *request) {
    return request->server->subject->scope.recording
               ? send_saved(request, "capture.weft")
               : send_text(request, 404, "A comparison has no capture.");
}

static bool send_html(const request *request) {
    return weft_subject_is_live(request->server->subject)
               ? send_saved(request, "capture.html")
               : send_text(request, 404, "Use `weft export` to make HTML of a capture.");
}

// The body comes in later calls.
static bool expect_command(const request *request) {
    if (!request->server->subject->commands) {
        return send_text(request, 403, "The game has not turned remote commands on.");
    }
    const char *length = header_of(request, "Content-Length");
    uint64_t size;
    if (!length || !parse_count(length, &size) || size >= WEFT_QUEUED_LINE_SIZE) {
        return send_text(request, 413, "A command has a stated length of at most 4095 bytes.");
    }
    *request->body =
        weft_memory_allocate_zeroed(&request->server->subject->memory, sizeof(command_body));
    return *request->body || send_text(request, 500, "The game is out of memory.");
}

static bool expect_completion(const request *request) {
    const bool going = expect_command(request);
    command_body *body = *request->body;
    if (body) {
        body->completes = true;
    }
    return going;
}

// Three lines: what stays of the line, in bytes; the replacement; and the choices.
static bool send_completion(const request *request, const char *line) {
    weft_viewer_completion found;
    if (!weft_completer_ask(&request->server->completer, line, &found)) {
        return send_text(request, 503, "The game does not offer completions just now.");
    }
    char text[sizeof found + 16];
    snprintf(text, sizeof text, "%u\n%.*s\n%.*s", (unsigned)found.start,
             (int)sizeof found.replacement, found.replacement, (int)sizeof found.choices,
             found.choices);
    return send_text(request, 200, text);
}

static bool receive_command(command_body *body, const char *bytes, size_t size) {
    if (size >= sizeof body->line - body->size) {
        return false;
    }
    memcpy(body->line + body->size, bytes, size);
    body->size += size;
    return true;
}

static bool queue_command(const request *request, const command_body *body) {
    if (strlen(body->line) != body->size) {
        return send_text(request, 400, "The command holds a zero byte.");
    }
    if (body->completes) {
        return send_completion(request, body->line);
    }
    return weft_line_queue_put(&request->server->inbox, body->line)
               ? send_text(request, 200, "")
               : send_text(request, 429, "The game has not yet run the earlier commands.");
}

static bool open_socket(const request *request) {
    const char *upgrade = header_of(request, "Upgrade");
    static const char wanted[] = "websocket"; // in any letter case
    if (!upgrade || strlen(upgrade) != strlen(wanted) || !weft_path_ends_in(upgrade, wanted)) {
        return send_text(request, 404, "There is no such page.");
    }
    const char *version = header_of(request, "Sec-WebSocket-Version");
    char accept[WEFT_WEBSOCKET_ACCEPT_SIZE];
    if (!version || strcmp(version, "13") != 0 ||
        !weft_websocket_accept(header_of(request, "Sec-WebSocket-Key"), accept)) {
        return send_text(request, 400, "A WebSocket needs version 13, and a key of 24 characters.");
    }
    const char *const headers[][2] = {{"Upgrade", "websocket"}, {"Sec-WebSocket-Accept", accept}};
    return send_response(
        request, 101, weft_http.create_response_for_upgrade(weft_server_feed_page, request->server),
        headers, WEFT_COUNT_OF(headers));
}

static const struct {
    const char *method, *path;
    bool (*run)(const request *request);
} routes[] = {
    {"GET", "/", send_page},
    {"GET", "/live", open_socket},
    {"GET", "/ping", send_pong},
    {"GET", "/capture.weft", send_capture},
    {"GET", "/capture.html", send_html},
    {"POST", "/command", expect_command},
    {"POST", "/completion", expect_completion},
};

static const char *const question_paths[] = {
    [WEFT_ASK_TABLE] = "/table",
    [WEFT_ASK_WORST] = "/worst",
    [WEFT_ASK_EXPLANATION] = "/explanation",
    [WEFT_ASK_IMAGE] = "/image",
    [WEFT_ASK_ZONES] = "/zones",
    [WEFT_ASK_FRAMES] = "/frames",
    [WEFT_ASK_COUNT] = "/count",
    [WEFT_ASK_NEXT] = "/next",
    [WEFT_ASK_PREVIOUS] = "/previous",
};

static bool refuse_method(const request *request) {
    return send_text(request, 405, "That method is not allowed here.");
}

// The page takes the token out of its address, so that a link does not carry it, and a reload then
// comes without one. That is refused with the page itself, which holds nothing of the recording,
// and which has the token if this browser was ever given it.
static bool refuse_request(const request *request, const char *path, const char *refusal) {
    const weft_guard *guard = &request->server->guard;
    const bool lacks_only_token = !weft_guard_refusal(guard, header_of(request, "Host"),
                                                      header_of(request, "Origin"), guard->token);
    return lacks_only_token && strcmp(path, "/") == 0 ? send_page_as(request, 403)
                                                      : send_text(request, 403, refusal);
}

// A reply that is queued before the body has been read stops it from being read at all.
static bool route_request(const request *request, const char *path, const char *method) {
    const char *refusal =
        weft_guard_refusal(&request->server->guard, header_of(request, "Host"),
                           header_of(request, "Origin"), parameter_of(request, "token"));
    if (refusal) {
        return refuse_request(request, path, refusal);
    }
    for (size_t kind = 0; kind < WEFT_COUNT_OF(question_paths); kind++) {
        if (strcmp(path, question_paths[kind]) == 0) {
            return strcmp(method, "GET") == 0 ? send_answer(request, (weft_question_kind)kind)
                                              : refuse_method(request);
        }
    }
    for (size_t i = 0; i < WEFT_COUNT_OF(routes); i++) {
        if (strcmp(path, routes[i].path) == 0) {
            return strcmp(method, routes[i].method) == 0 ? routes[i].run(request)
                                                         : refuse_method(request);
        }
    }
    return send_text(request, 404, "There is no such page.");
}

enum MHD_Result weft_server_route(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *body,
                                  size_t *body_size, void **state) {
    (void)version;
    const request request = {server, connection, state};
    bool going;
    if (!*state) {
        going = route_request(&request, path, method);
    } else if (*body_size) {
        going = receive_command(*state, body, *body_size);
        *body_size = 0;
    } else {
        going = queue_command(&request, *state);
    }
    return going ? MHD_YES : MHD_NO;
}

void weft_server_end_request(void *server, struct MHD_Connection *connection, void **state,
                             enum MHD_RequestTerminationCode why) {
    (void)connection, (void)why;
    weft_memory_release(&((weft_server *)server)->subject->memory, *state, sizeof(command_body));
    *state = NULL;
}

#endif
