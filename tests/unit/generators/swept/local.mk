unit_sources += \
	%D%/swept_test.c \
	%D%/triangulate_test.c
