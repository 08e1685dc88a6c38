/* ---- The upload: fine-grained shared virtual memory, which needs no map ---- */

struct upload {
    void *memory;
};

static void upload_open(struct upload *upload, cl_command_queue queue, struct source *source) {
    upload->memory = new_svm(CL_MEM_SVM_FINE_GRAIN_BUFFER, source->size);
}

static void upload_start(struct upload *upload, cl_command_queue queue, struct source *source, cl_kernel kernel) {
    source_write(source, upload->memory);
    CHECK(clSetKernelArgSVMPointer(kernel, 0, upload->memory));
}

/* The kernel has run. */
static void upload_end(struct upload *upload) {}
