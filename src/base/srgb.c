#include "base/srgb.h"

#include <pthread.h>

/* The power 2.4 is a square times its fifth root, by Newton's method: pow() varies by machine. */
double mm_from_srgb(double encoded)
{
    if (encoded <= 0.04045)
        return encoded / 12.92;
    double base = (encoded + 0.055) / 1.055, square = base * base, root = 1;
    for (int step = 0; step < 12; step++)
        root = (4 * root + square / (root * root * root * root)) / 5;
    return square * root;
}

static double by_byte[256];

static void fill_table(void)
{
    for (int byte = 0; byte < 256; byte++)
        by_byte[byte] = mm_from_srgb(byte / 255.0);
}

double mm_from_srgb_byte(unsigned byte)
{
    static pthread_once_t filled = PTHREAD_ONCE_INIT;
    pthread_once(&filled, fill_table);
    return by_byte[byte];
}
