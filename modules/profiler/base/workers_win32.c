// workers.h on Windows.
#include "base/workers.h"

#include "base/compiler.h"
#include "base/win32.h"

_Static_assert(sizeof(weft_condition) == sizeof(CONDITION_VARIABLE), "one holds the other");

void weft_condition_init(weft_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void weft_condition_destroy(weft_condition *condition) {
    (void)condition; // it owns nothing
}

void weft_condition_wait(weft_condition *condition, weft_mutex *mutex) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void weft_condition_wake_one(weft_condition *condition) {
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void weft_condition_wake_all(weft_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

int weft_os_core_count(void) {
    DWORD_PTR allowed = 0, present;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    int count = 0;
    for (; allowed; allowed &= allowed - 1) {
        count++;
    }
    // A process that spans processor groups has no one mask.
    return count ? count : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

// MinGW's import library lacks the function.
void weft_os_name_thread(const char *name) {
    typedef HRESULT(WINAPI * describer)(HANDLE, const wchar_t *);
    HMODULE system = GetModuleHandleW(L"kernel32.dll");
    describer describe = (describer)(void (*)(void))GetProcAddress(system, "SetThreadDescription");
    wchar_t wide[64];
    if (describe && MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, (int)WEFT_COUNT_OF(wide))) {
        describe(GetCurrentThread(), wide);
    }
}
