unit_sources += %D%/globe_test.c %D%/library_test.c %D%/tile_test.c
