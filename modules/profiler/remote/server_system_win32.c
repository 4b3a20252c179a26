// server_system.h on Windows.
#ifdef WEFT_WITH_MICROHTTPD

#include "remote/server_system.h"

#include "base/error.h"
#include "base/file.h"
#include "base/os.h"
#include "base/text.h"
#include "base/win32.h"

#include <errno.h>
#include <inttypes.h>
#include <io.h>

// The library's Visual Studio project, which vcpkg uses, and its autotools name it differently.
#ifdef _MSC_VER
#define HTTP_LIBRARY_NAME "libmicrohttpd-dll.dll"
#else
#define HTTP_LIBRARY_NAME "libmicrohttpd-12.dll"
#endif

// RtlGenRandom, under the name that advapi32.dll exports.
BOOLEAN NTAPI SystemFunction036(void *bytes, ULONG size);

// The current folder and PATH are not searched. Weft's own image stays loaded from here on, since
// the server's threads could not be stopped while the loader was unloading it.
void *weft_http_library_open(void) {
    HMODULE library = LoadLibraryExA(HTTP_LIBRARY_NAME, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    if (!library) {
        weft_fail("cannot serve without " HTTP_LIBRARY_NAME " beside the program: %s",
                  GetLastError() == ERROR_MOD_NOT_FOUND ? "it is not there"
                                                        : weft_win32_cause(GetLastError()).text);
        return NULL;
    }
    const int failure = WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
    if (failure) {
        weft_fail("cannot serve: Winsock does not start: %s",
                  weft_win32_cause((DWORD)failure).text);
        return NULL;
    }
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const wchar_t *)&weft_http, &(HMODULE){0});
    return library;
}

void *weft_http_library_find(void *library, const char *name) {
    return (void *)(uintptr_t)GetProcAddress(library, name);
}

bool weft_random_fill(void *bytes, size_t size) {
    return SystemFunction036(bytes, (ULONG)size) ||
           weft_fail("cannot make a token: the system gives no random numbers");
}

void weft_http_launch(void (*launch)(void *, size_t), void *context) {
    launch(context, 0);
}

bool weft_http_threads_are_gone(void) {
    return weft_os_other_threads_are_gone();
}

// SO_REUSEADDR would let it take a port that is in use, and is not needed for one just closed.
MHD_socket weft_listener_create(void) {
    const SOCKET listener = WSASocketW(AF_INET, SOCK_STREAM, 0, NULL, 0,
                                       WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (listener != INVALID_SOCKET) {
        ioctlsocket(listener, (long)FIONBIO, &(u_long){1});
    }
    return listener;
}

void weft_socket_close(MHD_socket socket) {
    closesocket(socket);
}

void weft_socket_shut(MHD_socket socket, bool reading_too) {
    shutdown(socket, reading_too ? SD_BOTH : SD_SEND);
}

// WSAEACCES is for a port that another program, or Windows, keeps for itself.
weft_socket_cause weft_socket_latest_cause(void) {
    const int code = WSAGetLastError();
    weft_socket_cause cause = {code == WSAEADDRINUSE || code == WSAEACCES, code == WSAEADDRNOTAVAIL,
                               ""};
    weft_text_copy(cause.text, sizeof cause.text, weft_win32_cause((DWORD)code).text);
    return cause;
}

// libmicrohttpd has made the socket non-blocking.
int64_t weft_socket_send(MHD_socket socket, const void *bytes, size_t size, bool more_follows) {
    (void)more_follows;
    const int count = send(socket, bytes, (int)WEFT_MIN(size, 1 << 20), 0);
    return count < 0 && WSAGetLastError() == WSAEWOULDBLOCK ? 0 : count;
}

bool weft_socket_await_room(MHD_socket socket, int longest_ms) {
    return WSAPoll(&(WSAPOLLFD){socket, POLLWRNORM, 0}, 1, longest_ms) > 0;
}

// Each user has a folder of their own for temporary files. A deleted file lasts while it is open.
FILE *weft_private_file_save(const char *name, int (*save)(const char *), uint64_t *size) {
    wchar_t wide[MAX_PATH + 1];
    char folder[3 * MAX_PATH + 3], path[WEFT_PATH_SIZE];
    uint64_t number;
    if (!GetTempPathW(WEFT_COUNT_OF(wide), wide) ||
        !WideCharToMultiByte(CP_UTF8, 0, wide, -1, folder, sizeof folder, NULL, NULL)) {
        weft_fail("cannot find the folder for temporary files");
        return NULL;
    }
    if (!weft_random_fill(&number, sizeof number)) {
        return NULL;
    }
    snprintf(path, sizeof path, "%sweft-%016" PRIx64 "-%s", folder, number, name);
    if (save(path) != 0) {
        return NULL;
    }
    FILE *file = weft_file_open(path, size);
    weft_file_remove(path);
    return file;
}

// tmpfile would use the root of the drive, where a user may not write.
FILE *weft_scratch_file_open(void) {
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH];
    if (!GetTempPathW(WEFT_COUNT_OF(folder), folder) ||
        !GetTempFileNameW(folder, L"wft", 0, path)) {
        errno = EACCES;
        return NULL;
    }
    return _wfopen(path, L"w+bD");
}

int64_t weft_stream_read_at(FILE *stream, void *out, size_t size, uint64_t position) {
    OVERLAPPED place = {.Offset = (DWORD)position, .OffsetHigh = (DWORD)(position >> 32)};
    DWORD count;
    HANDLE file = (HANDLE)_get_osfhandle(_fileno(stream));
    if (ReadFile(file, out, (DWORD)WEFT_MIN(size, 1 << 24), &count, &place)) {
        return count;
    }
    return GetLastError() == ERROR_HANDLE_EOF ? 0 : -1;
}

#else
typedef int weft_windows_server_is_left_out; // a file may not be empty
#endif
