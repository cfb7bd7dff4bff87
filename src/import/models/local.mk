core_sources += %D%/model_format.h
include %D%/gltf/local.mk
