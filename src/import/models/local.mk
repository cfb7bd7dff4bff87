core_sources += %D%/model_format.h
core_sources += \
	%D%/draft.c %D%/draft.h \
	%D%/names.c %D%/names.h \
	%D%/obj_model.c \
	%D%/polygon.c %D%/polygon.h \
	%D%/scanner.c %D%/scanner.h \
	%D%/stl_model.c \
	%D%/stl_text.c %D%/stl_text.h
include %D%/gltf/local.mk
