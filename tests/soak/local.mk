EXTRA_DIST += %D%/soak.js %D%/traffic.js

# `make soak DURATION=60` runs for a minute.
.PHONY: soak
soak: $(bin_PROGRAMS)
	@MESHMILL='$(abs_builddir)/meshmill$(EXEEXT)' node $(srcdir)/%D%/soak.js "$${DURATION:-600}"
