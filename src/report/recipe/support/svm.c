/* ---- Shared virtual memory ---- */

static void *new_svm(cl_svm_mem_flags flags, size_t size) {
    void *memory = clSVMAlloc(context, CL_MEM_READ_WRITE | flags, size, 0);
    must(memory != NULL, "clSVMAlloc failed");
    return memory;
}
