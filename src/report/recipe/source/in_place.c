/* ---- Your input: you compute it, wherever the upload wants it ---- */

struct source {
    size_t size;
    uint32_t seed;
    char *array;
};

static void source_open(struct source *source, size_t size) { *source = (struct source){.size = size}; }

static void source_next(struct source *source) { source->seed += 1000003; }

/* Your code goes here. It must write every byte, and should read none: `to` may be uncached. */
static inline void source_write(struct source *source, void *to) { write_data(to, source->size, source->seed); }

/* The input as an array, which must not change until the kernel has run. */
static inline char *source_array(struct source *source) {
    if (!source->array) source->array = new_pages(source->size);
    source_write(source, source->array);
    return source->array;
}
