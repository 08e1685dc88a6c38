/* ---- The download: clImportMemoryARM of the array, for each frame ---- */

struct download {
    cl_mem buffer;
};

static void download_open(struct download *download, cl_command_queue queue, struct sink *sink) {}

/* Before the kernel is enqueued. */
static void download_prepare(struct download *download, struct sink *sink, cl_kernel kernel) {
    download->buffer = import(IMPORT_HOST, sink_array(sink), sink->size);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &download->buffer));
}

/* After it is enqueued. */
static void download_start(struct download *download, cl_command_queue queue, struct sink *sink) {}

static void download_finish(struct download *download, cl_command_queue queue, struct sink *sink) {
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(download->buffer));
    sink_filled(sink);
}
