/* The plain cases as one would write them by hand, with no checks and no abstraction: the peer that shows whether
 * clbandwidth adds anything of its own to a figure.
 *
 * Usage: loop DEVICE-NAME. Each input line is "SERIES BYTES TRANSFERS", and is answered with the median seconds. */

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "staged.h"

#define MIB ((size_t)1 << 20)
#define MOST_TRANSFERS 1000
#define MOST_THREADS 64

static cl_context context;
static cl_command_queue queue;
static cl_kernel touch, produce;
static size_t words_per_item;

static void must(int holds, const char *what) {
    if (!holds) fprintf(stderr, "loop: %s failed\n", what), exit(2);
}

#define OK(call) must((call) == CL_SUCCESS, #call)

static cl_mem buffer(cl_mem_flags flags, size_t size) {
    cl_mem made = clCreateBuffer(context, CL_MEM_READ_WRITE | flags, size, NULL, NULL);
    must(made != NULL, "clCreateBuffer");
    return made;
}

static char *map(cl_mem memory, cl_map_flags flags, size_t size) {
    char *mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, 0, size, 0, NULL, NULL, NULL);
    must(mapped != NULL, "clEnqueueMapBuffer");
    return mapped;
}

static void launch(cl_kernel kernel, cl_mem memory, size_t items, size_t group) {
    OK(clSetKernelArg(kernel, 0, sizeof memory, &memory));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
}

static void open_device(const char *wanted) {
    static const char *source =
        "kernel void touch(global const uint *data, global uint *note) { *note = *data; }"
        "kernel void produce(global uint *data, uint run) {"
        "    for (uint i = get_global_id(0) * run, end = i + run; i < end; i++) data[i] = i * 0x9e3779b9;"
        "}";
    cl_platform_id platforms[16];
    cl_uint platform_count = 0;
    OK(clGetPlatformIDs(16, platforms, &platform_count));
    for (cl_uint p = 0; p < platform_count && !context; p++) {
        cl_device_id device;
        cl_device_type type;
        char name[256];
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) continue;
        OK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
        if (!strstr(name, wanted)) continue;
        OK(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
        words_per_item = type & CL_DEVICE_TYPE_CPU ? 16384 : 1;
        context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        queue = clCreateCommandQueue(context, device, 0, NULL);
    }
    must(queue != NULL, "finding the device");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    touch = clCreateKernel(program, "touch", NULL);
    produce = clCreateKernel(program, "produce", NULL);
    cl_mem note = buffer(0, 4);
    OK(clSetKernelArg(touch, 1, sizeof note, &note));
}

/* The next window of an arena, ordinary (0, 1) or pinned (2), so that the array is in no cache. */
static char *window(int which, size_t size) {
    static struct { char *memory; size_t length, next; } arenas[3];
    size_t length = (size > 32 * MIB ? size : 32 * MIB) + 64 * MIB;
    __auto_type arena = &arenas[which];
    if (arena->length < length) {
        arena->memory = which == 2 ? map(buffer(CL_MEM_ALLOC_HOST_PTR, length), CL_MAP_READ | CL_MAP_WRITE, length)
                                   : mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        must(arena->memory != MAP_FAILED, "mmap");
        for (size_t i = 0; i < length / 4; i++) ((unsigned *)arena->memory)[i] = i * 0x9e3779b9u;
        arena->length = length;
    }
    if (arena->next + size > arena->length) arena->next = 0;
    arena->next += size;
    return arena->memory + arena->next - size;
}

static char *pinned_for(size_t size) {
    static char *memory;
    static size_t length;
    if (length < size) {
        length = size > 32 * MIB ? size : 32 * MIB;
        memory = map(buffer(CL_MEM_ALLOC_HOST_PTR, length), CL_MAP_READ | CL_MAP_WRITE, length);
    }
    return memory;
}

struct share { char *to, *from; size_t size; int streams; };

static void *copy_share(void *argument) {
    struct share *share = argument;
    if (share->streams) copy_streaming(share->to, share->from, share->size);
    else memcpy(share->to, share->from, share->size);
    return NULL;
}

static void copy_on_all_cores(char *to, char *from, size_t size, int streams) {
    size_t count = 1;
    while (2 * count <= (size_t)sysconf(_SC_NPROCESSORS_ONLN) && count < MOST_THREADS) count *= 2;
    pthread_t threads[MOST_THREADS];
    struct share shares[MOST_THREADS];
    for (size_t t = 0; t < count; t++) {
        shares[t] = (struct share){to + t * (size / count), from + t * (size / count), size / count, streams};
        must(pthread_create(&threads[t], NULL, copy_share, &shares[t]) == 0, "pthread_create");
    }
    for (size_t t = 0; t < count; t++) pthread_join(threads[t], NULL);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

/* `size` is a power of two, 4 KiB or more. */
static double transfer(const char *series, size_t size, cl_mem first, cl_mem second) {
    int up = !!strstr(series, "upload"), down = !!strstr(series, "download"), mapped = !!strstr(series, "/map/");
    int on_device = !!strstr(series, "on-device"), streams = !!strstr(series, "streaming");
    char *array = on_device ? NULL : window(strstr(series, "pinned") ? 2 : !up, size);
    char *from = strstr(series, "host/") ? window(0, size) : NULL;
    char *staging = strstr(series, "/staged/") ? pinned_for(size) : NULL;
    if (down || on_device) {
        cl_uint run = size / 4 < words_per_item ? size / 4 : words_per_item;
        OK(clSetKernelArg(produce, 1, sizeof run, &run));
        launch(produce, first, size / 4 / run, words_per_item > 1 ? 1 : 256);
        OK(clFinish(queue));
    }

    double start = now();
    if (from) {
        copy_on_all_cores(array, from, size, streams);
    } else if (on_device) {
        OK(clEnqueueCopyBuffer(queue, first, second, 0, 0, size, 0, NULL, NULL));
    } else if (staging) {
        staged_transfer(queue, first, array, staging, size, up);
    } else if (mapped) {
        char *memory = map(first, up ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ, size);
        memcpy(up ? memory : array, up ? array : memory, size);
        OK(clEnqueueUnmapMemObject(queue, first, memory, 0, NULL, NULL));
    } else if (up) {
        OK(clEnqueueWriteBuffer(queue, first, CL_FALSE, 0, size, array, 0, NULL, NULL));
    } else {
        OK(clEnqueueReadBuffer(queue, first, CL_TRUE, 0, size, array, 0, NULL, NULL));
    }
    if (up) launch(touch, first, 1, 1);
    if (!down || mapped) OK(clFinish(queue));
    return now() - start;
}

static int ascending(const void *a, const void *b) {
    return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

int main(int count, char **arguments) {
    must(count == 2, "reading the device's name from the command line");
    open_device(arguments[1]);
    char series[100];
    size_t size, transfers, buffer_size = 0;
    cl_mem plain = NULL, other = NULL, mappable = NULL;
    while (scanf("%99s %zu %zu", series, &size, &transfers) == 3) {
        must(0 < transfers && transfers <= MOST_TRANSFERS, "reading the number of transfers");
        if (size != buffer_size) {
            if (plain) clReleaseMemObject(plain), clReleaseMemObject(other), clReleaseMemObject(mappable);
            plain = buffer(0, size), other = buffer(0, size), mappable = buffer(CL_MEM_ALLOC_HOST_PTR, size);
            buffer_size = size;
        }
        /* The first transfer warms up. */
        double times[1 + MOST_TRANSFERS], *counted = times + 1;
        for (size_t i = 0; i <= transfers; i++) times[i] = transfer(series, size, strstr(series, "alloc-host-ptr") ? mappable : plain, other);
        qsort(counted, transfers, sizeof *times, ascending);
        printf("%.9g\n", (counted[(transfers - 1) / 2] + counted[transfers / 2]) / 2);
        fflush(stdout);
    }
}
