/* ---- The download: fine-grained shared virtual memory, which needs no map ---- */

struct download {
    void *memory;
};

static void download_open(struct download *download, cl_command_queue queue, struct sink *sink) {
    download->memory = new_svm(CL_MEM_SVM_FINE_GRAIN_BUFFER, sink->size);
}

/* Before the kernel is enqueued. */
static void download_prepare(struct download *download, struct sink *sink, cl_kernel kernel) {
    CHECK(clSetKernelArgSVMPointer(kernel, 0, download->memory));
}

/* After it is enqueued. */
static void download_start(struct download *download, cl_command_queue queue, struct sink *sink) {}

static void download_finish(struct download *download, cl_command_queue queue, struct sink *sink) {
    CHECK(clFinish(queue));
    sink_read(sink, download->memory);
}
