// file.h and file_system.h on POSIX systems.
#include "base/file.h"

#include "base/error.h"
#include "base/file_system.h"
#include "base/os.h"
#include "base/path_kind.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_on(const char *action, const char *path) {
    return weft_fail("cannot %s %s: %s", action, path, strerror(errno));
}

static weft_file_identity identity_of_descriptor(int descriptor) {
    struct stat status = {0};
    fstat(descriptor, &status);
    return (weft_file_identity){status.st_dev, status.st_ino};
}

static bool descriptor_has_identity(intptr_t descriptor, weft_file_identity opened) {
    const weft_file_identity now = identity_of_descriptor((int)descriptor);
    return now.device == opened.device && now.inode == opened.inode;
}

static bool check_still_open(const weft_new_file *file) {
    return descriptor_has_identity(file->handle, file->identity) ||
           weft_fail("cannot write %s: the program has closed its descriptor", file->path);
}

// A reader that was started just before this program may not have opened the pipe yet.
enum { PIPE_READER_WAIT_MS = 250 };

// Leaves room for a tag in its name, and for the name of a temporary file beside it.
static bool path_fits(const char *path) {
    return strlen(path) < WEFT_PATH_SIZE - 64 || weft_fail("the path is too long: %.80s...", path);
}

size_t weft_path_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

unsigned long weft_process_number(void) {
    return (unsigned long)getpid();
}

// The descriptor that an existing path such as /dev/stdout stands for, or -1. Where the shell has
// sent that to a file, the file is added to and not replaced.
static int descriptor_named_by(const char *path) {
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    char name[WEFT_PATH_SIZE], target[WEFT_PATH_SIZE];
    weft_text_copy(name, sizeof name, path);
    for (int links = 0; links < 8; links++) {
        for (size_t i = 0; i < WEFT_COUNT_OF(folders); i++) {
            if (strncmp(name, folders[i], strlen(folders[i])) == 0) {
                char *end;
                const long number = strtol(name + strlen(folders[i]), &end, 10);
                return *end ? -1 : (int)number;
            }
        }
        const ssize_t length = readlink(name, target, sizeof target - 1);
        if (length <= 0 || target[0] != '/') {
            break;
        }
        target[length] = 0;
        weft_text_copy(name, sizeof name, target);
    }
    return -1;
}

bool weft_new_file_locate(weft_new_file *file, const char *path) {
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return fail_on("write", path);
    }
    file->is_device = exists && (!S_ISREG(status.st_mode) || descriptor_named_by(path) >= 0);
    const bool is_link = !file->is_device && readlink(path, file->path, 1) > 0;
    if (!is_link || !realpath(path, file->path)) {
        weft_text_copy(file->path, sizeof file->path, path);
    }
    return path_fits(file->path);
}

static bool adopt_descriptor(weft_new_file *file, int descriptor) {
    if (descriptor < 0) {
        return fail_on("write", file->path);
    }
    file->handle = descriptor;
    file->identity = identity_of_descriptor(descriptor);
    return true;
}

bool weft_new_file_open_device(weft_new_file *file) {
    struct stat status = {0};
    stat(file->path, &status);
    const bool is_pipe = S_ISFIFO(status.st_mode);
    int descriptor = descriptor_named_by(file->path);
    // Opened anew, a file would have a second position, and the two would write over each other.
    if (descriptor >= 0 && (S_ISREG(status.st_mode) || S_ISSOCK(status.st_mode))) {
        return adopt_descriptor(file, fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
    }
    for (int waited_ms = 0;
         (descriptor = open(file->path, O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC)) < 0;
         waited_ms += 5) {
        if (!is_pipe || errno != ENXIO) {
            return fail_on("write", file->path);
        }
        if (waited_ms >= PIPE_READER_WAIT_MS) {
            return weft_fail("cannot write %s: it is a pipe that nothing is reading", file->path);
        }
        weft_os_sleep_us(5000);
    }
    fcntl(descriptor, F_SETFL, O_APPEND); // writes wait for the reader from here on
    return adopt_descriptor(file, descriptor);
}

// A hold is a shared flock, and a claim an exclusive one. Where a file system has no locks, they
// succeed and protect nothing.
static bool lock_descriptor(int descriptor, int how) {
    return flock(descriptor, how | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

// Closing alone would leave the lock with a forked child's copy of the descriptor.
static void unlock_and_close(intptr_t descriptor, weft_file_identity identity) {
    if (descriptor_has_identity(descriptor, identity)) {
        flock((int)descriptor, LOCK_UN);
        close((int)descriptor);
    }
}

weft_naming weft_new_file_create(weft_new_file *file) {
    // One that replaces a private file is private from its first moment.
    struct stat status;
    const bool replaces = stat(file->path, &status) == 0;
    const mode_t mode = replaces ? (status.st_mode & 0777) | S_IWUSR : 0666;
    // Over NFS, a shared lock needs a descriptor that can read.
    const int descriptor = open(file->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0 && errno == EEXIST) {
        return WEFT_NAMING_TAKEN;
    }
    if (descriptor < 0) {
        fail_on("write", file->path);
        return WEFT_NAMING_FAILED;
    }
    if (replaces) {
        fchmod(descriptor, mode); // whatever the umask
    }
    lock_descriptor(descriptor, LOCK_SH);
    file->handle = descriptor;
    file->identity = identity_of_descriptor(descriptor);
    return WEFT_NAMING_DONE;
}

// Returns 0, or the cause of the failure.
static int write_all_bytes(int descriptor, const char *bytes, size_t size) {
    while (size) {
        const ssize_t count = write(descriptor, bytes, size);
        if (count < 0 && errno != EINTR) {
            return errno;
        }
        if (count > 0) {
            bytes += count;
            size -= (size_t)count;
        }
    }
    return 0;
}

// Takes a blocked signal that a write has raised. One that was pending before is the host's.
static void take_raised_signal(int number, const sigset_t *pending_before) {
    sigset_t pending, wanted;
    sigpending(&pending);
    if (sigismember(&pending, number) && !sigismember(pending_before, number)) {
        sigemptyset(&wanted);
        sigaddset(&wanted, number);
        sigwait(&wanted, &number);
    }
}

bool weft_new_file_send(weft_new_file *file, const char *bytes, size_t size) {
    sigset_t blocked, mask_before, pending_before;
    if (!check_still_open(file)) {
        return false;
    }
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &mask_before);
    sigpending(&pending_before);
    const int cause = write_all_bytes((int)file->handle, bytes, size);
    if (cause == EPIPE || cause == EFBIG) {
        take_raised_signal(cause == EPIPE ? SIGPIPE : SIGXFSZ, &pending_before);
    }
    pthread_sigmask(SIG_SETMASK, &mask_before, NULL);
    errno = cause;
    return !cause || fail_on("write", file->path);
}

bool weft_new_file_sync(weft_new_file *file) {
    return check_still_open(file) &&
           (fsync((int)file->handle) == 0 || fail_on("write", file->path));
}

void weft_new_file_discard(weft_new_file *file) {
    if (file->temporary[0]) {
        unlink(file->temporary);
        file->temporary[0] = 0;
    }
    if (file->is_open) {
        unlock_and_close(file->handle, file->identity);
        file->is_open = false;
    }
}

weft_file_hold weft_file_hold_take(const char *path) {
    struct stat status;
    const bool regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    const int descriptor = regular ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        return (weft_file_hold){0};
    }
    for (int tries = 1; !lock_descriptor(descriptor, LOCK_SH) && tries < WEFT_CLAIM_TRIES;
         tries++) {
        weft_os_sleep_us(1000);
    }
    return (weft_file_hold){true, descriptor, identity_of_descriptor(descriptor)};
}

void weft_file_hold_release(weft_file_hold *hold) {
    if (hold->is_held) {
        unlock_and_close(hold->handle, hold->identity);
        hold->is_held = false;
    }
}

static weft_target target_that_does_not_open(const char *path) {
    const int cause = errno;
    struct stat status;
    if (cause == ENOENT) {
        // A link to nothing has a name to lose, and no contents.
        const bool is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
        return (weft_target){is_link ? WEFT_TARGET_CLAIMED : WEFT_TARGET_ABSENT, .is_empty = true};
    }
    if ((cause == EACCES || cause == EPERM) && weft_file_exists(path)) {
        return (weft_target){.state = WEFT_TARGET_READ_ONLY};
    }
    errno = cause;
    fail_on("write", path);
    return (weft_target){.state = WEFT_TARGET_FAILED};
}

static weft_target_state claim_descriptor(int descriptor, const char *path) {
    struct stat opened, named;
    if (fstat(descriptor, &opened) != 0 || !S_ISREG(opened.st_mode)) {
        weft_fail("cannot write %s: it is not a regular file", path);
        return WEFT_TARGET_FAILED;
    }
    if (!(opened.st_mode & 0222)) { // root could open it all the same
        return WEFT_TARGET_READ_ONLY;
    }
    if (!lock_descriptor(descriptor, LOCK_EX)) {
        return WEFT_TARGET_HELD;
    }
    // Another's claim may have moved it between the opening and the lock.
    const bool still_there =
        stat(path, &named) == 0 && named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
    return still_there ? WEFT_TARGET_CLAIMED : WEFT_TARGET_HELD;
}

weft_target weft_target_claim(const char *path) {
    const int descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return target_that_does_not_open(path);
    }
    weft_target target = {claim_descriptor(descriptor, path),
                          .claim = {true, descriptor, identity_of_descriptor(descriptor)}};
    if (target.state == WEFT_TARGET_CLAIMED) {
        target.is_empty = read(descriptor, target.start, sizeof target.start - 1) == 0;
    } else {
        weft_file_hold_release(&target.claim);
    }
    return target;
}

bool weft_target_replace(weft_target *target, const char *from, const char *to) {
    struct stat status;
    if (target->claim.is_held && fstat((int)target->claim.handle, &status) == 0) {
        chmod(from, status.st_mode & 0777);
    }
    return rename(from, to) == 0 || fail_on("write", to);
}

weft_naming weft_file_move(const char *from, const char *to) {
    if (link(from, to) == 0) {
        if (unlink(from) == 0) {
            return WEFT_NAMING_DONE;
        }
        fail_on("rename", from);
        unlink(to);
        return WEFT_NAMING_FAILED;
    }
    if (errno == EEXIST || weft_file_exists(to)) {
        return WEFT_NAMING_TAKEN;
    }
    // Some file systems, such as FAT, have no links.
    if (rename(from, to) == 0) {
        return WEFT_NAMING_DONE;
    }
    fail_on("write", to);
    return WEFT_NAMING_FAILED;
}

FILE *weft_file_open(const char *path, uint64_t *size) {
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        fail_on("read", path);
        return NULL;
    }
    struct stat status;
    const bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    FILE *stream = regular ? fdopen(descriptor, "rb") : NULL;
    if (!stream) {
        weft_fail("cannot read %s: %s", path,
                  regular ? strerror(errno) : "it is not a regular file");
        close(descriptor);
        return NULL;
    }
    *size = (uint64_t)status.st_size;
    return stream;
}

bool weft_file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool weft_file_is_newer(const char *path, const char *other) {
    struct stat a, b;
    if (stat(path, &a) != 0 || stat(other, &b) != 0) {
        return false;
    }
    return a.st_mtim.tv_sec != b.st_mtim.tv_sec ? a.st_mtim.tv_sec > b.st_mtim.tv_sec
                                                : a.st_mtim.tv_nsec > b.st_mtim.tv_nsec;
}

bool weft_file_remove(const char *path) {
    return unlink(path) == 0 || fail_on("delete", path);
}

bool weft_folder_create(const char *path) {
    if (!path_fits(path)) {
        return false;
    }
    char prefix[WEFT_PATH_SIZE];
    const size_t length = weft_text_copy(prefix, sizeof prefix, path);
    for (size_t end = 1; end <= length; end++) {
        if (end == length || path[end] == '/') {
            prefix[end] = 0;
            if (!weft_file_exists(prefix) && mkdir(prefix, 0777) != 0 && errno != EEXIST) {
                return fail_on("create the folder", prefix);
            }
            prefix[end] = path[end];
        }
    }
    return true;
}

void weft_folder_list(const char *path, void (*visit)(void *context, const char *name),
                      void *context) {
    DIR *folder = opendir(path);
    if (!folder) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            visit(context, entry->d_name);
        }
    }
    closedir(folder);
}

weft_path_kind weft_path_kind_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return WEFT_PATH_OTHER;
    }
    if (access(path, R_OK | X_OK) != 0) {
        fail_on("read the folder", path);
        return WEFT_PATH_SHUT_FOLDER;
    }
    const bool linked = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
    return linked ? WEFT_PATH_LINKED_FOLDER : WEFT_PATH_FOLDER;
}
