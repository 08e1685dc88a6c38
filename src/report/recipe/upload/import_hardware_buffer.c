/* ---- The upload: an imported AHardwareBuffer ---- */

struct upload {
    void *frame;
    cl_mem buffer;
};

static void upload_open(struct upload *upload, cl_command_queue queue, struct source *source) {
    upload->frame = new_hardware_buffer(source->size);
    if (!IMPORTS_EACH_FRAME) upload->buffer = import(IMPORT_HARDWARE_BUFFER, upload->frame, SIZE_MAX);
}

static void upload_start(struct upload *upload, cl_command_queue queue, struct source *source, cl_kernel kernel) {
    if (IMPORTS_EACH_FRAME) upload->buffer = import(IMPORT_HARDWARE_BUFFER, upload->frame, SIZE_MAX);
    void *memory;
    CHECK(AHardwareBuffer_lock(upload->frame, CPU_WRITE_OFTEN, NO_FENCE, NULL, &memory));
    source_write(source, memory);
    CHECK(AHardwareBuffer_unlock(upload->frame, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &upload->buffer));
}

/* The kernel has run. */
static void upload_end(struct upload *upload) {
    if (IMPORTS_EACH_FRAME) CHECK(clReleaseMemObject(upload->buffer));
}
