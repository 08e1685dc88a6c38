/* ---- The download: clEnqueueMapBuffer ---- */

struct download {
    cl_mem buffer;
    void *mapped;
};

static void download_open(struct download *download, cl_command_queue queue, struct sink *sink) {
    download->buffer = new_buffer(DOWNLOAD_FLAG, sink->size);
}

/* Before the kernel is enqueued. */
static void download_prepare(struct download *download, struct sink *sink, cl_kernel kernel) {
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &download->buffer));
}

/* After it is enqueued. */
static void download_start(struct download *download, cl_command_queue queue, struct sink *sink) {
    download->mapped = map(queue, download->buffer, BLOCKING, CL_MAP_READ, sink->size);
}

static void download_finish(struct download *download, cl_command_queue queue, struct sink *sink) {
    if (!BLOCKING) CHECK(clFinish(queue));
    sink_read(sink, download->mapped);
    CHECK(clEnqueueUnmapMemObject(queue, download->buffer, download->mapped, 0, NULL, NULL));
}
