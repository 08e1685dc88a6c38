// A fixed amount of arithmetic, which stands for the user's kernels.

kernel void work(global uint *out, uint steps) {
    uint x = get_global_id(0);
    for (uint step = 0; step < steps; step++) x = (x ^ (x >> 15)) * 0x2c1b3c6du + step;
    // The compiler must keep the loop for this store, which almost never happens.
    if (x == 0x9e3779b9u) *out = x;
}
