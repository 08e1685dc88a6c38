/* ---- The upload: clEnqueueMapBuffer ---- */

struct upload {
    cl_mem buffer;
};

static void upload_open(struct upload *upload, cl_command_queue queue, struct source *source) {
    upload->buffer = new_buffer(UPLOAD_FLAG, source->size);
}

static void upload_start(struct upload *upload, cl_command_queue queue, struct source *source, cl_kernel kernel) {
    void *mapped = map(queue, upload->buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, source->size);
    source_write(source, mapped);
    CHECK(clEnqueueUnmapMemObject(queue, upload->buffer, mapped, 0, NULL, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &upload->buffer));
}

/* The kernel has run. */
static void upload_end(struct upload *upload) {}
