core_sources += %D%/heights.h %D%/inspect.h
