// Steps the physics that it is linked to, or else that of each library that it is given, twice.
#include <Remotery.h>

#ifdef LINKED
void step_physics(void);
#else
#include <dlfcn.h>
#endif

static void run(void (*step)(void)) {
    for (int frame = 0; frame < 2; frame++) {
        rmt_BeginCPUSample(Game, 0);
        step();
        rmt_EndCPUSample();
        rmt_MarkFrame();
    }
}

int main(int count, char **arguments) {
#ifdef LINKED
    (void)count, (void)arguments;
    run(step_physics);
#else
    for (int i = 1; i < count; i++) {
        void *library = dlopen(arguments[i], RTLD_NOW);
        if (!library) {
            return 1;
        }
        void (*step)(void);
        *(void **)&step = dlsym(library, "step_physics");
        run(step);
        dlclose(library);
    }
#endif
    return 0;
}
