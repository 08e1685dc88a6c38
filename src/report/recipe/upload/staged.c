/* ---- The upload: threads copy into pinned memory, while the device takes the chunks that are complete ---- */

struct upload {
    cl_mem buffer;
    char *pinned;
};

static void upload_open(struct upload *upload, cl_command_queue queue, struct source *source) {
    upload->buffer = new_buffer(UPLOAD_FLAG, source->size);
    upload->pinned = new_pinned(queue, source->size);
    start_helpers();
}

static void upload_start(struct upload *upload, cl_command_queue queue, struct source *source, cl_kernel kernel) {
    size_t size = source->size, chunk = chunk_size(size);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &upload->buffer));
    if (threads_for(size) == 1) {
        CHECK(clEnqueueWriteBuffer(queue, upload->buffer, CL_FALSE, 0, size, source_array(source), 0, NULL, NULL));
        return;
    }
    begin_copy(upload->pinned, source_array(source), size, size);
    for (size_t at = 0; at < size; at += chunk) {
        size_t length = size - at < chunk ? size - at : chunk;
        copy_until(at + length);
        CHECK(clEnqueueWriteBuffer(queue, upload->buffer, CL_FALSE, at, length, upload->pinned + at, 0, NULL, NULL));
        CHECK(clFlush(queue));
    }
    end_copy();
}

/* The kernel has run. */
static void upload_end(struct upload *upload) {}
