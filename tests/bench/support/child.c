// Runs a child, and reads what it used.
#include "tests/bench/support/child.h"

#include "tests/bench/support/measure.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

cost run_child(void (*body)(int), int argument, char *const *words) {
    const pid_t child = fork();
    if (!child && body) {
        body(argument);
        _exit(0);
    }
    if (!child) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execv(words[0], words);
        _exit(127);
    }
    int status = 1;
    struct rusage usage = {0};
    require(wait4(child, &status, 0, &usage) == child && status == 0,
            body ? "recording" : words[0]);
    return (cost){(double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9 +
                      (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3,
                  (double)usage.ru_maxrss * 1024};
}
