core_sources += %D%/op.h %D%/registry.c
include %D%/shape/local.mk
include %D%/reduce/local.mk
include %D%/cut/local.mk
