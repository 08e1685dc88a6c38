/* ---- Your output: you read it wherever the download leaves it ---- */

struct sink {
    size_t size;
    uint32_t seed;
    char *array;
    words sum;
};

static void sink_open(struct sink *sink, size_t size) { *sink = (struct sink){.size = size}; }

static void sink_next(struct sink *sink) {
    sink->seed += 100000007;
    sink->sum = (words){0};
}

/* Your code goes here. `from` may be uncached, so read it in order and with wide loads. */
static inline void sink_read(struct sink *sink, const void *from) {
    const words *data = from;
    words sum = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < sink->size / sizeof sum; i++) sum += data[i];
    sink->sum = sum;
}

/* For a download that needs an array to fill. */
static inline char *sink_array(struct sink *sink) {
    if (!sink->array) sink->array = new_pages(sink->size);
    return sink->array;
}

static inline void sink_filled(struct sink *sink) { sink_read(sink, sink->array); }

static void sink_check(struct sink *sink) {
    words left = sink->sum, x = (sink->seed + (words){0, 1, 2, 3}) * STEP;
    for (size_t i = 0; i < sink->size / sizeof x; i++, x += 4 * STEP) left -= x ^ (x >> 15);
    must((left[0] | left[1] | left[2] | left[3]) == 0, "the download gave wrong data");
}
