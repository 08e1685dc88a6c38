/* ---- Your input: it arrives in an array of your own ---- */

struct source {
    size_t size;
    uint32_t seed;
    char *array;
    struct arena arena;
};

static void source_open(struct source *source, size_t size) {
    *source = (struct source){.size = size, .arena = new_arena(size)};
}

/* The next input arrives. */
static void source_next(struct source *source) {
    source->array = next_window(&source->arena, source->size);
    source->seed = (uint32_t)((size_t)(source->array - source->arena.memory) / 4);
}

/* The input as an array, which must not change until the kernel has run. */
static inline char *source_array(struct source *source) { return source->array; }

static inline void source_write(struct source *source, void *to) { memcpy(to, source->array, source->size); }
