/* ---- The download: clCreateBuffer on the array, for each frame ---- */

struct download {
    cl_command_queue queue;
    cl_mem buffer;
    void *mapped;
};

static void download_open(struct download *download, cl_command_queue queue, struct sink *sink) {
    *download = (struct download){.queue = queue};
}

/* Before the kernel is enqueued. */
static void download_prepare(struct download *download, struct sink *sink, cl_kernel kernel) {
    /* The last frame's array was valid only while it was mapped. */
    if (download->buffer) {
        CHECK(clEnqueueUnmapMemObject(download->queue, download->buffer, download->mapped, 0, NULL, NULL));
        CHECK(clReleaseMemObject(download->buffer));
    }
    download->buffer = buffer_over(CL_MEM_USE_HOST_PTR, sink->size, sink_array(sink));
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &download->buffer));
}

/* After it is enqueued. */
static void download_start(struct download *download, cl_command_queue queue, struct sink *sink) {
    /* Only a map brings the array up to date. */
    download->mapped = map(queue, download->buffer, BLOCKING, CL_MAP_READ, sink->size);
}

static void download_finish(struct download *download, cl_command_queue queue, struct sink *sink) {
    if (!BLOCKING) CHECK(clFinish(queue));
    sink_filled(sink);
}
