/* ---- A dma-buf. A camera or a codec gives you its own; this one comes from a DMA heap ---- */

#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/dma-heap.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

struct dma_buf {
    int descriptor;
    size_t length;
    char *memory;
};

static void control(int descriptor, unsigned long request, void *argument, const char *failure) {
    while (ioctl(descriptor, request, argument) < 0) must(errno == EINTR || errno == EAGAIN, failure);
}

static struct dma_buf new_dma_buf(size_t size) {
    const char *path = getenv("CLBANDWIDTH_DMA_HEAP");
    int heap = open(path ? path : "/dev/dma_heap/system", O_RDONLY | O_CLOEXEC);
    must(heap >= 0, "cannot open the DMA heap: get access to it, or name another in CLBANDWIDTH_DMA_HEAP");
    struct dma_heap_allocation_data allocation = {.len = whole_pages(size), .fd_flags = O_RDWR | O_CLOEXEC};
    control(heap, DMA_HEAP_IOCTL_ALLOC, &allocation, "DMA_HEAP_IOCTL_ALLOC failed");
    close(heap);
    struct dma_buf buffer = {.descriptor = (int)allocation.fd, .length = whole_pages(size)};
    buffer.memory = mmap(NULL, buffer.length, PROT_READ | PROT_WRITE, MAP_SHARED, buffer.descriptor, 0);
    must(buffer.memory != MAP_FAILED, "cannot map the dma-buf");
    return buffer;
}

/* Each access by the host lies between a START and an END. They keep the caches right, and wait for no kernel. */
static inline void sync_dma_buf(struct dma_buf *buffer, uint64_t flags) {
    control(buffer->descriptor, DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){flags}, "DMA_BUF_IOCTL_SYNC failed");
}
