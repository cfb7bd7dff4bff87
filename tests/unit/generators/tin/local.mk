unit_sources += %D%/tin_test.c

# For tests/bench/cases/tin.js.
noinst_PROGRAMS = bench-tin
bench_tin_SOURCES = %D%/bench.c
bench_tin_LDADD = libcore.la
bench: bench-tin$(EXEEXT)
