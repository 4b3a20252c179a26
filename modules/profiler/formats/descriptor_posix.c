// descriptor.h on POSIX systems.
#include "formats/descriptor.h"

#include <sys/stat.h>
#include <unistd.h>

uint64_t descriptor_size(int descriptor) {
    struct stat status;
    const int failed = fstat(descriptor, &status);
    return !failed && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
}

uint64_t descriptor_position(int descriptor) {
    return (uint64_t)lseek(descriptor, 0, SEEK_CUR);
}

void descriptor_close(int descriptor) {
    close(descriptor);
}
