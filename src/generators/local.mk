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
	%D%/mesh.c \
	%D%/quads.c \
	%D%/recipe.c %D%/recipe.h \
	%D%/registry.c \
	%D%/samples.c %D%/samples.h

sample_files = %D%/samples/amphora.glb.gz %D%/samples/island.asc.gz %D%/samples/town.geojson.gz \
	%D%/samples/lighthouse.vox.gz
EXTRA_DIST += $(sample_files) %D%/samples/amphora.js %D%/samples/island.js %D%/samples/town.js \
	%D%/samples/lighthouse.js
CLEANFILES += sample_bytes.c
nodist_libcore_la_SOURCES = sample_bytes.c

sample_bytes.c: $(sample_files) src/base/embed.sh
	$(AM_V_GEN)$(embed) mm_sample_files $(srcdir)/%D%/samples \
		$$(echo $(sample_files) | sed 's|%D%/samples/||g') >$@.new && mv $@.new $@

kernel_sources += %D%/grids/patch_kernel.c
include %D%/round/local.mk
include %D%/faceted/local.mk
include %D%/swept/local.mk
include %D%/relief/local.mk
include %D%/terrain/local.mk
include %D%/heightmap/local.mk
include %D%/hex/local.mk
include %D%/voxels/local.mk
include %D%/dungeon/local.mk
include %D%/city/local.mk
