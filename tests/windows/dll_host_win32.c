// Loads, runs and unloads a plug-in once for each stream named after it.
#include <windows.h>

int main(int count, char **arguments) {
    for (int i = 2; i < count; i++) {
        HMODULE library = LoadLibraryA(arguments[1]);
        int (*run)(const char *) =
            library ? (int (*)(const char *))(void (*)(void))GetProcAddress(library, "run") : NULL;
        if (!run || run(arguments[i]) != 0) {
            return 1;
        }
        FreeLibrary(library);
        if (GetModuleHandleA(arguments[1]) || GetModuleHandleA("weft.dll")) {
            return 2;
        }
        Sleep(100); // time for any thread that was left behind to crash
    }
    return 0;
}
