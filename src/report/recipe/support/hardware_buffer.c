/* ---- Android's AHardwareBuffer. With the NDK, include <android/hardware_buffer.h> and link -landroid instead ---- */

#include <dlfcn.h>

enum { FORMAT_BLOB = 0x21, CPU_READ_OFTEN = 3, CPU_WRITE_OFTEN = 3 << 4, GPU_DATA_BUFFER = 1 << 24, NO_FENCE = -1 };

struct description {
    uint32_t width, height, layers, format;
    uint64_t usage;
    uint32_t stride, reserved;
    uint64_t reserved_too;
};

static int (*AHardwareBuffer_allocate)(const struct description *, void **buffer);
static int (*AHardwareBuffer_lock)(void *buffer, uint64_t usage, int32_t fence, const void *rectangle, void **memory);
static int (*AHardwareBuffer_unlock)(void *buffer, int32_t *fence);

static void *new_hardware_buffer(size_t size) {
    const char *name = getenv("CLBANDWIDTH_ANDROID_LIBRARY");
    void *library = dlopen(name ? name : "libandroid.so", RTLD_NOW);
    must(library != NULL, "cannot load libandroid.so");
    AHardwareBuffer_allocate = dlsym(library, "AHardwareBuffer_allocate");
    AHardwareBuffer_lock = dlsym(library, "AHardwareBuffer_lock");
    AHardwareBuffer_unlock = dlsym(library, "AHardwareBuffer_unlock");
    must(AHardwareBuffer_allocate && AHardwareBuffer_lock && AHardwareBuffer_unlock, "there is no AHardwareBuffer");

    struct description description = {.width = (uint32_t)size, .height = 1, .layers = 1, .format = FORMAT_BLOB};
    description.usage = CPU_READ_OFTEN | CPU_WRITE_OFTEN | GPU_DATA_BUFFER;
    must(description.width == size, "too large for an AHardwareBuffer");
    void *buffer;
    CHECK(AHardwareBuffer_allocate(&description, &buffer));
    return buffer;
}
