/* ---- Your output: it must end up in a dma-buf ---- */

struct sink {
    size_t size;
    uint32_t seed;
    struct dma_buf frame;
};

static void sink_open(struct sink *sink, size_t size) { *sink = (struct sink){.size = size, .frame = new_dma_buf(size)}; }

static void sink_next(struct sink *sink) { sink->seed += 100000007; }

/* A download either fills this array and then says so, or shows its own memory to `sink_read`. */
static inline char *sink_array(struct sink *sink) {
    sync_dma_buf(&sink->frame, DMA_BUF_SYNC_START | DMA_BUF_SYNC_WRITE);
    return sink->frame.memory;
}

static inline void sink_filled(struct sink *sink) { sync_dma_buf(&sink->frame, DMA_BUF_SYNC_END | DMA_BUF_SYNC_WRITE); }

static inline void sink_read(struct sink *sink, const void *from) {
    memcpy(sink_array(sink), from, sink->size);
    sink_filled(sink);
}

static void sink_check(struct sink *sink) {
    sync_dma_buf(&sink->frame, DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ);
    check_data(sink->frame.memory, sink->size, sink->seed);
    sync_dma_buf(&sink->frame, DMA_BUF_SYNC_END | DMA_BUF_SYNC_READ);
}
