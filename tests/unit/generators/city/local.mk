unit_sources += \
	%D%/buildings_test.c \
	%D%/city_layout_test.c \
	%D%/city_mesh_test.c \
	%D%/town.c %D%/town.h

include %D%/architecture/local.mk
