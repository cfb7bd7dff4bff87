unit_sources +=
