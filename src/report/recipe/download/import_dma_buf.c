/* ---- The download: a dma-buf that is imported once ---- */

struct download {
    struct dma_buf frame;
    cl_mem buffer;
};

static void download_open(struct download *download, cl_command_queue queue, struct sink *sink) {
    download->frame = new_dma_buf(sink->size);
    download->buffer = import(IMPORT_DMA_BUF, &download->frame.descriptor, download->frame.length);
}

/* Before the kernel is enqueued. */
static void download_prepare(struct download *download, struct sink *sink, cl_kernel kernel) {
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &download->buffer));
}

/* After it is enqueued. */
static void download_start(struct download *download, cl_command_queue queue, struct sink *sink) {}

static void download_finish(struct download *download, cl_command_queue queue, struct sink *sink) {
    CHECK(clFinish(queue));
    sync_dma_buf(&download->frame, DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ);
    sink_read(sink, download->frame.memory);
    sync_dma_buf(&download->frame, DMA_BUF_SYNC_END | DMA_BUF_SYNC_READ);
}
