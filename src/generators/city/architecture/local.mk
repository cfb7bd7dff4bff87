core_sources += \
	%D%/building.c \
	%D%/materials.c
