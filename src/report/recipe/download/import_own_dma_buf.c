/* ---- The download: your own dma-buf, imported once. The host does not touch the data ---- */

struct download {
    cl_mem buffer;
};

static void download_open(struct download *download, cl_command_queue queue, struct sink *sink) {
    download->buffer = import(IMPORT_DMA_BUF, &sink->frame.descriptor, sink->frame.length);
}

/* Before the kernel is enqueued. */
static void download_prepare(struct download *download, struct sink *sink, cl_kernel kernel) {
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &download->buffer));
}

/* After it is enqueued. */
static void download_start(struct download *download, cl_command_queue queue, struct sink *sink) {}

static void download_finish(struct download *download, cl_command_queue queue, struct sink *sink) {
    CHECK(clFinish(queue));
}
