// The files of box_system.h on Linux.
#include "blackbox/box_system.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

// A host may close every descriptor, and use the numbers again.
static bool descriptor_is_still_ours(const weft_box_file *file, struct stat *status) {
    const bool is_ours = file->is_open && fstat((int)file->handle, status) == 0 &&
                         status->st_dev == file->device && status->st_ino == file->inode;
    errno = is_ours ? errno : EBADF;
    return is_ours;
}

bool weft_box_file_create(weft_box_file *file, const char *path) {
    const int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    struct stat status = {0};
    if (descriptor < 0) {
        return false;
    }
    fstat(descriptor, &status);
    // Where a file system has no locks, these protect nothing.
    flock(descriptor, LOCK_SH | LOCK_NB);
    fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1});
    *file = (weft_box_file){true, descriptor, status.st_dev, status.st_ino};
    return true;
}

// Past the limit on a file's size, a write would raise SIGXFSZ.
static bool box_file_can_reach(const weft_box_file *file, uint64_t end) {
    struct stat status;
    struct rlimit limit;
    if (!descriptor_is_still_ours(file, &status)) {
        return false;
    }
    if (!status.st_nlink) {
        errno = ENOENT;
        return false;
    }
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    return true;
}

bool weft_box_file_write(const weft_box_file *file, uint64_t offset, const void *bytes,
                         size_t size) {
    if (!box_file_can_reach(file, offset + size)) {
        return false;
    }
    for (size_t done = 0; done < size;) {
        const ssize_t count = pwrite((int)file->handle, (const char *)bytes + done, size - done,
                                     (off_t)(offset + done));
        if (count < 0 && errno != EINTR) {
            return false;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool weft_box_file_read(const weft_box_file *file, uint64_t offset, void *bytes, size_t size) {
    struct stat status;
    errno = EIO;
    return descriptor_is_still_ours(file, &status) &&
           pread((int)file->handle, bytes, size, (off_t)offset) == (ssize_t)size;
}

bool weft_box_file_cut(const weft_box_file *file, uint64_t size) {
    return box_file_can_reach(file, 0) && ftruncate((int)file->handle, (off_t)size) == 0;
}

bool weft_box_file_replace(const char *from, weft_box_file *replaced, const char *to) {
    (void)replaced;
    return rename(from, to) == 0;
}

void weft_box_file_close(weft_box_file *file) {
    struct stat status;
    if (descriptor_is_still_ours(file, &status)) {
        close((int)file->handle);
    }
    file->is_open = false;
}

void weft_box_file_delete(const char *path) {
    unlink(path);
}

bool weft_box_fail(const char *path) {
    return weft_fail("cannot write %s: %s", path,
                     errno == EBADF ? "the program has closed its descriptor" : strerror(errno));
}

bool weft_box_folder_locate(const char *folder, char out[WEFT_PATH_SIZE]) {
    return realpath(folder, out) || weft_box_fail(folder);
}
