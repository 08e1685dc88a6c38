/* ---- The upload: your own dma-buf, imported once. The host does not touch the data ---- */

struct upload {
    cl_mem buffer;
};

static void upload_open(struct upload *upload, cl_command_queue queue, struct source *source) {
    upload->buffer = import(IMPORT_DMA_BUF, &source->frame.descriptor, source->frame.length);
}

static void upload_start(struct upload *upload, cl_command_queue queue, struct source *source, cl_kernel kernel) {
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &upload->buffer));
}

/* The kernel has run. */
static void upload_end(struct upload *upload) {}
