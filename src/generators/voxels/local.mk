core_sources += \
	%D%/faces.h \
	%D%/masks.h \
	%D%/mesher.c %D%/mesher.h \
	%D%/vertices.c %D%/vertices.h
kernel_sources += %D%/faces_kernel.c %D%/masks_kernel.c
core_sources += %D%/voxels.c
core_sources += %D%/caves.c %D%/edits.c %D%/edits.h %D%/ground.c %D%/landscape.c %D%/materials.c \
    %D%/materials.h %D%/trees.c %D%/voxel_terrain.c %D%/world.h
