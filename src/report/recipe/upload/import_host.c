/* ---- The upload: host memory that is imported once ---- */

struct upload {
    char *pages;
    cl_mem buffer;
};

static void upload_open(struct upload *upload, cl_command_queue queue, struct source *source) {
    upload->pages = new_pages(source->size);
    upload->buffer = import(IMPORT_HOST, upload->pages, whole_pages(source->size));
}

static void upload_start(struct upload *upload, cl_command_queue queue, struct source *source, cl_kernel kernel) {
    source_write(source, upload->pages);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &upload->buffer));
}

/* The kernel has run. */
static void upload_end(struct upload *upload) {}
