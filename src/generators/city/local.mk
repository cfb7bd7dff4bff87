core_sources += %D%/site.h

include %D%/architecture/local.mk
