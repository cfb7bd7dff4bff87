core_sources += \
	%D%/generator.h \
	%D%/grids/box.c \
	%D%/grids/hexagon_grid.c \
	%D%/grids/patch.c %D%/grids/patch.h \
	%D%/grids/plane.c \
	%D%/grids/square_grid.c \
	%D%/grids/triangle_grid.c \
	%D%/group/group.c \
	%D%/group/join.c %D%/group/join.h \
	%D%/land.h \
	%D%/quads.c \
	%D%/recipe.c %D%/recipe.h \
	%D%/registry.c \
	%D%/samples.c %D%/samples.h

EXTRA_DIST += %D%/samples/island.asc.gz %D%/samples/island.js
CLEANFILES += sample_island.c
nodist_libcore_la_SOURCES = sample_island.c

sample_island.c: %D%/samples/island.asc.gz
	$(AM_V_GEN){ echo '#include "generators/samples.h"' && \
		echo 'const unsigned char mm_sample_island[] = {' && \
		od -An -v -tu1 $(srcdir)/%D%/samples/island.asc.gz | sed 's/[0-9][0-9]*/&,/g' && \
		echo '};' && \
		echo 'const size_t mm_sample_island_size = sizeof mm_sample_island;'; \
	} >$@.new && mv $@.new $@

kernel_sources += %D%/grids/patch_kernel.c
include %D%/round/local.mk
include %D%/faceted/local.mk
include %D%/swept/local.mk
include %D%/relief/local.mk
include %D%/terrain/local.mk
include %D%/heightmap/local.mk
include %D%/hex/local.mk
