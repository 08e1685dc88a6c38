/* A hand-written staged transfer: the peer of the method `staged`. */

#include <CL/cl.h>

/* Moves `size` bytes, a multiple of 64 KiB, between `array` and `buffer` through `pinned`, which is as large. */
void staged_transfer(cl_command_queue queue, cl_mem buffer, char *array, char *pinned, size_t size, int up);

/* Both are aligned to 16 bytes, and `size` is a multiple of that. */
void copy_streaming(char *to, const char *from, size_t size);
