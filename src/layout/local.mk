core_sources += \
	%D%/check.c \
	%D%/lattice.c %D%/lattice.h \
	%D%/layout.c %D%/layout.h \
	%D%/packer.c %D%/packer.h \
	%D%/plan.c %D%/plan.h \
	%D%/space.c %D%/space.h

kernel_sources += %D%/pack_kernels.c
