EXTRA_DIST += %D%/cases %D%/measure.js %D%/nginx.js %D%/run.js

# `make bench CASES=regex ROUNDS=n DURATION=seconds`: see run.js.
.PHONY: bench
if HAVE_CHECK
EXTRA_PROGRAMS = bench-fill
CLEANFILES += bench-fill$(EXEEXT)
bench_fill_SOURCES = %D%/fill.c tests/support/made.c
bench_fill_CPPFLAGS = $(test_cppflags)
bench_fill_LDADD = libcore.la $(CHECK_LIBS)

bench: $(bin_PROGRAMS) bench-fill$(EXEEXT)
	@MESHMILL='$(abs_builddir)/meshmill$(EXEEXT)' node $(srcdir)/%D%/run.js
else
bench:
	@echo "configure did not find Check (./bootstrap bench installs it)"; exit 1
endif
