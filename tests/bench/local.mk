EXTRA_DIST += %D%/cases %D%/measure.js %D%/nginx.js %D%/peers.js %D%/run.js

EXTRA_PROGRAMS = bench-fill
CLEANFILES += bench-fill$(EXEEXT)
bench_fill_SOURCES = %D%/fill.c
bench_fill_LDADD = libmeshmill.la
bench_fill_LDFLAGS = -no-install

# `make bench CASES=regex ROUNDS=n DURATION=seconds`: see run.js.
.PHONY: bench
bench: $(bin_PROGRAMS) bench-fill$(EXEEXT)
	@MESHMILL='$(abs_builddir)/meshmill$(EXEEXT)' node $(srcdir)/%D%/run.js
