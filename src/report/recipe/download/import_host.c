/* ---- The download: host memory that is imported once ---- */

struct download {
    char *pages;
    cl_mem buffer;
};

static void download_open(struct download *download, cl_command_queue queue, struct sink *sink) {
    download->pages = new_pages(sink->size);
    download->buffer = import(IMPORT_HOST, download->pages, whole_pages(sink->size));
}

/* Before the kernel is enqueued. */
static void download_prepare(struct download *download, struct sink *sink, cl_kernel kernel) {
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &download->buffer));
}

/* After it is enqueued. */
static void download_start(struct download *download, cl_command_queue queue, struct sink *sink) {}

static void download_finish(struct download *download, cl_command_queue queue, struct sink *sink) {
    CHECK(clFinish(queue));
    sink_read(sink, download->pages);
}
