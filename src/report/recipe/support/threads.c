/* ---- Threads that share a copy. They take pieces in order from a counter, and never call the driver ---- */

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define PIECE (64 * KIB)

/* A small copy, or a thread with less than two pieces of a larger one, saves less than the waking costs. */
static int threads_for(size_t size) {
    size_t worthwhile = size / (2 * PIECE);
    return size < 8 * PIECE ? 1 : worthwhile > THREADS ? THREADS : (int)worthwhile;
}

/* memcpy of whole cache lines, with stores that do not read the destination first. */
static void stream_copy(char *to, const char *from, size_t size) {
#if defined(__SSE2__)
    for (size_t line = 0; line < size; line += 64) {
        /* The processor's own prefetching stops at the end of each page. */
        _mm_prefetch(from + line + 2048, _MM_HINT_T1);
#pragma GCC unroll 4
        for (size_t at = 0; at < 64; at += 16) {
            _mm_stream_si128((__m128i *)(to + line + at), _mm_loadu_si128((const __m128i *)(from + line + at)));
        }
    }
    _mm_sfence();
#elif defined(__aarch64__)
    for (size_t at = 0; at < size; at += 64) {
        __asm__ volatile("ldp q0, q1, [%1]\n ldp q2, q3, [%1, 32]\n stnp q0, q1, [%0]\n stnp q2, q3, [%0, 32]"
                         :
                         : "r"(to + at), "r"(from + at)
                         : "v0", "v1", "v2", "v3", "memory");
    }
#else
    memcpy(to, from, size);
#endif
}

static struct {
    char *to;
    const char *from;
    size_t size;
    int streams;
    /* The next piece to take, and how many bytes of `from` are there to copy. */
    atomic_size_t next, allowed;
    /* For each piece, the number of the last copy that completed it. Only the main thread reads these, in order. */
    atomic_uint *completed;
    size_t capacity, seen;
    /* Helpers sleep until `number` changes. They touch the rest only while `is_open`, and count themselves `busy`. */
    atomic_uint number, is_open, busy;
} copy;

/* Returns whether there was a piece left. */
static int copy_piece(void) {
    size_t piece = copy.next++, at = piece * PIECE;
    if (at >= copy.size) return 0;
    size_t length = copy.size - at < PIECE ? copy.size - at : PIECE;
    while (copy.allowed < at + length) sched_yield();
    if (copy.streams) stream_copy(copy.to + at, copy.from + at, length);
    else memcpy(copy.to + at, copy.from + at, length);
    copy.completed[piece] = copy.number;
    return 1;
}

static void *help(void *unused) {
    for (;;) {
        unsigned number = copy.number;
        copy.busy++;
        if (copy.is_open) while (copy_piece()) {}
        copy.busy--;
        syscall(SYS_futex, &copy.number, FUTEX_WAIT_PRIVATE, number, NULL, NULL, 0);
    }
    return unused;
}

static void start_helpers(void) {
    static int threads = 1;
    for (pthread_t thread; threads < THREADS; threads++) {
        must(pthread_create(&thread, NULL, help, NULL) == 0, "cannot start a thread");
    }
}

/* Wakes the helpers. At first they may copy only the first `allowed` bytes. */
static void begin_copy(char *to, const char *from, size_t size, size_t allowed) {
    if (copy.capacity <= size / PIECE) {
        free(copy.completed);
        copy.capacity = size / PIECE + 1;
        copy.completed = calloc(copy.capacity, sizeof *copy.completed);
        must(copy.completed != NULL, "out of memory");
    }
    copy.to = to;
    copy.from = from;
    copy.size = size;
    /* Only a CPU device gains from data that stays in the cores' caches. */
    copy.streams = (!is_cpu || size >= STREAMING_FROM) && (uintptr_t)to % 16 == 0;
    copy.allowed = allowed;
    copy.next = copy.seen = 0;
    /* A helper that is still awake must see the new number with the new copy, and one that is not must be woken. */
    copy.number++;
    copy.is_open = 1;
    syscall(SYS_futex, &copy.number, FUTEX_WAKE_PRIVATE, threads_for(size) - 1, NULL, NULL, 0);
}

static inline void allow_copy_up_to(size_t bytes) { copy.allowed = bytes; }

/* Copies too, until the first `bytes` are complete. */
static void copy_until(size_t bytes) {
    while (copy.seen * PIECE < bytes) {
        if (copy.completed[copy.seen] == copy.number) copy.seen++;
        else if (copy.next * PIECE >= copy.size || !copy_piece()) sched_yield();
    }
}

static void end_copy(void) {
    copy_until(copy.size);
    copy.is_open = 0;
    while (copy.busy) sched_yield();
}

static inline void copy_with_threads(char *to, const char *from, size_t size) {
    if (threads_for(size) == 1) {
        memcpy(to, from, size);
        return;
    }
    begin_copy(to, from, size, size);
    end_copy();
}

/* What the device moves at a time. Smaller chunks start sooner, and larger ones need fewer calls. */
static inline size_t chunk_size(size_t size) {
    size_t eighth = round_up(size / 8, PIECE);
    return eighth < 512 * KIB ? 512 * KIB : eighth > 4 * MIB ? 4 * MIB : eighth;
}
