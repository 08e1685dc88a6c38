/* ---- cl_arm_import_memory. Give what it returns to kernels only: common drivers refuse to map, read or copy it ---- */

enum { IMPORT_TYPE = 0x40B2, IMPORT_HOST = 0x40B3, IMPORT_DMA_BUF = 0x40B4, IMPORT_HARDWARE_BUFFER = 0x41E2 };

static cl_mem import(intptr_t type, void *memory, size_t size) {
    static cl_mem (*clImportMemoryARM)(cl_context, cl_mem_flags, const intptr_t *, void *, size_t, cl_int *);
    if (!clImportMemoryARM) clImportMemoryARM = clGetExtensionFunctionAddressForPlatform(platform, "clImportMemoryARM");
    must(clImportMemoryARM != NULL, "the driver lacks clImportMemoryARM");
    cl_int code;
    cl_mem buffer = clImportMemoryARM(context, CL_MEM_READ_WRITE, (intptr_t[]){IMPORT_TYPE, type, 0}, memory, size, &code);
    check(code, "clImportMemoryARM");
    return buffer;
}
