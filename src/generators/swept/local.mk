core_sources += \
	%D%/extrude.c \
	%D%/outline.c %D%/outline.h \
	%D%/path.c %D%/path.h \
	%D%/swept.h \
	%D%/tube.c
