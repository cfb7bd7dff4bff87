core_sources += \
	%D%/mesh.c %D%/mesh.h \
	%D%/printable.c %D%/printable.h
