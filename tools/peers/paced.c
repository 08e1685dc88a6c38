/* Paced frames as one would write them by hand: the peer that shows whether `clbandwidth frame` adds anything of its
 * own to a latency. A frame is uploaded, a kernel checks it, a kernel writes the result, and the host sums that.
 *
 * Usage: paced DEVICE-NAME. Each input line is "METHOD UPLOAD-BYTES DOWNLOAD-BYTES FPS FRAMES", where METHOD is
 * read-write or map and the sizes are multiples of 64. It is answered with the median latency in seconds. */

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MOST_FRAMES 10000
#define STEP 0x9e3779b9u

static const char *source =
    "#define LANES (uint4)(0, 1, 2, 3)\n"
    "#define EACH_VECTOR for (uint i = get_global_id(0) * RUN, end = min(i + RUN, count); i < end; i++)\n"
    "kernel void check(global const uint4 *data, uint count, uint first, global uint *wrong) {"
    "    uint4 differences = 0;"
    "    EACH_VECTOR differences |= data[i] ^ (first + 4 * i + LANES);"
    "    if (any(differences != 0)) *wrong = 1;"
    "}"
    "kernel void produce(global uint4 *data, uint count, uint first) {"
    "    EACH_VECTOR data[i] = first + 4 * i + LANES;"
    "}";

static cl_context context;
static cl_command_queue queue;
static cl_kernel check, produce;
static cl_mem wrong;
static size_t vectors_per_item, group;

static void must(int holds, const char *what) {
    if (!holds) fprintf(stderr, "paced: %s failed\n", what), exit(2);
}

#define OK(call) must((call) == CL_SUCCESS, #call)

static cl_mem buffer(cl_mem_flags flags, size_t size, void *contents) {
    cl_mem made = clCreateBuffer(context, CL_MEM_READ_WRITE | flags, size, contents, NULL);
    must(made != NULL, "clCreateBuffer");
    return made;
}

static void open_device(const char *wanted) {
    cl_platform_id platforms[16];
    cl_uint platform_count = 0, none = 0;
    cl_device_type type = 0;
    OK(clGetPlatformIDs(16, platforms, &platform_count));
    for (cl_uint p = 0; p < platform_count && !queue; p++) {
        cl_device_id device;
        char name[256] = "";
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
            OK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
        if (*name && strstr(name, wanted)) {
            OK(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
            context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
            queue = clCreateCommandQueue(context, device, 0, NULL);
        }
    }
    must(queue != NULL, "finding the device");
    int is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
    vectors_per_item = is_cpu ? 4096 : 1;
    group = is_cpu ? 1 : 128;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, is_cpu ? "-D RUN=4096u" : "-D RUN=1u", NULL, NULL));
    check = clCreateKernel(program, "check", NULL);
    produce = clCreateKernel(program, "produce", NULL);
    wrong = buffer(CL_MEM_COPY_HOST_PTR, sizeof none, &none);
    OK(clSetKernelArg(check, 3, sizeof wrong, &wrong));
}

static void run_kernel(cl_kernel kernel, cl_mem data, size_t size, cl_uint first) {
    cl_uint count = size / 16;
    size_t per_group = vectors_per_item * group, items = (count + per_group - 1) / per_group * group;
    OK(clSetKernelArg(kernel, 0, sizeof data, &data));
    OK(clSetKernelArg(kernel, 1, sizeof count, &count));
    OK(clSetKernelArg(kernel, 2, sizeof first, &first));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
}

static void copy_through_map(cl_mem data, cl_map_flags access, void *array, size_t size) {
    void *mapped = clEnqueueMapBuffer(queue, data, CL_TRUE, access, 0, size, 0, NULL, NULL, NULL);
    must(mapped != NULL, "clEnqueueMapBuffer");
    access == CL_MAP_READ ? memcpy(array, mapped, size) : memcpy(mapped, array, size);
    OK(clEnqueueUnmapMemObject(queue, data, mapped, 0, NULL, NULL));
}

static uint32_t *counting_from(uint32_t first, size_t size) {
    uint32_t *array = aligned_alloc(64, size);
    must(array != NULL, "aligned_alloc");
    for (size_t i = 0; i < size / 4; i++) array[i] = first + i;
    return array;
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static int by_size(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static double median_latency(int maps, size_t up, size_t down, double fps, int frames) {
    static int64_t latencies[1 + MOST_FRAMES];
    uint32_t *camera[2] = {counting_from(0, up), counting_from(STEP, up)}, *result = counting_from(0, down);
    cl_mem_flags flags = maps ? CL_MEM_ALLOC_HOST_PTR : 0;
    cl_mem input = buffer(flags, up, NULL), output = buffer(flags, down, NULL);

    int64_t due = nanoseconds();
    for (int frame = 0; frame <= frames; frame++) {
        struct timespec wake = {due / 1000000000, due % 1000000000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);

        uint32_t *picture = camera[frame % 2], first = frame * STEP, sum = 0;
        if (maps) copy_through_map(input, CL_MAP_WRITE_INVALIDATE_REGION, picture, up);
        else OK(clEnqueueWriteBuffer(queue, input, CL_FALSE, 0, up, picture, 0, NULL, NULL));
        run_kernel(check, input, up, picture[0]);
        run_kernel(produce, output, down, first);
        if (maps) copy_through_map(output, CL_MAP_READ, result, down);
        else OK(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, down, result, 0, NULL, NULL));
        /* Volatile keeps the loop at four bytes a load, whatever the compiler would make of it. */
        size_t words = down / 4;
#pragma GCC unroll 8
        for (size_t i = 0; i < words; i++) sum += ((volatile uint32_t *)result)[i];
        must(sum == (uint32_t)(words * first + (uint64_t)words * (words - 1) / 2), "checking the download");

        int64_t done = nanoseconds();
        OK(clFlush(queue));
        latencies[frame] = done - due;
        /* The first frame puts the buffers to use, and does not count. */
        due = (frame == 0 ? done : due) + (int64_t)(1e9 / fps);
    }

    cl_uint was_wrong;
    OK(clEnqueueReadBuffer(queue, wrong, CL_TRUE, 0, sizeof was_wrong, &was_wrong, 0, NULL, NULL));
    must(!was_wrong, "checking the upload");
    clReleaseMemObject(input), clReleaseMemObject(output);
    free(camera[0]), free(camera[1]), free(result);
    qsort(latencies + 1, frames, sizeof *latencies, by_size);
    return latencies[(1 + frames) / 2] / 1e9;
}

int main(int count, char **arguments) {
    must(count == 2, "reading the device's name from the command line");
    open_device(arguments[1]);
    char method[20];
    size_t up, down;
    double fps;
    int frames;
    while (scanf("%19s %zu %zu %lf %d", method, &up, &down, &fps, &frames) == 5) {
        must(0 < frames && frames <= MOST_FRAMES && fps > 0, "reading the frames and their rate");
        printf("%.9g\n", median_latency(strcmp(method, "map") == 0, up, down, fps, frames));
        fflush(stdout);
    }
}
