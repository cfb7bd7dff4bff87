core_sources += \
	%D%/generator.h \
	%D%/grids/box.c \
	%D%/grids/hexagon_grid.c \
	%D%/grids/patch.c %D%/grids/patch.h \
	%D%/grids/plane.c \
	%D%/grids/square_grid.c \
	%D%/grids/triangle_grid.c \
	%D%/land.h \
	%D%/quads.c \
	%D%/registry.c

kernel_sources += %D%/grids/patch_kernel.c
include %D%/round/local.mk
include %D%/faceted/local.mk
include %D%/swept/local.mk
include %D%/relief/local.mk
include %D%/terrain/local.mk
include %D%/heightmap/local.mk
