core_sources += \
	%D%/lattice.h \
	%D%/measure.c \
	%D%/source.c %D%/source.h \
	%D%/vec3.h

kernel_sources += %D%/lattice_kernel.c
