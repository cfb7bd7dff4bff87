core_sources += \
	%D%/camera.c %D%/camera.h \
	%D%/canvas.c %D%/canvas.h \
	%D%/depth.c %D%/depth.h \
	%D%/encoder.c %D%/encoder.h \
	%D%/occlusion.c %D%/occlusion.h \
	%D%/picture.c \
	%D%/raster.h \
	%D%/scene.c %D%/scene.h \
	%D%/shading.c %D%/shading.h
