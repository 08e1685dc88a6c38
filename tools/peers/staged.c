/* Only the main thread calls the driver. Helpers sleep on one futex and are woken on the clock; they and the main
 * thread take pieces in order from a counter, and copy them with streaming stores. */

#define CL_TARGET_OPENCL_VERSION 120
#include "staged.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define PIECE ((size_t)64 << 10)
#define MOST_CHUNKS 2048

static char *_Atomic source, *_Atomic target;
static atomic_size_t chunk_pieces, copied[MOST_CHUNKS];
/* Pieces are numbered through all transfers, so that a helper that wakes late takes none twice. */
static atomic_size_t first, next, allowed, end;
static atomic_int transfers;

void copy_streaming(char *to, const char *from, size_t size) {
#ifdef __SSE2__
    for (size_t i = 0; i < size / 16; i++) _mm_stream_si128((__m128i *)to + i, ((const __m128i *)from)[i]);
    _mm_sfence();
#else
    memcpy(to, from, size);
#endif
}

static void copy_a_piece(void) {
    size_t piece = next;
    if (piece >= allowed) return (void)sched_yield();
    if (!atomic_compare_exchange_strong(&next, &piece, piece + 1)) return;
    piece -= first;
    copy_streaming(target + piece * PIECE, source + piece * PIECE, PIECE);
    copied[piece / chunk_pieces]++;
}

static void *help(void *unused) {
    for (int seen = 0;;) {
        syscall(SYS_futex, &transfers, FUTEX_WAIT_PRIVATE, seen, NULL);
        seen = transfers;
        while (next < end) copy_a_piece();
    }
    return unused;
}

void staged_transfer(cl_command_queue queue, cl_mem buffer, char *array, char *pinned, size_t size, int up) {
    static pthread_t helper;
    long cores = helper ? 0 : sysconf(_SC_NPROCESSORS_ONLN);
    for (long thread = 1; thread < cores - cores / 8; thread++) pthread_create(&helper, NULL, help, NULL);

    size_t chunk = size / 8 < 8 * PIECE ? 8 * PIECE : size / 8 > 64 * PIECE ? 64 * PIECE : size / 8;
    if (chunk > size) chunk = size;
    size_t chunks = size / chunk;
    for (size_t c = 0; c < chunks; c++) copied[c] = 0;
    source = up ? array : pinned;
    target = up ? pinned : array;
    chunk_pieces = chunk / PIECE;
    first = end;
    end = first + size / PIECE;
    if (up) allowed = end;
    transfers++;
    syscall(SYS_futex, &transfers, FUTEX_WAKE_PRIVATE, INT_MAX);

    cl_event reads[MOST_CHUNKS];
    for (size_t c = 0; c < chunks; c++) {
        while (up && copied[c] < chunk_pieces) copy_a_piece();
        if (up ? clEnqueueWriteBuffer(queue, buffer, CL_FALSE, c * chunk, chunk, pinned + c * chunk, 0, NULL, NULL)
               : clEnqueueReadBuffer(queue, buffer, CL_FALSE, c * chunk, chunk, pinned + c * chunk, 0, NULL, &reads[c]))
            abort();
        clFlush(queue);
    }
    for (size_t c = 0; !up && c < chunks; c++) {
        if (clWaitForEvents(1, &reads[c]) || clReleaseEvent(reads[c])) abort();
        allowed += chunk_pieces;
    }
    for (size_t c = 0; c < chunks; c++)
        while (copied[c] < chunk_pieces) copy_a_piece();
}
