// Mesa's stand-in for the kernel driver has no fences, and its OpenCL driver waits on one after each transfer.
// These replace libdrm's functions. No work is ever pending, so a fence is a descriptor that always polls as ready.
#include <stdint.h>
#include <sys/eventfd.h>

int drmSyncobjExportSyncFile(int device, uint32_t object, int *fence) {
    *fence = eventfd(1, EFD_CLOEXEC);
    return *fence < 0 ? -1 : 0;
}

int drmSyncobjImportSyncFile(int device, uint32_t object, int fence) {
    return 0;
}
