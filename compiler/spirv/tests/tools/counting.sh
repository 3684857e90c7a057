#!/bin/sh
# Runs the real glslc, and logs its start and end in the folder that is the whole of PATH.
folder=$PATH
PATH=$(/bin/cat "$folder/path")
printf '<' >>"$folder/log"
# With `meet`, it waits up to ten seconds for a second run to start.
tries=0
while [ -e "$folder/meet" ] && [ "$(cat "$folder/log")" = '<' ] && [ $tries -lt 100 ]; do
    tries=$((tries + 1))
    sleep 0.1
done
[ ! -e "$folder/saved.h" ] || mv "$folder/saved.h" "$folder/lib/side.h"
glslc "$@"
status=$?
for argument; do
    case $argument in *.d) [ ! -e "$folder/no-depfile" ] || rm "$argument" ;; esac
done
printf '>' >>"$folder/log"
exit $status
