EXTRA_DIST += %D%/nginx.conf
