unit_sources += %D%/library_test.c
