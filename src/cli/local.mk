bin_PROGRAMS = meshmill
meshmill_SOURCES = \
	%D%/command.h \
	%D%/flags.c %D%/flags.h \
	%D%/main.c \
	%D%/serve.c
meshmill_LDADD = libserver.la libcore.la
