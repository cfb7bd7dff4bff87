core_sources += \
	%D%/model.h \
	%D%/relief.c %D%/relief.h \
	%D%/rim.c \
	%D%/shading.h \
	%D%/sides.c \
	%D%/spans.c \
	%D%/surface.c

kernel_sources += %D%/shading_kernel.c
