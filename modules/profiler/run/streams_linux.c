// A system's static Lua may be compiled for programs only, and then reaches the standard streams as
// if they were its own module's. These make that true.

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for the streams themselves
extern struct _IO_FILE _IO_2_1_stdin_, _IO_2_1_stdout_, _IO_2_1_stderr_;

__attribute__((visibility("hidden"))) struct _IO_FILE *stdin = &_IO_2_1_stdin_;
__attribute__((visibility("hidden"))) struct _IO_FILE *stdout = &_IO_2_1_stdout_;
__attribute__((visibility("hidden"))) struct _IO_FILE *stderr = &_IO_2_1_stderr_;
// NOLINTEND(bugprone-reserved-identifier)
