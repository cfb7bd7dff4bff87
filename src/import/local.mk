core_sources += \
	%D%/ascii_grid.c \
	%D%/building_tags.c %D%/building_tags.h \
	%D%/geojson.c %D%/geojson.h %D%/geojson_text.c \
	%D%/geotiff.c %D%/geotiff.h \
	%D%/headerless.c \
	%D%/height_format.h \
	%D%/heights.c %D%/heights.h \
	%D%/input.c %D%/input.h \
	%D%/inspect.c %D%/inspect.h \
	%D%/mistakes.c %D%/mistakes.h \
	%D%/pixel.c %D%/pixel.h \
	%D%/png_heights.c \
	%D%/tiff_file.c %D%/tiff_file.h \
	%D%/tiff_heights.c \
	%D%/vox/chunk.c %D%/vox/chunk.h \
	%D%/vox/scene.c %D%/vox/scene.h \
	%D%/vox/vox.c %D%/vox/vox.h
include %D%/models/local.mk
