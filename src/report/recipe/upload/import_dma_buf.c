/* ---- The upload: an imported dma-buf ---- */

struct upload {
    struct dma_buf frame;
    cl_mem buffer;
};

static void upload_open(struct upload *upload, cl_command_queue queue, struct source *source) {
    upload->frame = new_dma_buf(source->size);
    if (!IMPORTS_EACH_FRAME) upload->buffer = import(IMPORT_DMA_BUF, &upload->frame.descriptor, upload->frame.length);
}

static void upload_start(struct upload *upload, cl_command_queue queue, struct source *source, cl_kernel kernel) {
    if (IMPORTS_EACH_FRAME) upload->buffer = import(IMPORT_DMA_BUF, &upload->frame.descriptor, upload->frame.length);
    sync_dma_buf(&upload->frame, DMA_BUF_SYNC_START | DMA_BUF_SYNC_WRITE);
    source_write(source, upload->frame.memory);
    sync_dma_buf(&upload->frame, DMA_BUF_SYNC_END | DMA_BUF_SYNC_WRITE);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &upload->buffer));
}

/* The kernel has run. */
static void upload_end(struct upload *upload) {
    if (IMPORTS_EACH_FRAME) CHECK(clReleaseMemObject(upload->buffer));
}
