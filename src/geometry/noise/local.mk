core_sources += %D%/noise.c %D%/noise.h %D%/random.h
kernel_sources += %D%/noise_kernel.c
