unit_sources += \
	%D%/cache_test.c \
	%D%/conditions_test.c \
	%D%/own_machine_test.c \
	%D%/scheduler_test.c \
	%D%/stream_test.c
