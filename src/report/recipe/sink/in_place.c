/* ---- Your output: you read it wherever the download leaves it ---- */

struct sink {
    size_t size;
    uint32_t seed;
    char *array;
    int was_read;
};

static void sink_open(struct sink *sink, size_t size) { *sink = (struct sink){.size = size}; }

static void sink_next(struct sink *sink) {
    sink->seed += 100000007;
    sink->was_read = 0;
}

/* Your code goes here. `from` may be uncached, so read it in order and with wide loads. */
static inline void sink_read(struct sink *sink, const void *from) {
    check_data(from, sink->size, sink->seed);
    sink->was_read = 1;
}

/* For a download that needs an array to fill. */
static inline char *sink_array(struct sink *sink) {
    if (!sink->array) sink->array = new_pages(sink->size);
    return sink->array;
}

static inline void sink_filled(struct sink *sink) { sink_read(sink, sink->array); }

static void sink_check(struct sink *sink) { must(sink->was_read, "the download gave no data"); }
