unit_sources +=

include %D%/architecture/local.mk
