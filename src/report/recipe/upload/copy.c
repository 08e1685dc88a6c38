/* ---- The upload: the host maps one buffer, and clEnqueueCopyBuffer fills the one that kernels use ---- */

struct upload {
    cl_mem mappable, buffer;
};

static void upload_open(struct upload *upload, cl_command_queue queue, struct source *source) {
    upload->mappable = new_buffer(UPLOAD_FLAG, source->size);
    upload->buffer = new_buffer(0, source->size);
}

static void upload_start(struct upload *upload, cl_command_queue queue, struct source *source, cl_kernel kernel) {
    void *mapped = map(queue, upload->mappable, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, source->size);
    source_write(source, mapped);
    CHECK(clEnqueueUnmapMemObject(queue, upload->mappable, mapped, 0, NULL, NULL));
    CHECK(clEnqueueCopyBuffer(queue, upload->mappable, upload->buffer, 0, 0, source->size, 0, NULL, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &upload->buffer));
}

/* The kernel has run. */
static void upload_end(struct upload *upload) {}
