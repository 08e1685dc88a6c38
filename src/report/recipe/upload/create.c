/* ---- The upload: clCreateBuffer on the array, for each frame ---- */

struct upload {
    cl_mem buffer;
};

static void upload_open(struct upload *upload, cl_command_queue queue, struct source *source) {}

static void upload_start(struct upload *upload, cl_command_queue queue, struct source *source, cl_kernel kernel) {
    upload->buffer = buffer_over(UPLOAD_FLAG, source->size, source_array(source));
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &upload->buffer));
}

/* The kernel has run. */
static void upload_end(struct upload *upload) { CHECK(clReleaseMemObject(upload->buffer)); }
