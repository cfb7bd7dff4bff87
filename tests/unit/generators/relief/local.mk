unit_sources += %D%/relief_test.c
