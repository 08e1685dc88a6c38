/* ---- The upload: coarse-grained shared virtual memory ---- */

struct upload {
    void *memory;
};

static void upload_open(struct upload *upload, cl_command_queue queue, struct source *source) {
    upload->memory = new_svm(0, source->size);
}

static void upload_start(struct upload *upload, cl_command_queue queue, struct source *source, cl_kernel kernel) {
    CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, upload->memory, source->size, 0, NULL, NULL));
    source_write(source, upload->memory);
    CHECK(clEnqueueSVMUnmap(queue, upload->memory, 0, NULL, NULL));
    CHECK(clSetKernelArgSVMPointer(kernel, 0, upload->memory));
}

/* The kernel has run. */
static void upload_end(struct upload *upload) {}
