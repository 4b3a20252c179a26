// What reading a trace needs of a file descriptor, which each C library spells in its own way.
#pragma once

#include <stdint.h>

// 0 for anything but a regular file.
uint64_t descriptor_size(int descriptor);
// In a regular file.
uint64_t descriptor_position(int descriptor);
void descriptor_close(int descriptor);
