// The kernels that use, make and check the data, in OpenCL C 1.2 without 64-bit integers.
//
// The host defines WIDTH (words to a vector), RUN (words to a work-item) and, where the data is an image, IMAGE.
// All kernels take the same arguments:
//   data    what is transferred
//   extent  its whole 32-bit words, and the 0 to 3 bytes after them
//   value   x, y, z: the pattern's start, step and flip; w: the launch's serial number
//   other   the witness buffer, or where to copy to

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#ifdef IMAGE
#define INPUT read_only image2d_t
#define OUTPUT write_only image2d_t
#define PIXEL(i) (int2)((i) % get_image_width(data), (i) / get_image_width(data))
#define WORD(i) as_uint(convert_uchar4(read_imageui(data, PIXEL(i))))
#define SET_WORD(i, word) write_imageui(data, PIXEL(i), convert_uint4(as_uchar4(word)))
#else
#define INPUT global const uint *
#define OUTPUT global uint *
#define WORD(i) data[i]
#define SET_WORD(i, word) data[i] = (word)
#define TAIL(space, buffer, i) ((space uchar *)(buffer + extent.x))[i]
#define VECTOR JOIN(uint, WIDTH)
#define AT(space, buffer, i) (*(space VECTOR *)(buffer + (i)))
#define LANES JOIN(vload, WIDTH)(0, lanes)
constant uint lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#endif

#define KERNEL(name, type) kernel void name(type data, uint2 extent, uint4 value, global uint *other)

// Mesa 26.2's compiler crashes on an image that is passed to a function, unless that is always inlined.
#define HELPER __attribute__((always_inline)) static

// A work-item takes its run of words as vectors, then what is left singly. The first one also takes the tail.
#define MY_RUN uint i = min((uint)get_global_id(0) * RUN, extent.x), end = min(i + RUN, extent.x)
#define EACH_VECTOR for (; i + WIDTH <= end; i += WIDTH)
#define EACH_WORD for (; i < end; i++)
#define EACH_TAIL_BYTE for (uint byte = 0; get_global_id(0) == 0 && byte < extent.y; byte++)

// memory/pattern.rs has the host's half.
#define MIX(x) ((x) ^ ((x) >> 15) ^ value.z)
#define PATTERN(i) MIX(value.x + (i) * value.y)

// The layout of the witness buffer, as in witness.rs.
enum { FIRST_BAD, ACTUAL, VERIFIED, MISMATCHED, MISMATCH_AT, MISMATCH_EXPECTED, MISMATCH_ACTUAL, ENDS, SLOTS = 256 };

// The word after the whole ones holds the tail, filled up with zeros.
HELPER uint word_or_tail(INPUT data, uint2 extent, uint i) {
#ifndef IMAGE
    if (i == extent.x) {
        uint word = 0;
        for (uint byte = 0; byte < extent.y; byte++) word |= (uint)TAIL(global const, data, byte) << (8 * byte);
        return word;
    }
#endif
    return WORD(i);
}

HELPER void note_ends(INPUT data, uint2 extent, uint serial, global uint *witness) {
    uint first = word_or_tail(data, extent, 0);
    uint last = word_or_tail(data, extent, extent.x - (extent.y == 0)) >> (8 * ((extent.y + 3) % 4));
    witness[ENDS + serial % SLOTS] = (first & 0xff) | (last & 0xff) << 8 | serial << 16;
}

// One work-item: makes the driver deliver the data, and notes its first and last byte.
KERNEL(touch, INPUT) {
    note_ends(data, extent, value.w, other);
}

KERNEL(produce, OUTPUT) {
    MY_RUN;
#ifndef IMAGE
    VECTOR x = value.x + (i + LANES) * value.y;
    EACH_VECTOR {
        AT(global, data, i) = MIX(x);
        x += WIDTH * value.y;
    }
    EACH_TAIL_BYTE TAIL(global, data, byte) = PATTERN(extent.x) >> (8 * byte);
#endif
    EACH_WORD SET_WORD(i, PATTERN(i));
}

// One work-item: comes before `verify`.
KERNEL(forget, INPUT) {
    other[FIRST_BAD] = UINT_MAX;
}

// Compares this work-item's share with the pattern. If a word is wrong, gives its index and what it should be and is.
HELPER bool finds_mismatch(INPUT data, uint2 extent, uint4 value, uint3 *found) {
    MY_RUN;
#ifndef IMAGE
    uint start = i;
    VECTOR x = value.x + (i + LANES) * value.y, differences = 0;
    EACH_VECTOR {
        differences |= AT(global const, data, i) ^ MIX(x);
        x += WIDTH * value.y;
    }
    if (any(differences != 0)) i = start;
#endif
    EACH_WORD {
        *found = (uint3)(i, PATTERN(i), WORD(i));
        if ((*found).y != (*found).z) return true;
    }
    if (get_global_id(0) != 0 || extent.y == 0) return false;
    *found = (uint3)(extent.x, PATTERN(extent.x) & ((1u << (8 * extent.y)) - 1), word_or_tail(data, extent, extent.x));
    return (*found).y != (*found).z;
}

// Notes where the first wrong word is. Only a second launch finds that index there already, and notes the word.
KERNEL(verify, INPUT) {
    uint3 found;
    if (get_global_id(0) == 0) other[VERIFIED] = value.w;
    if (finds_mismatch(data, extent, value, &found) && atomic_min(other + FIRST_BAD, found.x) == found.x)
        other[ACTUAL] = found.z;
}

#ifndef IMAGE
// Reads and compares every byte. Of the work-items that find a wrong word, one notes it.
KERNEL(consume, INPUT) {
    uint3 found;
    if (finds_mismatch(data, extent, value, &found) && atomic_xchg(other + MISMATCHED, value.w) != value.w)
        vstore3(found, 0, other + MISMATCH_AT);
    if (get_global_id(0) == 0) note_ends(data, extent, value.w, other);
}

KERNEL(invert, OUTPUT) {
    MY_RUN;
    EACH_VECTOR AT(global, data, i) = ~AT(global, data, i);
    EACH_WORD data[i] = ~data[i];
    EACH_TAIL_BYTE TAIL(global, data, byte) ^= 0xff;
}

KERNEL(copy, INPUT) {
    MY_RUN;
    EACH_VECTOR AT(global, other, i) = AT(global const, data, i);
    EACH_WORD other[i] = data[i];
    EACH_TAIL_BYTE TAIL(global, other, byte) = TAIL(global const, data, byte);
}
#endif
