include %D%/shape/local.mk
include %D%/reduce/local.mk
include %D%/cut/local.mk
