EXTRA_DIST += %D%/summary.awk

.PHONY: coverage coverage-report clean-coverage

# -pthread alone would make every counter atomic, and hot loops many times slower.
coverage_flags = -O1 --coverage -fprofile-update=single

coverage/Makefile:
	@$(MKDIR_P) coverage
	cd coverage && '$(abs_srcdir)/configure' -q CC='$(CC)' CFLAGS='$(coverage_flags)'

# The suites that are left out spend their time in other programs' readers.
coverage: coverage/Makefile
	@command -v gcovr >/dev/null || { echo "coverage needs gcovr: ./bootstrap install coverage"; exit 1; }
	@find coverage -name '*.gcda' -delete
	@REQUIRE_ALL_TESTS=1 HTTP_LEFT_OUT='bin|files|gltf|meshopt' \
		$(MAKE) $(AM_MAKEFLAGS) -k -C coverage check-unit check-http; \
	tested=$$?; $(MAKE) $(AM_MAKEFLAGS) coverage-report && exit $$tested

# Threads race for the counters, so gcov can give a branch a negative count, which gcovr warns of.
coverage-report:
	@gcovr --root $(srcdir) --filter "$$(cd $(srcdir) && pwd -P)/src/" --object-directory coverage \
		--gcov-ignore-parse-errors --txt coverage/lines.txt --csv coverage/lines.csv coverage/src \
		2>coverage/gcovr.log || { cat coverage/gcovr.log; exit 1; }
	@$(AWK) -f $(srcdir)/%D%/summary.awk coverage/lines.csv

clean-local: clean-coverage
clean-coverage:
	rm -rf coverage
