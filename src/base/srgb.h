#ifndef MM_BASE_SRGB_H
#define MM_BASE_SRGB_H

/* The linear value of an sRGB one in 0..1 (IEC 61966-2-1). */
double mm_from_srgb(double encoded);

/* The same for 0 to 255, from a table. */
double mm_from_srgb_byte(unsigned byte);

#endif
