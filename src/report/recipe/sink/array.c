/* ---- Your output: it must end up in an array of your own ---- */

struct sink {
    size_t size;
    uint32_t seed;
    char *array;
    struct arena arena;
};

static void sink_open(struct sink *sink, size_t size) { *sink = (struct sink){.size = size, .arena = new_arena(size)}; }

static void sink_next(struct sink *sink) {
    sink->array = next_window(&sink->arena, sink->size);
    sink->seed += 100000007;
}

/* A download either fills this array and then says so, or shows its own memory to `sink_read`. */
static inline char *sink_array(struct sink *sink) { return sink->array; }
static inline void sink_filled(struct sink *sink) { (void)sink; }
static inline void sink_read(struct sink *sink, const void *from) { memcpy(sink->array, from, sink->size); }

static void sink_check(struct sink *sink) { check_data(sink->array, sink->size, sink->seed); }
