/* ---- The device, the test data and two kernels that stand for yours ---- */

#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* With one set of buffers the host has nothing else to do, and a blocking call is often faster. */
#define BLOCKING (SETS == 1 ? CL_TRUE : CL_FALSE)

static cl_platform_id platform;
static cl_device_id device;
static int is_cpu;
static cl_context context;
static cl_kernel consume, produce;
static size_t vector_bytes, item_bytes, group_size;

static void must(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "error: %s\n", what);
    exit(1);
}

static void check(cl_int code, const char *call) {
    if (code == CL_SUCCESS) return;
    fprintf(stderr, "error %d from %s\n", code, call);
    exit(1);
}

#define CHECK(call) check(call, #call)

static inline size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }
static inline size_t whole_pages(size_t size) { return round_up(size, (size_t)sysconf(_SC_PAGESIZE)); }

/* Every transfer is whole cache lines, which Arm's imports need and the kernels below assume. */
static inline size_t whole_lines(size_t size) { return round_up(size, 64); }

/* Page-aligned memory. It is written once, so that no transfer pays for its first use. */
static inline char *new_pages(size_t size) {
    void *pages = NULL;
    must(posix_memalign(&pages, whole_pages(1), whole_pages(size)) == 0, "out of memory");
    return memset(pages, 1, whole_pages(size));
}

static inline cl_mem buffer_over(cl_mem_flags flag, size_t size, void *memory) {
    cl_int code;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | flag, size, memory, &code);
    check(code, "clCreateBuffer");
    return buffer;
}

/* A buffer to keep. Where the flag needs host memory, that is touched only through OpenCL from then on. */
static inline cl_mem new_buffer(cl_mem_flags flag, size_t size) {
    int needs_memory = (flag & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
    return buffer_over(flag, size, needs_memory ? new_pages(size) : NULL);
}

/* Each map may return another address. */
static inline void *map(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags access, size_t size) {
    cl_int code;
    void *mapped = clEnqueueMapBuffer(queue, buffer, blocking, access, 0, size, 0, NULL, NULL, &code);
    check(code, "clEnqueueMapBuffer");
    return mapped;
}

/* Memory that a device reaches directly: a buffer of its own that stays mapped. */
static inline char *new_pinned(cl_command_queue queue, size_t size) {
    cl_mem buffer = new_buffer(CL_MEM_ALLOC_HOST_PTR, size);
    return memset(map(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, size), 1, size);
}

static inline cl_command_queue new_queue(void) {
    cl_int code;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
    check(code, "clCreateCommandQueue");
    return queue;
}

/* Word i of the test data is mix((seed + i) * STEP), so the host and the device can each check every byte. */
#define STEP 0x9e3779b9u
typedef uint32_t words __attribute__((vector_size(16), may_alias));

static inline void write_data(void *memory, size_t size, uint32_t seed) {
    words *to = memory, x = (seed + (words){0, 1, 2, 3}) * STEP;
#pragma GCC unroll 4
    for (size_t i = 0; i < size / sizeof x; i++, x += 4 * STEP) to[i] = x ^ (x >> 15);
}

static inline void check_data(const void *memory, size_t size, uint32_t seed) {
    const words *from = memory;
    words wrong = {0}, x = (seed + (words){0, 1, 2, 3}) * STEP;
#pragma GCC unroll 4
    for (size_t i = 0; i < size / sizeof x; i++, x += 4 * STEP) wrong |= from[i] ^ x ^ (x >> 15);
    must((wrong[0] | wrong[1] | wrong[2] | wrong[3]) == 0, "the download gave wrong data");
}

static const char *kernels =
    "#define EACH_VECTOR uint i = get_global_id(0) * RUN, end = min(i + RUN, count);"
    "    VECTOR x = (seed + i * WIDTH + LANES) * 0x9e3779b9u;"
    "    for (; i < end; i++, x += WIDTH * 0x9e3779b9u)\n"
    "kernel void produce(global VECTOR *data, uint count, uint seed) {\n"
    "    EACH_VECTOR data[i] = x ^ (x >> 15);\n"
    "}\n"
    "kernel void consume(global const VECTOR *data, uint count, uint seed, global uint *is_wrong) {\n"
    "    VECTOR wrong = 0;\n"
    "    EACH_VECTOR wrong |= data[i] ^ x ^ (x >> 15);\n"
    "    if (any(wrong != 0)) atomic_or(is_wrong, 1);\n"
    "}\n";

/* The first device whose name has `wanted` in it. */
static int find_device(cl_device_type type, const char *wanted) {
    cl_platform_id platforms[16];
    cl_uint platform_count = 0, device_count = 0;
    CHECK(clGetPlatformIDs(COUNT(platforms), platforms, &platform_count));
    for (cl_uint p = 0; p < platform_count && p < COUNT(platforms); p++) {
        cl_device_id devices[16];
        if (clGetDeviceIDs(platforms[p], type, COUNT(devices), devices, &device_count) != CL_SUCCESS) continue;
        for (cl_uint d = 0; d < device_count && d < COUNT(devices); d++) {
            char name[1024];
            if (clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL) != CL_SUCCESS) continue;
            if (!strstr(name, wanted)) continue;
            platform = platforms[p];
            device = devices[d];
            printf("device: %s\n", name);
            return 1;
        }
    }
    return 0;
}

static cl_kernel new_kernel(cl_program program, const char *name) {
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    check(code, "clCreateKernel");
    size_t limit;
    CHECK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL));
    if (limit < group_size) group_size = limit;
    return kernel;
}

static void open_device(const char *wanted) {
    must(find_device(CL_DEVICE_TYPE_GPU, wanted) || find_device(CL_DEVICE_TYPE_ALL, wanted), "no such device");
    cl_int code;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    context = clCreateContext(properties, 1, &device, NULL, NULL, &code);
    check(code, "clCreateContext");

    /* A CPU core is fastest in one long loop, and a GPU when neighbouring work-items take neighbouring vectors. */
    cl_device_type type;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
    size_t item_limits[16];
    CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof item_limits, item_limits, NULL));
    vector_bytes = is_cpu ? 64 : 16;
    item_bytes = is_cpu ? 64 * KIB : vector_bytes;
    group_size = is_cpu ? 1 : item_limits[0] < 256 ? item_limits[0] : 256;
    char options[200];
    snprintf(options, sizeof options, "-D VECTOR=uint%zu -D WIDTH=%zu -D RUN=%zu -D LANES=(VECTOR)(0,1,2,3%s)",
             vector_bytes / 4, vector_bytes / 4, item_bytes / vector_bytes,
             is_cpu ? ",4,5,6,7,8,9,10,11,12,13,14,15" : "");

    cl_program program = clCreateProgramWithSource(context, 1, &kernels, NULL, &code);
    check(code, "clCreateProgramWithSource");
    CHECK(clBuildProgram(program, 1, &device, options, NULL, NULL));
    consume = new_kernel(program, "consume");
    produce = new_kernel(program, "produce");
}

/* The transfer has set the first argument. */
static void launch(cl_command_queue queue, cl_kernel kernel, size_t size, cl_uint seed) {
    cl_uint count = (cl_uint)(size / vector_bytes);
    size_t items = round_up((size + item_bytes - 1) / item_bytes, group_size);
    CHECK(clSetKernelArg(kernel, 1, sizeof count, &count));
    CHECK(clSetKernelArg(kernel, 2, sizeof seed, &seed));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group_size, 0, NULL, NULL));
}

/* Where `consume` notes wrong data. */
static inline cl_mem new_verdict(void) { return buffer_over(CL_MEM_COPY_HOST_PTR, sizeof(cl_uint), &(cl_uint){0}); }

static inline void check_verdict(cl_command_queue queue, cl_mem verdict) {
    cl_uint is_wrong = 1;
    CHECK(clEnqueueReadBuffer(queue, verdict, CL_TRUE, 0, sizeof is_wrong, &is_wrong, 0, NULL, NULL));
    must(!is_wrong, "the upload gave wrong data");
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int ascending(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Sorts the times. */
static double median(double *times, size_t count) {
    qsort(times, count, sizeof *times, ascending);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

/* Reads the command line, and returns room for `*count` times. */
static double *start(int argc, char **argv, size_t *count) {
    if (argc > 2) *count = strtoul(argv[2], NULL, 10);
    must(argc <= 3 && *count > 0, "the arguments are [PART-OF-THE-DEVICE'S-NAME [COUNT]]");
    open_device(argc > 1 ? argv[1] : "");
    double *times = calloc(*count, sizeof *times);
    must(times != NULL, "out of memory");
    return times;
}
