EXTRA_DIST += %D%/meshmill.service.in
unitdir = $(prefix)/lib/systemd/system

if HAVE_SYSTEMD
dist_unit_DATA = %D%/meshmill.socket

# Written as it is installed, since `make install prefix=...` may move the program.
install-data-hook:
	sed 's|[@]bindir@|$(bindir)|' $(srcdir)/%D%/meshmill.service.in \
		>'$(DESTDIR)$(unitdir)/meshmill.service'
	chmod 644 '$(DESTDIR)$(unitdir)/meshmill.service'

uninstall-hook:
	rm -f '$(DESTDIR)$(unitdir)/meshmill.service'
endif
