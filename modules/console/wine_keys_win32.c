// Wine guesses a key's position from its symbols, and makes one up for the French key. The German
// one is a dead key, whose press X's input method takes, so that only its release arrives.
#include "console/wine_keys.h"

#include "base/win32.h"

#include <imm.h>

enum { GRAVE_POSITION = 0x29, FIRST_MADE_UP_POSITION = 0x60, POSITION_SHIFT = 16 };
enum { SUPERSCRIPT_TWO = 0xb2 };

static bool grave_is_down;

// Found at run time, so that a host need not link imm32.
static void (*find_input_method_function(const char *name))(void) {
    const HMODULE library = GetModuleHandleW(L"imm32.dll");
    return library ? (void (*)(void))GetProcAddress(library, name) : NULL;
}

// While text input is off the window has no input context, so it borrows its thread's.
static void cancel_waiting_accent(HWND window) {
    typedef BOOL(WINAPI * associator)(HWND, HIMC, DWORD);
    typedef HIMC(WINAPI * getter)(HWND);
    typedef BOOL(WINAPI * notifier)(HIMC, DWORD, DWORD, DWORD);
    const associator associate = (associator)find_input_method_function("ImmAssociateContextEx");
    const getter get = (getter)find_input_method_function("ImmGetContext");
    const notifier notify = (notifier)find_input_method_function("ImmNotifyIME");
    if (!associate || !get || !notify) {
        return;
    }
    const bool borrows = !get(window);
    if (borrows) {
        associate(window, NULL, IACE_DEFAULT);
    }
    notify(get(window), NI_COMPOSITIONSTR, CPS_CANCEL, 0);
    if (borrows) {
        associate(window, NULL, 0);
    }
}

static void mend_key_message(MSG *message) {
    const UINT character = MapVirtualKeyW((UINT)message->wParam, MAPVK_VK_TO_CHAR) & 0xffff;
    LPARAM position = message->lParam >> POSITION_SHIFT & 0x1ff;
    if (position >= FIRST_MADE_UP_POSITION && character == SUPERSCRIPT_TWO) {
        message->lParam ^= (position ^ GRAVE_POSITION) << POSITION_SHIFT;
        position = GRAVE_POSITION;
    }
    if (position != GRAVE_POSITION) {
        return;
    }
    if (message->message == WM_KEYUP && !grave_is_down && character == '^') {
        cancel_waiting_accent(message->hwnd);
        PostMessageW(message->hwnd, WM_KEYUP, message->wParam, message->lParam);
        message->message = WM_KEYDOWN;
        message->lParam = GRAVE_POSITION << POSITION_SHIFT | 1;
    }
    grave_is_down = message->message == WM_KEYDOWN;
}

static LRESULT CALLBACK watch_key_messages(int code, WPARAM removal, LPARAM address) {
    MSG *message = (MSG *)address;
    if (code == HC_ACTION && removal & PM_REMOVE &&
        (message->message == WM_KEYDOWN || message->message == WM_KEYUP)) {
        mend_key_message(message);
    }
    return CallNextHookEx(NULL, code, removal, address);
}

weft_wine_keys *weft_wine_keys_mend(void) {
    if (!weft_win32_wine_version()) {
        return NULL;
    }
    return (weft_wine_keys *)SetWindowsHookExW(WH_GETMESSAGE, watch_key_messages, NULL,
                                               GetCurrentThreadId());
}

void weft_wine_keys_release(weft_wine_keys *keys) {
    if (keys) {
        UnhookWindowsHookEx((HHOOK)keys);
    }
}
