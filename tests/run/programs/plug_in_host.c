// Runs the `main` of a library that it opens privately, and so links no graphics library itself.
// With no arguments, it says whether it is told of any.
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **words) {
    if (count < 2) {
        const void *found = dlsym(RTLD_DEFAULT, "eglSwapBuffers");
        printf("%s, %s\n", found ? "found" : "not found", dlerror() ? "an error" : "no error");
        return 0;
    }
    void *library = dlopen(words[1], RTLD_NOW | RTLD_LOCAL);
    return library ? ((int (*)(int, char **))dlsym(library, "main"))(count - 1, words + 1) : 1;
}
