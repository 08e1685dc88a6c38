/* ---- Arrays that are in no cache, as a camera's frames are not: a window that moves over more than caches hold ---- */

struct arena {
    char *memory;
    size_t length, next;
};

static struct arena new_arena(size_t size) {
    size_t length = 64 * MIB + whole_pages(size < 32 * MIB ? 32 * MIB : size);
    struct arena arena = {new_pages(length), length, 0};
    write_data(arena.memory, length, 0);
    return arena;
}

static char *next_window(struct arena *arena, size_t size) {
    if (arena->next + size > arena->length) arena->next = 0;
    char *window = arena->memory + arena->next;
    arena->next += whole_pages(size);
    return window;
}
