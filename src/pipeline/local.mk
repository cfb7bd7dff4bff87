core_sources += %D%/mesh.c %D%/mesh.h
