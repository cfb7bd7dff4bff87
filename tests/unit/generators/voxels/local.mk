unit_sources += %D%/brute_force.c %D%/brute_force.h %D%/mesher_test.c
