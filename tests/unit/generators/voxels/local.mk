unit_sources += %D%/brute_force.c %D%/brute_force.h %D%/mesher_test.c
unit_sources += %D%/voxels_test.c
