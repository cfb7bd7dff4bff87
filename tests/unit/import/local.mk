unit_sources += \
	%D%/building_tags_test.c \
	%D%/geojson_test.c \
	%D%/files.c %D%/files.h \
	%D%/reading.c %D%/reading.h \
	%D%/ascii_grid_test.c \
	%D%/heights_test.c \
	%D%/png_heights_test.c \
	%D%/real_files_test.c \
	%D%/tiff_heights_test.c \
	%D%/vox_files.c %D%/vox_files.h \
	%D%/vox_test.c
include %D%/models/local.mk
