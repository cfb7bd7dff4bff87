core_sources += \
	%D%/cells.c \
	%D%/collapse.c \
	%D%/deviation.c \
	%D%/dress.c \
	%D%/library.c %D%/library.h \
	%D%/mend.c \
	%D%/nearest.c %D%/nearest.h \
	%D%/optimize.c \
	%D%/refit.c %D%/refit.h \
	%D%/search.c \
	%D%/simplify.c %D%/simplify.h \
	%D%/weld_op.c
