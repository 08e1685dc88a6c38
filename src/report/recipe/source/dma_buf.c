/* ---- Your input: it arrives in a dma-buf ---- */

struct source {
    size_t size;
    uint32_t seed;
    struct dma_buf frame;
    int is_being_read;
};

static void source_open(struct source *source, size_t size) {
    *source = (struct source){.size = size, .frame = new_dma_buf(size)};
}

/* This stands for the camera. */
static void source_next(struct source *source) {
    if (source->is_being_read) sync_dma_buf(&source->frame, DMA_BUF_SYNC_END | DMA_BUF_SYNC_READ);
    source->is_being_read = 0;
    source->seed += 1000003;
    sync_dma_buf(&source->frame, DMA_BUF_SYNC_START | DMA_BUF_SYNC_WRITE);
    write_data(source->frame.memory, source->size, source->seed);
    sync_dma_buf(&source->frame, DMA_BUF_SYNC_END | DMA_BUF_SYNC_WRITE);
}

/* The input as an array, which stays readable until the next one arrives. */
static inline char *source_array(struct source *source) {
    sync_dma_buf(&source->frame, DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ);
    source->is_being_read = 1;
    return source->frame.memory;
}

static inline void source_write(struct source *source, void *to) { memcpy(to, source_array(source), source->size); }
