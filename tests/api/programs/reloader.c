// Loads, runs and unloads each library named, with Weft running throughout.
#include <weft/results.h>

#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments) {
    weft_init(NULL);
    for (int i = 1; i < count; i++) {
        void *library = dlopen(arguments[i], RTLD_NOW);
        weft_zone (*play)(void) = library ? (weft_zone(*)(void))dlsym(library, "play") : NULL;
        if (!play) {
            return 1;
        }
        const weft_zone left_open = play();
        dlclose(library);
        if (dlopen(arguments[i], RTLD_NOW | RTLD_NOLOAD)) {
            return 1;
        }
        weft_channel_enable("library", false);
        weft_zone_end(left_open);
        weft_channel_enable("library", true);
        weft_frame();
    }
    weft_stats whole, left_open;
    weft_stats_get("library/whole", WEFT_SINCE_RESET, &whole);
    weft_stats_get("library/left open", WEFT_SINCE_RESET, &left_open);
    printf("%s %d, %s %d\n", whole.name, (int)whole.calls, left_open.name, (int)left_open.calls);
    const int status = weft_save("/dev/null");
    weft_shutdown();
    return status;
}
