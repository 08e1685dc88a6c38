/* ---- The download: the device fills pinned memory, while threads copy out the chunks that are complete ---- */

/* A GPU writes slowly to memory that is still in the cores' caches, so each download takes the next part of a ring. */
#define RING (32 * MIB)

struct download {
    cl_mem buffer;
    char *ring, *pinned;
    cl_event *reads;
};

static void download_open(struct download *download, cl_command_queue queue, struct sink *sink) {
    download->buffer = new_buffer(DOWNLOAD_FLAG, sink->size);
    download->pinned = download->ring = new_pinned(queue, sink->size > RING ? sink->size : RING);
    download->reads = calloc(sink->size / chunk_size(sink->size) + 1, sizeof(cl_event));
    must(download->reads != NULL, "out of memory");
    start_helpers();
}

/* Before the kernel is enqueued. */
static void download_prepare(struct download *download, struct sink *sink, cl_kernel kernel) {
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &download->buffer));
}

/* After it is enqueued. */
static void download_start(struct download *download, cl_command_queue queue, struct sink *sink) {
    size_t size = sink->size, chunk = chunk_size(size);
    if (threads_for(size) == 1) {
        CHECK(clEnqueueReadBuffer(queue, download->buffer, BLOCKING, 0, size, sink_array(sink), 0, NULL, NULL));
        return;
    }
    /* Otherwise the threads would spin for as long as the kernel runs. */
    if (BLOCKING) CHECK(clFinish(queue));
    size_t next = download->pinned - download->ring + round_up(size, PIECE);
    download->pinned = download->ring + (next + size <= RING ? next : 0);
    for (size_t at = 0; at < size; at += chunk) {
        size_t length = size - at < chunk ? size - at : chunk;
        cl_event *read = &download->reads[at / chunk];
        CHECK(clEnqueueReadBuffer(queue, download->buffer, CL_FALSE, at, length, download->pinned + at, 0, NULL, read));
    }
    CHECK(clFlush(queue));
}

static void download_finish(struct download *download, cl_command_queue queue, struct sink *sink) {
    size_t size = sink->size, chunk = chunk_size(size);
    if (!BLOCKING) CHECK(clFinish(queue));
    if (threads_for(size) > 1) {
        begin_copy(sink_array(sink), download->pinned, size, 0);
        for (size_t at = 0; at < size; at += chunk) {
            CHECK(clWaitForEvents(1, &download->reads[at / chunk]));
            CHECK(clReleaseEvent(download->reads[at / chunk]));
            allow_copy_up_to(at + chunk);
        }
        end_copy();
    }
    sink_filled(sink);
}
