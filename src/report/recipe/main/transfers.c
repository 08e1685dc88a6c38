/* ---- Times each direction alone, from an idle queue to the return of clFinish, with a kernel on every byte ---- */

#define WARM_UPS 3

#ifdef UPLOAD_BYTES
static void time_uploads(cl_command_queue queue, double *times, size_t count) {
    struct source source;
    struct upload upload;
    source_open(&source, whole_lines(UPLOAD_BYTES));
    upload_open(&upload, queue, &source);
    cl_mem verdict = new_verdict();
    CHECK(clSetKernelArg(consume, 3, sizeof verdict, &verdict));
    for (size_t i = 0; i < WARM_UPS + count; i++) {
        source_next(&source);
        double begun = now();
        upload_start(&upload, queue, &source, consume);
        launch(queue, consume, source.size, source.seed);
        CHECK(clFinish(queue));
        upload_end(&upload);
        if (i >= WARM_UPS) times[i - WARM_UPS] = now() - begun;
    }
    check_verdict(queue, verdict);
    printf("upload: %.4f ms\n", median(times, count) * 1e3);
}
#endif

#ifdef DOWNLOAD_BYTES
static void time_downloads(cl_command_queue queue, double *times, size_t count) {
    struct sink sink;
    struct download download;
    sink_open(&sink, whole_lines(DOWNLOAD_BYTES));
    download_open(&download, queue, &sink);
    for (size_t i = 0; i < WARM_UPS + count; i++) {
        sink_next(&sink);
        double begun = now();
        download_prepare(&download, &sink, produce);
        launch(queue, produce, sink.size, sink.seed);
        download_start(&download, queue, &sink);
        download_finish(&download, queue, &sink);
        CHECK(clFinish(queue));
        if (i >= WARM_UPS) times[i - WARM_UPS] = now() - begun;
        /* A check between two timed downloads would change what the caches hold. */
        if (i < WARM_UPS - 1 || i == WARM_UPS + count - 1) sink_check(&sink);
    }
    printf("download: %.4f ms\n", median(times, count) * 1e3);
}
#endif

int main(int argc, char **argv) {
    size_t count = 51;
    double *times = start(argc, argv, &count);
    cl_command_queue queue = new_queue();
#ifdef UPLOAD_BYTES
    time_uploads(queue, times, count);
#endif
#ifdef DOWNLOAD_BYTES
    time_downloads(queue, times, count);
#endif
    puts("data: ok");
    return 0;
}
