/* ---- Frames on a fixed schedule. Each set of buffers has its own queue, so that the sets can overlap ---- */

#include <errno.h>

#ifdef UPLOAD_BYTES
static const size_t upload_sizes[] = {UPLOAD_BYTES};
#define EACH_UPLOAD(i) for (size_t i = 0; i < COUNT(upload_sizes); i++)
#endif
#ifdef DOWNLOAD_BYTES
static const size_t download_sizes[] = {DOWNLOAD_BYTES};
#define EACH_DOWNLOAD(i) for (size_t i = 0; i < COUNT(download_sizes); i++)
#endif

static struct set {
    cl_command_queue queue;
    cl_mem verdict;
#ifdef UPLOAD_BYTES
    struct source sources[COUNT(upload_sizes)];
    struct upload uploads[COUNT(upload_sizes)];
#endif
#ifdef DOWNLOAD_BYTES
    struct sink sinks[COUNT(download_sizes)];
    struct download downloads[COUNT(download_sizes)];
#endif
} sets[SETS];

static void open_set(struct set *set) {
    set->queue = new_queue();
    set->verdict = new_verdict();
#ifdef UPLOAD_BYTES
    EACH_UPLOAD(i) source_open(&set->sources[i], whole_lines(upload_sizes[i]));
    EACH_UPLOAD(i) upload_open(&set->uploads[i], set->queue, &set->sources[i]);
    EACH_UPLOAD(i) source_next(&set->sources[i]);
#endif
#ifdef DOWNLOAD_BYTES
    EACH_DOWNLOAD(i) sink_open(&set->sinks[i], whole_lines(download_sizes[i]));
    EACH_DOWNLOAD(i) download_open(&set->downloads[i], set->queue, &set->sinks[i]);
#endif
}

static void start_frame(struct set *set) {
#ifdef UPLOAD_BYTES
    CHECK(clSetKernelArg(consume, 3, sizeof set->verdict, &set->verdict));
    EACH_UPLOAD(i) {
        upload_start(&set->uploads[i], set->queue, &set->sources[i], consume);
        launch(set->queue, consume, set->sources[i].size, set->sources[i].seed);
    }
#endif
    /* Your kernels go here. */
#ifdef DOWNLOAD_BYTES
    EACH_DOWNLOAD(i) {
        sink_next(&set->sinks[i]);
        download_prepare(&set->downloads[i], &set->sinks[i], produce);
        launch(set->queue, produce, set->sinks[i].size, set->sinks[i].seed);
    }
    EACH_DOWNLOAD(i) download_start(&set->downloads[i], set->queue, &set->sinks[i]);
#endif
    CHECK(clFlush(set->queue));
}

/* Returns when the host had finished with the output. */
static double finish_frame(struct set *set) {
#ifdef DOWNLOAD_BYTES
    EACH_DOWNLOAD(i) download_finish(&set->downloads[i], set->queue, &set->sinks[i]);
    EACH_DOWNLOAD(i) sink_check(&set->sinks[i]);
#endif
    CHECK(clFinish(set->queue));
#ifdef UPLOAD_BYTES
    EACH_UPLOAD(i) upload_end(&set->uploads[i]);
#endif
    double finished = now();
#ifdef UPLOAD_BYTES
    EACH_UPLOAD(i) source_next(&set->sources[i]);
#endif
    return finished;
}

static void sleep_until(double time) {
    struct timespec until = {.tv_sec = (time_t)time};
    until.tv_nsec = (long)((time - (double)until.tv_sec) * 1e9);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR) {}
}

int main(int argc, char **argv) {
    size_t count = 3 * FPS < 10 ? 10 : 3 * FPS > 1000 ? 1000 : (size_t)(3 * FPS);
    double *latencies = start(argc, argv, &count);
    for (struct set *set = sets; set < sets + SETS; set++) {
        open_set(set);
        /* The first use of a kernel or a buffer is slow. */
        start_frame(set);
        finish_frame(set);
    }

    /* A frame that is due starts if a set is free. Otherwise the oldest is finished, or else the host sleeps. */
    double first_due = now();
    for (size_t started = 0, finished = 0; finished < count;) {
        double due = first_due + (double)started / FPS;
        if (started < count && started - finished < SETS && now() >= due) {
            start_frame(&sets[started++ % SETS]);
        } else if (finished < started) {
            latencies[finished] = finish_frame(&sets[finished % SETS]) - (first_due + (double)finished / FPS);
            finished++;
        } else {
            sleep_until(due);
        }
    }

    for (struct set *set = sets; set < sets + SETS; set++) check_verdict(set->queue, set->verdict);
    printf("median latency: %.4f ms\n", median(latencies, count) * 1e3);
    printf("worst latency: %.4f ms\n", latencies[count - 1] * 1e3);
    puts("data: ok");
    return 0;
}
