// descriptor.h on Windows, where the functions without 64 in their names stop at 2 GiB.
#include "formats/descriptor.h"

#include <io.h>
#include <sys/stat.h>

uint64_t descriptor_size(int descriptor) {
    struct _stat64 status;
    const int failed = _fstat64(descriptor, &status);
    return !failed && (status.st_mode & _S_IFMT) == _S_IFREG ? (uint64_t)status.st_size : 0;
}

uint64_t descriptor_position(int descriptor) {
    return (uint64_t)_telli64(descriptor);
}

void descriptor_close(int descriptor) {
    _close(descriptor);
}
