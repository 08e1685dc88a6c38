/* ---- The download: clEnqueueCopyBuffer from the buffer that kernels use to one that the host maps ---- */

struct download {
    cl_mem buffer, mappable;
    void *mapped;
};

static void download_open(struct download *download, cl_command_queue queue, struct sink *sink) {
    download->buffer = new_buffer(0, sink->size);
    download->mappable = new_buffer(DOWNLOAD_FLAG, sink->size);
}

/* Before the kernel is enqueued. */
static void download_prepare(struct download *download, struct sink *sink, cl_kernel kernel) {
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &download->buffer));
}

/* After it is enqueued. */
static void download_start(struct download *download, cl_command_queue queue, struct sink *sink) {
    CHECK(clEnqueueCopyBuffer(queue, download->buffer, download->mappable, 0, 0, sink->size, 0, NULL, NULL));
    download->mapped = map(queue, download->mappable, BLOCKING, CL_MAP_READ, sink->size);
}

static void download_finish(struct download *download, cl_command_queue queue, struct sink *sink) {
    if (!BLOCKING) CHECK(clFinish(queue));
    sink_read(sink, download->mapped);
    CHECK(clEnqueueUnmapMemObject(queue, download->mappable, download->mapped, 0, NULL, NULL));
}
