#include "unit/import/files.h"

#include "base/error.h"
#include "base/size.h"

#include <png.h>
#include <string.h>
#include <sys/mman.h>
#include <tiffio.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

unsigned pattern(unsigned x, unsigned y, unsigned channel)
{
    return (x * 7 + y * 13) % 100 + channel * 31;
}

int descriptor_of(const void *bytes, size_t size)
{
    int descriptor = memfd_create("heights", MFD_CLOEXEC);
    MM_ASSERT(descriptor >= 0 && write(descriptor, bytes, size) == (ssize_t)size);
    return descriptor;
}

static void append(struct file *file, const void *bytes, size_t size)
{
    MM_ASSERT(size <= sizeof file->bytes - file->size);
    memcpy(file->bytes + file->size, bytes, size);
    file->size += size;
}

struct file text_file(const char *text)
{
    struct file file = {0};
    append(&file, text, strlen(text));
    return file;
}

void append_gzipped(struct file *file, const void *bytes, size_t size)
{
    z_stream z = {.next_in = bytes,
                  .avail_in = (uInt)size,
                  .next_out = file->bytes + file->size,
                  .avail_out = (uInt)(sizeof file->bytes - file->size)};
    MM_ASSERT(deflateInit2(&z, 6, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    MM_ASSERT(deflate(&z, Z_FINISH) == Z_STREAM_END);
    file->size += z.total_out;
    deflateEnd(&z);
}

static void write_png_bytes(png_structp png, png_bytep bytes, size_t size)
{
    append(png_get_io_ptr(png), bytes, size);
}

struct file png_file(int color_type, int depth, bool interlaced)
{
    struct file file = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &file, write_png_bytes, NULL);
    png_set_IHDR(png, info, COLUMNS, ROWS, depth, color_type, interlaced, 0, 0);
    png_set_gAMA(png, info, 0.3);
    png_color palette[256];
    for (int i = 0; i < 256; i++)
        memset(&palette[i], 255 - i, sizeof palette[i]);
    if (color_type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, palette, 1 << depth);
    png_write_info(png, info);
    png_set_packing(png);
    unsigned channels = png_get_channels(png, info);
    for (int passes = png_set_interlace_handling(png); passes; passes--)
        for (unsigned y = 0; y < ROWS; y++) {
            uint8_t row[COLUMNS * 8], *at = row;
            for (unsigned i = 0; i < COLUMNS * channels; i++) {
                unsigned value = 661 * pattern(i / channels, y, i % channels) % (1U << depth);
                if (depth == 16)
                    *at++ = (uint8_t)(value >> 8);
                *at++ = (uint8_t)value;
            }
            png_write_row(png, row);
        }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    return file;
}

static void set_array(TIFF *tiff, uint32_t tag, TIFFDataType type, size_t count, const void *values)
{
    TIFFFieldInfo field = {tag, TIFF_VARIABLE2, TIFF_VARIABLE2, type, FIELD_CUSTOM, 1, 1, "geo"};
    if (!values)
        return;
    if (type == TIFF_ASCII)
        count = strlen(values) + 1;
    TIFFMergeFieldInfo(tiff, &field, 1);
    if (TIFFFieldPassCount(TIFFFieldWithTag(tiff, tag)))
        MM_ASSERT(TIFFSetField(tiff, tag, (uint32_t)count, values));
    else
        MM_ASSERT(TIFFSetField(tiff, tag, values));
}

static void set_geo_tags(TIFF *tiff, const struct tiff_recipe *recipe)
{
    uint16_t directory[20] = {1, 1, 0, 0};
    size_t count = 4;
    for (size_t i = 0; i < 4 && recipe->keys[i][0]; i++, count += 4, directory[3]++)
        memcpy(directory + count, (uint16_t[]){recipe->keys[i][0], 0, 1, recipe->keys[i][1]}, 8);
    set_array(tiff, 33550, TIFF_DOUBLE, 3, recipe->scale);
    set_array(tiff, 33922, TIFF_DOUBLE, 6, recipe->tie);
    set_array(tiff, 34264, TIFF_DOUBLE, 16, recipe->matrix);
    set_array(tiff, 34735, TIFF_SHORT, count, count > 4 ? directory : NULL);
    set_array(tiff, 34737, TIFF_ASCII, 0, recipe->names);
    set_array(tiff, 42112, TIFF_ASCII, 0, recipe->metadata);
    set_array(tiff, 42113, TIFF_ASCII, 0, recipe->nodata);
}

static void put_sample(const struct tiff_recipe *recipe, uint8_t *out, unsigned value)
{
    int64_t whole = (int64_t)value - (recipe->format == SAMPLEFORMAT_UINT ? 0 : 50);
    if (recipe->format != SAMPLEFORMAT_IEEEFP)
        memcpy(out, &whole, recipe->bits / 8U);
    else if (recipe->bits == 32)
        memcpy(out, &(float){(float)whole}, 4);
    else
        memcpy(out, &(double){(double)whole}, 8);
}

enum { TILE = 16, STRIP = 5 };

static void write_block(TIFF *tiff, const struct tiff_recipe *recipe, unsigned left, unsigned top,
                        uint16_t plane)
{
    _Alignas(double) uint8_t block[TILE * TILE * 8 * 4];
    unsigned columns = recipe->tiled ? TILE : COLUMNS, bands = recipe->planar ? 1 : recipe->bands;
    unsigned rows = recipe->tiled ? TILE : MM_MIN(STRIP, ROWS - top);
    uint8_t *at = block;
    for (unsigned i = 0; i < columns * rows * bands; i++, at += recipe->bits / 8)
        put_sample(
            recipe, at,
            pattern(left + i / bands % columns, top + i / bands / columns, plane + i % bands));
    if (recipe->tiled)
        TIFFWriteEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), block, at - block);
    else
        TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block, at - block);
}

static void append_bitmap(TIFF *tiff, uint32_t type, unsigned columns, unsigned rows)
{
    TIFFWriteDirectory(tiff);
    TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, type);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, columns);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, rows);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 1);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MASK);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, STRIP + 1);
    for (unsigned y = 0; y < rows; y++) {
        uint32_t bits = UINT32_MAX >> y;
        uint8_t row[] = {(uint8_t)(bits >> 24), (uint8_t)(bits >> 16), (uint8_t)(bits >> 8)};
        TIFFWriteScanline(tiff, row, y, 0);
    }
}

struct file tiff_file(struct tiff_recipe recipe)
{
    recipe.bands = recipe.bands ? recipe.bands : 1;
    int descriptor = memfd_create("tiff", MFD_CLOEXEC);
    TIFF *tiff = TIFFFdOpen(dup(descriptor), "tiff", recipe.mode ? recipe.mode : "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, COLUMNS);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, ROWS);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, recipe.bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, recipe.format);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, recipe.bands);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, MM_MAX(recipe.photometric, PHOTOMETRIC_MINISBLACK));
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG + recipe.planar);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, MM_MAX(recipe.compression, COMPRESSION_NONE));
    if (recipe.alpha)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_UNASSALPHA});
    if (recipe.photometric == PHOTOMETRIC_PALETTE) {
        uint16_t grays[256];
        for (int i = 0; i < 256; i++)
            grays[i] = (uint16_t)(257 * (255 - i));
        TIFFSetField(tiff, TIFFTAG_COLORMAP, grays, grays, grays);
    }
    if (recipe.predictor)
        TIFFSetField(tiff, TIFFTAG_PREDICTOR, recipe.predictor);
    if (recipe.tiled) {
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TILE);
        TIFFSetField(tiff, TIFFTAG_TILELENGTH, TILE);
    } else {
        TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, STRIP);
    }
    set_geo_tags(tiff, &recipe);
    uint16_t planes = recipe.planar ? recipe.bands : 1;
    for (uint16_t plane = 0; plane < planes; plane++)
        for (unsigned top = 0; top < ROWS; top += recipe.tiled ? TILE : STRIP)
            for (unsigned left = 0; left < COLUMNS; left += recipe.tiled ? TILE : COLUMNS)
                write_block(tiff, &recipe, left, top, plane);
    if (recipe.masked) {
        append_bitmap(tiff, FILETYPE_MASK | FILETYPE_REDUCEDIMAGE, COLUMNS / 2, ROWS / 2);
        append_bitmap(tiff, FILETYPE_MASK, COLUMNS, ROWS);
    }
    TIFFClose(tiff);
    struct file file = {0};
    file.size = (size_t)pread(descriptor, file.bytes, sizeof file.bytes, 0);
    close(descriptor);
    return file;
}
