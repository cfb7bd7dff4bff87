unit_sources += %D%/noise_test.c %D%/survey_test.c %D%/terrain_test.c %D%/waves_test.c
