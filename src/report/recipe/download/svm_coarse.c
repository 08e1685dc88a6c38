/* ---- The download: coarse-grained shared virtual memory ---- */

struct download {
    void *memory;
};

static void download_open(struct download *download, cl_command_queue queue, struct sink *sink) {
    download->memory = new_svm(0, sink->size);
}

/* Before the kernel is enqueued. */
static void download_prepare(struct download *download, struct sink *sink, cl_kernel kernel) {
    CHECK(clSetKernelArgSVMPointer(kernel, 0, download->memory));
}

/* After it is enqueued. */
static void download_start(struct download *download, cl_command_queue queue, struct sink *sink) {
    CHECK(clEnqueueSVMMap(queue, BLOCKING, CL_MAP_READ, download->memory, sink->size, 0, NULL, NULL));
}

static void download_finish(struct download *download, cl_command_queue queue, struct sink *sink) {
    if (!BLOCKING) CHECK(clFinish(queue));
    sink_read(sink, download->memory);
    CHECK(clEnqueueSVMUnmap(queue, download->memory, 0, NULL, NULL));
}
