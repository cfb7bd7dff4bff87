core_sources += \
	%D%/body.c %D%/body.h \
	%D%/cap.c %D%/cap.h \
	%D%/clip.c %D%/clip.h \
	%D%/cut.c \
	%D%/divide.c %D%/divide.h \
	%D%/fill.c %D%/fill.h \
	%D%/fracture.c \
	%D%/haul.c %D%/haul.h \
	%D%/mend.c %D%/mend.h \
	%D%/outline.c %D%/outline.h \
	%D%/separate.c %D%/separate.h \
	%D%/sites.c %D%/sites.h \
	%D%/solids.c %D%/solids.h
