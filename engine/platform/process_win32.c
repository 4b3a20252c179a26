// Settings of the whole process on Windows. game.manifest holds those that must come earlier.
#include "engine/platform/process.h"

#include "engine/core/compiler.h"
#include "engine/core/log.h"

#include <SDL.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static UINT console_code_page;

// The console outlives the program.
static void restore_console(void) {
    fflush(NULL);
    SetConsoleOutputCP(console_code_page);
}

void process_prepare(bool headless) {
    // The log is the same bytes on every system.
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    if (!console_code_page) {
        console_code_page = GetConsoleOutputCP();
        if (console_code_page && SetConsoleOutputCP(CP_UTF8))
            atexit(restore_console);
    }
    if (GetACP() != CP_UTF8)
        log_text(LOG_WARNING, "paths and arguments outside ASCII need Windows 10 1903 or later");
    // SDL unloads this as it quits, and Wine 8's has a thread that would then run on in it.
    LoadLibraryExA("xinput1_4.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    // Headless, the window has exactly the pixels asked for, whatever the display.
    SDL_SetHint(SDL_HINT_WINDOWS_DPI_SCALING, headless ? "0" : "1");
}

bool process_has_offscreen_video(void) {
    return false;
}

// Wine's narrow environment cuts UTF-8 short.
const char *process_get_variable(const char *name) {
    enum { LONGEST = 32768 };
    static wchar_t wide[LONGEST];
    static char text[3 * LONGEST];
    wchar_t wide_name[64];
    bool found = MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, COUNT_OF(wide_name)) &&
                 GetEnvironmentVariableW(wide_name, wide, LONGEST) &&
                 WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL);
    return found ? text : NULL;
}
