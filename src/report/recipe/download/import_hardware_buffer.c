/* ---- The download: an imported AHardwareBuffer ---- */

struct download {
    void *frame;
    cl_mem buffer;
};

static void download_open(struct download *download, cl_command_queue queue, struct sink *sink) {
    download->frame = new_hardware_buffer(sink->size);
    download->buffer = import(IMPORT_HARDWARE_BUFFER, download->frame, SIZE_MAX);
}

/* Before the kernel is enqueued. */
static void download_prepare(struct download *download, struct sink *sink, cl_kernel kernel) {
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &download->buffer));
}

/* After it is enqueued. */
static void download_start(struct download *download, cl_command_queue queue, struct sink *sink) {}

static void download_finish(struct download *download, cl_command_queue queue, struct sink *sink) {
    CHECK(clFinish(queue));
    void *memory;
    CHECK(AHardwareBuffer_lock(download->frame, CPU_READ_OFTEN, NO_FENCE, NULL, &memory));
    sink_read(sink, memory);
    CHECK(AHardwareBuffer_unlock(download->frame, NULL));
}
