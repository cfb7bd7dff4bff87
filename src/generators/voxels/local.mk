core_sources += %D%/mesher.h
