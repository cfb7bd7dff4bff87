core_sources += \
	%D%/base64.c %D%/base64.h \
	%D%/bin.c \
	%D%/buffers.c %D%/buffers.h \
	%D%/descriptor.c %D%/descriptor.h \
	%D%/format.c %D%/format.h \
	%D%/gltf.c \
	%D%/gltf_document.c %D%/gltf_document.h \
	%D%/gltf_materials.c %D%/gltf_materials.h \
	%D%/gltf_nodes.c %D%/gltf_nodes.h \
	%D%/json.c \
	%D%/output.c %D%/output.h \
	%D%/plan.c %D%/plan.h \
	%D%/segments.h
include %D%/png/local.mk
