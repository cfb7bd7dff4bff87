unit_sources +=

include %D%/architecture/local.mk
unit_sources += %D%/buildings_test.c
