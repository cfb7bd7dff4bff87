unit_sources =

include %D%/support/local.mk
include %D%/unit/base/local.mk
include %D%/unit/generators/local.mk
include %D%/unit/layout/local.mk
include %D%/unit/request/local.mk
include %D%/unit/formats/local.mk
include %D%/unit/server/local.mk

if HAVE_CHECK
check_PROGRAMS = unit-tests
unit_tests_SOURCES = $(unit_sources)
unit_tests_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tests $(CHECK_CFLAGS)
unit_tests_LDADD = libserver.la libcore.la $(CHECK_LIBS)
TESTS = unit-tests
endif
