unit_sources +=

include %D%/architecture/local.mk
unit_sources += %D%/buildings_test.c
unit_sources += \
	%D%/city_layout_test.c \
	%D%/city_mesh_test.c \
	%D%/town.c %D%/town.h
