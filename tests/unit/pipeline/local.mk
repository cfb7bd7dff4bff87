unit_sources += %D%/globe_test.c %D%/library_test.c %D%/mesh_test.c %D%/tile_test.c
